/** Throwaway servers, for the demo, the tests and the benchmark. */
@NullMarked
package dev.offprint.postgres.local;

import org.jspecify.annotations.NullMarked;

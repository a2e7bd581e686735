/** Throwaway servers, for the tests and the benchmark. */
@NullMarked
package dev.offprint.mysql.local;

import org.jspecify.annotations.NullMarked;

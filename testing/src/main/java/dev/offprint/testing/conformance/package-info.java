/** What every pair of engines must do, in SQL that all of them speak. An engine's test extends {@code Conformance}. */
@NullMarked
package dev.offprint.testing.conformance;

import org.jspecify.annotations.NullMarked;

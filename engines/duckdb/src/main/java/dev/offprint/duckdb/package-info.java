/** DuckDB as a subscriber. */
@NullMarked
package dev.offprint.duckdb;

import org.jspecify.annotations.NullMarked;

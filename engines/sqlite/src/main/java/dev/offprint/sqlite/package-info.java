/** SQLite as a subscriber. */
@NullMarked
package dev.offprint.sqlite;

import org.jspecify.annotations.NullMarked;

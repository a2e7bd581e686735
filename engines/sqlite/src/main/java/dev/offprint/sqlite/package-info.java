/** SQLite, as publisher and subscriber. */
@NullMarked
package dev.offprint.sqlite;

import org.jspecify.annotations.NullMarked;

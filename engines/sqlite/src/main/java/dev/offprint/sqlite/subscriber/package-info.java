/** Creates and writes tables in a SQLite file. */
@NullMarked
package dev.offprint.sqlite.subscriber;

import org.jspecify.annotations.NullMarked;

/** Publishes a SQLite file, whose triggers write a log into the file itself. */
@NullMarked
package dev.offprint.sqlite.publisher;

import org.jspecify.annotations.NullMarked;

/** Reads what a publisher's tables are. */
@NullMarked
package dev.offprint.mysql.catalog;

import org.jspecify.annotations.NullMarked;

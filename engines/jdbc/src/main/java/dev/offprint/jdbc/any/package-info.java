/** Any database that has a JDBC driver, known only by its metadata. */
@NullMarked
package dev.offprint.jdbc.any;

import org.jspecify.annotations.NullMarked;

/** What every engine with a JDBC driver shares. */
@NullMarked
package dev.offprint.jdbc;

import org.jspecify.annotations.NullMarked;

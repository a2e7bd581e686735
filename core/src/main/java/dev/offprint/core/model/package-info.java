/** Tables, types, rows, changes, transactions and positions, as every engine and agent sees them. */
@NullMarked
package dev.offprint.core.model;

import org.jspecify.annotations.NullMarked;

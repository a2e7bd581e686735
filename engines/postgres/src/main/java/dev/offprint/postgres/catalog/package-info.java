/** Reads PostgreSQL's system catalog into the model. */
@NullMarked
package dev.offprint.postgres.catalog;

import org.jspecify.annotations.NullMarked;

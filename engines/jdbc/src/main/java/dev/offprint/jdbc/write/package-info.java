/** A subscriber made of plain SQL, which an engine completes with its types, its catalog and its fast paths. */
@NullMarked
package dev.offprint.jdbc.write;

import org.jspecify.annotations.NullMarked;

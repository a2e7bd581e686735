/** Races Offprint against the engines' own replication, on the same work in the same run. */
@NullMarked
package dev.offprint.bench;

import org.jspecify.annotations.NullMarked;

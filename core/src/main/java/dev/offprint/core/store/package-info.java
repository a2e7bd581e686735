/** The distribution store: its interfaces, and the batch format that any implementation holds. */
@NullMarked
package dev.offprint.core.store;

import org.jspecify.annotations.NullMarked;

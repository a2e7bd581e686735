/** The distribution store as one SQLite file in a folder. */
@NullMarked
package dev.offprint.core.store.embedded;

import org.jspecify.annotations.NullMarked;

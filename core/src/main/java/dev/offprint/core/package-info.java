/** What every part shares: the one exception, threads and the lifetime that stops them, private files, and stored JSON. */
@NullMarked
package dev.offprint.core;

import org.jspecify.annotations.NullMarked;

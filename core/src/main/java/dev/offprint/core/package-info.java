/** What every part shares: the one exception, and the lifetime that stops blocked work. */
@NullMarked
package dev.offprint.core;

import org.jspecify.annotations.NullMarked;

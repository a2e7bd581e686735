/** The engine's types, and the one form that their values have in snapshot and log alike. */
@NullMarked
package dev.offprint.mysql.codec;

import org.jspecify.annotations.NullMarked;

/** The distribution agent: applies stored transactions to one subscriber, folded to their net effect or in order. */
@NullMarked
package dev.offprint.core.apply;

import org.jspecify.annotations.NullMarked;

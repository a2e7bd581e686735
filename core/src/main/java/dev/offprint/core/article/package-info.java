/** What an article makes of its table: which columns and rows, and in what form. */
@NullMarked
package dev.offprint.core.article;

import org.jspecify.annotations.NullMarked;

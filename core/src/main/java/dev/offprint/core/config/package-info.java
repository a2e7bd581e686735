/** The configuration, as typed values. */
@NullMarked
package dev.offprint.core.config;

import org.jspecify.annotations.NullMarked;

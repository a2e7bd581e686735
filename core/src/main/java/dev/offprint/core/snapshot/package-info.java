/** The snapshot agent: which tables a subscriber lacks, and their loading. */
@NullMarked
package dev.offprint.core.snapshot;

import org.jspecify.annotations.NullMarked;

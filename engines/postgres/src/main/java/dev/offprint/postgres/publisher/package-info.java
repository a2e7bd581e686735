/** PostgreSQL as a publisher: its set-up, its snapshots, and its log through {@code pgoutput}. */
@NullMarked
package dev.offprint.postgres.publisher;

import org.jspecify.annotations.NullMarked;

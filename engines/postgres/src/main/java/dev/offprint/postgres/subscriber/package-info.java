/** PostgreSQL as a subscriber: its ledger, the building of its tables, and set-based and ordered writes. */
@NullMarked
package dev.offprint.postgres.subscriber;

import org.jspecify.annotations.NullMarked;

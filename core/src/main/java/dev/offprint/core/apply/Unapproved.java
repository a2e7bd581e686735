package dev.offprint.core.apply;

import dev.offprint.core.journal.Journal;

/** Says that a schema change waits for the user's word. All before it has been applied. */
final class Unapproved extends RuntimeException {
    private final Journal.Pending pending;

    Unapproved(Journal.Pending pending) {
        super(null, null, false, false);
        this.pending = pending;
    }

    Journal.Pending pending() {
        return pending;
    }
}

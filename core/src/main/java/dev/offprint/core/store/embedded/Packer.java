package dev.offprint.core.store.embedded;

import dev.offprint.core.store.Batch;
import dev.offprint.core.store.Packed;

/** Compresses a log's batches while that pays: in a backlog of rows that hardly shrink, it takes longer than writing them. */
final class Packer {
    private static final int LARGE = 128 << 10;
    private static final int BATCHES_BETWEEN_TRIES = 63;

    private int untried;

    Packed pack(Batch batch) {
        boolean large = batch.size() >= LARGE;
        if (large && untried > 0) {
            untried--;
            return Packed.of(batch, false);
        }
        Packed packed = Packed.of(batch, true);
        if (large && packed.data().length > batch.size() / 2) {
            untried = BATCHES_BETWEEN_TRIES;
        }
        return packed;
    }
}

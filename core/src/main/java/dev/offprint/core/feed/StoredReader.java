package dev.offprint.core.feed;

import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.BatchReader;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.StoredLog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a stored log as transactions. */
final class StoredReader implements Feed.Reader {
    private final StoredLog.Cursor cursor;
    private final BatchReader batches;
    private final long after;
    private final Deque<Transaction> waiting = new ArrayDeque<>();

    StoredReader(StoredLog log, Layouts layouts, long after) {
        this.cursor = log.read(after);
        this.batches = new BatchReader(layouts);
        this.after = after;
    }

    @Override
    public @Nullable Transaction peek() {
        while (waiting.isEmpty()) {
            Optional<Batch> batch = cursor.next();
            if (batch.isEmpty()) {
                return null;
            }
            for (Transaction transaction : batches.read(batch.get())) {
                if (transaction.place() > after) {
                    waiting.add(transaction);
                }
            }
        }
        return waiting.peek();
    }

    @Override
    public void advance() {
        waiting.remove();
    }
}

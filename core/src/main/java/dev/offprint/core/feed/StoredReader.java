package dev.offprint.core.feed;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.Batch;
import dev.offprint.core.store.BatchReader;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.StoredLog;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a stored log as transactions, and then what leads it. */
final class StoredReader implements Feed.Reader {
    private final StoredLog log;
    private final Optional<Position> head;
    private final BatchReader batches;
    private final @Nullable Lead lead;

    /** Null for a reader that has nobody to share with. */
    private final @Nullable Parsed parsed;

    private List<Transaction> waiting = List.of();
    private int next;
    private StoredLog.Cursor cursor;
    private long after;
    private long floor = -1;
    private boolean insideTransaction;

    /** Whether the parts so far were given out, and not passed over. */
    private boolean owesParts;
    /** The run before which the store has nothing more, and the last that was taken of it. */
    private Lead.@Nullable Run run;

    private Lead.@Nullable Offer taken;

    StoredReader(StoredLog log, Layouts layouts, @Nullable Parsed parsed, @Nullable Lead lead, long after) {
        this.parsed = parsed;
        this.log = log;
        this.head = log.extent().map(StoredLog.Extent::head);
        this.cursor = log.read(after);
        this.batches = new BatchReader(layouts);
        this.lead = lead;
        this.after = after;
    }

    @Override
    public @Nullable Transaction peek() {
        while (next == waiting.size()) {
            waiting = List.of();
            next = 0;
            Batch batch = nextBatch();
            if (batch == null) {
                return null;
            }
            take(
                    parsed != null && batch.transactions() > 0 && !insideTransaction
                            ? parsed.of(batch, batches::read)
                            : batches.read(batch));
        }
        return waiting.get(next);
    }

    private void take(List<Transaction> transactions) {
        waiting = transactions;
        while (next < waiting.size() && waiting.get(next).place() <= after) {
            next++;
        }
        if (!waiting.isEmpty()) {
            Transaction last = waiting.get(waiting.size() - 1);
            insideTransaction = !last.complete();
            owesParts = insideTransaction && last.place() > after;
            after = insideTransaction ? after : Math.max(after, last.place());
        }
    }

    private @Nullable Batch nextBatch() {
        // Looked at before the store is, so that nothing can be stored between the two unseen.
        Lead.Run now = lead == null ? null : lead.run();
        if (now == null || !now.equals(run) || now.isOver()) {
            Optional<Batch> stored = stored();
            if (stored.isPresent() || now == null) {
                return stored.orElse(null);
            }
            taken = now.equals(run) ? taken : now.start();
            run = now;
        }
        Lead.Offer offer = requireNonNull(taken).next();
        if (offer == null) {
            return null;
        }
        taken = offer;
        return offer.batch();
    }

    /** What it had ahead of the store may have been stored and cleaned up since, which is no gap. */
    private Optional<Batch> stored() {
        try {
            return cursor.next();
        } catch (ReplicationException lacking) {
            floor = log.extent()
                    .filter(now -> head.filter(now.head()::isInLogOf).isPresent())
                    .map(StoredLog.Extent::floor)
                    .filter(now -> now > floor && now <= after && !owesParts)
                    .orElseThrow(() -> lacking);
            cursor = log.read(after);
            return stored();
        }
    }

    @Override
    public void advance() {
        next++;
    }
}

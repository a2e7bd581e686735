package dev.offprint.core.feed;

import dev.offprint.core.model.Transaction;
import dev.offprint.core.store.Batch;
import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The transactions of the stored batches that were read last, so that agents which go along together parse and hold them
 * once. It keeps no memory back by itself. Safe for any thread.
 */
final class Parsed {
    private static final int MOST_REMEMBERED = 256;

    /** A log that is begun anew uses its places again, but at other times. */
    private record Id(long place, long storedMicros, int size) {}

    private final Map<Id, WeakReference<List<Transaction>>> batches = new LinkedHashMap<>();

    /** For a batch of whole transactions. Whoever asks while it is parsed waits, since they most likely want the same. */
    synchronized List<Transaction> of(Batch batch, Function<Batch, List<Transaction>> parsing) {
        Id id = new Id(batch.place(), batch.storedMicros(), batch.size());
        WeakReference<List<Transaction>> known = batches.get(id);
        List<Transaction> transactions = known == null ? null : known.get();
        if (transactions == null) {
            transactions = parsing.apply(batch);
            batches.put(id, new WeakReference<>(transactions));
            if (batches.size() > MOST_REMEMBERED) {
                batches.remove(batches.keySet().iterator().next());
            }
        }
        return transactions;
    }
}

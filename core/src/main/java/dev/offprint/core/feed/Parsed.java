package dev.offprint.core.feed;

import static java.util.Objects.requireNonNullElse;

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

    /** The bytes outlive the transactions, in the groups that hold their rows. */
    private record Known(WeakReference<byte[]> bytes, WeakReference<List<Transaction>> transactions) {}

    private final Map<Id, Known> batches = new LinkedHashMap<>();

    /** For a batch of whole transactions. Whoever asks while it is parsed waits, since they most likely want the same. */
    synchronized List<Transaction> of(Batch batch, Function<Batch, List<Transaction>> parsing) {
        Id id = new Id(batch.place(), batch.storedMicros(), batch.size());
        Known known = batches.get(id);
        List<Transaction> transactions =
                known == null ? null : known.transactions().get();
        if (transactions == null) {
            byte[] bytes =
                    requireNonNullElse(known == null ? null : known.bytes().get(), batch.bytes());
            transactions = parsing.apply(
                    new Batch(bytes, batch.place(), batch.transactions(), batch.changes(), batch.storedMicros()));
            batches.put(id, new Known(new WeakReference<>(bytes), new WeakReference<>(transactions)));
            if (batches.size() > MOST_REMEMBERED) {
                batches.remove(batches.keySet().iterator().next());
            }
        }
        return transactions;
    }
}

package dev.offprint.core.store;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Copies a store that may be in use into an empty one, of any kind. */
public final class StoreCopy {
    private static final int BATCH_BYTES = 1 << 20;

    /** Batches that are joined all count as stored when the first was. */
    private static final long LONGEST_JOINED_MICROS = 10_000_000;

    private final StoredLog to;
    private final StoredLog.Extent extent;
    private final List<Batch> held = new ArrayList<>();
    private int heldBytes;
    private boolean afterPart;

    private StoreCopy(StoredLog to, StoredLog.Extent extent) {
        this.to = to;
        this.extent = extent;
    }

    /** Returns how many transactions that was. */
    public static long copy(DistributionStore from, DistributionStore to, Lifetime lifetime) {
        Map<String, StoredLog.Extent> extents = new TreeMap<>();
        from.publishers().forEach(name -> from.log(name).extent().ifPresent(extent -> extents.put(name, extent)));
        // After the heads, so that it has the layout of every batch up to them.
        List<Catalog.Document> documents = from.catalog().documents("");
        long transactions = 0;
        for (Map.Entry<String, StoredLog.Extent> log : extents.entrySet()) {
            transactions += new StoreCopy(to.log(log.getKey()), log.getValue()).log(from.log(log.getKey()), lifetime);
        }
        replace(to.catalog(), documents, lifetime);
        return transactions;
    }

    /** Makes a catalog hold just these documents, and writes only what differs. */
    public static void replace(Catalog catalog, List<Catalog.Document> documents, Lifetime lifetime) {
        Map<String, Catalog.Document> old =
                catalog.documents("").stream().collect(toMap(Catalog.Document::key, each -> each));
        for (Catalog.Document document : documents) {
            lifetime.check();
            Catalog.Document last = old.remove(document.key());
            if ((last == null || !last.body().equals(document.body()))
                    && !catalog.compareAndSet(document.key(), last == null ? 0 : last.version(), document.body())) {
                throw ReplicationException.stop("another process writes to the store that is being filled");
            }
        }
        old.keySet().forEach(catalog::remove);
    }

    private long log(StoredLog from, Lifetime lifetime) {
        to.start(extent.head().at(extent.floor()), "");
        StoredLog.Cursor cursor = from.read(extent.floor());
        long transactions = 0;
        for (Optional<Batch> next = cursor.next();
                next.isPresent() && next.get().place() <= extent.head().place();
                next = cursor.next()) {
            lifetime.check();
            add(next.get());
            transactions += next.get().transactions();
        }
        flush();
        to.advance(extent.head().place(), extent.lastCommit(), extent.bookmark());
        return transactions;
    }

    /** A busy day leaves millions of small batches, and each append waits for the store. */
    private void add(Batch batch) {
        boolean isPart = batch.transactions() == 0;
        if (isPart
                || heldBytes + batch.size() > BATCH_BYTES
                || (!held.isEmpty() && batch.storedMicros() - held.get(0).storedMicros() > LONGEST_JOINED_MICROS)) {
            flush();
        }
        if (isPart) {
            to.appendPart(batch);
        } else {
            held.add(batch);
            heldBytes += batch.size();
            // It ends a large transaction, and no other may count as a part of that.
            if (afterPart) {
                flush();
            }
        }
        afterPart = isPart;
    }

    private void flush() {
        if (!held.isEmpty()) {
            Batch joined = held.size() == 1 ? held.get(0) : joined();
            to.append(joined, joined.place(), joined.place(), "");
            held.clear();
            heldBytes = 0;
        }
    }

    /** A batch declares its own layouts, so its records mean the same after another's. */
    private Batch joined() {
        ByteBuffer bytes = ByteBuffer.allocate(1 + heldBytes - held.size()).put(BatchWriter.VERSION);
        held.forEach(batch -> bytes.put(batch.bytes(), 1, batch.size() - 1));
        return new Batch(
                bytes.array(),
                held.get(held.size() - 1).place(),
                held.stream().mapToInt(Batch::transactions).sum(),
                held.stream().mapToInt(Batch::changes).sum(),
                held.get(0).storedMicros());
    }
}

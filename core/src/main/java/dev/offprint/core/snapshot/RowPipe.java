package dev.offprint.core.snapshot;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Row;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Carries rows from the thread that fetches them to the one that inserts them, in chunks, holding few bytes. */
final class RowPipe implements Iterator<Row> {
    private static final int CHUNK_BYTES = 256 << 10;
    private static final int CAPACITY_BYTES = 2 << 20;
    private static final int BYTES_PER_ROW = 48;

    private record Chunk(
            List<Row> rows,
            int bytes,
            boolean last,
            @Nullable ReplicationException failure) {}

    private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(CAPACITY_BYTES);
    private final Lifetime lifetime;
    private final LongConsumer taken;
    private List<Row> filling = new ArrayList<>();
    private int filled;
    private Chunk draining = new Chunk(List.of(), 0, false, null);
    private int drained;

    /** The end of the lifetime frees both threads. */
    RowPipe(Lifetime lifetime, LongConsumer taken) {
        this.lifetime = lifetime;
        this.taken = taken;
        lifetime.onEnd(() -> {
            room.release(CAPACITY_BYTES);
            fail(ReplicationException.stop("interrupted"));
        });
    }

    void put(Row row) {
        filling.add(row);
        filled += Math.min(row.length(), CAPACITY_BYTES) + BYTES_PER_ROW;
        if (filled >= CHUNK_BYTES) {
            send(false);
        }
    }

    void finish() {
        send(true);
    }

    void fail(ReplicationException failure) {
        chunks.add(new Chunk(List.of(), 0, true, failure));
    }

    private void send(boolean last) {
        int bytes = Math.min(filled, CAPACITY_BYTES);
        lifetime.check();
        room.acquireUninterruptibly(bytes);
        chunks.add(new Chunk(filling, bytes, last, null));
        filling = new ArrayList<>(filling.size());
        filled = 0;
    }

    @Override
    public boolean hasNext() {
        while (drained == draining.rows().size() && !draining.last()) {
            room.release(draining.bytes());
            try {
                draining = chunks.take();
            } catch (InterruptedException e) {
                throw ReplicationException.stop("interrupted", e);
            }
            drained = 0;
            taken.accept(draining.rows().size());
        }
        ReplicationException failure = draining.failure();
        if (failure != null) {
            throw failure;
        }
        return drained < draining.rows().size();
    }

    @Override
    public Row next() {
        return draining.rows().get(drained++);
    }
}

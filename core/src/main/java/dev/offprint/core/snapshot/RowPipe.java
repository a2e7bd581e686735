package dev.offprint.core.snapshot;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Carries rows from the thread that fetches them to the one that inserts them, in chunks, holding few bytes. */
final class RowPipe {
    private static final int CHUNKS = 8;
    private static final int BYTES_PER_ROW = 48;

    private record Chunk(List<Row> rows, int bytes, boolean last) {}

    private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>();
    private final int capacity;
    private final Semaphore room;
    private final Duration timeout;
    private final Lifetime lifetime;
    private final AtomicReference<ReplicationException> failure = new AtomicReference<>();
    private volatile long fetchedAt = System.nanoTime();
    private List<Row> filling = new ArrayList<>();
    private long filled;

    /** A time-out of zero is none. The end of the lifetime frees both threads. */
    RowPipe(int capacity, Duration timeout, Lifetime lifetime) {
        this.capacity = capacity;
        this.room = new Semaphore(capacity);
        this.timeout = timeout;
        this.lifetime = lifetime;
        lifetime.onEnd(() -> {
            room.release(capacity);
            fail(ReplicationException.stop("interrupted"));
        });
    }

    void put(Row row) {
        filling.add(row);
        filled += (long) row.length() + BYTES_PER_ROW;
        if (!timeout.isZero()) {
            fetchedAt = System.nanoTime();
        }
        if (filled >= capacity / CHUNKS) {
            send(false);
        }
    }

    void finish() {
        send(true);
    }

    void fail(ReplicationException cause) {
        failure.compareAndSet(null, cause);
        chunks.add(new Chunk(List.of(), 0, true));
    }

    private void send(boolean last) {
        int bytes = (int) Math.min(filled, capacity);
        lifetime.check();
        try {
            if (!room.tryAcquire(bytes, patience(), TimeUnit.NANOSECONDS)) {
                throw timedOut("the subscriber took no rows");
            }
        } catch (InterruptedException e) {
            throw ReplicationException.stop("interrupted", e);
        }
        fetchedAt = System.nanoTime();
        chunks.add(new Chunk(filling, bytes, last));
        filling = new ArrayList<>(filling.size());
        filled = 0;
    }

    void drain(Consumer<Row> rows) {
        Chunk chunk;
        do {
            chunk = take();
            chunk.rows().forEach(rows);
            room.release(chunk.bytes());
        } while (!chunk.last());
    }

    private Chunk take() {
        try {
            Chunk chunk = chunks.poll(patience(), TimeUnit.NANOSECONDS);
            while (chunk == null && System.nanoTime() - fetchedAt < patience()) {
                chunk = chunks.poll(patience(), TimeUnit.NANOSECONDS);
            }
            ReplicationException cause = chunk == null ? timedOut("the publisher gave no rows") : failure.get();
            if (cause != null) {
                throw cause;
            }
            return requireNonNull(chunk);
        } catch (InterruptedException e) {
            throw ReplicationException.stop("interrupted", e);
        }
    }

    private long patience() {
        return timeout.isZero() ? Long.MAX_VALUE : timeout.toNanos();
    }

    private ReplicationException timedOut(String what) {
        return ReplicationException.stop(
                what + " for " + timeout.toMillis() + " ms, which is the snapshot's `timeout`");
    }
}

package dev.offprint.linked.avatica;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.linked.LinkedSession;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.calcite.avatica.Meta;
import org.jspecify.annotations.Nullable;

/** One connection of a driver: its session, its statements and their open results. Its requests take turns. */
final class Client {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);
    private static final int MOST_STATEMENTS = 1000;
    private static final long MOST_PREPARED_CHARACTERS = 2 << 20;

    /** One of its statements. */
    static final class Slot {
        final String sql;
        final long mostRows;
        final Lifetime lifetime;
        final Once<Meta.ExecuteResult> executed = new Once<>();
        final Once<Meta.ExecuteBatchResult> batch = new Once<>();

        @Nullable
        Frames result;

        volatile boolean running;

        Slot(String sql, long mostRows, Lifetime lifetime) {
            this.sql = sql;
            this.mostRows = mostRows;
            this.lifetime = lifetime;
        }

        void closeResult() {
            Optional.ofNullable(result).ifPresent(Frames::close);
            result = null;
        }
    }

    final LinkedSession session;
    final Lifetime lifetime;
    final Once<Optional<String>> committed = new Once<>();
    final Once<Meta.ConnectionProperties> synced = new Once<>();
    boolean autoCommit = true;
    boolean readOnly;
    private final ReentrantLock turn = new ReentrantLock();
    private final Map<Integer, Slot> slots = new ConcurrentHashMap<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private volatile long heardNanos = System.nanoTime();

    Client(LinkedSession session, Lifetime parent) {
        this.session = session;
        lifetime = parent.child();
    }

    <T> T serve(Function<Client, T> request) {
        lifetime.lock(turn);
        try {
            return request.apply(this);
        } finally {
            heardNanos = System.nanoTime();
            turn.unlock();
        }
    }

    long heardNanos() {
        return heardNanos;
    }

    int add(String sql, long mostRows) {
        if (slots.size() >= MOST_STATEMENTS
                || slots.values().stream().mapToLong(slot -> slot.sql.length()).sum() + sql.length()
                        > MOST_PREPARED_CHARACTERS) {
            throw ReplicationException.stop("the connection has too many open statements; close some");
        }
        int number = numbers.incrementAndGet();
        slots.put(number, new Slot(sql, mostRows, lifetime.child()));
        return number;
    }

    Slot slot(int number) {
        return Optional.ofNullable(slots.get(number))
                .orElseThrow(() -> ReplicationException.stop("the statement is closed"));
    }

    /** It cancels the statement if that is running, which is the only way that the driver has to. */
    void remove(int number) {
        Optional.ofNullable(slots.remove(number)).ifPresent(slot -> {
            if (slot.running) {
                slot.lifetime.close();
            }
            serve(same -> {
                slot.closeResult();
                slot.lifetime.close();
                return true;
            });
        });
    }

    boolean holdsNothing() {
        return !turn.isLocked()
                && !session.inTransaction()
                && slots.values().stream().allMatch(slot -> slot.result == null);
    }

    void releaseIfSilent() {
        if (System.nanoTime() - heardNanos > LONGEST_SILENCE.toNanos() && turn.tryLock()) {
            try {
                slots.values().forEach(Slot::closeResult);
                session.abandon();
            } finally {
                turn.unlock();
            }
        }
    }

    void close() {
        if (turn.isLocked()) {
            lifetime.close();
        }
        turn.lock();
        try (lifetime;
                session) {
            slots.values().forEach(Slot::closeResult);
        } finally {
            turn.unlock();
        }
    }
}

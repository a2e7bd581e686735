package dev.offprint.core.feed;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.failsafe.RateLimiter;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot for all who asked together. A table that several want is read from the publisher once, into a {@link
 * Spool}, so that a slow subscriber holds up neither the others nor the publisher.
 */
public final class SharedSnapshot {
    private static final int BYTES_PER_PERMIT = 1024;
    private static final int PERMITS_AT_ONCE = 16;

    private final Snapshot snapshot;
    private final Position position;
    private final Lifetime lifetime;
    private final Supplier<Optional<Path>> spoolFolder;
    private final Runnable spoolFailed;
    private final Map<Name, Table> tables = new HashMap<>();
    private final Map<Name, Long> readsLeft;
    private final Map<Name, Spool> spools = new HashMap<>();
    private final @Nullable RateLimiter<Object> limiter;
    private int holders;

    /** It ends the lifetime, which is the snapshot's, when each order's reader is closed. */
    SharedSnapshot(
            Snapshot snapshot,
            Position position,
            List<SnapshotReader.Order> orders,
            Supplier<Optional<Path>> spoolFolder,
            Runnable spoolFailed,
            Lifetime lifetime) {
        this.snapshot = snapshot;
        this.position = position;
        this.spoolFolder = spoolFolder;
        this.spoolFailed = spoolFailed;
        this.lifetime = lifetime;
        holders = orders.size();
        List<Demand> all =
                orders.stream().flatMap(order -> order.demands().stream()).toList();
        readsLeft = all.stream().collect(groupingBy(Demand::table, HashMap::new, Collectors.counting()));
        Map<Name, Demand> merged = Demand.merge(all);
        for (Table table : snapshot.tables()) {
            Demand demand = requireNonNull(merged.get(table.name()));
            tables.put(table.name(), demand.needed(table));
        }
        limiter = orders.stream()
                .map(order -> order.settings().bytesPerSecond())
                .filter(rate -> rate > 0)
                .min(Long::compare)
                .map(rate -> RateLimiter.smoothBuilder(
                                Duration.ofNanos(Math.max(1, 1_000_000_000L * BYTES_PER_PERMIT / rate)))
                        .build())
                .orElse(null);
    }

    /** A snapshot at no place in the log, for one reader. */
    public static SnapshotReader detached(Publisher publisher, SnapshotReader.Order order, Lifetime parent) {
        PublisherSql sql = new PublisherSql(publisher, order.settings(), parent);
        sql.beforeSnapshot();
        Lifetime lifetime = parent.child();
        Snapshot snapshot = publisher.detachedSnapshot(Demand.tables(order.demands()), lifetime);
        return new SharedSnapshot(
                        snapshot,
                        new Position(publisher.identity(), "", 0),
                        List.of(order),
                        Optional::empty,
                        () -> {},
                        lifetime)
                .reader(order, sql);
    }

    /** Called once for each order. */
    SnapshotReader reader(SnapshotReader.Order order, PublisherSql sql) {
        Reader reader = new Reader(order, sql);
        try {
            sql.afterTaking(snapshot);
            return reader;
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** For an order whose agent has gone before it got its reader. */
    void forgo(SnapshotReader.Order order) {
        release(order.demands().stream().map(Demand::table).toList());
    }

    private synchronized void release(Collection<Name> unread) {
        unread.forEach(this::done);
        if (--holders == 0) {
            snapshot.close();
            lifetime.close();
        }
    }

    private synchronized void done(Name table) {
        if (readsLeft.merge(table, -1L, Long::sum) == 0) {
            Optional.ofNullable(spools.remove(table)).ifPresent(Spool::close);
        }
    }

    private synchronized Optional<Spool> spool(Name table) {
        if (!spools.containsKey(table) && readsLeft.getOrDefault(table, 0L) > 1) {
            spoolFolder
                    .get()
                    .ifPresent(folder -> spools.put(
                            table, new Spool(folder, (rows, reading) -> fetch(table, rows, reading), lifetime)));
        }
        return Optional.ofNullable(spools.get(table));
    }

    private void fetch(Name table, Consumer<Row> rows, Lifetime reading) {
        snapshot.read(table(table), paced(rows, reading), reading);
    }

    /** A table that several want is read once for them all. */
    private synchronized Optional<Snapshot.Divided> divided(Name table) {
        return spools.containsKey(table) || readsLeft.getOrDefault(table, 0L) > 1
                ? Optional.empty()
                : snapshot.divided(table(table))
                        .map(ranges -> (range, rows, reading) -> ranges.read(range, paced(rows, reading), reading));
    }

    private Consumer<Row> paced(Consumer<Row> rows, Lifetime reading) {
        RateLimiter<Object> rate = limiter;
        if (rate == null) {
            return rows;
        }
        AtomicLong owed = new AtomicLong();
        return row -> {
            if (owed.addAndGet(row.length()) >= PERMITS_AT_ONCE * BYTES_PER_PERMIT) {
                reading.sleep(rate.reservePermits((int) (owed.getAndSet(0) / BYTES_PER_PERMIT)));
            }
            rows.accept(row);
        };
    }

    private Table table(Name name) {
        return requireNonNull(tables.get(name));
    }

    private final class Reader implements SnapshotReader {
        private final List<Name> unread;
        private final PublisherSql sql;

        Reader(Order order, PublisherSql sql) {
            this.unread = new CopyOnWriteArrayList<>(
                    order.demands().stream().map(Demand::table).toList());
            this.sql = sql;
        }

        @Override
        public Position position() {
            return position;
        }

        @Override
        public List<Table> tables() {
            return snapshot.tables();
        }

        @Override
        public long estimatedRows(Name table) {
            return snapshot.estimatedRows(table(table));
        }

        @Override
        public Layout layout(Name name) {
            Table table = table(name);
            return new Layout(name, snapshot.encoding(table), table.fields(), List.of());
        }

        @Override
        public void read(Name table, Consumer<Row> rows, Lifetime reading) {
            try {
                spool(table).ifPresentOrElse(spool -> spool.read(rows, reading), () -> fetch(table, rows, reading));
            } catch (Spool.Unwritable e) {
                spoolFailed.run();
                throw ReplicationException.busy("the store's disk has no room to share one reading of it ("
                        + e.getCause() + "), so each subscriber reads for itself");
            } finally {
                if (unread.remove(table)) {
                    done(table);
                }
            }
        }

        @Override
        public Optional<Snapshot.Divided> divided(Name table) {
            return SharedSnapshot.this.divided(table);
        }

        @Override
        public void conclude() {
            sql.conclude(snapshot);
        }

        @Override
        public void finish() {
            sql.finish(snapshot);
        }

        @Override
        public void close() {
            List<Name> left = List.copyOf(unread);
            unread.clear();
            release(left);
        }
    }
}

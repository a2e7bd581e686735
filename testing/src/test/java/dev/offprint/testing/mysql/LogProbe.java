package dev.offprint.testing.mysql;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.store.Catalog;
import dev.offprint.testing.Db;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A publisher's capture with no store behind it, which shows what the log reader makes of each statement. */
final class LogProbe implements AutoCloseable {
    /** A table, and each column's values in the order of the rows. */
    record Seen(Table table, Map<String, List<Row>> values) {}

    private final Lifetime lifetime = new Lifetime();
    private final Catalog notes = new Notes();
    private final Publisher publisher;
    private Capture.Bookmark bookmark;

    LogProbe(Db db, String... tables) {
        Server server = new Server("pub", db.url(), null, Path.of(""));
        publisher = Engines.publisher(server, lifetime);
        capture(tables);
        bookmark = capture().start(lifetime);
    }

    /** A new one each time, as after a restart. */
    private Capture capture() {
        return publisher.capture("probe", notes);
    }

    void capture(String... tables) {
        capture()
                .widen(Stream.of(tables)
                        .map(table -> new Demand(Name.of(table), null, false))
                        .toList());
    }

    Snapshot snapshot(String table) {
        return capture().snapshot(List.of(Name.of(table)), lifetime);
    }

    long mark() {
        return capture().mark();
    }

    Seen see(String name) {
        try (Snapshot snapshot = publisher.detachedSnapshot(List.of(Name.of(name)), lifetime)) {
            Table table = snapshot.tables().get(0);
            Map<String, List<Row>> values = new HashMap<>();
            table.columnNames().forEach(column -> values.put(column, new ArrayList<>()));
            snapshot.read(
                    table,
                    row -> IntStream.range(0, row.count())
                            .forEach(i -> values.get(table.columnNames().get(i)).add(row.project(new int[] {i}))),
                    lifetime);
            return new Seen(table, values);
        }
    }

    /** The changes by their transactions' places. They are read twice, as they are when a kill comes before the store has them. */
    NavigableMap<Long, List<Change>> read() {
        long end = mark();
        read(end);
        Collector second = read(end);
        bookmark = new Capture.Bookmark(second.place, second.text);
        return second.changes;
    }

    private Collector read(long end) {
        try (Lifetime reading = lifetime.child()) {
            Collector collector = new Collector(end, reading);
            capture().read(bookmark, collector, reading);
            return collector;
        }
    }

    @Override
    public void close() {
        publisher.close();
        lifetime.close();
    }

    private static final class Collector implements LogSink {
        private final NavigableMap<Long, List<Change>> changes = new TreeMap<>();
        private final List<Change> open = new ArrayList<>();
        private final long end;
        private final Lifetime reading;
        private Supplier<String> bookmarks = () -> "";
        private long place;
        private String text = "";

        Collector(long end, Lifetime reading) {
            this.end = end;
            this.reading = reading;
        }

        @Override
        public void start(Capture.Bounds bounds, Supplier<String> given) {
            bookmarks = given;
        }

        @Override
        public void change(Change change) {
            open.add(change);
        }

        @Override
        public void commit(long reached, long committedMicros) {
            changes.put(reached, List.copyOf(open));
            open.clear();
            progress(reached);
        }

        @Override
        public void progress(long reached) {
            place = reached;
            text = bookmarks.get();
            if (reached >= end) {
                reading.close();
            }
        }

        @Override
        public void rollback() {
            open.clear();
        }

        @Override
        public void route(List<String> servers) {}

        @Override
        public void idle() {}

        @Override
        public long durable() {
            return 0;
        }
    }

    private static final class Notes implements Catalog {
        private final Map<String, Document> documents = new TreeMap<>();

        @Override
        public Optional<Document> document(String key) {
            return Optional.ofNullable(documents.get(key));
        }

        @Override
        public List<Document> documents(String prefix) {
            return documents.values().stream()
                    .filter(each -> each.key().startsWith(prefix))
                    .toList();
        }

        @Override
        public boolean compareAndSet(String key, long version, String body) {
            documents.put(key, new Document(key, version + 1, body));
            return true;
        }

        @Override
        public void remove(String key) {
            documents.remove(key);
        }
    }
}

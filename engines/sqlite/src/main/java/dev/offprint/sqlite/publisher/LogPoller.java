package dev.offprint.sqlite.publisher;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tagged;
import dev.offprint.sqlite.SqliteEngine;
import dev.offprint.sqlite.SqliteFile;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the log table as it grows, and empties it behind the store. */
final class LogPoller {
    private static final Logger LOG = LoggerFactory.getLogger(LogPoller.class);
    private static final Duration POLL = Duration.ofMillis(10);

    // Any write of Offprint's fails a user's transaction that has read and goes on to write, so it waits for a quiet
    // file, or a long log.
    private static final Duration QUIET = Duration.ofSeconds(2);
    private static final long MOST_KEPT = 200_000;
    private static final double UNIX_EPOCH_DAY = 2_440_587.5;
    private static final int FIRST_SLOT = 7;

    /**
     * How far the log was read.
     *
     * @param opened the place of the last {@link Notice} whose first changes were given, which may lie ahead
     */
    record Progress(long place, String nonce, long opened) {
        static Progress of(Capture.Bookmark bookmark) {
            String[] parts = bookmark.text().split(" ", 2);
            return new Progress(bookmark.place(), parts[0], Long.parseLong(parts[1]));
        }

        Capture.Bookmark bookmark() {
            return new Capture.Bookmark(place, nonce + " " + opened);
        }
    }

    /** How a source's entries become rows: the first so many slots, or some of them. */
    private record Reading(Layout layout, int width, int @Nullable [] slots) {}

    private final SqliteFile file;
    private final Sql sql;
    private final LogTable log;
    private final Boundaries boundaries;
    private final Census census;
    private final Watch watch;
    private final LogSink sink;
    private final Map<Long, Optional<Reading>> readings = new HashMap<>();

    /** The notices ahead whose entries haven't begun, by their places. */
    private final NavigableMap<Long, Notice> notices = new TreeMap<>();

    private final boolean utf8;
    private Progress read;
    private Progress seen;
    private long seenMicros;
    private boolean routed;
    private long trimmed;
    private @Nullable Row before;

    LogPoller(
            SqliteFile file,
            Sql sql,
            LogTable log,
            Census census,
            Boundaries boundaries,
            Watch watch,
            LogSink sink,
            Capture.Bookmark stored) {
        this.file = file;
        this.sql = sql;
        this.log = log;
        this.boundaries = boundaries;
        this.census = census;
        this.watch = watch;
        this.sink = sink;
        utf8 = Schema.isUtf8(sql);
        read = Progress.of(stored);
        trimmed = sql.number("select min(seq) from " + log.name());
        seen = read;
    }

    void run(Capture.Bounds bounds, Lifetime lifetime) {
        Object opened = file.key();
        sink.start(bounds, () -> read.bookmark().text());
        sql.execute("pragma busy_timeout = 200");
        long watched = -1;
        long writtenAt = System.nanoTime();
        long written = 0;
        boolean more = false;
        do {
            sql.execute("begin");
            long version = SqliteFile.schemaVersion(sql);
            if (!opened.equals(file.key())
                    || !log.exists(sql)
                    || !log.nonce(sql, read.place()).equals(Optional.of(read.nonce()))) {
                throw ReplicationException.busy(
                        "the file of publisher \"" + file.server() + "\" or its log was replaced");
            }
            if (version == watched && log.end(sql) > read.place()) {
                readAll(lifetime);
            }
            long data = sql.number("pragma data_version");
            writtenAt = data == written ? writtenAt : System.nanoTime();
            written = data;
            sql.execute("commit");
            sink.idle();
            if (version != watched) {
                watched = watch.look();
                readings.clear();
            } else if (more
                    || System.nanoTime() - writtenAt > QUIET.toNanos()
                    || sink.durable() - trimmed > MOST_KEPT) {
                more = trim();
            }
        } while (lifetime.sleep(POLL));
        while (trim()) {
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
    }

    /** Returns whether there is more to delete now. */
    private boolean trim() {
        long durable = sink.durable();
        if (durable <= trimmed) {
            return false;
        }
        try {
            watch.advance(sql, durable);
            if (!log.trim(sql, durable)) {
                return true;
            }
            boundaries.forgetThrough(durable);
            trimmed = durable;
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.BUSY) {
                throw e;
            }
            LOG.debug("the file's own writers come first", e);
        }
        return false;
    }

    private void readAll(Lifetime lifetime) {
        NavigableSet<Long> ends = new TreeSet<>(
                boundaries.all().stream().filter(place -> place > read.place()).toList());
        long end = log.end(sql);
        ends.add(end);
        sql.list(
                "select seq, v0 from " + log.name() + " where seq > ? and op = 'A'",
                row -> notices.put(row.getLong(1), Json.read(row.getString(2), Notice.class)),
                read.place());
        for (long last : ends.headSet(end, true)) {
            // This goes first, since the entries before its discovery may already be wrong.
            sql.list(
                            "select v0, v1 from " + log.name() + " where seq > ? and seq <= ? and op = 'S'",
                            row -> new Change.Stale(Name.of(row.getString(1)), row.getString(2)),
                            read.place(),
                            last)
                    .forEach(sink::change);
            sql.each(
                    "select * from " + log.name() + " where seq > " + read.place() + " and seq <= " + last
                            + " order by seq",
                    statement -> {},
                    row -> {
                        lifetime.check();
                        accept(row);
                        return true;
                    });
            commit();
        }
    }

    private void accept(ResultSet entry) throws SQLException {
        long place = entry.getLong("seq");
        long opened = open(place);
        char op = entry.getString("op").charAt(0);
        if (op == 'R') {
            if (!routed) {
                commit();
            }
            routed = true;
            sink.route(entry.getString(FIRST_SLOT).lines().toList());
        }
        seen = new Progress(place, entry.getString("nonce"), opened);
        seenMicros = (long) ((entry.getDouble("at") - UNIX_EPOCH_DAY) * 86_400e6);
        Reading reading = "IDOU".indexOf(op) < 0 ? null : reading(entry.getLong("source"));
        if (op == 'E') {
            routed = false;
            commit();
        } else if (op == 'A') {
            Notice notice = Json.read(entry.getString(FIRST_SLOT), Notice.class);
            readings.remove(notice.source());
            notice.last().forEach(sink::change);
        } else if (reading != null) {
            Layout layout = reading.layout();
            Row held = SqliteSnapshot.row(entry, FIRST_SLOT, reading.width(), utf8);
            Row row = reading.slots() == null ? held : held.project(reading.slots());
            switch (op) {
                case 'O' -> {}
                // Without its old row, the table has been logged as stale.
                case 'U' ->
                    Optional.ofNullable(before).ifPresent(old -> sink.change(new Change.Update(layout, old, row)));
                case 'I' -> sink.change(new Change.Insert(layout, row));
                default -> sink.change(new Change.Delete(layout, row));
            }
            before = op == 'O' ? row : null;
        }
    }

    /** Opens the notices whose entries begin before a place. Returns the place of the last that was ever opened. */
    private long open(long place) {
        long opened = seen.opened();
        while (!notices.isEmpty() && notices.firstEntry().getValue().from() < place) {
            Map.Entry<Long, Notice> next = notices.pollFirstEntry();
            Notice notice = next.getValue();
            if (next.getKey() > opened) {
                notice.first().forEach(sink::change);
                opened = next.getKey();
            }
            Alteration opening = notice.opening();
            if (opening != null) {
                readings.put(
                        notice.source(),
                        Optional.of(new Reading(
                                layout(notice.table(), opening.after().fields()),
                                Collections.max(notice.slots()) + 1,
                                notice.slots().stream()
                                        .mapToInt(Integer::intValue)
                                        .toArray())));
            }
        }
        return opened;
    }

    private @Nullable Reading reading(long source) {
        return readings.computeIfAbsent(
                        source,
                        unknown -> census.schema(source)
                                .map(schema -> new Reading(
                                        layout(schema.name(), schema.fields()),
                                        schema.attributes().size(),
                                        null)))
                .orElse(null);
    }

    private static Layout layout(String table, List<Field> fields) {
        return new Layout(
                Name.of(table),
                Tagged.encoding(SqliteEngine.NAME),
                fields,
                fields.stream().map(Field::name).toList());
    }

    private void commit() {
        if (seen.place() > read.place()) {
            read = seen;
            sink.commit(read.place(), seenMicros);
        }
    }
}

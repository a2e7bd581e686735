package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Triggers on each captured table, and the log that they write. */
final class SqliteCapture implements Capture {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteCapture.class);
    private static final String WAL = "wal";

    private final SqliteFile file;
    private final String storeId;
    private final Connections connections;
    private final LogTable log;
    private final Shelf<String> journal;
    private final Boundaries boundaries;
    private final Census census;
    private final Watch watch;

    SqliteCapture(SqliteFile file, Connections connections, String storeId, Catalog notes, Lifetime lifetime) {
        this.file = file;
        this.storeId = storeId;
        this.connections = connections;
        log = new LogTable(
                LogTable.prefix(storeId) + Ids.of(file.server().name()).substring(0, 4) + "_");
        census = new Census(log, notes);
        journal = notes.shelf("journal", String.class);
        boundaries = new Boundaries(notes.shelf("boundary/", Long.class));
        watch = new Watch(connections, log, census, boundaries, lifetime);
    }

    private static boolean isWal(Sql sql) {
        return sql.string("pragma journal_mode").equals(WAL);
    }

    private static List<Schema> wanted(Sql sql, Collection<Demand> demands) {
        sql.execute("begin");
        return Schema.read(sql, Demand.tables(demands));
    }

    @Override
    public List<Finding> check(Collection<Demand> demands) {
        return connections.ask(sql -> {
            List<Finding> findings = new ArrayList<>();
            if (!Files.isWritable(file.path())) {
                findings.add(Finding.problem(
                        "Offprint may not write " + file.path() + ", which is to hold its log",
                        "allow that, or use `sync: refresh`"));
            }
            if (!isWal(sql)) {
                findings.add(Finding.change("put the file in WAL mode, so that reading it blocks no writer"));
            }
            if (!log.exists(sql)) {
                findings.add(Finding.change("create the tables " + log.name() + " and " + log.held()));
            }
            List<Schema> wanted = wanted(sql, demands);
            FileCatalog catalog = new FileCatalog(sql);
            wanted.stream()
                    .filter(schema -> !Installed.in(catalog, log, schema.name()).isCurrent(new Triggers(log, schema)))
                    .forEach(schema -> findings.add(
                            Finding.change("log the changes to table " + schema.name() + " with triggers")));
            return findings;
        });
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return connections.ask(sql -> Stream.of(
                        List.of("PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"),
                        watch.setUp(sql, wanted(sql, demands)),
                        List.of("COMMIT"))
                .flatMap(List::stream)
                .map(statement -> statement + ";")
                .toList());
    }

    @Override
    public synchronized void widen(Collection<Demand> demands) {
        connections.run(sql -> {
            if (!isWal(sql)) {
                journal.put("", sql.string("pragma journal_mode"));
                if (!sql.string("pragma journal_mode = " + WAL).equals(WAL)) {
                    throw ReplicationException.stop("the file of publisher \"" + file.server()
                            + "\" can't be put in WAL mode; move it to a local disk, or use `sync: refresh`");
                }
            }
            watch.widen(sql, Demand.tables(demands));
        });
    }

    @Override
    public void narrow(Collection<Name> kept) {
        connections.run(sql -> watch.narrow(sql, kept));
    }

    @Override
    public Bookmark start(Lifetime starting) {
        return connections.ask(sql -> {
            sql.execute("begin immediate");
            log.note(sql, 'M', "", "");
            long place = log.end(sql);
            String nonce = log.nonce(sql, place).orElseThrow();
            sql.execute("commit");
            return new LogPoller.Progress(place, nonce, 0).bookmark();
        });
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        return connections.ask(sql -> {
            if (!log.exists(sql)
                    || log.nonce(sql, stored.place())
                            .filter(nonce ->
                                    !nonce.equals(LogPoller.Progress.of(stored).nonce()))
                            .isPresent()) {
                throw ReplicationException.logLost(
                        "publisher \"%s\" was restored from a backup or replaced, or its table %s was dropped: it no longer holds the log that the store follows"
                                .formatted(file.server(), log.name()));
            }
            return new Bounds(
                    "table " + log.name(),
                    Math.max(stored.place(), sql.number("select coalesce(min(seq), 0) from " + log.name())),
                    log.end(sql));
        });
    }

    /** Entries that are read again may be grouped in another way, and a subscriber could then stand inside a transaction. */
    @Override
    public long horizon(Bookmark stored, Bounds bounds) {
        return Math.min(bounds.end(), Math.max(stored.place(), boundaries.lastSnapshot()));
    }

    @Override
    public OptionalLong heldBytes() {
        return OptionalLong.of(connections.ask(
                sql -> sql.number("select coalesce(sum(pgsize), 0) from dbstat where name = ?", log.name())));
    }

    @Override
    public void watch() {
        // While the log isn't read, this is all that keeps it from becoming one transaction, which the store may not
        // hold.
        connections.run(sql -> {
            long version = watch.look(sql);
            sql.execute("begin");
            if (log.exists(sql) && SqliteFile.schemaVersion(sql) == version) {
                boundaries.note(log.end(sql));
            }
        });
    }

    @Override
    public long mark() {
        return connections.ask(log::end);
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        return connections.ask(sql -> {
            sql.execute("begin");
            return sql.exists(
                            "select 1 from " + log.name() + " where seq > ? and op not in ('M', 'R', 'E') limit 1",
                            stored.place())
                    || watch.hasNews(sql);
        });
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime reading) {
        return file.openExisting(reading).setUp(sql -> {
            long place = watch.beginSnapshot(sql, tables);
            return new SqliteSnapshot(sql, tables, place, () -> file.openExisting(reading));
        });
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime reading) {
        // With a lifetime of its own, so that it can still empty the log when the reading has ended. It closes
        // after the kept connections, which a stop interrupts: those would leave the newest rows in the WAL file.
        try (Lifetime own = new Lifetime();
                Sql sql = file.openExisting(own);
                Lifetime.Registration ignored = connections.keep()) {
            new LogPoller(file, sql, log, census, boundaries, watch, sink, stored).run(bounds(stored), reading);
        }
    }

    @Override
    public void stop() {
        boundaries.forgetThrough(Long.MAX_VALUE);
        remove(storeId);
    }

    /** The names of the triggers, or the tables, that start so. */
    private static List<String> named(Sql sql, String type, String prefix) {
        return sql.strings(
                "select name from sqlite_schema where type = ? and name glob ? and name not glob '*[^a-z0-9_]*'",
                type,
                prefix + "*");
    }

    private static List<String> dropping(Sql sql, String type, String prefix) {
        return named(sql, type, prefix).stream()
                .map(name -> "DROP " + type.toUpperCase(Locale.ROOT) + " " + name)
                .toList();
    }

    @Override
    public String removal(String store) {
        return connections.ask(sql -> Stream.of("trigger", "table")
                .flatMap(type -> dropping(sql, type, LogTable.prefix(store)).stream())
                .map(statement -> statement + ";")
                .collect(joining("\n")));
    }

    @Override
    public synchronized void remove(String store) {
        boolean own = store.equals(storeId);
        String prefix = own ? log.prefix() : LogTable.prefix(store);
        // Not while a look could make triggers again.
        synchronized (watch) {
            connections.run(sql -> {
                if (sql.exists("select 1 from sqlite_schema where name glob ?", prefix + "*")) {
                    sql.execute("begin immediate");
                    new TriggerEdit(Set.copyOf(named(sql, "trigger", prefix)), List.of()).apply(sql);
                    dropping(sql, "table", prefix).forEach(sql::execute);
                    sql.execute("commit");
                }
            });
        }
        if (own) {
            watch.forget();
            journal.get("").ifPresent(this::restoreJournal);
            journal.remove("");
        }
    }

    private void restoreJournal(String mode) {
        try {
            connections.ask(sql -> sql.exists("select 1 from sqlite_schema where name glob 'offprint_*'")
                    ? WAL
                    : sql.string("pragma journal_mode = " + mode));
        } catch (ReplicationException e) {
            LOG.warn(
                    "publisher {} stays in WAL mode, since others have its file open. To put it back: PRAGMA journal_mode = {};",
                    file.server(),
                    mode);
        }
    }
}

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
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Triggers on each captured table, and the log that they write. Each call opens the file anew, since it may have been replaced. */
final class SqliteCapture implements Capture {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteCapture.class);
    private static final String WAL = "wal";

    /** The file's own writers wait meanwhile. */
    private static final int DROPPED_AT_ONCE = 400;

    private final SqliteFile file;
    private final String storeId;
    private final Lifetime lifetime;
    private final LogTable log;
    private final Shelf<String> journal;
    private final Boundaries boundaries;
    private final Census census;
    private final Watch watch;

    SqliteCapture(SqliteFile file, String storeId, Catalog notes, Lifetime lifetime) {
        this.file = file;
        this.storeId = storeId;
        this.lifetime = lifetime;
        log = new LogTable(
                LogTable.prefix(storeId) + Ids.of(file.server().name()).substring(0, 4) + "_");
        census = new Census(log, notes);
        journal = notes.shelf("journal", String.class);
        boundaries = new Boundaries(notes.shelf("boundary/", Long.class));
        watch = new Watch(file, log, census, boundaries, lifetime);
    }

    private <T> T ask(Function<Sql, T> work) {
        try (Sql sql = file.openExisting(lifetime)) {
            return work.apply(sql);
        }
    }

    private void write(Consumer<Sql> work) {
        ask(sql -> {
            sql.execute("begin immediate");
            work.accept(sql);
            sql.execute("commit");
            return true;
        });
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
        return ask(sql -> {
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
        return ask(sql -> Stream.of(
                        List.of("PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"),
                        watch.setUp(sql, wanted(sql, demands)),
                        List.of("COMMIT"))
                .flatMap(List::stream)
                .map(statement -> statement + ";")
                .toList());
    }

    @Override
    public synchronized void widen(Collection<Demand> demands) {
        ask(sql -> {
            if (!isWal(sql)) {
                journal.put("", sql.string("pragma journal_mode"));
                if (!sql.string("pragma journal_mode = " + WAL).equals(WAL)) {
                    throw ReplicationException.stop("the file of publisher \"" + file.server()
                            + "\" can't be put in WAL mode; move it to a local disk, or use `sync: refresh`");
                }
            }
            return true;
        });
        watch.widen(Demand.tables(demands));
    }

    @Override
    public void narrow(Collection<Name> kept) {
        watch.narrow(kept);
    }

    @Override
    public Bookmark start(Lifetime starting) {
        write(sql -> log.note(sql, 'M', "", ""));
        return ask(sql -> sql.first(
                        "select seq, nonce from " + log.name() + " order by seq desc limit 1",
                        row -> new LogPoller.Progress(row.getLong(1), row.getString(2), 0).bookmark()))
                .orElseThrow();
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        return ask(sql -> {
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

    @Override
    public OptionalLong heldBytes() {
        return OptionalLong.of(
                ask(sql -> sql.number("select coalesce(sum(pgsize), 0) from dbstat where name = ?", log.name())));
    }

    @Override
    public void watch() {
        // While the log isn't read, this is all that keeps it from becoming one transaction, which the store may not
        // hold.
        ask(sql -> {
            long version = watch.look(sql);
            sql.execute("begin");
            if (log.exists(sql) && Schema.version(sql) == version) {
                boundaries.note(log.end(sql));
            }
            return true;
        });
    }

    @Override
    public long mark() {
        return ask(log::end);
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        return ask(sql -> {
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
        // With a lifetime of its own, so that it can still empty the log when the reading has ended.
        try (Lifetime own = new Lifetime();
                Sql sql = file.openExisting(own)) {
            new LogPoller(file, sql, log, census, boundaries, watch, sink, stored).run(bounds(stored), reading);
        }
    }

    @Override
    public void stop() {
        boundaries.forgetThrough(Long.MAX_VALUE);
        remove(storeId);
    }

    private static List<String> removal(Sql sql, String prefix) {
        return sql.strings(
                "select 'DROP ' || upper(type) || ' ' || name from sqlite_schema where name glob ? and name not glob '*[^a-z0-9_]*' order by type desc",
                prefix + "*");
    }

    @Override
    public String removal(String store) {
        return ask(sql -> removal(sql, LogTable.prefix(store)).stream()
                .map(statement -> statement + ";")
                .collect(joining("\n")));
    }

    @Override
    public synchronized void remove(String store) {
        boolean own = store.equals(storeId);
        // Not while a look could make triggers again.
        synchronized (watch) {
            List<String> statements = ask(sql -> removal(sql, own ? log.prefix() : LogTable.prefix(store)));
            for (int from = 0; from < statements.size(); from += DROPPED_AT_ONCE) {
                List<String> some = statements.subList(from, Math.min(statements.size(), from + DROPPED_AT_ONCE));
                write(sql -> {
                    sql.execute(FileCatalog.KEEP_IN_MEMORY);
                    some.forEach(sql::execute);
                });
            }
        }
        if (own) {
            watch.forget();
            journal.get("").ifPresent(this::restoreJournal);
            journal.remove("");
        }
    }

    private void restoreJournal(String mode) {
        try {
            ask(sql -> sql.exists("select 1 from sqlite_schema where name glob 'offprint_*'")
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

package dev.offprint.sqlite.publisher;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Triggers on each captured table, and the log that they write. Each call opens the file anew, since it may have been replaced. */
final class SqliteCapture implements Capture {
    private static final Logger LOG = LoggerFactory.getLogger(SqliteCapture.class);
    private static final String WAL = "wal";

    /** What the entries of one source hold. It outlives a change to the table, for the entries from before. */
    record Logged(String table, List<Field> fields) {}

    private final SqliteFile file;
    private final String storeId;
    private final Lifetime lifetime;
    private final LogTable log;
    private final Shelf<Logged> sources;

    /** The source that each table is being logged as, by the table's name. */
    private final Shelf<Long> captured;

    private final Shelf<String> journal;
    private final Boundaries boundaries;
    private final Census census;

    SqliteCapture(SqliteFile file, String storeId, Catalog notes, Lifetime lifetime) {
        this.file = file;
        this.storeId = storeId;
        this.lifetime = lifetime;
        log = new LogTable(
                LogTable.prefix(storeId) + Ids.of(file.server().name()).substring(0, 4) + "_");
        sources = notes.shelf("source/", Logged.class);
        captured = notes.shelf("captured/", Long.class);
        census = new Census(log, notes.shelf("census", Census.Counts.class));
        journal = notes.shelf("journal", String.class);
        boundaries = new Boundaries(notes.shelf("boundary/", Long.class));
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

    private List<Triggers> wanted(Sql sql, Collection<Demand> demands) {
        return Demand.tables(demands).stream()
                .flatMap(table -> Schema.read(sql, table.name()).stream())
                .map(schema -> new Triggers(log, schema))
                .toList();
    }

    private Map<String, String> installed(Sql sql, String prefix) {
        return sql
                .list(
                        "select name, sql from sqlite_schema where type = 'trigger' and name glob ?",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        prefix + "*")
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The newest trigger fires first, and Offprint's must, or a trigger of the user's that writes would be logged out of order. */
    private boolean isCurrent(Sql sql, Triggers triggers) {
        String prefix = Triggers.prefix(log, triggers.schema().name());
        return installed(sql, prefix).equals(triggers.statements())
                && !sql.exists("""
                        select 1 from sqlite_schema where type = 'trigger' and tbl_name = ? collate nocase and name not glob 'offprint_*'
                          and rowid > (select min(rowid) from sqlite_schema where name glob ?)""", triggers.schema().name(), prefix + "*");
    }

    private List<String> setUp(Sql sql, List<Triggers> tables) {
        List<String> statements = new ArrayList<>(log.widening(
                sql,
                tables.stream()
                        .mapToInt(table -> table.schema().attributes().size())
                        .max()
                        .orElse(0)));
        for (Triggers triggers : tables) {
            if (!isCurrent(sql, triggers)) {
                triggers.statements()
                        .forEach(
                                (name, create) -> statements.addAll(List.of("DROP TRIGGER IF EXISTS " + name, create)));
            }
        }
        return statements;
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
            wanted(sql, demands).stream()
                    .filter(triggers -> !isCurrent(sql, triggers))
                    .forEach(triggers -> findings.add(Finding.change(
                            "log the changes to table " + triggers.schema().name() + " with triggers")));
            return findings;
        });
    }

    @Override
    public List<String> script(Collection<Demand> demands) {
        return ask(sql -> Stream.of(
                        List.of("PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"),
                        setUp(sql, wanted(sql, demands)),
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
        watch();
        List<Triggers> tables = ask(sql -> wanted(sql, demands));
        tables.forEach(triggers -> sources.put(
                Long.toString(triggers.source()),
                new Logged(triggers.schema().name(), triggers.schema().fields())));
        if (!ask(sql -> setUp(sql, tables)).isEmpty()) {
            write(sql -> {
                if (!wanted(sql, demands).equals(tables)) {
                    throw ReplicationException.busy("a table was altered as its triggers were made");
                }
                setUp(sql, tables).forEach(sql::execute);
            });
        }
        tables.forEach(triggers -> captured.put(triggers.schema().name(), triggers.source()));
    }

    @Override
    public synchronized void narrow(Collection<Name> kept) {
        Set<String> names = kept.stream().map(Name::name).collect(toSet());
        captured.all().keySet().stream().filter(table -> !names.contains(table)).forEach(captured::remove);
        write(sql -> installed(sql, log.prefix()).keySet().stream()
                .filter(trigger -> names.stream().noneMatch(table -> trigger.startsWith(Triggers.prefix(log, table))))
                .forEach(trigger -> sql.execute("drop trigger " + Sql.quote(trigger))));
    }

    @Override
    public Bookmark start(Lifetime starting) {
        write(sql -> log.note(sql, 'M', "", ""));
        return ask(sql -> sql.first(
                        "select seq, nonce from " + log.name() + " order by seq desc limit 1",
                        row -> new Bookmark(row.getLong(1), row.getString(2))))
                .orElseThrow();
    }

    @Override
    public Bounds bounds(Bookmark stored) {
        return ask(sql -> {
            if (!log.exists(sql)
                    || log.nonce(sql, stored.place())
                            .filter(nonce -> !nonce.equals(stored.text()))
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

    /** The captured tables whose triggers no longer log all. */
    private List<String> changed(Sql sql) {
        return !log.exists(sql)
                ? List.of()
                : captured.all().entrySet().stream()
                        .filter(table -> Schema.read(sql, table.getKey())
                                .map(schema -> new Triggers(log, schema))
                                .filter(triggers -> triggers.source() == table.getValue() && isCurrent(sql, triggers))
                                .isEmpty())
                        .map(Map.Entry::getKey)
                        .toList();
    }

    @Override
    public synchronized void watch() {
        if (!ask(this::changed).isEmpty()) {
            List<String> altered = new ArrayList<>();
            write(sql ->
                    changed(sql).stream().filter(table -> !mend(sql, table)).forEach(altered::add));
            altered.forEach(captured::remove);
        }
        ask(sql -> {
            census.check(
                    sql,
                    captured.all(),
                    table -> write(other -> log.note(
                            other,
                            'S',
                            table,
                            "it lost rows that no trigger saw, as to REPLACE under an index that is gone again")));
            return true;
        });
    }

    /** Says in the log what has happened to a table, and returns whether its triggers could be brought up to date. */
    private boolean mend(Sql sql, String table) {
        Triggers triggers =
                Schema.read(sql, table).map(schema -> new Triggers(log, schema)).orElse(null);
        long source = captured.get(table).orElseThrow();
        String how = triggers == null
                ? "it was dropped or renamed"
                : triggers.source() != source
                        ? "its columns were altered"
                        : sql.number(
                                                "select count(*) from sqlite_schema where tbl_name = ? and name glob ?",
                                                table,
                                                Triggers.prefix(log, table) + "*")
                                        < triggers.statements().size()
                                ? "it was made anew, or Offprint's triggers on it were dropped"
                                : null;
        if (triggers == null || how != null) {
            log.note(sql, 'A', table, requireNonNull(how));
            return false;
        }
        // The triggers are shorter by each unique index that has gone, which a copy would go on enforcing.
        boolean loosened =
                installed(sql, Triggers.prefix(log, table)).toString().length()
                        > triggers.statements().toString().length();
        setUp(sql, List.of(triggers)).forEach(sql::execute);
        if (loosened) {
            log.note(sql, 'S', table, "one of its unique indexes was dropped");
        } else if (sql.exists("select 1 from " + log.name() + " where source = ? limit 1", source)) {
            log.note(
                    sql,
                    'S',
                    table,
                    "it got a unique index or a trigger, and was written before Offprint's triggers knew");
        }
        return true;
    }

    @Override
    public long mark() {
        return ask(log::end);
    }

    @Override
    public boolean hasUnreadChanges(Bookmark stored) {
        return ask(sql -> !changed(sql).isEmpty()
                || sql.exists(
                        "select 1 from " + log.name() + " where seq > ? and op not in ('M', 'R', 'E') limit 1",
                        stored.place()));
    }

    @Override
    public Snapshot snapshot(Collection<Name> tables, Lifetime reading) {
        watch();
        return file.openExisting(reading).setUp(sql -> {
            long place = boundaries.add(() -> {
                sql.execute("begin");
                return log.end(sql);
            });
            if (!changed(sql).isEmpty()) {
                throw ReplicationException.busy("a table was altered as its snapshot began");
            }
            return new SqliteSnapshot(sql, tables, place, () -> file.openExisting(reading));
        });
    }

    @Override
    public void read(Bookmark stored, LogSink sink, Lifetime reading) {
        // With a lifetime of its own, so that it can still empty the log when the reading has ended.
        try (Lifetime own = new Lifetime();
                Sql sql = file.openExisting(own)) {
            new LogPoller(file, sql, log, sources, boundaries, census, this::watch, sink, stored)
                    .run(bounds(stored), reading);
        }
    }

    @Override
    public void stop() {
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
        write(sql -> removal(sql, own ? log.prefix() : LogTable.prefix(store)).forEach(sql::execute));
        if (own) {
            captured.all().keySet().forEach(captured::remove);
            sources.all().keySet().forEach(sources::remove);
            boundaries.forgetThrough(Long.MAX_VALUE);
            census.forget();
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

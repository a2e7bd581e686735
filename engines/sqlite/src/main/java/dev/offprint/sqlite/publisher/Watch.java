package dev.offprint.sqlite.publisher;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Keeps the triggers in step with the file's schema, and says in the log what has changed. SQLite has no trigger for
 * that, so the log is read, and a snapshot taken, only under a version of the schema that was looked at here. Safe for any thread.
 */
final class Watch {
    private static final int TABLES_AT_ONCE = 50;

    /** A writer that waits for the lock asks for it every 100 ms. */
    private static final Duration WRITERS_TURN = Duration.ofMillis(120);

    private final SqliteFile file;
    private final LogTable log;
    private final Census census;
    private final Boundaries boundaries;
    private final Lifetime lifetime;

    Watch(SqliteFile file, LogTable log, Census census, Boundaries boundaries, Lifetime lifetime) {
        this.file = file;
        this.log = log;
        this.census = census;
        this.boundaries = boundaries;
        this.lifetime = lifetime;
    }

    /** Returns a version of the schema of which the log tells all. */
    synchronized long look() {
        try (Sql sql = file.openExisting(lifetime)) {
            return look(sql);
        }
    }

    /** The same, on a connection that is in no transaction. */
    synchronized long look(Sql sql) {
        while (true) {
            lifetime.check();
            sql.execute("begin");
            long version = Schema.version(sql);
            Census.State state = census.state(sql);
            if (!log.exists(sql)
                    || (version == state.version()
                            && state.tables().values().stream().allMatch(table -> table.tally() != null))) {
                sql.execute("commit");
                return version;
            }
            Census.State logged = census.advance(sql, state, log.end(sql));
            List<Inquiry.Verdict> verdicts = examine(sql, state, logged);
            if (verdicts.isEmpty()) {
                census.put(tallied(sql, logged).at(version));
                sql.execute("commit");
                return version;
            }
            sql.execute("commit");
            amend(sql, version, logged, tables -> carryOut(sql, verdicts, tables));
        }
    }

    /** Whether a look would find anything. It changes nothing. */
    synchronized boolean hasNews(Sql sql) {
        Census.State state = census.state(sql);
        return !examine(sql, state, census.advance(sql, state, log.end(sql))).isEmpty();
    }

    private List<Inquiry.Verdict> examine(Sql sql, Census.State state, Census.State logged) {
        long statements = Schema.version(sql) - state.version();
        if (statements == 0) {
            return List.of();
        }
        // A snapshot saw the tables unchanged.
        long from = log.pastRoute(sql, boundaries.all().stream().reduce(state.place(), Math::max));
        Census.State before = census.advance(sql, state, from);
        FileCatalog catalog = new FileCatalog(sql);
        List<Inquiry.Verdict> verdicts = new ArrayList<>();
        before.tables()
                .forEach((name, table) -> new Inquiry(
                                census.schema(table.source()).orElseThrow(),
                                new Window(log, table.source(), from),
                                statements < 0 ? Long.MAX_VALUE : statements)
                        .examine(
                                sql,
                                catalog,
                                table.tally(),
                                requireNonNull(logged.tables().get(name)).tally())
                        .ifPresent(verdicts::add));
        return verdicts;
    }

    private Census.State tallied(Sql sql, Census.State state) {
        Map<String, Census.Entry> tables = new TreeMap<>(state.tables());
        tables.replaceAll((name, table) -> table.tally() != null
                ? table
                : new Census.Entry(
                        table.source(),
                        Tally.of(sql, census.schema(table.source()).orElseThrow())));
        return state.with(tables);
    }

    private void carryOut(Sql sql, List<Inquiry.Verdict> verdicts, Map<String, Census.Entry> tables) {
        for (Inquiry.Verdict verdict : verdicts) {
            Notice notice = verdict.notice().apply(sql);
            if (!notice.first().isEmpty() || !notice.last().isEmpty()) {
                log.note(sql, 'A', Json.write(notice), "");
            }
        }
        // All together, since each call reads the whole catalog.
        release(sql, verdicts.stream().map(verdict -> verdict.old().name()).toList(), tables);
        capture(
                sql,
                verdicts.stream()
                        .flatMap(verdict -> Stream.ofNullable(verdict.successor()))
                        .toList(),
                tables);
    }

    private void release(Sql sql, List<String> released, Map<String, Census.Entry> tables) {
        FileCatalog catalog = new FileCatalog(sql);
        for (String table : released) {
            Installed.in(catalog, log, table).removal().forEach(sql::execute);
            tables.remove(table);
        }
    }

    private void capture(Sql sql, List<Schema> schemas, Map<String, Census.Entry> tables) {
        setUp(sql, schemas).forEach(sql::execute);
        schemas.forEach(schema -> tables.put(schema.name(), census.enter(schema)));
    }

    /** The statements that have these tables logged. */
    List<String> setUp(Sql sql, List<Schema> schemas) {
        List<String> statements = new ArrayList<>(log.widening(
                sql,
                schemas.stream()
                        .mapToInt(schema -> schema.attributes().size())
                        .max()
                        .orElse(0)));
        FileCatalog catalog = new FileCatalog(sql);
        for (Schema schema : schemas) {
            Triggers triggers = new Triggers(log, schema);
            Installed installed = Installed.in(catalog, log, schema.name());
            if (!installed.isCurrent(triggers)) {
                statements.addAll(installed.removal());
                statements.addAll(triggers.statements().values());
            }
        }
        return statements;
    }

    /** Changes the file and the captured tables together, unless the schema is no longer this version. Returns whether it has. */
    private boolean amend(Sql sql, long version, Census.State state, Consumer<Map<String, Census.Entry>> work) {
        sql.execute("begin immediate");
        if (Schema.version(sql) != version) {
            sql.execute("rollback");
            return false;
        }
        Census.State before = census.state(sql);
        Map<String, Census.Entry> tables = new TreeMap<>(state.tables());
        work.accept(tables);
        census.commit(sql, before, state.with(tables));
        return true;
    }

    /** Some tables at a time, since the file's own writers wait, and SQLite takes longer for a trigger the more it has. */
    synchronized void widen(Collection<Name> names) {
        try (Sql sql = file.openExisting(lifetime)) {
            sql.execute(FileCatalog.KEEP_IN_MEMORY);
            var unused = look(sql);
            List<Name> wanted = uncaptured(names, census.state(sql));
            for (int from = 0; from == 0 || from < wanted.size(); from += TABLES_AT_ONCE) {
                if (from > 0) {
                    lifetime.sleep(WRITERS_TURN);
                }
                widen(sql, wanted.subList(from, Math.min(wanted.size(), from + TABLES_AT_ONCE)));
            }
            unused = look(sql);
        }
    }

    private void widen(Sql sql, List<Name> names) {
        boolean done = false;
        while (!done) {
            long version = look(sql);
            Census.State state = census.state(sql);
            sql.execute("begin");
            List<Schema> added = Schema.read(sql, uncaptured(names, state));
            sql.execute("commit");
            done = (added.isEmpty() && log.exists(sql))
                    || amend(sql, version, state, tables -> capture(sql, added, tables));
        }
    }

    private static List<Name> uncaptured(Collection<Name> names, Census.State state) {
        return names.stream()
                .filter(name -> !state.tables().containsKey(name.name()))
                .toList();
    }

    /** Some tables at a time, too. */
    synchronized void narrow(Collection<Name> names) {
        Set<Name> kept = Set.copyOf(names);
        try (Sql sql = file.openExisting(lifetime)) {
            sql.execute(FileCatalog.KEEP_IN_MEMORY);
            boolean done = false;
            while (!done) {
                long version = look(sql);
                Census.State state = census.state(sql);
                List<String> others = state.tables().keySet().stream()
                        .filter(table -> !kept.contains(Name.of(table)))
                        .toList();
                List<String> some = others.stream().limit(TABLES_AT_ONCE).toList();
                done = some.isEmpty()
                        || (amend(sql, version, state, tables -> release(sql, some, tables)) && some.equals(others));
                if (!done) {
                    lifetime.sleep(WRITERS_TURN);
                }
            }
        }
    }

    /** Begins a transaction that sees the tables as the log describes them, and returns its place. */
    synchronized long beginSnapshot(Sql sql, Collection<Name> tables) {
        long version = look();
        return boundaries.add(() -> {
            sql.execute("begin");
            List<Name> uncaptured = uncaptured(tables, census.state(sql));
            if (Schema.version(sql) != version || !Schema.read(sql, uncaptured).isEmpty()) {
                throw ReplicationException.busy("a table was altered as its snapshot began");
            }
            return log.end(sql);
        });
    }

    /** Takes in the entries that are about to be deleted. */
    synchronized void advance(Sql sql, long through) {
        census.put(census.advance(sql, census.state(sql), through));
    }

    synchronized void forget() {
        census.forget();
        boundaries.forgetThrough(Long.MAX_VALUE);
    }
}

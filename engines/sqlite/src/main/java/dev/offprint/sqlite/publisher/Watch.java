package dev.offprint.sqlite.publisher;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Keeps the triggers in step with the file's schema, and says in the log what has changed. SQLite has no trigger for
 * that, so the log is read, and a snapshot taken, only under a version of the schema that was looked at here. Safe for any thread.
 */
final class Watch {
    /** A change to what is captured. It is worked out before the write lock is taken, for which the file's own writers wait. */
    private record Plan(List<String> released, Map<String, Census.Entry> captured, int columns, TriggerEdit triggers) {}

    private final Connections connections;
    private final LogTable log;
    private final Census census;
    private final Boundaries boundaries;
    private final Lifetime lifetime;

    Watch(Connections connections, LogTable log, Census census, Boundaries boundaries, Lifetime lifetime) {
        this.connections = connections;
        this.log = log;
        this.census = census;
        this.boundaries = boundaries;
        this.lifetime = lifetime;
    }

    /** Returns a version of the schema of which the log tells all. */
    synchronized long look() {
        return connections.ask(this::look);
    }

    /** The same, on a connection that is in no transaction. */
    synchronized long look(Sql sql) {
        while (true) {
            lifetime.check();
            sql.execute("begin");
            long version = SqliteFile.schemaVersion(sql);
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
            Plan plan = plan(
                    sql,
                    verdicts.stream().map(verdict -> verdict.old().name()).toList(),
                    verdicts.stream()
                            .flatMap(verdict -> Stream.ofNullable(verdict.successor()))
                            .toList());
            sql.execute("commit");
            amend(sql, version, logged, verdicts, plan);
        }
    }

    /** Whether a look would find anything. It changes nothing. */
    synchronized boolean hasNews(Sql sql) {
        Census.State state = census.state(sql);
        return !examine(sql, state, census.advance(sql, state, log.end(sql))).isEmpty();
    }

    private List<Inquiry.Verdict> examine(Sql sql, Census.State state, Census.State logged) {
        long statements = SqliteFile.schemaVersion(sql) - state.version();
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

    private Plan plan(Sql sql, List<String> released, List<Schema> captured) {
        return new Plan(
                released,
                captured.stream().collect(toMap(Schema::name, census::enter)),
                widest(captured),
                edit(sql, Set.copyOf(released), captured));
    }

    private static int widest(List<Schema> schemas) {
        return schemas.stream()
                .mapToInt(schema -> schema.attributes().size())
                .max()
                .orElse(0);
    }

    private TriggerEdit edit(Sql sql, Set<String> released, List<Schema> captured) {
        FileCatalog catalog = new FileCatalog(sql);
        Set<String> dropped = new HashSet<>();
        List<TriggerEdit.Trigger> made = new ArrayList<>();
        released.forEach(
                table -> dropped.addAll(Installed.in(catalog, log, table).names()));
        for (Schema schema : captured) {
            Triggers triggers = new Triggers(log, schema);
            Installed installed = Installed.in(catalog, log, schema.name());
            if (released.contains(schema.name()) || !installed.isCurrent(triggers)) {
                dropped.addAll(installed.names());
                made.addAll(triggers.all());
            }
        }
        return new TriggerEdit(dropped, made);
    }

    /** The statements that have these tables logged. */
    List<String> setUp(Sql sql, List<Schema> schemas) {
        List<String> statements = new ArrayList<>(log.widening(sql, widest(schemas)));
        statements.addAll(edit(sql, Set.of(), schemas).statements());
        return statements;
    }

    /**
     * Changes the file and the captured tables together, unless the schema is no longer this version. Returns whether it
     * has. It is one transaction however many the tables, since after each, every connection loads the whole catalog again.
     */
    private boolean amend(Sql sql, long version, Census.State state, List<Inquiry.Verdict> verdicts, Plan plan) {
        sql.execute("begin immediate");
        if (SqliteFile.schemaVersion(sql) != version) {
            sql.execute("rollback");
            return false;
        }
        Census.State before = census.state(sql);
        for (Inquiry.Verdict verdict : verdicts) {
            Notice notice = verdict.notice().apply(sql);
            if (!notice.first().isEmpty() || !notice.last().isEmpty()) {
                log.note(sql, 'A', Json.write(notice), "");
            }
        }
        log.widening(sql, plan.columns()).forEach(sql::execute);
        plan.triggers().apply(sql);
        Map<String, Census.Entry> tables = new TreeMap<>(state.tables());
        plan.released().forEach(tables::remove);
        tables.putAll(plan.captured());
        census.commit(sql, before, state.with(tables));
        return true;
    }

    synchronized void widen(Sql sql, Collection<Name> names) {
        boolean done = false;
        while (!done) {
            long version = look(sql);
            Census.State state = census.state(sql);
            sql.execute("begin");
            List<Schema> added = Schema.read(sql, uncaptured(names, state));
            Plan plan = added.isEmpty() && log.exists(sql) ? null : plan(sql, List.of(), added);
            sql.execute("commit");
            done = plan == null || amend(sql, version, state, List.of(), plan);
        }
        var unused = look(sql);
    }

    private static List<Name> uncaptured(Collection<Name> names, Census.State state) {
        return names.stream()
                .filter(name -> !state.tables().containsKey(name.name()))
                .toList();
    }

    synchronized void narrow(Sql sql, Collection<Name> names) {
        Set<Name> kept = Set.copyOf(names);
        boolean done = false;
        while (!done) {
            long version = look(sql);
            Census.State state = census.state(sql);
            List<String> others = state.tables().keySet().stream()
                    .filter(table -> !kept.contains(Name.of(table)))
                    .toList();
            done = others.isEmpty() || amend(sql, version, state, List.of(), plan(sql, others, List.of()));
        }
    }

    /** Begins a transaction that sees the tables as the log describes them, and returns its place. */
    synchronized long beginSnapshot(Sql sql, Collection<Name> tables) {
        long version = look();
        return boundaries.add(() -> {
            sql.execute("begin");
            List<Name> uncaptured = uncaptured(tables, census.state(sql));
            if (SqliteFile.schemaVersion(sql) != version
                    || !Schema.read(sql, uncaptured).isEmpty()) {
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

package dev.offprint.postgres.subscriber;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Conflict;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Inspection;
import dev.offprint.core.engine.Referrers;
import dev.offprint.core.engine.Scripts;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Attempts;
import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.events.SqlHost;
import dev.offprint.jdbc.write.SqlColumn;
import dev.offprint.jdbc.write.SqlReferrers;
import dev.offprint.jdbc.write.SqlTable;
import dev.offprint.postgres.codec.Routes;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Line;
import dev.offprint.postgres.connect.Quoting;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One session at a PostgreSQL subscriber. */
public final class PostgresSubscriber implements SqlHost {
    // Every statement here finds its rows by a key, and the planner can't know how many an array holds.
    private static final String SETTINGS = """
            set search_path = ''; set plan_cache_mode = force_generic_plan;
            set enable_seqscan = off; set enable_hashjoin = off; set enable_mergejoin = off; set enable_material = off""";
    private static final String EMIT =
            "pg_logical_emit_message(true, '" + Routes.PREFIX + "', " + Command.PARAMETER + ")";
    private static final Command ROUTE = new Command("select " + EMIT, Command.TEXT);
    /** With the route, unless that is NULL. */
    private static final Command MOVE = new Command(
            """
            with moved as (update offprint.position set place = %1$s where store = %1$s and agent = %1$s and place = %1$s returning 1)
            select case when count(*) = 1 then %2$s is null else offprint.fail('40001', %3$s) is null end from moved""".formatted(Command.PARAMETER, EMIT, Quoting.literal(JdbcLedger.movedByAnother())),
            Command.BIGINT,
            Command.TEXT,
            Command.TEXT,
            Command.BIGINT,
            Command.TEXT);

    private static final Command DEFER = new Command("set constraints all deferred");
    /** A unique or an exclusion constraint has refused a row. */
    private static final Set<String> TAKEN = Set.of("23505", "23P01");

    private static final String REPEATABLE = "set transaction isolation level repeatable read";
    private static final String SCHEMA_VERSION = """
            select coalesce(md5(string_agg(version, ',' order by version)), '') from (
              select to_regclass(name)::oid as oid from unnest(?::text[]) name) written,
            lateral (select oid || '.' || attnum || '.' || xmin as version from pg_attribute where attrelid = oid and attnum > 0
              union all select indexrelid::text from pg_index where indrelid = oid
              union all select t.oid::text || tgenabled::text from pg_trigger t where tgrelid = written.oid) parts""";

    /** A role named offprint would otherwise find Offprint's own schema first on its path. */
    private static final String DEFAULT_SCHEMA =
            "select (select s from pg_catalog.unnest(pg_catalog.current_schemas(false)) s where s::text <> 'offprint' limit 1)";

    private static final String DATABASE = "select %s, %s, current_setting('wal_level') = 'logical'"
            .formatted(Connections.IDENTITY, Connections.INSTANCE);

    private record Database(String identity, String instance, boolean mayPublish) {}

    private final Sql sql;
    private final Site site;
    private final Database database;

    /** The tables of the writers that this transaction is about to ask for. */
    private final IdentityHashMap<Copy, Destination> expected = new IdentityHashMap<>();

    private final LogReaders readers;
    private boolean valuesMove;
    private final Pipeline pipeline;
    private final Commits commits;
    private final JdbcLedger ledger;
    private final Destinations destinations;

    private PostgresSubscriber(Server server, Line line) {
        sql = line.sql();
        String defaultSchema = sql.rowAmong(
                DEFAULT_SCHEMA + "; " + SETTINGS + "; " + Protection.APPLYING,
                row -> requireNonNullElse(row.getString(1), Quoting.PUBLIC));
        pipeline = new Pipeline(line);
        site = new Site(server, line, pipeline, defaultSchema, becomeReplica(sql));
        database = sql.first(DATABASE, row -> new Database(row.getString(1), row.getString(2), row.getBoolean(3)))
                .orElseThrow();
        readers = new LogReaders(sql);

        commits = new Commits(sql, pipeline);
        sql.useTransactions();
        ledger = new PostgresLedger(site);
        destinations = new PostgresDestinations(site);
    }

    public static Subscriber connect(Server server, Lifetime lifetime) {
        Line line = Connections.openLineOnOwnPath(server, lifetime);
        return line.sql().setUp(sql -> new PostgresSubscriber(server, line));
    }

    /** As a replica, a session fires no ordinary trigger and enforces no foreign key. Not every role may be one. */
    private static boolean becomeReplica(Sql sql) {
        try {
            sql.execute("set session_replication_role = replica");
            return true;
        } catch (ReplicationException e) {
            if (Sql.stateOf(e).equals("42501")) {
                // A DBA may have made it the role's default.
                return sql.string("select current_setting('session_replication_role')")
                        .equals("replica");
            }
            throw e;
        }
    }

    @Override
    public String instance() {
        return database.instance();
    }

    @Override
    public boolean isOn(List<String> route) {
        // A file copy has its original's identity, but not its slots.
        return route.contains(database.identity()) && readers.includeOffprint();
    }

    @Override
    public Scripts scripts() {
        return new PostgresScripts(site);
    }

    @Override
    public void run(String script) {
        asUser(own -> own.execute(script));
    }

    @Override
    public void asUser(Consumer<Sql> work) {
        // The user expects their own session: its search path, its planner, and triggers and foreign keys that act.
        sql.execute(Stream.concat(
                        Stream.of(
                                "search_path",
                                "plan_cache_mode",
                                "enable_seqscan",
                                "enable_hashjoin",
                                "enable_mergejoin",
                                "enable_material",
                                "row_security"),
                        Stream.of("session_replication_role")
                                .filter(setting -> site.replica()
                                        && sql.exists(
                                                "select from pg_settings where name = ? and source = 'session'",
                                                setting)))
                .map(setting -> "set local " + setting + " to default")
                .collect(joining("; ")));
        work.accept(sql);
    }

    @Override
    public JdbcLedger ledger() {
        return ledger;
    }

    @Override
    public Destinations destinations() {
        return destinations;
    }

    @Override
    public void move(AgentId agent, long from, long to, List<String> route) {
        pipeline.add(
                MOVE,
                List.of(
                        Command.Value.of(to),
                        Command.Value.of(agent.store()),
                        Command.Value.of(agent.name()),
                        Command.Value.of(from),
                        database.mayPublish() ? printed(route) : Command.Value.NULL),
                Pipeline.UNCOUNTED);
        deferConstraints();
    }

    @Override
    public void route(List<String> route) {
        if (database.mayPublish()) {
            pipeline.add(ROUTE, List.of(printed(route)), Pipeline.UNCOUNTED);
        }
        deferConstraints();
    }

    private static Command.Value printed(List<String> route) {
        return Command.Value.of(Routes.print(route));
    }

    private void deferConstraints() {
        if (!site.replica()) {
            pipeline.add(DEFER, List.of(), Pipeline.UNCOUNTED);
        }
    }

    @Override
    public void expectWriters(List<Copy> copies) {
        Map<Name, Destination> found =
                Destination.read(site, copies.stream().map(Site::table).toList());
        copies.forEach(copy -> expected.compute(copy, (same, old) -> found.get(Site.table(copy))));
    }

    @Override
    public TableWriter writer(Copy copy, Encoding encoding) {
        Destination table = requireNonNullElseGet(expected.remove(copy), () -> site.describe(copy));
        Finding.refuseProblems(table.check(site, copy.table()));
        return new PostgresWriter(
                pipeline,
                new Statements(table, copy.table(), Wire.all(site, copy.table(), table, encoding)),
                () -> valuesMove && readers.wereAbsent());
    }

    @Override
    public Referrers referrers(Copy copy) {
        Destination table = site.describe(copy);
        List<SqlColumn> columns = table.attributes().values().stream()
                .map(attribute -> new SqlColumn(
                        attribute.name(),
                        Sql.quote(attribute.name()),
                        attribute.declaration(),
                        new TextForm(attribute.type()),
                        SqlColumn.Filling.DEFAULT))
                .toList();
        return new SqlReferrers(() -> sql, new SqlTable(table.only(), columns, table.watched(), null), copy.table());
    }

    @Override
    public void clear(Copy copy, Share share) {
        sql.execute(site.deleting(copy, share));
    }

    @Override
    public boolean beginSnapshot() {
        sql.execute(REPEATABLE + ", read only; select; savepoint unread");
        return true;
    }

    @Override
    public void releaseTables() {
        sql.execute("rollback to savepoint unread");
    }

    /** While a snapshot sees a row, no other gets its address. */
    @Override
    public void beginRepair() {
        sql.execute(REPEATABLE);
    }

    @Override
    public List<String> absentColumns(Copy copy) {
        Destination table = site.describe(copy);
        return copy.table().fieldNames().stream()
                .filter(name -> !table.attributes().containsKey(name))
                .toList();
    }

    @Override
    public Inspection inspect(Copy copy, Share share, Encoding encoding) {
        return new PostgresInspection(site, site.describe(copy), copy.table(), share, encoding);
    }

    @Override
    public String schemaVersion(List<Copy> copies) {
        // Whenever the agent looks at the subscriber, since they too decide how it is written to.
        readers.look();
        return sql.string(
                SCHEMA_VERSION, (Object) copies.stream().map(site::current).toArray(String[]::new));
    }

    @Override
    public Optional<Conflict> attempt(Runnable write, Set<Conflict> passable) {
        return Attempts.STANDARD.underSavepoint(sql, passable, () -> {
            write.run();
            pipeline.flush();
        });
    }

    @Override
    public void send() {
        pipeline.send();
    }

    @Override
    public boolean learnsFrom(ReplicationException failure) {
        boolean news = readers.wereAbsent() && !valuesMove && TAKEN.contains(Sql.stateOf(failure));
        valuesMove |= news;
        return news;
    }

    @Override
    public void flush() {
        pipeline.flush();
    }

    @Override
    public void commit() {
        expected.clear();
        commits.durably();
    }

    @Override
    public boolean commitLightly() {
        expected.clear();
        boolean unread = readers.wereAbsent();
        if (unread) {
            commits.lightly();
        } else {
            commits.durably();
        }
        return unread;
    }

    @Override
    public void harden() {
        commits.harden();
    }

    @Override
    public void rollback() {
        expected.clear();
        pipeline.rollback();
    }

    @Override
    public void close() {
        sql.close();
    }

    @Override
    public Sql writing() {
        return sql;
    }

    @Override
    public String qualified(Name destination) {
        return site.qualified(destination);
    }

    /** With no type of its own, so that the procedure's may be text, json or jsonb. */
    @Override
    public void bindText(PreparedStatement statement, int index, @Nullable String text) throws SQLException {
        statement.setObject(index, text, Types.OTHER);
    }
}

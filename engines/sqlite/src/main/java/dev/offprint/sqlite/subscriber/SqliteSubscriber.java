package dev.offprint.sqlite.subscriber;

import dev.offprint.core.Conflict;
import dev.offprint.core.Lifetime;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Inspection;
import dev.offprint.core.engine.Referrers;
import dev.offprint.core.engine.Scripts;
import dev.offprint.core.engine.Share;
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
import dev.offprint.sqlite.Affinity;
import dev.offprint.sqlite.SqliteFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One session at a SQLite file. */
public final class SqliteSubscriber implements SqlHost {
    private final String identity;
    private final SqliteSession session;
    private final JdbcLedger ledger;
    private final Destinations destinations;

    public SqliteSubscriber(SqliteFile file, Lifetime lifetime) {
        identity = file.identity();
        session = new SqliteSession(file, lifetime);
        ledger = new SqliteLedger(session);
        destinations = new SqliteDestinations(session);
    }

    @Override
    public String instance() {
        return identity;
    }

    @Override
    public boolean isOn(List<String> route) {
        return route.contains(identity);
    }

    @Override
    public Scripts scripts() {
        return new SqliteScripts(session);
    }

    @Override
    public void run(String script) {
        SqliteFile.runScript(session.write(), script);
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
        ledger.move(agent, from, to);
        route(route);
    }

    @Override
    public void route(List<String> route) {
        session.route(route);
    }

    @Override
    public TableWriter writer(Copy copy, Encoding encoding) {
        ExistingTable table = ExistingTable.of(session, copy);
        Finding.refuseProblems(table.check(session.server(), copy.table()));
        return new SqliteWriter(session, table, copy.table(), encoding);
    }

    @Override
    public Referrers referrers(Copy copy) {
        ExistingTable table = ExistingTable.of(session, copy);
        List<SqlColumn> columns = copy.table().fields().stream()
                .map(field -> {
                    String declaration = table.attribute(field.name()).declaration();
                    return new SqlColumn(
                            field.name(),
                            Sql.quote(field.name()),
                            declaration,
                            new StoredForm(
                                    Affinity.of(declaration), field.type().kind()),
                            SqlColumn.Filling.DEFAULT);
                })
                .toList();
        return new SqlReferrers(
                session::write,
                new SqlTable(Sql.quote(table.name()), columns, table.isWatched(session), null),
                copy.table());
    }

    @Override
    public void clear(Copy copy, Share share) {
        String table = Sql.quote(ExistingTable.of(session, copy).name());
        Sql sql = session.write();
        sql.execute("delete from " + table + " where " + FilterFunction.condition(sql, share));
    }

    @Override
    public boolean beginSnapshot() {
        Sql sql = session.sql();
        sql.execute("begin");
        // The first read fixes what is seen. With any other journal, it would keep the agent from committing.
        sql.number("select count(*) from sqlite_schema");
        return sql.string("pragma journal_mode").equals("wal");
    }

    @Override
    public void releaseTables() {
        // A reader locks no table.
    }

    @Override
    public void beginRepair() {
        session.write();
    }

    @Override
    public List<String> absentColumns(Copy copy) {
        ExistingTable table = ExistingTable.of(session, copy);
        return copy.table().fieldNames().stream()
                .filter(name -> !table.attributes().containsKey(SqliteFile.fold(name)))
                .toList();
    }

    @Override
    public Inspection inspect(Copy copy, Share share, Encoding encoding) {
        return new SqliteInspection(session, ExistingTable.of(session, copy), copy.table(), share, encoding);
    }

    @Override
    public String schemaVersion(List<Copy> copies) {
        return Long.toString(SqliteFile.schemaVersion(session.sql()));
    }

    @Override
    public Optional<Conflict> attempt(Runnable write, Set<Conflict> passable) {
        return new Attempts(error -> String.valueOf(error.getMessage()).contains("UNIQUE constraint failed"))
                .underSavepoint(session.write(), passable, () -> {
                    write.run();
                    session.flush();
                });
    }

    @Override
    public void flush() {
        session.flush();
    }

    @Override
    public void commit() {
        session.commit();
    }

    @Override
    public void rollback() {
        session.rollback();
    }

    @Override
    public void close() {
        session.close();
    }

    @Override
    public Sql reading() {
        session.flush();
        return session.sql();
    }

    @Override
    public Sql writing() {
        return session.write();
    }

    @Override
    public String qualified(Name destination) {
        return Sql.quote(destination.name());
    }
}

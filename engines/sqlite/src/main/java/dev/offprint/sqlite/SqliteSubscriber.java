package dev.offprint.sqlite;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Ledger;
import dev.offprint.core.engine.Scripts;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Encoding;
import dev.offprint.jdbc.JdbcLedger;
import dev.offprint.jdbc.Sql;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** One session at a SQLite file. */
final class SqliteSubscriber implements Subscriber {
    private final String identity;
    private final SqliteSession session;
    private final Ledger ledger;
    private final Destinations destinations;

    SqliteSubscriber(SqliteFile file, Lifetime lifetime) {
        identity = "file " + file.path();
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
        Sql sql = session.write();
        // Only this way does the driver run more than the first statement.
        try (Statement statement = sql.connection().createStatement()) {
            statement.executeUpdate(script);
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Destinations destinations() {
        return destinations;
    }

    @Override
    public void move(AgentId agent, long from, long to, List<String> route) {
        Sql sql = session.write();
        if (ledger.position(agent).isEmpty()
                || sql.update(
                                "update offprint_position set place = ? where store = ? and agent = ? and place = ?",
                                to,
                                agent.store(),
                                agent.name(),
                                from)
                        != 1) {
            throw ReplicationException.busy(JdbcLedger.movedByAnother());
        }
    }

    @Override
    public void route(List<String> route) {
        // No log reader reads a SQLite file, so nobody could ask.
    }

    @Override
    public TableWriter writer(Copy copy, Encoding encoding) {
        ExistingTable table = ExistingTable.of(session, copy);
        Finding.refuseProblems(table.check(session.server(), copy.table()));
        return new SqliteWriter(session, table, copy.table(), encoding);
    }

    @Override
    public void clear(Copy copy, Share share) {
        String table = Sql.quote(ExistingTable.of(session, copy).name());
        Sql sql = session.write();
        sql.execute("delete from " + table + " where " + FilterFunction.condition(sql, share));
    }

    @Override
    public String schemaVersion(List<Copy> copies) {
        return session.sql().string("pragma schema_version");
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
}

package dev.offprint.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A fresh database of some engine, as its own users reach it. */
public abstract class Db implements AutoCloseable {
    /** What not every engine has. Where one lacks it, the suite expects the refusal or the other outcome. */
    public enum Ability {
        /** Its log shows a TRUNCATE as one. */
        LOGS_TRUNCATE,
        /** Its log shows where each transaction ends. */
        LOGS_COMMITS,
        /** It lets go of log that the store has. */
        RELEASES_LOG,
        /** A character column has the length that it is declared with. */
        LIMITS_LENGTHS,
        PROTECTS,
        TAKES_FILES,
        /** A transaction can go on after a unique index has refused a row. */
        OUTLASTS_DUPLICATES,
        /** A reader keeps its view, and neither waits for a writer nor makes one wait. */
        KEEPS_VERSIONS,
        /** Several processes can have it open. */
        IS_SHARED
    }

    public boolean has(Ability ability) {
        return true;
    }

    /** Puts the suite's SQL, which is PostgreSQL's, in this engine's words. */
    public String translate(String sql) {
        return sql;
    }

    public abstract String url();

    /** A session of its own, in which every statement commits. */
    public abstract Sql connect();

    /** Gives a table a trigger that does nothing, so that the order of its changes can be seen. */
    public abstract void watch(String table);

    /** Begins a transaction in which the session sees the database as at its first query. */
    public abstract void beginSnapshot(Sql session);

    /** Has each of the session's statements see all tables at one moment. */
    public void readConsistently(Sql session) {}

    /** Runs a folder's scripts with the engine's own client. */
    public abstract void runWithClient(Path folder) throws IOException, InterruptedException;

    protected static void shell(Path folder, String command) throws IOException, InterruptedException {
        Process client = new ProcessBuilder("bash", "-c", command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(client.getInputStream().readAllBytes(), UTF_8);
        assertThat(client.waitFor()).as(output).isZero();
    }

    public abstract boolean hasTable(String table);

    /** The tables, functions, slots and the like that Offprint has here. */
    public abstract List<String> offprintObjects();

    /** Takes a backup; running the result puts the database back as it was. */
    public abstract Runnable backup();

    /** A backup of some tables' rows, for an engine whose own tools need its files to themselves. */
    protected final Runnable backupRows(String... tables) {
        Map<String, List<Object[]>> saved = new HashMap<>();
        try (Sql sql = connect()) {
            for (String table : tables) {
                saved.put(table, sql.list("select * from " + table, row -> {
                    Object[] values = new Object[row.getMetaData().getColumnCount()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = row.getObject(i + 1);
                    }
                    return values;
                }));
            }
        }
        return () -> {
            try (Sql sql = connect()) {
                sql.useTransactions();
                saved.forEach((table, rows) -> {
                    sql.execute("delete from " + table);
                    rows.forEach(row -> sql.update(
                            "insert into " + table + " values (?" + ", ?".repeat(row.length - 1) + ")", row));
                });
                sql.commit();
            }
        };
    }

    /** Words a driver's error for a test. */
    protected static Sql wrap(Connection connection) {
        return new Sql(connection, cause -> ReplicationException.stop(cause.toString(), cause), () -> {});
    }

    @Override
    public abstract void close();

    /** Runs each script on its own. One that holds several statements is one transaction unless it says otherwise. */
    public void run(String... scripts) {
        try (Sql sql = connect()) {
            Stream.of(scripts).forEach(script -> run(sql, script));
        }
    }

    public void run(Sql session, String script) {
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            execute(statement, translate(script));
        } catch (SQLException e) {
            throw ReplicationException.stop(e.toString(), e);
        }
    }

    protected void execute(Statement statement, String script) throws SQLException {
        statement.execute(script);
    }

    /** Each row as its values with bars between them. */
    public List<String> rows(String query) {
        try (Sql sql = connect()) {
            return rows(sql, translate(query));
        }
    }

    public static List<String> rows(Sql sql, String query) {
        try (Statement statement = sql.connection().createStatement();
                ResultSet found = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (found.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
                    row.add(requireNonNullElse(found.getString(i), "NULL"));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    public String value(String query) {
        return rows(query).get(0);
    }

    public List<String> table(String table) {
        return rows("select * from " + table).stream().sorted().toList();
    }
}

package dev.offprint.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.jdbc.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A fresh database of some engine, as its own users reach it. */
public abstract class Db implements AutoCloseable {
    public abstract String url();

    /** A session of its own, in which every statement commits. */
    public abstract Sql connect();

    /** Gives a table a trigger that does nothing, so that the order of its changes can be seen. */
    public abstract void watch(String table);

    /** Begins a transaction in which the session sees the database as at its first query. */
    public abstract void beginSnapshot(Sql session);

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

    @Override
    public abstract void close();

    /** Runs each script on its own. One that holds several statements is one transaction unless it says otherwise. */
    public void run(String... scripts) {
        try (Sql sql = connect();
                Statement statement = sql.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            for (String script : scripts) {
                execute(statement, script);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    protected void execute(Statement statement, String script) throws SQLException {
        statement.execute(script);
    }

    /** Each row as its values with bars between them. */
    public List<String> rows(String query) {
        try (Sql sql = connect()) {
            return rows(sql, query);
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

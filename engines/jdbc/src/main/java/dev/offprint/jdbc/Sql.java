package dev.offprint.jdbc;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** A JDBC connection whose failures are worded for the user. For one thread at a time. */
public final class Sql implements AutoCloseable {
    public interface Reading<T> {
        T read(ResultSet row) throws SQLException;
    }

    public interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    private static final int ROWS_PER_FETCH = 100;

    private final Connection connection;
    private final Function<SQLException, ReplicationException> wording;
    private final Runnable closed;
    private final Map<String, String> constants = new HashMap<>();
    private Runnable preceding = () -> {};

    /**
     * @param wording tells from a driver's error whether to retry, and names the server
     * @param closed runs after the connection is closed
     */
    public Sql(Connection connection, Function<SQLException, ReplicationException> wording, Runnable closed) {
        this.connection = connection;
        this.wording = wording;
        this.closed = closed;
    }

    /** A name in standard SQL's double quotes. */
    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quoteAll(List<String> names) {
        return names.stream().map(Sql::quote).collect(joining(", "));
    }

    /** For an engine that also writes on the connection by itself, and must finish that before the driver's turn. */
    public void beforeUse(Runnable finishing) {
        preceding = finishing;
    }

    public Connection connection() {
        preceding.run();
        return connection;
    }

    public ReplicationException failure(SQLException cause) {
        return wording.apply(cause);
    }

    /** The SQLSTATE behind a failure, or an empty string. */
    public static String stateOf(ReplicationException failure) {
        return causeOf(failure).map(SQLException::getSQLState).orElse("");
    }

    public static Optional<SQLException> causeOf(ReplicationException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException driver) {
                return Optional.of(driver);
            }
        }
        return Optional.empty();
    }

    /** Runs a statement exactly as it is written. */
    public void execute(String sql) {
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs statements exactly as they are written, and returns how many rows they changed. */
    public long executeCounting(String sql) {
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            long rows = 0;
            for (boolean query = statement.execute(sql);
                    query || statement.getUpdateCount() >= 0;
                    query = statement.getMoreResults()) {
                rows += query ? 0 : statement.getUpdateCount();
            }
            return rows;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs statements in one round trip, and reads the row of the only one that is a query. */
    public <T> T rowAmong(String statements, Reading<T> reading) {
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            boolean query = statement.execute(statements);
            while (!query && statement.getUpdateCount() >= 0) {
                query = statement.getMoreResults();
            }
            return listOf(unused -> statement.getResultSet(), reading).get(0);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public int update(String sql, Object... parameters) {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public <T> List<T> list(String sql, Reading<T> reading, Object... parameters) {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            bind(statement, parameters);
            return listOf(unused -> statement.executeQuery(), reading);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Reads a result of any size, where the driver can, without holding it. */
    public void each(String sql, RowStatements.Binding binding, Reading<?> reading) {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            statement.setFetchSize(ROWS_PER_FETCH);
            binding.bind(statement);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    reading.read(rows);
                }
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public long updateWith(String sql, RowStatements.Binding binding) {
        try (PreparedStatement statement = connection().prepareStatement(sql)) {
            binding.bind(statement);
            return statement.executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Calls the driver itself. */
    public <T> T call(Call<T> call) {
        try {
            return call.on(connection());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Reads a result that the driver gives, such as its metadata. */
    public <T> List<T> listOf(Call<ResultSet> call, Reading<T> reading) {
        try (ResultSet rows = call.on(connection())) {
            List<T> list = new ArrayList<>();
            while (rows.next()) {
                list.add(reading.read(rows));
            }
            return list;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public <T> Optional<T> first(String sql, Reading<T> reading, Object... parameters) {
        return list(sql, reading, parameters).stream().findFirst();
    }

    public boolean exists(String sql, Object... parameters) {
        return first(sql, row -> true, parameters).isPresent();
    }

    public List<String> strings(String sql, Object... parameters) {
        return list(sql, row -> row.getString(1), parameters);
    }

    /** The first value of a query that always has a row. */
    public String string(String sql, Object... parameters) {
        return strings(sql, parameters).get(0);
    }

    /** The same for a value that can't change while the session lasts, and so is asked for once. */
    public String constant(String sql) {
        return constants.computeIfAbsent(sql, this::string);
    }

    public long number(String sql, Object... parameters) {
        return list(sql, row -> row.getLong(1), parameters).get(0);
    }

    /** Runs a new session's set-up, and closes it if that fails. */
    public <T> T setUp(Function<Sql, T> work) {
        try {
            return work.apply(this);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** From now on, statements belong to a transaction that the caller ends. */
    public void useTransactions() {
        try {
            connection().setAutoCommit(false);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public void commit() {
        try {
            connection().commit();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public void rollback() {
        try {
            connection().rollback();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            LoggerFactory.getLogger(Sql.class).debug("a connection was already broken when it was closed", e);
        } finally {
            closed.run();
        }
    }

    private static void bind(PreparedStatement statement, Object... parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }
}

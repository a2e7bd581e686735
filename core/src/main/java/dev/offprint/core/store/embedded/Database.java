package dev.offprint.core.store.embedded;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import java.nio.file.Path;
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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One connection to the store's file, shared by threads one statement or transaction at a time. */
final class Database implements AutoCloseable {
    interface Reading<T> {
        T read(ResultSet row) throws SQLException;
    }

    private static final int BUSY_TIMEOUT_MILLIS = 60_000;

    private static final int STEPS_BETWEEN_LOOKS = 100;
    private static final int SYNCS_AT_CHECKPOINTS = 1;

    private final Path file;
    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    Database(Path file) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setGetGeneratedKeys(false);
        try {
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Has every statement from now on fail once the lifetime has ended. */
    void endWith(Lifetime lifetime) {
        try {
            ProgressHandler.setHandler(connection, STEPS_BETWEEN_LOOKS, new ProgressHandler() {
                @Override
                protected int progress() {
                    return lifetime.hasEnded() ? 1 : 0;
                }
            });
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs statements to their end; a pragma that frees pages does so one step at a time. */
    synchronized void script(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** For a change of the journal's mode. Of two connections that make it at once, SQLite refuses one without waiting. */
    void scriptInTurn(String sql) {
        long start = System.nanoTime();
        while (true) {
            try {
                script(sql);
                return;
            } catch (ReplicationException e) {
                if (!(e.getCause() instanceof SQLException cause
                                && cause.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code)
                        || System.nanoTime() - start > TimeUnit.MILLISECONDS.toNanos(BUSY_TIMEOUT_MILLIS)) {
                    throw e;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            }
        }
    }

    synchronized int update(String sql, @Nullable Object... parameters) {
        try {
            PreparedStatement statement = prepare(sql, parameters);
            int count = statement.executeUpdate();
            statement.clearParameters();
            return count;
        } catch (SQLException e) {
            statements.remove(sql);
            throw failure(e);
        }
    }

    /** Waits for no disk. The next write that does makes this durable too. */
    synchronized void lightly(Runnable work) {
        long usual = number("pragma synchronous");
        script("pragma synchronous = " + Math.min(usual, SYNCS_AT_CHECKPOINTS));
        try {
            work.run();
        } finally {
            script("pragma synchronous = " + usual);
        }
    }

    synchronized <T> List<T> list(String sql, Reading<T> reading, @Nullable Object... parameters) {
        try (ResultSet rows = prepare(sql, parameters).executeQuery()) {
            List<T> list = new ArrayList<>();
            while (rows.next()) {
                list.add(reading.read(rows));
            }
            return list;
        } catch (SQLException e) {
            statements.remove(sql);
            throw failure(e);
        }
    }

    <T> Optional<T> first(String sql, Reading<T> reading, @Nullable Object... parameters) {
        return list(sql, reading, parameters).stream().findFirst();
    }

    long number(String sql, @Nullable Object... parameters) {
        return first(sql, row -> row.getLong(1), parameters).orElse(0L);
    }

    synchronized void transaction(Runnable work) {
        update("begin immediate");
        try {
            work.run();
            update("commit");
        } catch (RuntimeException | Error e) {
            try {
                update("rollback");
            } catch (ReplicationException alreadyRolledBack) {
                e.addSuppressed(alreadyRolledBack);
            }
            throw e;
        }
    }

    @Override
    public synchronized void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private PreparedStatement prepare(String sql, @Nullable Object... parameters) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    private ReplicationException failure(SQLException cause) {
        // Busy, an I/O error or a full disk may pass, and nothing was confirmed to the publisher meanwhile.
        SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(cause.getErrorCode());
        boolean full = code == SQLiteErrorCode.SQLITE_FULL;
        boolean mayPass = full || code == SQLiteErrorCode.SQLITE_BUSY || code == SQLiteErrorCode.SQLITE_IOERR;
        return new ReplicationException(
                mayPass ? ReplicationException.Kind.UNREACHABLE : ReplicationException.Kind.STOP,
                "the store " + file + ": "
                        + (full ? "its disk is full. Nothing is lost: free some room there" : cause.getMessage()),
                cause);
    }
}

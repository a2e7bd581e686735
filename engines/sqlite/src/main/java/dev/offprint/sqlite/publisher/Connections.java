package dev.offprint.sqlite.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Lends connections to a publisher's file. A new one parses every trigger, so they are used again, but only while the log
 * reader has the file open anyway: at other times its user may replace it, or change its journal. Safe for any thread.
 */
final class Connections {
    /** Each holds the parsed triggers. */
    private static final int MOST_IDLE = 2;

    /** With the {@link SqliteFile#key} of the file that it was opened on. */
    private record Connection(Sql sql, Object key) {}

    private final SqliteFile file;
    private final Lifetime lifetime;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private int keepers;

    Connections(SqliteFile file, Lifetime lifetime) {
        this.file = file;
        this.lifetime = lifetime;
    }

    /** A transaction that the work leaves open is rolled back. */
    <T> T ask(Function<Sql, T> work) {
        Object key = file.key();
        Connection connection = take(key).orElseGet(() -> new Connection(file.openExisting(lifetime), key));
        boolean kept = false;
        try {
            T answer = work.apply(connection.sql());
            kept = giveBack(connection);
            return answer;
        } finally {
            if (!kept) {
                connection.sql().close();
            }
        }
    }

    void run(Consumer<Sql> work) {
        var unused = ask(sql -> {
            work.accept(sql);
            return true;
        });
    }

    /** Keeps idle connections open, until the result is closed. */
    synchronized Lifetime.Registration keep() {
        keepers++;
        return this::release;
    }

    private synchronized void release() {
        if (--keepers == 0) {
            closeIdle();
        }
    }

    private void closeIdle() {
        idle.forEach(connection -> connection.sql().close());
        idle.clear();
    }

    private synchronized Optional<Connection> take(Object key) {
        if (idle.stream().anyMatch(connection -> !connection.key().equals(key))) {
            closeIdle();
        }
        return Optional.ofNullable(idle.poll());
    }

    private synchronized boolean giveBack(Connection connection) {
        if (keepers == 0 || idle.size() == MOST_IDLE) {
            return false;
        }
        // The savepoint begins a transaction if there is none. Cached pages would hide a file that was overwritten.
        SqliteFile.runScript(connection.sql(), "savepoint idle; rollback; pragma shrink_memory");
        idle.push(connection);
        return true;
    }
}

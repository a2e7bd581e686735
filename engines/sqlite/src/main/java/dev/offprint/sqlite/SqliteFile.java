package dev.offprint.sqlite;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;

/** The file that a server's URL names, and the driver's options for it. */
public record SqliteFile(Server server, Path path, String options) {
    private static final Pattern FORM = Pattern.compile("(?i)(?:jdbc:)?sqlite:(?://)?([^?]+)(\\?.*)?");

    // Short, because waiting here can't be interrupted; the agent tries again.
    private static final int BUSY_TIMEOUT_MILLIS = 5000;
    private static final int CACHE_KIB = 32 << 10;

    public static SqliteFile of(Server server) {
        Matcher url = FORM.matcher(server.url());
        if (!url.matches() || url.group(1).equals(":memory:")) {
            throw ReplicationException.usage(
                    "the URL of server \"" + server + "\" must name a file, as in sqlite:copy.db");
        }
        return new SqliteFile(
                server,
                server.folder().resolve(url.group(1)).toAbsolutePath().normalize(),
                requireNonNullElse(url.group(2), ""));
    }

    /** A file that doesn't exist yet is stood in for by an empty database, so that looking creates nothing. */
    public Sql openForReading(Lifetime lifetime) {
        Path folder = path.getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            throw new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "can't open server \"" + server + "\": there is no folder " + folder + "; create it",
                    null);
        }
        return open(Files.exists(path) ? path.toUri() + options : ":memory:", lifetime);
    }

    public Sql openForWriting(Lifetime lifetime) {
        Sql sql = open(path.toUri() + options, lifetime);
        try {
            // In WAL mode readers don't wait for the agent. A position must survive a power failure, since the store
            // lets go of what it covers. The publisher has already cascaded, so foreign keys must not act again.
            sql.execute("pragma journal_mode = wal");
            sql.execute("pragma synchronous = full");
            sql.execute("pragma foreign_keys = off");
            sql.execute("pragma journal_size_limit = 67108864");
            sql.execute("pragma analysis_limit = 1000");
            // Views that name a table must not stand in the way of replacing it.
            sql.execute("pragma legacy_alter_table = on");
            return sql;
        } catch (RuntimeException e) {
            sql.close();
            throw e;
        }
    }

    /**
     * For a publisher, whose file is its user's and keeps its settings. One at a time: each parses every trigger, and two at once
     * fight over the lock of SQLite's allocator, which takes longer than both in turn.
     */
    public synchronized Sql openExisting(Lifetime lifetime) {
        if (!Files.isRegularFile(path)) {
            throw new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "can't open server \"" + server + "\": there is no file " + path,
                    null);
        }
        return open(path.toUri() + options, lifetime);
    }

    /** A connection that was interrupted closes without this, and whoever then copied the file alone would lack its newest rows. */
    public void checkpoint() {
        if (Files.exists(Path.of(path + "-wal"))) {
            try (Lifetime own = new Lifetime();
                    Sql sql = openExisting(own)) {
                sql.execute("pragma wal_checkpoint(passive)");
            } catch (ReplicationException e) {
                LoggerFactory.getLogger(SqliteFile.class).debug("the write-ahead log stays", e);
            }
        }
    }

    public String identity() {
        return "file " + path;
    }

    /** Differs once another file has taken the path. */
    public Object key() {
        try {
            return requireNonNullElse(
                    Files.readAttributes(path, BasicFileAttributes.class).fileKey(), true);
        } catch (IOException absent) {
            return false;
        }
    }

    /** It grows by one with each statement that changes the file's schema, and with VACUUM. */
    public static long schemaVersion(Sql sql) {
        return sql.number("pragma schema_version");
    }

    /** Unlike a query of {@code sqlite_schema}, it takes no longer in a file of many tables. */
    public static boolean hasTable(Sql sql, String name) {
        return sql.exists("select 1 from pragma_table_info(?)", name);
    }

    /** Only this way does the driver run more than the first statement. */
    public static void runScript(Sql sql, String script) {
        try (Statement statement = sql.connection().createStatement()) {
            statement.executeUpdate(script);
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    private Sql open(String address, Lifetime parent) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setCacheSize(-CACHE_KIB);
        config.setGetGeneratedKeys(false);
        try {
            SQLiteConnection connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + address);
            Lifetime.Registration registration = parent.onEnd(() -> interrupt(connection));
            return new Sql(connection, this::failure, registration::close);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private static void interrupt(SQLiteConnection connection) {
        try {
            connection.getDatabase().interrupt();
        } catch (SQLException e) {
            LoggerFactory.getLogger(SqliteFile.class).debug("the connection was already closed", e);
        }
    }

    private ReplicationException failure(SQLException cause) {
        // A file can be restored from a backup under an open connection. The next session goes by the ledger that came
        // with it.
        if (String.valueOf(cause.getMessage()).matches("(?s).*no such table: (main\\.)?offprint_load_.*")) {
            return new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "server \"" + server + "\" (" + path
                            + ") has lost a table that a snapshot was loading, as after a restore from a backup",
                    cause);
        }
        ReplicationException.Kind kind = switch (SQLiteErrorCode.getErrorCode(cause.getErrorCode() & 0xff)) {
            case SQLITE_BUSY, SQLITE_LOCKED -> ReplicationException.Kind.BUSY;
            case SQLITE_IOERR, SQLITE_FULL, SQLITE_CANTOPEN -> ReplicationException.Kind.UNREACHABLE;
            default -> ReplicationException.Kind.STOP;
        };
        return new ReplicationException(kind, "server \"" + server + "\" (" + path + "): " + cause.getMessage(), cause);
    }

    /** SQLite ignores the case of ASCII letters in names, and of no others. */
    public static String fold(String name) {
        return name.chars()
                .map(c -> c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c)
                .collect(StringBuilder::new, (text, c) -> text.append((char) c), StringBuilder::append)
                .toString();
    }
}

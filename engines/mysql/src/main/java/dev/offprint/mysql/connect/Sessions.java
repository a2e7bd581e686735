package dev.offprint.mysql.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.WatchedSocket;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.mariadb.jdbc.Driver;
import org.slf4j.LoggerFactory;

/** Opens sessions whose values read and print the same, whatever the server's and the JVM's defaults are. */
public final class Sessions {
    /** Zero stays zero in a counter, and a date arrives as it is. */
    public static final String SQL_MODE =
            "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION";

    /** A subscriber writes a row here at the start of each transaction, to tell a log reader where its changes come from. */
    public static final String ROUTE_TABLE = "offprint_route";

    private static final String SETTINGS = """
            set time_zone = '+00:00', sql_mode = '%s', sql_safe_updates = 0, sql_select_limit = 18446744073709551615,
              sql_quote_show_create = 1, completion_type = 0, wait_timeout = 2147483, net_write_timeout = 86400, net_read_timeout = 3600,
              lock_wait_timeout = 5, %s = 0""";

    /** Deadlock, lock time-out, a table that is newer than the snapshot, a statement that was cancelled. */
    private static final Set<Integer> BUSY = Set.of(1213, 1205, 1412, 1317, 3024, 3572);

    /** Shutdown, a killed connection, a full disk, and a server that is read-only until it is promoted. */
    private static final Set<Integer> UNREACHABLE = Set.of(1053, 1927, 1021, 1114, 1290, 1836, 4031);

    private static final int NO_SUCH_SESSION = 1094;
    private static final int LONGEST_WORDS = 400;

    static {
        // Its own log would repeat each error, values included.
        System.setProperty("mariadb.logging.disable", "true");
    }

    private Sessions() {}

    public static Sql open(Server server, Lifetime lifetime) {
        return open(server, Map.of(), new WatchedSocket(), Duration.ZERO, lifetime);
    }

    /** For a subscriber, which alone may be asked for a stream to load. */
    public static Sql openForWriting(Server server, Lifetime lifetime) {
        return open(
                server,
                Map.of("allowLocalInfile", "true", "useServerPrepStmts", "true"),
                new WatchedSocket(),
                Duration.ZERO,
                lifetime);
    }

    /** For the log, whose reader wants to know when it has read all there is. The server sends something every second. */
    public static Sql openTapped(Server server, Runnable beforeWaiting, Lifetime lifetime) {
        return open(
                server,
                Map.of("useCompression", "false"),
                Wiretap.socket(beforeWaiting),
                MysqlUrl.parse(server).silence().plusSeconds(1),
                lifetime);
    }

    /** For short statements, where a long silence means a lost server. */
    public static Sql openControl(Server server, Lifetime lifetime) {
        return open(
                server,
                Map.of(),
                new WatchedSocket(),
                Collections.max(List.of(
                        WatchedSocket.USUAL_SILENCE, MysqlUrl.parse(server).silence())),
                lifetime);
    }

    /** A session whose every answer must come as promptly as a login's. */
    static Sql openUnwatched(Server server, Lifetime lifetime) {
        return logIn(server, Map.of(), new Socket(), lifetime.child());
    }

    /** @param longest how long any answer may take; zero is no limit */
    private static Sql open(
            Server server, Map<String, String> more, WatchedSocket socket, Duration longest, Lifetime parent) {
        Lifetime lifetime = parent.child();
        return logIn(server, more, socket, lifetime).setUp(sql -> {
            ServerThread.of(server, sql)
                    .ifPresent(thread ->
                            socket.watch(thread, MysqlUrl.parse(server).silence(), lifetime));
            return sql.call(connection -> {
                connection.setNetworkTimeout(Runnable::run, (int) longest.toMillis());
                return sql;
            });
        });
    }

    /** The lifetime is the session's own, and ends with it. */
    private static Sql logIn(Server server, Map<String, String> more, Socket socket, Lifetime lifetime) {
        MysqlUrl url = MysqlUrl.parse(server);
        Properties options = url.options();
        options.putIfAbsent("connectTimeout", "10000");
        options.putIfAbsent("allowPublicKeyRetrieval", "true");
        options.putIfAbsent("maxAllowedPacket", Integer.toString(1 << 30));
        options.putAll(Map.of(
                "socketFactory", Wiretap.class.getName(),
                "tcpKeepIdle", "20",
                "tcpKeepInterval", "5",
                "allowMultiQueries", "true",
                "allowLocalInfile", "false",
                "useAffectedRows", "false",
                "useBulkStmts", "false",
                "useBulkStmtsForInserts", "false",
                "tinyInt1isBit", "false"));
        options.putAll(more);
        options.put("socketTimeout", options.get("connectTimeout"));
        lifetime.onEnd(() -> close(socket));
        Wiretap.NEXT.set(socket);
        try {
            Connection connection = requireNonNull(new Driver().connect(url.jdbc(), options));
            return new Sql(connection, cause -> failure(server, cause), lifetime::close).setUp(sql -> {
                Flavor flavor = Flavor.of(sql);
                if (!flavor.isAtLeast(100_500, 80_000)) {
                    throw ReplicationException.stop(
                            "server \"" + server + "\" is too old: Offprint needs MariaDB 10.5 or MySQL 8.0");
                }
                sql.execute(SETTINGS.formatted(SQL_MODE, flavor.maria() ? "max_statement_time" : "max_execution_time"));
                if (server.marked()) {
                    sql.number("select get_lock(concat(?, connection_id()), 0)", mark(Server.PROCESS));
                }
                return sql;
            });
        } catch (SQLException e) {
            lifetime.close();
            throw new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "can't connect to server \"" + server + "\": " + words(e),
                    e);
        } finally {
            Wiretap.NEXT.remove();
        }
    }

    /** A lock's name, before the session's id. */
    private static String mark(String process) {
        return "offprint node " + process + " ";
    }

    /** Ends the sessions that another process has marked. */
    public static void evict(Server server, String process, Lifetime lifetime) {
        try (Sql sql = openControl(server, lifetime)) {
            for (String id : sql.strings(
                    "select id from information_schema.processlist where is_used_lock(concat(?, id)) = id",
                    mark(process))) {
                try {
                    sql.execute("kill " + Long.parseLong(id));
                } catch (ReplicationException e) {
                    if (!(e.getCause() instanceof SQLException cause && cause.getErrorCode() == NO_SUCH_SESSION)) {
                        throw e;
                    }
                }
            }
        }
    }

    public static ReplicationException failure(Server server, SQLException cause) {
        // A batch or a prepared statement that can't be sent fails with a wrapper that has no state.
        if (cause.getSQLState() == null && cause.getCause() instanceof SQLException wrapped) {
            return failure(server, wrapped);
        }
        boolean lost = requireNonNullElse(cause.getSQLState(), "").startsWith("08")
                || UNREACHABLE.contains(cause.getErrorCode());
        return new ReplicationException(
                BUSY.contains(cause.getErrorCode())
                        ? ReplicationException.Kind.BUSY
                        : lost ? ReplicationException.Kind.UNREACHABLE : ReplicationException.Kind.STOP,
                "server \"" + server + "\": " + words(cause),
                cause);
    }

    /** Whether a failure is for want of a privilege. */
    public static boolean isDenial(ReplicationException failure) {
        return failure.getCause() instanceof SQLException cause
                && Set.of(1044, 1045, 1142, 1143, 1227).contains(cause.getErrorCode());
    }

    private static String words(SQLException cause) {
        String words = requireNonNullElse(cause.getMessage(), cause.toString()).replaceFirst("^\\(conn=\\d+\\) ", "");
        return words.length() > LONGEST_WORDS
                ? words.substring(0, LONGEST_WORDS) + "..."
                : words.replaceFirst("\\.$", "");
    }

    /** Tells a database from every other. MariaDB gives a server no name of its own that is unique. */
    public static String identity(Sql sql) {
        return sql.string(
                Flavor.of(sql).maria()
                        ? "select concat('database ', database(), ' of server ', @@server_id, ' at ', @@hostname, ':', @@port, @@datadir)"
                        : "select concat('database ', database(), ' of server ', @@server_uuid)");
    }

    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** A table of the session's database has no schema in its name. */
    public static String quote(Name table) {
        return (table.inDefaultSchema() ? "" : quote(table.schema()) + ".") + quote(table.name());
    }

    /** On one line, for a session in which backslashes escape. */
    public static String literal(String text) {
        return "'"
                + text.replace("\\", "\\\\")
                        .replace("'", "''")
                        .replace("\0", "\\0")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                        .replace("\032", "\\Z")
                + "'";
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Sessions.class).debug("closing a socket", e);
        }
    }
}

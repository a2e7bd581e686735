package dev.offprint.postgres.connect;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens sessions whose values read and print the same, whatever the server's and the JVM's defaults are. */
public final class Connections {
    public static final int OLDEST_VERSION = 14;

    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final AtomicLong TOKENS = new AtomicLong();
    private static final String SETTINGS = """
            set timezone = 'UTC'; set datestyle = 'ISO'; set intervalstyle = 'postgres'; set extra_float_digits = 3;
            set bytea_output = 'hex'; set lc_monetary = 'C'; set xmloption = 'content'; set array_nulls = on;
            set standard_conforming_strings = on; set quote_all_identifiers = off; set row_security = off;
            set statement_timeout = 0; set lock_timeout = 0; set idle_in_transaction_session_timeout = 0;
            set idle_session_timeout = 0; set default_transaction_isolation = 'read committed';
            set client_min_messages = 'error'; set jit = off;
            set tcp_keepalives_idle = 20; set tcp_keepalives_interval = 5""";

    private static final String EMPTY_PATH = "; set search_path = ''";

    /** So that a long statement ends, and frees its locks, when Offprint has gone. Not every system can. */
    private static final String CHECK_ON_CLIENT = "; set client_connection_check_interval = 1000";

    private static final String INVALID_VALUE = "22023";

    /** What tells a database from every other. A standby has its primary's, and a re-created database a new one. */
    public static final String IDENTITY = """
            (select format('database %s of system %s', oid, system_identifier)
             from pg_catalog.pg_database, pg_catalog.pg_control_system() where datname = current_database())""";

    /** The same, and another for each server that runs a copy of it. */
    public static final String INSTANCE = IDENTITY + " || pg_catalog.pg_postmaster_start_time()::text";

    private record Session(Sql sql, Link link, Backend backend, Lifetime lifetime) {}

    private Connections() {}

    /** A session with an empty search path, so that no user's object can stand in for the catalog's. */
    public static Sql open(Server server, Lifetime lifetime) {
        return connect(server, options(server), EMPTY_PATH, lifetime).sql();
    }

    /** The same with more SET statements, which take no round trip of their own. */
    public static Sql openWith(Server server, String settings, Lifetime lifetime) {
        return connect(server, options(server), EMPTY_PATH + "; " + settings, lifetime)
                .sql();
    }

    /** A session that still has the role's own search path. */
    public static Sql openOnOwnPath(Server server, Lifetime lifetime) {
        return connect(server, options(server), "", lifetime).sql();
    }

    public static Line openLine(Server server, Lifetime lifetime) {
        return line(server, options(server), EMPTY_PATH, lifetime);
    }

    public static Line openLineOnOwnPath(Server server, Lifetime lifetime) {
        return line(server, options(server), "", lifetime);
    }

    /** A session that speaks the replication protocol. */
    public static Line openReplication(Server server, Lifetime lifetime) {
        Properties options = options(server);
        options.setProperty("replication", "database");
        options.setProperty("preferQueryMode", "simple");
        return line(server, options, EMPTY_PATH, lifetime);
    }

    private static Properties options(Server server) {
        return PostgresUrl.parse(server).options();
    }

    /** Only the driver could read what GSS has encrypted. */
    private static Line line(Server server, Properties options, String settings, Lifetime lifetime) {
        if (Set.of("require", "prefer")
                .contains(options.getProperty("gssEncMode", "").toLowerCase(Locale.ROOT))) {
            throw ReplicationException.usage("server \"" + server
                    + "\" can't publish or subscribe with GSS encryption; take `gssEncMode` out, and use TLS");
        }
        options.setProperty("gssEncMode", "disable");
        options.computeIfAbsent(SecureLinkFactory.CHOSEN, name -> options.get(SecureLinkFactory.OPTION));
        options.setProperty(SecureLinkFactory.OPTION, SecureLinkFactory.class.getName());
        Session session = connect(server, options, settings, lifetime);
        return new Line(session.sql(), session.link());
    }

    private static Session connect(Server server, Properties options, String settings, Lifetime parent) {
        Session session = logIn(server, options, settings, parent);
        configured(session.sql(), () -> {
            session.link().watch(session.backend(), PostgresUrl.parse(server).silence(), session.lifetime());
            limitSilence(session.sql(), Duration.ZERO);
        });
        return session;
    }

    /** A session whose every answer must come as promptly as a login's. */
    static Sql openUnwatched(Server server, Lifetime lifetime) {
        return logIn(server, options(server), EMPTY_PATH, lifetime).sql();
    }

    private static Session logIn(Server server, Properties options, String settings, Lifetime parent) {
        AtomicReference<Link> made = new AtomicReference<>();
        Lifetime lifetime = parent.child();
        String token = Long.toString(TOKENS.incrementAndGet());
        LinkFactory.CONNECTING.put(token, () -> {
            Link link = new Link();
            lifetime.onEnd(() -> close(link));
            made.set(link);
            return link;
        });
        options.setProperty("socketFactory", LinkFactory.class.getName());
        options.setProperty("socketFactoryArg", token);
        options.setProperty("assumeMinServerVersion", "10");
        options.setProperty("tcpKeepAlive", "true");
        options.putIfAbsent("ApplicationName", "offprint");
        // Only for logging in: a server that accepts and then says nothing must not hold an agent for ever.
        options.setProperty("socketTimeout", options.getProperty("connectTimeout", "10"));
        Sql sql;
        try {
            Connection connection =
                    new Driver().connect(PostgresUrl.parse(server).jdbc(), options);
            sql = new Sql(requireNonNull(connection), cause -> Failures.of(server, cause), lifetime::close);
        } catch (SQLException e) {
            lifetime.close();
            throw Failures.connecting(server, e);
        } finally {
            LinkFactory.CONNECTING.remove(token);
        }
        Backend backend = sql.setUp(same -> settle(server, sql, settings, !options.containsKey("replication")));
        return new Session(sql, requireNonNull(made.get()), backend, lifetime);
    }

    /** In one round trip, since a start over a long link is mostly those. */
    private static Backend settle(Server server, Sql sql, String settings, boolean checksOnClient) {
        if (version(sql) < OLDEST_VERSION) {
            throw ReplicationException.stop("server \"%s\" is PostgreSQL %d, and Offprint needs %d or later"
                    .formatted(server, version(sql), OLDEST_VERSION));
        }
        try {
            return sql.rowAmong(
                    "begin; " + SETTINGS + settings
                            + (version(sql) >= 17 ? "; set transaction_timeout = 0" : "")
                            + (checksOnClient ? CHECK_ON_CLIENT : "")
                            + "; commit; " + Backend.QUERY
                            + (server.marked()
                                    ? ", pg_catalog.pg_advisory_lock_shared(" + mark(Server.PROCESS) + ")"
                                    : ""),
                    row -> Backend.of(server, row));
        } catch (ReplicationException e) {
            if (!checksOnClient || !Sql.stateOf(e).equals(INVALID_VALUE)) {
                throw e;
            }
            sql.execute("rollback");
            return settle(server, sql, settings, false);
        }
    }

    /** The key of an advisory lock that nobody waits for, and that other sessions can see. */
    private static long mark(String process) {
        return 0x4f50L << 48 | Long.parseLong(process, 16);
    }

    /** Ends the sessions in the server's database that another process has marked. */
    public static void evict(Server server, String process, Lifetime lifetime) {
        try (Sql sql = open(server, lifetime)) {
            var unused = sql.strings("""
                    select pg_terminate_backend(pid) from pg_locks join pg_stat_activity using (pid)
                    where locktype = 'advisory' and objsubid = 1 and (classid::bigint << 32 | objid::bigint) = ?
                      and datname = current_database() and usename = session_user""", mark(process));
        }
    }

    /** Runs a new session's set-up, and closes it if that fails. */
    public static Sql configured(Sql sql, Runnable setUp) {
        return sql.setUp(same -> {
            setUp.run();
            return same;
        });
    }

    /** Takes the connection for lost when an answer takes longer than this; zero is no limit. */
    public static void limitSilence(Sql sql, Duration longest) {
        try {
            sql.connection().setNetworkTimeout(Runnable::run, (int) longest.toMillis());
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    public static BaseConnection driver(Sql sql) {
        return (BaseConnection) sql.connection();
    }

    public static int version(Sql sql) {
        return driver(sql).getQueryExecutor().getServerVersionNum() / 10_000;
    }

    public static int backend(Sql sql) {
        return ((PGConnection) sql.connection()).getBackendPID();
    }

    public static String identity(Sql sql) {
        return sql.constant("select " + IDENTITY);
    }

    public static String instance(Sql sql) {
        return sql.constant("select " + INSTANCE);
    }

    private static void close(Link link) {
        try {
            link.close();
        } catch (IOException e) {
            LOG.debug("closing a socket", e);
        }
    }
}

package dev.offprint.jdbc.any;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Connects through the user's own driver, from the folder {@code drivers} beside the configuration. */
final class Drivers {
    private static final String FOLDER = "drivers";
    private static final String STATES_OF_H2 = "90";
    private static final Pattern SECRET = Pattern.compile("(?i)(?:password|pwd)=([^;&]+)|[:/]([^:/@]+)@");
    private static final Map<List<Path>, List<Driver>> LOADED = new ConcurrentHashMap<>();

    private Drivers() {}

    /** JDBC has no better name for a database than its address. */
    static String identity(Server server) {
        return "database " + Ids.of(SECRET.matcher(server.url()).replaceAll(""));
    }

    /** The session is in a transaction, which closing it undoes. */
    static Sql connect(Server server, Lifetime lifetime) {
        String url = "jdbc:" + server.url().substring("jdbc:".length());
        Properties options = new Properties();
        Optional.ofNullable(server.user()).ifPresent(user -> options.setProperty("user", user));
        Optional.ofNullable(server.password()).ifPresent(password -> options.setProperty("password", password));
        Path folder = server.folder().resolve(FOLDER);
        try {
            for (Driver driver : LOADED.computeIfAbsent(jars(folder), Drivers::load)) {
                Connection connection = driver.acceptsURL(url) ? driver.connect(url, options) : null;
                if (connection != null) {
                    Lifetime.Registration abort = lifetime.onEnd(() -> {
                        // Aside, since a driver may block or fail at it while the session's own thread is closing.
                        var unused = Threads.start("abort", () -> abort(connection));
                    });
                    return new Sql(connection, cause -> failure(server, cause), abort::close).setUp(sql -> {
                        sql.useTransactions();
                        return sql;
                    });
                }
            }
        } catch (SQLException e) {
            throw new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "can't connect to server \"" + server + "\": " + words(server, e),
                    null);
        }
        throw ReplicationException.stop(
                "no driver takes the URL of server \"%s\", which starts with jdbc:%s:. Put its driver's jar in %s"
                        .formatted(server, url.split(":", -1)[1], folder));
    }

    /** Some drivers commit when they are closed, and some refuse to close inside a transaction. */
    static void close(Sql sql) {
        try (sql) {
            sql.rollback();
        } catch (ReplicationException e) {
            LoggerFactory.getLogger(Drivers.class).debug("a connection was already broken when it was closed", e);
            if (Sql.stateOf(e).startsWith(STATES_OF_H2)) {
                // Its driver forgets a socket that timed out. Until that is collected, the server keeps the session's
                // locks.
                System.gc();
            }
        }
    }

    private static List<Path> jars(Path folder) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw ReplicationException.stop("can't read " + folder + ": " + e, e);
        }
    }

    private static List<Driver> load(List<Path> jars) {
        try {
            URL[] addresses = new URL[jars.size()];
            for (int i = 0; i < addresses.length; i++) {
                addresses[i] = jars.get(i).toUri().toURL();
            }
            return ServiceLoader.load(Driver.class, new URLClassLoader(addresses, Drivers.class.getClassLoader()))
                    .stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
        } catch (MalformedURLException | ServiceConfigurationError | LinkageError e) {
            throw ReplicationException.stop(
                    "a driver among " + jars + " can't be loaded: " + e
                            + ". Take one for this Java, with all the jars that it needs",
                    e);
        }
    }

    private static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LoggerFactory.getLogger(Drivers.class).debug("the driver can't abort", e);
        }
    }

    private static ReplicationException failure(Server server, SQLException cause) {
        ReplicationException.Kind kind = ReplicationException.Kind.STOP;
        // A driver may wrap the error that matters, as in a batch or a query on metadata.
        for (Throwable each : cause) {
            String state = each instanceof SQLException linked ? stateOf(linked) : "";
            if (state.startsWith("08")
                    || each instanceof SQLRecoverableException
                    || each instanceof SQLNonTransientConnectionException) {
                kind = ReplicationException.Kind.UNREACHABLE;
                break;
            } else if (state.startsWith("40") || each instanceof SQLTransientException) {
                kind = ReplicationException.Kind.BUSY;
            }
        }
        String words = words(server, cause);
        return new ReplicationException(
                kind, "server \"" + server + "\": " + words, new SQLException(words, stateOf(cause)));
    }

    private static String stateOf(SQLException failure) {
        return requireNonNullElse(failure.getSQLState(), "");
    }

    /** A driver may repeat the URL, so neither its words nor its exception go on as they are. */
    private static String words(Server server, SQLException cause) {
        String words = requireNonNullElse(cause.getMessage(), cause.toString())
                .lines()
                .findFirst()
                .orElse("");
        for (String secret : Stream.concat(
                        SECRET.matcher(server.url())
                                .results()
                                .map(found -> requireNonNullElse(found.group(1), found.group(2))),
                        Stream.ofNullable(server.password()))
                .filter(secret -> !secret.isEmpty())
                .toList()) {
            words = words.replace(secret, "...");
        }
        return words.replaceFirst("[;:]? ?(SQL statement:)?\\.?$", "");
    }
}

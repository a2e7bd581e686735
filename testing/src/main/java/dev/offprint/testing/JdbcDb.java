package dev.offprint.testing;

import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.derby.drda.NetworkServerControl;

/** A database that has no module of its own. H2 and Derby are served on loopback from this JVM, so that another can reach them. */
public final class JdbcDb extends Db {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Map<String, Integer> PORTS = new ConcurrentHashMap<>();

    /** The words of the suite's SQL. All others are names, which keep their letter case only in quotes. */
    private static final Set<String> WORDS = Set.of(
            ("add alter and as bigint by count create default delete from in index insert int into is key not null on order primary"
                            + " select set sum table unique update values varchar view where")
                    .split(" ", -1));

    private final String url;

    private JdbcDb(String url) {
        this.url = url;
    }

    /** One that is served already. */
    public static JdbcDb at(String url) {
        return new JdbcDb(url);
    }

    public static JdbcDb h2() {
        return new JdbcDb(
                "jdbc:h2:tcp://127.0.0.1:%d/mem:test%d;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=5000;USER=sa;PASSWORD=%s"
                        .formatted(
                                port("h2", port -> {
                                    System.setProperty("h2.bindAddress", "127.0.0.1");
                                    org.h2.tools.Server.createTcpServer(
                                                    "-tcpPort", Integer.toString(port), "-tcpDaemon", "-ifNotExists")
                                            .start();
                                }),
                                COUNT.incrementAndGet(),
                                "open-sesame"));
    }

    public static JdbcDb derby() {
        JdbcDb db = new JdbcDb("jdbc:derby://127.0.0.1:%d/memory:test%d"
                .formatted(
                        port("derby", port -> {
                            System.setProperty("derby.stream.error.file", "target/derby.log");
                            System.setProperty("derby.locks.deadlockTimeout", "1");
                            System.setProperty("derby.locks.waitTimeout", "5");
                            new NetworkServerControl(InetAddress.getLoopbackAddress(), port).start(null);
                        }),
                        COUNT.incrementAndGet()));
        Rig.eventually(() -> open(db.url + ";create=true").close());
        return db;
    }

    /** In this JVM alone. Offprint knows nothing of it but its metadata. */
    public static JdbcDb hsqldb() {
        return new JdbcDb("jdbc:hsqldb:mem:test" + COUNT.incrementAndGet() + ";hsqldb.tx=mvcc");
    }

    private interface Starting {
        void start(int port) throws Exception;
    }

    private static int port(String product, Starting starting) {
        return PORTS.computeIfAbsent(product, absent -> {
            try {
                int port;
                try (ServerSocket probe = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
                    port = probe.getLocalPort();
                }
                starting.start(port);
                return port;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static Sql open(String url) {
        try {
            return wrap(DriverManager.getConnection(url));
        } catch (SQLException e) {
            throw ReplicationException.busy(e.toString());
        }
    }

    @Override
    public boolean has(Ability ability) {
        return ability == Ability.IS_SHARED || ability == Ability.OUTLASTS_DUPLICATES;
    }

    @Override
    public String translate(String sql) {
        StringBuilder out = new StringBuilder();
        int at = 0;
        for (Tokens.Token token : Tokens.of(sql, Tokens.Syntax.STANDARD)) {
            boolean name = token.quote() == ' ' && token.text().matches("[a-z]\\w*") && !WORDS.contains(token.text());
            out.append(sql, at, token.start())
                    .append(
                            token.is("text")
                                    ? "varchar(10000)"
                                    : name ? Sql.quote(token.text()) : sql.substring(token.start(), token.end()));
            at = token.end();
        }
        return out.toString();
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public Sql connect() {
        return open(url);
    }

    @Override
    public void readConsistently(Sql session) {
        session.call(connection -> {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            return true;
        });
    }

    /** Metadata shows no trigger, but it does show a foreign key. */
    @Override
    public void watch(String table) {
        if (table.equals("ticket")) {
            run("create table watcher (id bigint REFERENCES ticket (id))");
        }
    }

    @Override
    public void beginSnapshot(Sql session) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void runWithClient(Path scripts) {
        throw new UnsupportedOperationException();
    }

    private List<String> tables() {
        try (Sql sql = connect()) {
            return sql.listOf(
                    connection -> connection.getMetaData().getTables(null, connection.getSchema(), "%", null),
                    row -> row.getString("TABLE_NAME"));
        }
    }

    @Override
    public boolean hasTable(String table) {
        return tables().contains(table);
    }

    @Override
    public List<String> offprintObjects() {
        return tables().stream()
                .filter(table -> table.toLowerCase(Locale.ROOT).startsWith("offprint"))
                .toList();
    }

    @Override
    public Runnable backup() {
        return backupRows("offprint_position", "\"t\"");
    }

    @Override
    public void close() {
        try (Sql sql = url.contains("derby") ? open(url + ";drop=true") : connect()) {
            sql.execute("SHUTDOWN");
        } catch (ReplicationException gone) {
            // Each reports its end as an error.
        }
    }
}

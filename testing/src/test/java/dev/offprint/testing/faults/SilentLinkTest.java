package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.Sessions;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.testing.Db;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.Messages;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Proxy;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Sessions behind a proxy that swallows what they send, and never tells the server that they have gone. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class SilentLinkTest {
    @Test
    void onPostgres() {
        try (PostgresDb db = PostgresDb.subscriber()) {
            check(db, db.server().port(), Connections::openOnOwnPath, "select pg_sleep(2)");
        }
    }

    @Test
    void onMysql() {
        try (MysqlDb db = MysqlDb.subscriber()) {
            check(db, db.server().port(), Sessions::open, "select sleep(2)");
        }
    }

    /** H2's driver forgets a socket that has timed out, and doesn't close it. */
    @Test
    void aSessionThatItsDriverGaveUpDoesNotKeepThePositionLocked() {
        try (SqliteDb db = SqliteDb.publisher();
                JdbcDb copy = JdbcDb.h2();
                Rig rig = new Rig(db, copy).server("sub", copy.url() + ";NETWORK_TIMEOUT=1000");
                Messages messages = new Messages()) {
            db.run("create table t (id int primary key, n int)", "insert into t values (1, 0)");
            rig.run();
            rig.await();
            // The session is old now, as it is after a day's work, so no minor collection finds its socket.
            System.gc();
            try (Sql user = copy.connect()) {
                user.useTransactions();
                copy.run(user, "update t set n = n");
                db.run("update t set n = 1");
                Rig.eventually(() ->
                        assertThat(messages.containing("Connection is broken")).isNotEmpty());
                user.rollback();
            }

            Rig.eventually(() -> assertThat(copy.table("t")).containsExactly("1|1"));
        }
    }

    private static void check(Db db, int port, BiFunction<Server, Lifetime, Sql> opening, String longStatement) {
        db.run("create table t (id int primary key, n int)", "insert into t values (1, 0)");
        try (Proxy link = new Proxy();
                Lifetime lifetime = new Lifetime()) {
            link.leadTo(port);
            String url = db.url().replace(":" + port + "/", ":" + link.port() + "/") + "?silence_timeout=";
            assertThatThrownBy(() -> opening.apply(new Server("far", url + "soon", null, Path.of("")), lifetime))
                    .hasMessageContaining("`silence_timeout` in the URL of server \"far\" is a number of seconds");
            Sql sql = opening.apply(new Server("far", url + 1, null, Path.of("")), lifetime);
            sql.useTransactions();
            sql.execute("update t set n = 1");
            sql.execute(longStatement);

            link.silence(true);
            link.silence(false);

            assertThatThrownBy(sql::commit).isInstanceOfSatisfying(ReplicationException.class, lost -> {
                assertThat(lost.kind()).isEqualTo(ReplicationException.Kind.UNREACHABLE);
                assertThat(lost).hasStackTraceContaining("the link went silent");
            });
            // The row's lock has gone with its session.
            db.run("update t set n = n + 2");
            assertThat(db.table("t")).containsExactly("1|2");
        }
    }
}

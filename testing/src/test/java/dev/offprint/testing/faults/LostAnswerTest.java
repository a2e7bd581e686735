package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.Sessions;
import dev.offprint.service.access.Role;
import dev.offprint.testing.Db;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The places where a cut needs care of its own, which {@link CutLinkTest}'s stride may pass over. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class LostAnswerTest {
    @Test
    void aStepOfThePublishersSetUpThatHasCommittedIsDone() {
        for (String tag : List.of("CREATE TABLE", "CREATE EVENT TRIGGER", "CREATE PUBLICATION", "ALTER PUBLICATION")) {
            try (PostgresDb db = PostgresDb.publisher();
                    SqliteDb copy = new SqliteDb();
                    Knife knife = new Knife(1, tag, Knife.Stroke.LOSES_THE_ANSWER);
                    Rig rig = new Rig(db, copy).server("pub", knife.around(db.url()))) {
                db.run("create table t (id int primary key)", "insert into t values (1)");
                knife.raise();
                rig.sync();
                knife.lower();

                assertThat(knife.hasCut()).as(tag).isTrue();
                db.run("insert into t values (2)");
                rig.sync();
                assertThat(copy.table("t")).containsExactly("1", "2");
            }
        }
    }

    @Test
    void aStatementThatCannotBeSentToMysqlIsWorthAnotherTry() {
        try (MysqlDb db = MysqlDb.subscriber();
                Knife knife = new Knife(1, "", Knife.Stroke.REFUSES_THE_NEXT_REQUEST);
                Lifetime lifetime = new Lifetime();
                Sql sql = Sessions.openForWriting(
                        new Server("far", knife.around(db.url()), null, Path.of("")), lifetime)) {
            knife.raise();
            sql.execute("create table t (id int)");
            Rig.eventually(() -> assertThat(knife.open()).isZero());

            assertThatThrownBy(() -> sql.update("insert into t values (?)", 1))
                    .hasMessage("server \"far\": Socket error")
                    .matches(thrown -> ReplicationException.of(thrown).isTransient());
        }
    }

    @Test
    void aDropTakesTheTablesThatAnEarlierOneLeft() {
        for (Supplier<Db> subscribers : List.<Supplier<Db>>of(MysqlDb::subscriber, JdbcDb::h2)) {
            try (SqliteDb db = SqliteDb.publisher();
                    Db copy = subscribers.get();
                    Rig rig = new Rig(db, copy);
                    Sql sql = copy.connect()) {
                db.run("create table t (id int primary key)");
                rig.sync();
                // Here each DROP commits by itself, and this is the first.
                sql.execute("drop table offprint_copy");

                sql.execute("update offprint_position set store = 'another'");
                rig.offprint("drop", "--all", "--yes").succeeded();
                assertThat(sql.number("select count(*) from offprint_position")).isOne();

                sql.execute("delete from offprint_position");
                rig.offprint("drop", "--all", "--yes").succeeded();
                assertThat(copy.offprintObjects()).isEmpty();
            }
        }
    }

    @Test
    void whatAvaticasDriverSendsAgainIsDoneOnce() throws SQLException {
        try (PostgresDb db = PostgresDb.subscriber();
                Rig rig = new Rig(db, db)
                        .without("s")
                        .set("publications", Map.of())
                        .serverOption("pub", "other_logins", "fixed")
                        .serverOption(
                                "pub",
                                "fixed_account",
                                Map.of(
                                        "user",
                                        "postgres",
                                        "password",
                                        db.server().password()));
                Served served = Served.listening(rig);
                Knife execution = new Knife(1, "ExecuteResponse", Knife.Stroke.LOSES_THE_ANSWER);
                Knife refusal = new Knife(1, "ErrorResponse", Knife.Stroke.LOSES_THE_ANSWER)) {
            db.run("create table t (n int unique deferrable initially deferred)", "insert into t values (0)");
            String url =
                    "jdbc:avatica:remote:url=%s/avatica;serialization=protobuf;authentication=BASIC;avatica_user=ann;avatica_password=%s"
                            .formatted(execution.around(refusal.around(served.url())), served.login("ann", Role.ADMIN));
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                execution.raise();
                for (int time = 0; time < 3; time++) {
                    assertThat(statement.executeUpdate("update pub.t set n = n + 1"))
                            .isOne();
                }
                connection.setAutoCommit(false);
                statement.executeUpdate("insert into pub.t values (3)");
                refusal.raise();
                assertThatThrownBy(connection::commit).hasMessageContaining("duplicate");
            }
            for (Knife knife : List.of(execution, refusal)) {
                knife.lower();
                assertThat(knife.hasCut()).isTrue();
            }
            assertThat(db.table("t")).containsExactly("3");
        }
    }
}

package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.Sessions;
import dev.offprint.testing.Db;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.util.List;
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
}

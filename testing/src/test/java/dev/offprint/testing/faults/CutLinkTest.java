package dev.offprint.testing.faults;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.testing.Db;
import dev.offprint.testing.JdbcDb;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A subscription's life, with a cut at the same answer of each command, and again for later answers until no command has so many.
 * The campaign's cuts strike by the clock, and so seldom at any one statement.
 */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class CutLinkTest {
    private static final int STRIDE = 131;

    @Test
    void fromPostgres() {
        sweep(PostgresDb::publisher, SqliteDb::new, Life::rows);
    }

    @Test
    void fromMysql() {
        sweep(MysqlDb::publisher, SqliteDb::new, Life::rows);
    }

    @Test
    void rowsToPostgres() {
        sweep(SqliteDb::publisher, PostgresDb::subscriber, Life::rows);
    }

    @Test
    void rowsToMysql() {
        sweep(SqliteDb::publisher, MysqlDb::subscriber, Life::rows);
    }

    @Test
    void rowsToH2() {
        sweep(SqliteDb::publisher, JdbcDb::h2, Life::rows);
    }

    @Test
    void eventsToPostgres() {
        sweep(SqliteDb::publisher, PostgresDb::subscriber, Life::events);
    }

    @Test
    void eventsToMysql() {
        sweep(SqliteDb::publisher, MysqlDb::subscriber, Life::events);
    }

    @Test
    void trackingInPostgres() {
        sweep(SqliteDb::publisher, PostgresDb::subscriber, Life::tracking);
    }

    @Test
    void trackingInMysql() {
        sweep(SqliteDb::publisher, MysqlDb::subscriber, Life::tracking);
    }

    @Test
    void promotionOfPostgres() {
        sweep(SqliteDb::publisher, PostgresDb::subscriber, Life::promotion);
    }

    @Test
    void promotionOfMysql() {
        sweep(SqliteDb::publisher, MysqlDb::subscriber, Life::promotion);
    }

    private static void sweep(Supplier<Db> publishers, Supplier<Db> subscribers, Consumer<Life> life) {
        Sweep.run(STRIDE, List.of(Knife.Stroke.values()), (answer, stroke) -> {
            try (Db publisher = publishers.get();
                    Db subscriber = subscribers.get();
                    Knife knife = new Knife(answer, "", stroke);
                    Rig rig = new Rig(publisher, subscriber)) {
                rig.server("pub", knife.around(publisher.url())).server("sub", knife.around(subscriber.url()));
                life.accept(new Life(publisher, subscriber, knife, rig));
                return knife.hasCut();
            }
        });
    }

    private record Life(Db publisher, Db subscriber, Knife knife, Rig rig) {
        void rows() {
            copy();
            change();
            assertSame();
            publisher.run("update t set more = id");
            rig.reinitialize("s");
            cut("sync").succeeded();
            assertSame();
            subscriber.run("update t set n = 9 where id < 5");
            cutAndRepeat("validate", "--repair", "--yes");
            assertSame();
            end("drop", "--all", "--yes");
        }

        void events() {
            rig.option("s", "deliver", "events").option("s", "events", Map.of("table", "changes"));
            copy();
            change();
            assertThat(subscriber.rows("select op, count(*) from changes where op <> 's' group by op order by op"))
                    .containsExactly("c|100", "d|1", "r|100", "u|200");
            end("drop", "--all", "--yes");
        }

        void tracking() {
            rig.option("s", "deliver", "tracking");
            copy();
            String version =
                    rig.offprint("changes", "t").succeeded().out().replaceAll("(?s).*current version (\\d+).*", "$1");
            change();
            assertThat(rig.offprint("changes", "t", "--since", version)
                            .succeeded()
                            .out()
                            .lines()
                            .skip(1)
                            .collect(groupingBy(line -> line.split(" ", -1)[1], counting())))
                    .isEqualTo(Map.of("I", 100L, "U", 99L, "D", 1L));
            end("drop", "--all", "--yes");
        }

        void promotion() {
            publisher.run(
                    "create table t (id int primary key, n int default 3 check (n < 9), parent int references t (id))");
            rig.sync();
            end("promote", "s", "--yes");
            subscriber.run("insert into t (id) values (1)");
            assertThat(subscriber.table("t")).containsExactly("1|3|NULL");
            for (String refused : List.of("(2, 9, 1)", "(2, 0, 5)")) {
                assertThatThrownBy(() -> subscriber.run("insert into t values " + refused))
                        .hasMessageMatching("(?is).*constraint.*");
            }
        }

        private void copy() {
            publisher.run("create table t (id int primary key, n int)", insert(0));
            cut("sync").succeeded();
        }

        private void change() {
            publisher.run(
                    insert(100),
                    "update t set n = n + 1",
                    "alter table t add column more int",
                    "delete from t where id = 7");
            cut("sync").succeeded();
        }

        private void end(String... command) {
            cutAndRepeat(command);
            assertThat(publisher.offprintObjects()).isEmpty();
            assertThat(subscriber.offprintObjects()).isEmpty();
        }

        private void assertSame() {
            assertThat(subscriber.table("t")).isEqualTo(publisher.table("t"));
        }

        private Rig.Result cut(String... command) {
            knife.raise();
            Rig.Result result = rig.offprint(command);
            knife.lower();
            return result;
        }

        /** A command that a user types may fail with its link, and must then work the second time. */
        private void cutAndRepeat(String... command) {
            Rig.Result first = cut(command);
            if (first.code() != 0) {
                assertThat(first.out() + first.err()).contains("server \"").doesNotContain("unexpected failure");
                rig.offprint(command).succeeded();
            }
        }

        private static String insert(int first) {
            return IntStream.range(first, first + 100)
                    .mapToObj(id -> "(" + id + ", 0)")
                    .collect(joining(", ", "insert into t values ", ""));
        }
    }
}

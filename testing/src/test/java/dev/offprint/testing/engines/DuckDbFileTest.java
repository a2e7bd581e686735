package dev.offprint.testing.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.jdbc.Sql;
import dev.offprint.testing.Db;
import dev.offprint.testing.DuckDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Offprint and a DuckDB file's users take turns at it. */
class DuckDbFileTest extends Scenario<PostgresDb, DuckDb> {
    DuckDbFileTest() {
        super(PostgresDb::publisher, DuckDb::new);
    }

    @Test
    void itWaitsWhileAUserHoldsTheFileAndLetsGoAfterwards() {
        change("create table t (id int primary key)");
        try (Sql user = subscriber.connect()) {
            rig.spawn(List.of(), "run");
            publisher.run("insert into t values (1)");
            Rig.eventually(() -> assertThat(rig.log()).contains("waiting for another process to close"));
            assertThat(Db.rows(user, "from t")).isEmpty();
        }
        rig.await();
        assertSame("t");
    }

    @Test
    void schemasKeepTheirNamesAndOddValuesArrive() {
        String rows =
                "(%d, 'infinity', '0044-03-15 10:00 BC', '24:00', 'NaN'), (%d, '12345-01-01', '-infinity', '00:00', '-0'), (%d, null, '1500-02-28 12:00+01', null, '-Infinity')";
        change(
                "create schema copy",
                "create table copy.t (id int primary key, d date, i timestamptz, c time, f float8)",
                "insert into copy.t values " + rows.formatted(1, 2, 3));
        change("insert into copy.t values " + rows.formatted(4, 5, 6));
        assertThat(
                        subscriber.rows(
                                "select d::text, epoch_us(i), c::text, f::text, count(*) from copy.copy.t group by all order by min(id)"))
                .isEqualTo(List.of(
                        "infinity|"
                                + publisher.value(
                                        "select (extract(epoch from i) * 1000000)::int8 from copy.t where id = 1")
                                + "|24:00:00|nan|2",
                        "12345-01-01|NULL|00:00:00|-0.0|2",
                        "NULL|"
                                + publisher.value(
                                        "select (extract(epoch from i) * 1000000)::int8 from copy.t where id = 3")
                                + "|NULL|-inf|2"));
    }

    @Test
    void aTableThatIsMadeAnewKeepsItsUsersIndex() {
        change("create table t (id int primary key, n int)", "insert into t values (1, 1)");
        subscriber.run("create index own on t (n)");
        rig.articles(Map.of("table", "t", "types", Map.of("n", "banana")))
                .offprint("sync")
                .failed("has no type banana");
        rig.articles(Map.of("table", "t", "types", Map.of("n", "bigint"))).sync();
        assertThat(subscriber.rows("select index_name from duckdb_indexes()")).containsExactly("own");
    }

    @Test
    void checkingCreatesNoFile() {
        publisher.run("create table t (id int primary key)");
        rig.offprint("check").succeeded();
        assertThat(subscriber.file()).doesNotExist();
    }
}

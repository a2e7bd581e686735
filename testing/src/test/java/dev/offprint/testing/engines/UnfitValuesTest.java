package dev.offprint.testing.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Db;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that a subscriber can't hold stops by table, column and key, and the article's `types` gets past it. */
class UnfitValuesTest extends Scenario<PostgresDb, SqliteDb> {
    UnfitValuesTest() {
        super(PostgresDb::publisher, SqliteDb::new);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mysql  | float8      | NaN",
                "mysql  | numeric     | 0.1234567890123456789012345678901",
                "mysql  | date        | +10000-01-01",
                "mysql  | timestamp   | Infinity",
                "duckdb | numeric     | 1234567890123456789",
                "duckdb | numeric     | NaN",
                "h2     | time        | 24:00:00",
                "derby  | float8      | -Infinity",
                "derby  | numeric     | 0.12345678901234567"
            })
    void aValueStopsByNameUntilItsColumnIsText(String engine, String type, String value) {
        Db other = own(Subscribers.of(engine));
        rig.server("sub", other.url());
        change("create table trial (id int primary key, dose " + type + ")", "insert into trial values (1, null)");
        publisher.run("insert into trial values (77, '" + value.replace("+", "") + "')");
        rig.offprint("sync")
                .failed("column dose of table trial", "id = 77", "can't hold " + value, "types: {dose: text}");
        assertThat(other.table("trial")).containsExactly("1|NULL");

        rig.reinitialize("s");
        rig.offprint("sync").failed("column dose of table trial", "id = 77");

        rig.articles(Map.of("table", "trial", "types", Map.of("Dose", "text"))).sync();
        assertThat(other.table("trial")).containsExactly("1|NULL", "77|" + value);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "postgres | varchar(3)   | abcd",
                "postgres | numeric(4,1) | 1.25",
                "postgres | smallint | 40000",
                "mysql    | varchar(3)   | 'abc '",
                "mysql | char(5) | 'ab '",
                "mysql | decimal(4,1) | 1.25",
                "mysql | tinyint unsigned | -1",
                "mysql | varchar(3) character set latin1 | ж",
                "mysql    | float        | 0.123456789",
                "mysql | datetime | 2024-01-01 00:00:00.5",
                "duckdb   | decimal(4,1) | 1.25",
                "duckdb | integer | 1.5",
                "h2 | varchar(3) | 'abc '",
                "sqlite | integer | 007a",
                "derby | decimal(4,1) | 1.25"
            })
    void aNarrowerColumnNeverRoundsOrCuts(String engine, String type, String value) {
        Db other = own(Subscribers.of(engine));
        String own = type.contains("char") || engine.equals("sqlite")
                ? "text"
                : type.equals("datetime") ? "timestamp" : "numeric";
        publisher.run(
                "create table t (id int primary key, v " + own + ")",
                "insert into t values (5, '" + value.replace("007a", "007") + "')");
        rig.server("sub", other.url()).articles(Map.of("table", "t", "types", Map.of("v", type)));
        rig.offprint("sync").failed("column v of table t", "id = 5");
        assertThat(other.hasTable("t")).isFalse();
    }

    @Test
    void aTypeStaysAType() {
        publisher.run("create table t (id int primary key, v int)");
        for (String type : List.of("int); drop table x; --", "int, w int", "text default 'x'", "")) {
            assertThat(rig.articles(Map.of("table", "t", "types", Map.of("v", type)))
                            .offprint("sync")
                            .code())
                    .as(type)
                    .isEqualTo(2);
        }
        rig.articles(Map.of("table", "t", "types", Map.of("w", "text")))
                .offprint("sync")
                .failed("has no column w", "`types`");
    }

    @Test
    void checkPrintsEachColumnsMappingBeforeAndAfterTheCopy() {
        publisher.run("create table t (id int primary key, v numeric, tags text[])");
        rig.server("sub", own(Subscribers.of("duckdb")).url())
                .articles(Map.of("table", "t", "types", Map.of("v", "double")));
        assertThat(rig.offprint("check").succeeded().out())
                .contains("t.id: integer -> INTEGER", "t.v: numeric -> double", "t.tags: text[] -> VARCHAR");
        rig.sync();
        assertThat(rig.offprint("check").succeeded().out()).contains("t.v: numeric -> DOUBLE");
    }
}

package dev.offprint.testing.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Among many tables, small copies appear without a rename, the log is tallied by an index, and triggers come and go by an edit of the catalog. */
class CrowdedFileTest extends Scenario<SqliteDb, SqliteDb> {
    private static final int TABLES = 52;

    CrowdedFileTest() {
        super(SqliteDb::publisher, SqliteDb::new);
    }

    private static String forEach(String statement) {
        return String.join(
                ";",
                IntStream.range(0, TABLES)
                        .mapToObj(i -> statement.replace("@", "t" + i))
                        .toList());
    }

    @Test
    void aNameIsTakenByWhatTheFileHoldsNowInAnyCase() {
        // SQLite has a table of this name in every file, which its catalog doesn't list.
        publisher.run(
                "create table dbstat (id int primary key); insert into dbstat values (1); create table t (id int primary key, n); create index by_n on t (n)");
        subscriber.run("create view T as select 1; create table BY_N (own)");
        assertThat(rig.offprint("sync").err()).contains("isn't a table");
        subscriber.run("drop view T");
        rig.sync();
        assertSame("dbstat", "t");
        assertThat(subscriber.rows("select name from pragma_index_list('t') where origin = 'c'"))
                .singleElement()
                .asString()
                .startsWith("index_by_n");

        subscriber.run(
                "create table seen (n); create trigger watch after update on T begin insert into seen values (new.n); end");
        change("insert into t values (1, 1); update t set n = 2; update t set n = 3");
        assertThat(subscriber.rows("select n from seen")).containsExactly("2", "3");
    }

    @Test
    void aTableOfFewLargeValuesTakesItsRoomOnce() {
        publisher.run("create table t (id int primary key, body blob); insert into t values (1, randomblob(4000000))");
        rig.sync();

        assertThat(Long.parseLong(
                        subscriber.value("select page_count * page_size from pragma_page_count, pragma_page_size")))
                .isBetween(4_000_000L, 5_000_000L);
    }

    @Test
    void tablesArriveAreFollowedAndAreLetGo() {
        publisher.run(
                "begin;" + forEach("create table @ (id int primary key, note not null); insert into @ values (1, '@')")
                        + "; commit",
                "insert into t1 with n(i) as (select 9 union all select i + 1 from n where i < 5000) select i, 'many' from n");

        rig.sync();
        assertSame("t0", "t1", "t51");
        assertThat(subscriber.rows(
                        "select distinct replace(sql, name, '') from sqlite_schema where name in ('t0', 't1')"))
                .hasSize(1);
        assertThat(subscriber.rows("select cast(stat as integer) from sqlite_stat1 where tbl = 't51'"))
                .containsExactly("1");
        assertThat(subscriber.rows("select stat from sqlite_stat1 where tbl = 't1' and idx is not null"))
                .hasSize(1);
        assertThat(subscriber.offprintObjects()).noneMatch(name -> name.contains("load_"));

        // A wrong tally would have a table copied again at the change of schema, which would take this row away.
        subscriber.run("insert into t7 values (100, 'own')");
        change("begin;" + forEach("insert into @ values (2, 'new'); update @ set note = 'other' where id = 1")
                + "; commit");
        change("alter table t2 add a default 1; alter table t3 add b default 2");
        assertSame("t2", "t3", "t51");
        assertThat(subscriber.rows("select note from t7 order by id")).containsExactly("other", "new", "own");

        change("begin;" + forEach("alter table @ add c default 3") + "; commit");
        change("insert into t51 (id, note, c) values (3, 'last', 4)");
        assertSame("t0", "t51");
        assertThat(subscriber.rows("select note from t7 where id = 100")).containsExactly("own");

        rig.articles("t0").offprint("drop", "s", "--article", "*", "--yes").succeeded();
        assertThat(publisher.rows("select distinct tbl_name from sqlite_schema where type = 'trigger'"))
                .containsExactly("t0");
        assertThat(publisher.rows("pragma integrity_check")).containsExactly("ok");
    }
}

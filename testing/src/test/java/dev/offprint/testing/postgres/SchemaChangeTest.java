package dev.offprint.testing.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest extends Scenario<PostgresDb, PostgresDb> {
    private static final String TABLES = """
            create type mood as enum ('sad');
            create table t (id int primary key, code text unique, feels mood, n int); insert into t values (1, 'a', 'sad', 1);
            create table parts (id int primary key) partition by range (id);
            create table low partition of parts for values from (0) to (10); create table high partition of parts for values from (10) to (20);
            insert into parts values (1), (11)""";

    SchemaChangeTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            t     | column extra was added     | alter table t add extra int default 5
            t     | column extra was added     | alter table t add extra int; update t set extra = 1
            t     | column code was dropped    | alter table t drop code; insert into t values (2)
            t     | column code was renamed    | alter table t rename code to label
            t     | type of column id changed  | alter table t alter id type bigint; insert into t values (5000000000)
            t     | column n was dropped       | alter table t drop n, add n int; update t set code = 'z'
            t     | rewritten                  | alter table t alter code type text using upper(code); update t set n = 2
            t     | type of column feels       | alter type mood rename value 'sad' to 'glum'
            t     | key                        | alter table t drop constraint t_pkey; insert into t values (1); update t set n = 3
            t     | it was dropped             | drop table t; create table t (id int primary key, other int); insert into t values (7, 7)
            parts | high was detached          | alter table parts detach partition high; drop table high
            parts | attached again             | alter table parts detach partition high; delete from high; alter table parts attach partition high for values from (10) to (20)
            parts | deep was attached          | create table mid (id int primary key) partition by range (id); create table deep partition of mid default; insert into mid values (25); alter table parts attach partition mid default
            parts | bulk was attached          | create table bulk partition of parts default; alter table bulk set unlogged; insert into bulk values (25); alter table bulk set logged
            t     | it was renamed             | alter table t rename to old; create table t (like old including all); truncate old
            parts | truncated                  | truncate low
            parts | more was attached          | create table more (id int primary key); insert into more values (25); alter table parts attach partition more default""")
    void aChangeStopsTheSubscriptionAndReinitializeMendsIt(String table, String words, String change) {
        SqliteDb lite = own(new SqliteDb());
        rig.also("lite", lite);
        change(TABLES);
        List<String> before = subscriber.table(table);
        subscriber.run("create index own_index on t (id, id)");
        publisher.run(change);

        rig.offprint("sync").failed("the schema of table " + table, words, "reinitialize s", "reinitialize lite");
        rig.offprint("sync").failed(words);

        assertThat(subscriber.table(table)).isEqualTo(before);
        rig.reinitialize("s");
        rig.reinitialize("lite");
        rig.sync();
        change("delete from parts where id = 1", "update t set id = id + 100");
        assertSame("t", "parts");
        assertSame(lite, "t", "parts");
        assertThat(subscriber.hasTable("own_index")).isTrue();
    }

    @Test
    void whatCameBeforeTheChangeArrivesAndOtherSubscriptionsGoOn() {
        PostgresDb other = anotherSubscriber();
        rig.publication("others", "pub", "parts").server("other", other.url()).subscription("other", "others", "other");
        change(TABLES);
        rig.run();
        publisher.run(
                "insert into t values (2)",
                "alter table t add extra int",
                "insert into t values (3)",
                "insert into parts values (2)");
        rig.await("other");
        rig.offprint("wait", "s").failed("column extra was added");
        assertThat(subscriber.rows("select id from t order by 1")).containsExactly("1", "2");
        assertSame(other, "parts");
        rig.reinitialize("s");
        rig.await();
        assertSame("t", "parts");
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop table t", "alter table t rename to renamed"})
    void aTableThatGoesKeepsItsLastRows(String change) {
        change(TABLES);
        publisher.run("insert into t values (2)", change);
        rig.offprint("sync").failed("the schema of table t");
        rig.reinitialize("s");
        change("insert into parts values (2)");
        assertThat(subscriber.rows("select id from t order by 1")).containsExactly("1", "2");
        assertSame("parts");
    }

    @Test
    void aTableTakenOutOfThePublicationIsNoticed() {
        change(TABLES);
        publisher.run("alter publication " + publisher.slot() + " drop table t", "insert into t values (2)");
        rig.offprint("sync").failed("taken out of");
        rig.reinitialize("s");
        rig.sync();
        change("insert into t values (3)");
        assertSame("t");
    }

    @Test
    void changesThatTouchNoRowStopNothing() {
        change(TABLES);
        for (String harmless : List.of(
                "vacuum full t",
                "create index on t (n)",
                "alter table t alter n set default 4",
                "cluster t using t_pkey",
                "alter table t replica identity full",
                "grant select on t to public",
                "create table next (like parts); alter table parts attach partition next default",
                "analyze")) {
            change("update t set n = n + 1", harmless, "update t set n = n + 1");
        }
        change("insert into parts values (50)");
        assertSame("t", "parts");
    }

    @Test
    void aRenamedTableFollowsUnderItsNewNameWithoutARestart() {
        change(TABLES);
        rig.run();
        publisher.run("alter table t rename to renamed; insert into renamed values (2)");
        rig.offprint("wait").failed("renamed");
        rig.reinitialize("s");
        rig.await();
        publisher.run("insert into renamed values (3)");
        rig.await();
        assertSame("renamed");
    }

    @Test
    void aPublicationThatWasAlteredAndPutBackIsNoticed() {
        change(TABLES);
        String alter = "alter publication " + publisher.slot() + " set (publish = 'insert%s')";
        publisher.run(alter.formatted(""), "delete from t", alter.formatted(", update, delete, truncate"));
        rig.offprint("sync").failed("publication was altered");
    }
}

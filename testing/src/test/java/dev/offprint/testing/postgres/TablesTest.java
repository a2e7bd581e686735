package dev.offprint.testing.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest extends Scenario<PostgresDb, PostgresDb> {
    private static final String INDEXES =
            "select indexdef from pg_indexes where schemaname not in ('pg_catalog', 'offprint') order by 1";

    TablesTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void aCreatedTableHasItsKeysIndexesCollationsAndStatistics() {
        subscriber.run(
                "create role analyst", "alter default privileges in schema public grant select on tables to analyst");
        change("""
                create schema billing; create extension pg_trgm; create extension btree_gist;
                create table billing.item (id int primary key, slot int unique deferrable, during tsrange, exclude using gist (slot with =, during with &&));
                create table item (id int, name text collate "POSIX" not null, n int, primary key (id) include (n));
                create unique index one_name on item (lower(name) desc) where n > 0;
                create index fuzzy on item using gin (name gin_trgm_ops);
                insert into item select n, 'n' || n, n from generate_series(1, 100) n""");
        assertThat(subscriber.rows(INDEXES)).hasSize(6).isEqualTo(publisher.rows(INDEXES));
        assertThat(
                        subscriber.value(
                                "select collation_name, is_nullable from information_schema.columns where table_name = 'item' and column_name = 'name'"))
                .isEqualTo("POSIX|NO");
        assertThat(subscriber.value("select count(*) from pg_stats where schemaname = 'public' and tablename = 'item'"))
                .isEqualTo("3");
        assertThat(subscriber.value("select has_table_privilege('analyst', 'item', 'select')"))
                .isEqualTo("t");
    }

    @Test
    void aTableThatIsLoadedInSeveralTransactionsGetsFullStatistics() {
        rig.option("s", "snapshot", Map.of("commit_rows", 300));
        change("create table t (id int primary key); insert into t select generate_series(1, 1000)");

        assertThat(subscriber.value(
                        "select cardinality(histogram_bounds::text::int[]) from pg_stats where tablename = 't'"))
                .isEqualTo("101");
    }

    @Test
    void tablesThatAreDescribedTogetherKeepTheirOwnTriggersAndFaults() {
        change(
                "create table a (id int primary key); create table b (note text, id int primary key); create table c (id int)");
        subscriber.run("""
                create table seen (note text);
                create function see() returns trigger language plpgsql as $$ begin insert into public.seen values (new.note); return null; end $$;
                create trigger see after insert or update on b for each row execute function see();
                alter table b enable always trigger see""");
        change(
                "insert into a values (1); insert into b values ('x', 1); update b set note = 'y'; insert into c values (1)");
        assertThat(subscriber.rows("select note from seen order by 1")).containsExactly("x", "y");

        subscriber.run("drop table c");
        publisher.run("insert into a values (2)", "insert into b values ('z', 2); insert into c values (2)");
        rig.offprint("sync").failed("public.c", "is gone");
        assertSame("a");
        assertThat(subscriber.value("select count(*) from b")).isEqualTo("1");
    }

    @Test
    void anIndexOnAUsersFunctionIsLeftOutWithAWarning() {
        try (Messages messages = new Messages()) {
            change(
                    "create function twice(int) returns int immutable return $1 * 2",
                    "create table t (id int primary key)",
                    "create index doubled on t (twice(id))",
                    "insert into t values (1)");
            assertThat(messages.containing("without its index doubled")).hasSize(1);
        }
        assertSame("t");
    }

    @Test
    void aPartitionedTableArrivesAsOneWithItsNewPartitions() {
        change("""
                create table sale (id int, year int, note text) partition by list (year);
                create table sale_1 partition of sale for values in (1);
                create table sale_2 (note text, year int, id int);
                alter table sale attach partition sale_2 for values in (2);
                insert into sale values (1, 1, 'a'), (2, 2, 'b')""");
        change(
                "update sale set year = 3 - year",
                "create table sale_3 partition of sale for values in (3)",
                "insert into sale values (3, 3, 'c')",
                "update sale set note = 'd' where id = 3");
        assertSame("sale");
        assertThat(subscriber.hasTable("sale_1")).isFalse();
        change(
                "truncate sale",
                "create table sale_4 partition of sale for values in (4)",
                "insert into sale values (4, 4, 'e'), (5, 1, 'f')");
        assertThat(subscriber.table("sale")).containsExactly("4|4|e", "5|1|f");
    }

    @Test
    void aPartitionedTableAtTheSubscriberRoutesItsRows() {
        subscriber.run(
                "create table t (id int, n int) partition by range (id); create table low partition of t for values from (0) to (10); create table high partition of t default");
        change("create table t (id int, n int)", "insert into t select n, 0 from generate_series(1, 20) n");
        change("update t set id = 15 where id = 1", "delete from t where id = 11");
        change("delete from t where id % 2 = 0");
        assertSame("t");
    }

    @Test
    void aChildsRowsStayOutOfItsParent() {
        change(
                "create table vehicle (id int primary key); create table truck (axles int) inherits (vehicle); insert into vehicle values (1); insert into truck values (1, 3)");
        change("update vehicle set id = 2", "truncate only vehicle", "insert into vehicle values (5)");
        assertThat(subscriber.table("vehicle")).containsExactly("5");
        assertThat(subscriber.table("truck")).containsExactly("2|3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void identityAndGeneratedColumnsKeepThePublishersValues(boolean alreadyThere) {
        String table =
                "create table line (id int generated always as identity primary key, n int, total int generated always as (n * 3) stored, ticket int generated always as identity (start 70))";
        if (alreadyThere) {
            subscriber.run(table);
        }
        change(table, "insert into line (n) values (1), (2)");
        change("update line set n = 10 where id = 1", "insert into line (n) values (3)");
        change("update line set ticket = default where id = 1", "update line set id = default where id = 2");
        assertThat(subscriber.table("line")).containsExactly("1|10|30|73", "3|3|9|72", "4|2|6|71");
    }

    @Test
    void aLargeValueSurvivesAChangeOfItsKeyAndALargeKeySurvivesAnUpdate() {
        change(
                "create table doc (id text primary key, n int, body text); alter table doc alter id set storage external, alter body set storage external",
                "insert into doc values ('short', 0, repeat('b', 9000)), (repeat('k', 2500), 0, repeat('c', 9000))");
        change("update doc set n = 1", "update doc set id = 'moved' where id = 'short'", "update doc set n = 2");
        assertSame("doc");
    }

    @Test
    void onlyTriggersEnabledForReplicasFireAndTheySeeEveryChangeInOrder() {
        change("create table a (id int primary key); create table b (id int primary key); insert into a values (1)");
        rig.run();
        rig.await();
        subscriber.run("""
                create table seen (n serial, what text);
                create function note() returns trigger language plpgsql as $$
                begin insert into public.seen (what) values (concat_ws(' ', tg_name, old, new, (select count(*) from public.b))); return null; end $$;
                create trigger ordinary after insert or update or delete on a for each row execute function note();
                create trigger replica after insert or update or delete on a for each row execute function note();
                alter table a enable replica trigger replica; alter table b add foreign key (id) references a""");
        rig.await();
        publisher.run(
                "insert into a values (2); insert into b values (7); update a set id = 3 where id = 2; insert into b values (8); delete from a where id = 3");
        rig.await();
        assertThat(subscriber.rows("select what from seen order by n"))
                .containsExactly("replica (2) 0", "replica (2) (3) 1", "replica (3) 2");
    }

    @Test
    void namesThatWouldCollideAreRefused() {
        publisher.run(
                "create schema billing; create table billing.item (id int); create table \"Billing_Item\" (id int)");
        rig.without("s")
                .also("lite", own(new SqliteDb()))
                .offprint("sync")
                .failed("billing.item", "Billing_Item", "would both arrive");
    }

    @Test
    void aDatabaseIsNeverCopiedOntoItself() {
        publisher.run("create table t (id int); insert into t values (1)");
        rig.server("sub", publisher.url())
                .option("s", "existing", "drop")
                .offprint("sync")
                .failed("onto themselves");
        assertThat(publisher.table("t")).containsExactly("1");
    }

    @Test
    void aTransactionNeverReturnsToAServerThatItHasPassed() {
        PostgresDb third = own(PostgresDb.publisher());
        Stream.of(publisher, subscriber, third)
                .forEach(database -> database.run("create table t (id int primary key)"));
        rig.server("third", third.url())
                .publication("second", "sub", "t")
                .publication("last", "third", "t")
                .subscription("onward", "second", "third")
                .subscription("back", "last", "pub");
        Stream.of("s", "onward", "back").forEach(name -> rig.option(name, "existing", "keep"));
        rig.run();
        rig.await();
        publisher.run("insert into t values (1)");
        subscriber.run("insert into t values (2)");
        third.run("insert into t values (3)");
        for (int round = 0; round < 3; round++) {
            rig.await();
        }
        Stream.of(publisher, subscriber, third)
                .forEach(database -> assertThat(database.table("t")).containsExactly("1", "2", "3"));
    }
}

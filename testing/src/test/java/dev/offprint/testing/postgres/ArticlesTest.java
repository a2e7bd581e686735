package dev.offprint.testing.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.linesOf;

import dev.offprint.jdbc.Sql;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArticlesTest extends Scenario<PostgresDb, PostgresDb> {
    ArticlesTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void anUntouchedLargeValueEntersTheFilterWithItsRow() {
        rig.articles(Map.of("table", "doc", "where", "state = 'open'"), Map.of("table", "keyed", "where", "id < 10"));
        change(
                "create table doc (id int primary key, state text, body text); alter table doc alter body set storage external; create table keyed (like doc including all)",
                "insert into doc values (11, 'draft', repeat('b', 9000)); insert into keyed table doc");
        change("update doc set state = 'open'", "update keyed set id = 1");
        assertSame("doc", "keyed");
    }

    @Test
    void anArticleWhoseDropWasInterruptedIsNotTrustedWhenItIsPutBack() {
        change("create table t (id int primary key); create table u (like t including all)");
        try (Sql user = publisher.connect()) {
            user.execute("begin; lock table u in share update exclusive mode");
            Rig.Running drop = rig.articles("t").start("drop", "s", "--article", "u", "--yes");
            Rig.eventually(() -> assertThat(
                            publisher.rows("select 1 from pg_locks where relation = 'u'::regclass and not granted"))
                    .isNotEmpty());
            drop.stop();
        }
        publisher.run("insert into u values (1)");

        rig.articles("t", "u")
                .offprint("sync")
                .failed("table u was dropped from replication", "offprint reinitialize s");
        rig.reinitialize("s");
        change("insert into u values (2)");
        assertSame("u");
    }

    @Test
    void aNewArticleGetsAllOfATransactionThatIsPartlyDone() {
        rig.option("s", "distribution", Map.of("split_commands", 2));
        change("create table t (id int primary key, n int); insert into t values (1, 0), (2, 0)");
        publisher.run(
                "create table u (id int primary key, body text); insert into u select n, repeat('x', 100) from generate_series(1, 600) n");

        try (Sql user = subscriber.connect()) {
            user.execute("begin; update t set n = n where id = 2");
            Rig.Running run =
                    rig.option("s", "snapshot", Map.of("rate", "16KB")).run();
            Rig.eventually(() -> assertThat(
                            publisher.rows(
                                    "select 1 from pg_stat_activity where datname = current_database() and query ilike 'copy %'"))
                    .isNotEmpty());
            publisher.run("insert into u values (0); update t set n = 1 where id = 1; update t set n = 1 where id = 2");
            Rig.eventually(() -> assertThat(subscriber.table("t")).containsExactly("1|1", "2|0"));
            Rig.eventually(() -> assertThat(
                            subscriber.rows("select lower(body::json->>'state') from offprint.copy where aside = 1"))
                    .containsExactly("staged"));
            run.stop();
            // The server has the rest already, with its commit.
            subscriber.run(
                    "select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'");
        }

        rig.sync();
        assertSame("t", "u");
    }

    @Test
    void aTableThatWaitsForANewCopyIsNotTakenAsItIs() {
        change("create table t (id int primary key, body varchar(20)); insert into t values (1, 'some words')");
        publisher.run("alter table t alter body type varchar(20) using upper(body)");
        rig.option("s", "snapshot", Map.of("max_value_size", "5"))
                .offprint("sync")
                .failed("max_value_size");

        rig.option("s", "sync", "none").offprint("sync").failed("has missed changes", "reinitialize s --article t");
        subscriber.run("update t set body = upper(body)");
        rig.reinitialize("s");
        change();
        change("insert into t values (2)");
        assertSame("t");
    }

    @Test
    void aFilterOnTheKeyOfSmallRowsLogsNoMore() {
        rig.articles(Map.of("table", "t", "where", "id < 10"));
        change("create table t (id int primary key, n int); insert into t values (1, 0), (11, 0), (2, 0)");
        change(
                "update t set n = 1",
                "update t set id = 12 - id where id = 2",
                "update t set id = 3 where id = 11",
                "delete from t where id = 1");
        assertThat(subscriber.table("t")).containsExactly("3|1");
        assertThat(publisher.value("select relreplident from pg_class where relname = 't'"))
                .isEqualTo("d");
    }

    @Test
    void aNewPartitionOfAFilteredTableLogsItsOldRows() {
        rig.articles(Map.of("table", "t", "where", "n > 0"));
        change(
                "create table t (id int primary key, n int) partition by range (id); create table low partition of t for values from (0) to (10)");
        change(
                "create table high partition of t default",
                "insert into t values (10, 1), (11, 0)",
                "update t set n = 1 - n");
        assertThat(subscriber.table("t")).containsExactly("11|1");
        rig.offprint("drop", "s", "--yes").succeeded();
        assertThat(publisher.rows("select distinct relreplident from pg_class where relname in ('t', 'low', 'high')"))
                .containsExactly("d");
    }

    @Test
    void anotherColumnInTheListInheritsNoGrantOrView() {
        rig.articles(Map.of("table", "t", "columns", List.of("id", "name")));
        change("create table t (id int primary key, name text, ssn text); insert into t values (1, 'a', 'secret')");
        subscriber.run("grant select (name) on t to public");
        rig.articles(Map.of("table", "t", "columns", List.of("id", "ssn"))).sync();
        assertThat(subscriber.table("t")).containsExactly("1|secret");
        assertThat(subscriber.value("select has_column_privilege('public', 't', 'ssn', 'select')"))
                .isEqualTo("f");
    }

    @Test
    void copyingAProtectedTableAgainLocksNoUserOut() {
        rig.articles(Map.of("table", "t", "where", "id < 10")).option("s", "protect", true);
        change("create table t (id int primary key); insert into t values (1)");
        rig.option(
                "s",
                "snapshot",
                Map.of(
                        "subscriber",
                        Map.of(
                                "after",
                                "create table held as select mode from pg_locks where relation = 't'::regclass and pid = pg_backend_pid()")));
        rig.reinitialize("s");
        rig.sync();
        assertThat(subscriber.table("held"))
                .contains("RowExclusiveLock")
                .doesNotContain("AccessExclusiveLock", "ShareRowExclusiveLock");
        assertThatThrownBy(() -> subscriber.run("delete from t")).hasMessageContaining("protected");
    }

    @Test
    void sqlThatLocksATableAgainstItsOwnSnapshotStops() {
        publisher.run("create table t (id int primary key)");
        rig.option("s", "snapshot", Map.of("publisher", Map.of("before", "truncate t")))
                .offprint("sync")
                .failed("rollback: false");
    }

    @Test
    void optionsLeaveOutIndexesAndUserTypes() {
        rig.articles(
                Map.of("table", "t", "indexes", false, "base_types", true),
                Map.of("table", "t", "as", "other.u", "columns", List.of("id", "code")));
        change("""
                create type mood as enum ('sad'); create domain code as varchar(3);
                create table t (id int, code varchar(3), feels mood, moods mood[], short code, primary key (id) include (feels));
                create index on t (code); create index on t (lower(short)); insert into t values (1, 'a', 'sad', '{sad}', 'b')""");
        change("insert into t select 2, code, feels, moods, short from t", "update t set moods = '{sad,null}'");
        assertSame("t");
        assertThat(
                        subscriber.rows(
                                "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attnum > 2 order by attnum"))
                .containsExactly("text", "text[]", "character varying(3)");
        assertThat(subscriber.rows(
                        "select indexname from pg_indexes where schemaname in ('public', 'other') order by 1"))
                .containsExactly("t_pkey", "u_code_idx", "u_pkey");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void allWhoWaitShareOneReadOfThePublisher(boolean scheduled) {
        PostgresDb other = anotherSubscriber();
        SqliteDb lite = own(new SqliteDb());
        publisher.run(
                "create table t (id int primary key, note text); insert into t select n, md5(n::text) from generate_series(1, 30000) n",
                "alter database " + publisher.name() + " set log_statement = 'all'",
                "alter table t rename to read_once_" + scheduled);
        rig.also("other", other).also("lite", lite);
        if (scheduled) {
            String soon = LocalTime.now(ZoneId.systemDefault()).plusSeconds(4).getSecond() + " * * * * *";
            Stream.of("s", "other", "lite").forEach(name -> rig.option(name, "schedule", soon));
        }
        rig.run();
        rig.await();
        Stream.of(subscriber, other, lite).forEach(copy -> assertSame(copy, "read_once_" + scheduled));
        assertThat(linesOf(publisher.server().log().toFile()))
                .filteredOn(line -> line.contains(" to stdout") && line.contains("read_once_" + scheduled))
                .hasSize(1);
    }

    @Test
    void aManualSnapshotCarriesEveryType() throws Exception {
        SqliteDb lite = own(new SqliteDb());
        SqliteDb direct = own(new SqliteDb());
        publisher.run(
                Samples.DEFINITIONS,
                Samples.table("printed", Samples.PRINTED, type -> true),
                Samples.table("converted", Samples.CONVERTED, type -> !type.startsWith("float")),
                Samples.table("textual", Samples.TEXTUAL, type -> false));
        rig.also("lite", lite)
                .also("direct", direct)
                .option("s", "sync", "manual")
                .option("lite", "sync", "manual")
                .sync();
        subscriber.runWithClient(rig.data().resolve("snapshots/s"));
        lite.runWithClient(rig.data().resolve("snapshots/lite"));
        Stream.of("s", "lite")
                .forEach(name -> rig.offprint("snapshot", "done", name).succeeded());
        // Without keys, an update finds its row only if every value is exactly as the log has it.
        change("update printed set id = id + 1", "update converted set id = id + 1", "update textual set id = id + 1");
        assertSame("printed", "converted", "textual");
        assertThat(lite.table("converted")).isEqualTo(direct.table("converted"));
    }

    @Test
    void aSnapshotTimesOutWhenThePublisherStallsAndARateSlowsTheReading() {
        publisher.run(
                "create view stalled as select 1 as id from pg_sleep(20)",
                "create table t as select n, repeat('x', 1000) as body from generate_series(1, 100) n");
        rig.articles("stalled")
                .option("s", "sync", "refresh")
                .option("s", "snapshot", Map.of("timeout", "300ms"))
                .offprint("sync")
                .failed("gave no rows", "timeout");
        // At this rate each 16 KB is followed by a second of silence, which the time-out shows.
        rig.articles("t")
                .option("s", "snapshot", Map.of("timeout", "300ms", "rate", "16KB"))
                .offprint("sync")
                .failed("gave no rows");
        rig.option("s", "snapshot", Map.of("timeout", "30s", "rate", "1MB")).sync();
        assertSame("t");
    }
}

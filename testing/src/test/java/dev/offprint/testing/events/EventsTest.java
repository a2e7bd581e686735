package dev.offprint.testing.events;

import static dev.offprint.testing.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.offprint.core.Folders;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventsTest extends Scenario<PostgresDb, PostgresDb> {
    private static final String TABLE =
            "create table t (id int primary key, a text, n int); insert into t values (1, 'one', 1)";

    private final Lines lines = new Lines(rig, "s");

    EventsTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void eachChangeIsOneLineInDebeziumsEnvelope() {
        change(TABLE);
        change(
                "insert into t values (2, 'two', 2); update t set a = null where id = 1; update t set id = 3 where id = 2",
                "delete from t where id = 1",
                "truncate t");

        assertThat(lines.next())
                .containsExactly(
                        "s t create",
                        "r t null {id:1,a:one,n:1}",
                        "c t null {id:2,a:two,n:2}",
                        "u t {id:1,a:one,n:1} {id:1,a:null,n:1}",
                        "d t {id:2,a:two,n:2} null",
                        "c t null {id:3,a:two,n:2}",
                        "d t {id:1,a:null,n:1} null",
                        "t t null null");
        List<JsonNode> all = lines.all();
        assertThat(all.get(1).at("/source/snapshot").asText()).isEqualTo("last");
        JsonNode update = all.get(3);
        assertThat(update.get("source").toString())
                .contains("\"connector\":\"postgresql\",\"name\":\"pub\",\"db\":\"" + publisher.name()
                        + "\",\"schema\":\"public\",\"table\":\"t\"");
        assertThat(update.at("/source/ts_ms").asLong())
                .isPositive()
                .isLessThanOrEqualTo(update.get("ts_ms").asLong());
        assertThat(update.at("/transaction/total_order").asInt()).isEqualTo(2);
        assertThat(update.at("/transaction/id"))
                .isEqualTo(all.get(2).at("/transaction/id"))
                .isNotEqualTo(all.get(6).at("/transaction/id"));
        assertThat(rig.offprint("validate").succeeded().out()).isEmpty();
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
        assertThat(lines.all()).hasSize(8);
    }

    @Test
    void valuesStayExactAndReadable() {
        change("""
                create table v (id int8 primary key, d numeric, f float8, b bytea, day date, at timestamp(3), zoned timestamptz, clock time, j jsonb, list int[], words text[], grid int[], ok bool);
                insert into v values (9007199254740993, 12345678901234567890.120, 'NaN', '\\x00ff', '2020-02-29', '2020-02-29 01:02:03.4', '2020-02-29 01:02:03+02', '24:00', '{"a": 1}', '{1,NULL}', array['a "b"', 'NULL', '🙂'], '{{1},{2}}', true)""");
        assertThat(lines.all().get(1).get("after").toString()).isEqualTo("""
                {"id":9007199254740993,"d":"12345678901234567890.120","f":"NaN","b":"AP8=","day":"2020-02-29","at":"2020-02-29T01:02:03.4","zoned":"2020-02-28T23:02:03Z","clock":"24:00:00",\
                "j":"{\\"a\\": 1}","list":[1,null],"words":["a \\"b\\"","NULL","🙂"],"grid":"{{1},{2}}","ok":true}""");
        rig.set("events", Map.of("times", "epoch"));
        change("update v set ok = false");
        assertThat(lines.all().get(2).get("after").toString())
                .contains(
                        "\"day\":18321,\"at\":1582938123400,\"zoned\":\"2020-02-28T23:02:03Z\",\"clock\":86400000000");
    }

    @Test
    void theBeforeImageIsAsAskedForAndALargeValueIsNeverNull() {
        rig.set("events", Map.of("before", "none"));
        change(TABLE, "alter table t alter a set storage external; update t set a = repeat('x', 9000)");
        String large = "x".repeat(9000);
        lines.next();
        change("update t set n = 2");
        assertThat(publisher.value("select relreplident from pg_class where relname = 't'"))
                .isEqualTo("d");
        assertThat(lines.next()).containsExactly("u t null {id:1,a:__debezium_unavailable_value,n:2}");

        rig.option("s", "events", Map.of("before", "separate")).sync();
        change("update t set n = 3");
        assertThat(lines.next())
                .containsExactly("b t {id:1,a:" + large + ",n:2} null", "u t null {id:1,a:" + large + ",n:3}");

        rig.option("s", "events", Map.of());
        change("delete from t");
        assertThat(lines.next()).containsExactly("d t {id:1} null");
    }

    @Test
    void filtersAndColumnListsHoldAndAnEditStartsTheArticleAgain() {
        rig.articles(Map.of("table", "t", "columns", List.of("id", "a"), "where", "n > 0", "as", "seen"));
        change(TABLE);
        change("insert into t values (2, 'out', 0); update t set n = 1 - n");
        assertThat(lines.next())
                .containsExactly(
                        "s seen create",
                        "r seen null {id:1,a:one}",
                        "d seen {id:1,a:one} null",
                        "c seen null {id:2,a:out}");

        publisher.run("alter table t drop n");
        rig.offprint("sync").failed("column n of table t was dropped");
        rig.articles(Map.of("table", "t", "columns", List.of("id"), "as", "seen"))
                .sync();
        assertThat(lines.next())
                .containsExactly(
                        "m seen unnamed",
                        "s seen create",
                        "t seen null null",
                        "r seen null {id:1}",
                        "r seen null {id:2}");
        rig.articles().sync();
        assertThat(lines.next()).containsExactly("s seen unpublish");

        publisher.run("delete from t where id = 2");
        rig.articles(Map.of("table", "t", "where", "10 / (id - 5) < 0", "as", "seen"))
                .sync();
        assertThat(lines.next()).containsExactly("s seen create", "t seen null null", "r seen null {id:1,a:one}");
        publisher.run("insert into t values (5)");
        rig.offprint("sync").failed("Change the article's `where`");
        rig.articles(Map.of("table", "t", "where", "id = 5", "as", "seen")).sync();
        assertThat(lines.next())
                .containsExactly("m seen unnamed", "s seen create", "t seen null null", "r seen null {id:5,a:null}");
    }

    @Test
    void schemaChangesAreEventsAndRewrittenRowsAreReadAgain() {
        change(TABLE);
        lines.next();
        change(
                "alter table t add c int default 5; alter table t rename a to name; create index on t (n); insert into t values (2)");
        assertThat(lines.next()).containsExactly("s t alter", "s t alter", "c t null {id:2,name:null,n:null,c:5}");
        assertThat(lines.all().get(2).at("/change/columns/3/old_rows/c").asInt())
                .isEqualTo(5);
        assertThat(lines.all().get(3).at("/change/columns/1/was").asText()).isEqualTo("a");

        change("alter table t alter n type int using id * 7; delete from t where id = 1");
        assertThat(lines.next())
                .containsExactly(
                        "m t unnamed",
                        "d t {id:1,name:one,n:7,c:5} null",
                        "s t create",
                        "t t null null",
                        "r t null {id:2,name:null,n:14,c:5}");

        change("create table u (id int); insert into u values (1); update t set n = 0; drop table t");
        assertThat(lines.next())
                .containsExactly(
                        "u t {id:2,name:null,n:14,c:5} {id:2,name:null,n:0,c:5}",
                        "s t drop",
                        "s u create",
                        "r u null {id:1}");

        change("create table v (id int)");
        rig.articles("v").offprint("drop", "s", "--article", "u", "--yes").succeeded();
        change("insert into v values (1)");
        assertThat(lines.next()).containsExactly("s v create", "s u unpublish", "c v null {id:1}");
    }

    @Test
    void aDroppedPartitionCostsNoneOfTheChangesAroundIt() {
        rig.option("s", "sync", "none");
        change(
                "create table t (id int primary key) partition by list (id); create table one partition of t for values in (1); create table rest partition of t default");
        change("insert into t values (1), (2)", "drop table one", "insert into t values (3)");
        assertThat(lines.next())
                .containsExactly(
                        "s t create",
                        "m t unnamed",
                        "c t null {id:1}",
                        "c t null {id:2}",
                        "c t null {id:3}",
                        "s t create");
    }

    @Test
    void aCascadeThatTheLogLeavesOutIsAnEventOfItsOwn() {
        MysqlDb maria = own(MysqlDb.publisher());
        maria.run(
                "create table parent (id int primary key)",
                "create table child (id int primary key, parent int, foreign key (parent) references parent (id) on delete cascade)",
                "insert into parent values (1), (2)",
                "insert into child values (10, 1)");
        rig.server("pub", maria.url())
                .articles("child")
                .option("s", "sync", "none")
                .sync();
        maria.run("update parent set id = 3 where id = 2", "delete from parent where id = 1");
        rig.sync();
        assertThat(lines.next()).containsExactly("s child create", "m child cascade");
        assertThat(lines.all().get(1).at("/message/rows").toString())
                .isEqualTo("[{\"action\":\"delete\",\"where\":{\"parent\":1},\"set\":null}]");
    }

    @Test
    void eachEventArrivesOnceWhateverIsKilled() throws InterruptedException {
        SqliteDb lite = own(new SqliteDb());
        rig.option("s", "events", Map.of("file_size", "4MB"))
                .option("s", "distribution", Map.of("split_commands", 700));
        rig.also("table", lite).option("table", "deliver", "events");
        publisher.run(
                "create table t (id int primary key, pad text); insert into t select i, repeat('x', 1000) from generate_series(1, 20000) i");
        int rows = 20000;
        for (long size : new long[] {1, 20_000_000, 30_000_000}) {
            Process process = rig.spawn(List.of(), "run");
            while (lines.bytes() < size) {
                publisher.run("insert into t select generate_series(%d, %d)".formatted(rows + 1, rows + 1000));
                rows += 1000;
                // At a pace, or the time that a JVM takes to start would decide how many rows there are.
                assertThat(process.waitFor(100, TimeUnit.MILLISECONDS))
                        .as(rig.log())
                        .isFalse();
            }
            process.destroyForcibly().onExit().join();
        }
        rig.sync();
        assertThat(lines.all().stream()
                        .skip(1)
                        .map(line -> line.at("/after/id").asInt())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.rangeClosed(1, rows).boxed().toList());
        assertThat(lite.value("select count(*), count(distinct row_key), max(id) from offprint_events"))
                .isEqualTo((rows + 1) + "|" + rows + "|" + (rows + 1));
    }

    @Test
    void aSnapshotThatIsRefusedGivesWayToAnEditOfItsArticle() {
        subscriber.run(
                "create table log (subscription text, id bigint, transaction_id text, committed_at timestamptz, table_name text, op text, row_key json, before_row json, after_row json check (op <> 'r' or after_row->>'a' is null))");
        rig.subscription("s", "p", "sub")
                .option("s", "deliver", "events")
                .option("s", "events", Map.of("table", "log"));
        publisher.run(TABLE);
        rig.offprint("sync").failed("log_check");
        rig.articles(Map.of("table", "t", "columns", List.of("id"))).sync();
        assertThat(subscriber.rows("select after_row from log where op = 'r'")).containsExactly("{\"id\":1}");
    }

    @Test
    void aLostPositionOrLogStopsUntilTheUserStartsAgain() {
        change(TABLE);
        lines.next();
        publisher.run("select pg_drop_replication_slot('" + publisher.slot() + "')", "update t set n = 2");
        rig.offprint("sync").failed("reinitialize");
        rig.reinitialize("s");
        rig.sync();
        assertThat(lines.next()).containsExactly("s t create", "t t null null", "r t null {id:1,a:one,n:2}");

        Folders.delete(lines.folder().resolve(".s"));
        rig.offprint("sync").failed("lost its position");
        rig.reinitialize("s");
        change("update t set n = 3");
        assertThat(lines.next()).containsExactly("s t create", "t t null null", "r t null {id:1,a:one,n:3}");
    }

    @Test
    void tailShowsChangesWithADistributorOrWithout() throws IOException {
        rig.subscription("s", "p", "sub");
        rig.offprint("tail").failed("offprint sync");
        change(TABLE);
        change("update t set n = 2", "alter table t rename n to m");
        Process tail = rig.spawn(List.of(), "tail", "p");
        eventually(() -> assertThat(rig.log()).contains("showing the changes"));
        publisher.run("insert into t values (2)");
        eventually(() -> assertThat(rig.log()).contains("\"after\":{\"id\":2,"));
        rig.run();
        publisher.run("insert into t values (3)");
        eventually(() -> assertThat(rig.log()).contains("\"after\":{\"id\":3,").doesNotContain("\"id\":1"));
        tail.destroy();

        List<String> shown = rig.offprint("tail", "s", "--from", "0/0", "--no-follow", "--table", "T")
                .succeeded()
                .out()
                .lines()
                .toList();
        assertThat(Lines.brief(new ObjectMapper().readTree(shown.get(0)))).isEqualTo("u t null {id:1,a:one,n:2}");
        assertThat(shown).hasSize(4);
        rig.withFullOutput("tail", "s", "--from", "0/0").succeeded();
        rig.withFullOutput("tail", "s", "--from", "0/0", "--no-follow").failed("standard output");
    }
}

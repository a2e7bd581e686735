package dev.offprint.testing.pull;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.offprint.core.Folders;
import dev.offprint.core.Json;
import dev.offprint.service.Status;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What is lost or missing at either side is said, and never passed over. */
class PullLossTest extends PullScenario<PostgresDb, SqliteDb> {
    PullLossTest() {
        super(PostgresDb::publisher, SqliteDb::new);
        publisher.run("create table t (id int primary key, v text)", "insert into t values (1, 'a')");
    }

    @Test
    void aNamedArticleIsNeverLeftOut() {
        publisher.run("create unlogged table scratch (id int primary key)", "create table gone (id int primary key)");
        rig.articles("t", "scratch", "absent");
        serve();
        puller.offprint("sync").failed("its admin can see");

        rig.articles("t", "scratch");
        reload();
        puller.offprint("sync").failed("scratch", "sync: refresh");

        rig.articles("*", "gone");
        reload();
        pull();
        pull("drop table gone", "insert into t values (2, 'b')");
        assertSame("t");

        SqliteDb late = anotherSubscriber();
        puller.set("servers", Map.of("sub", Map.of("url", subscriber.url()), "late", Map.of("url", late.url())))
                .subscription("late", "p", "late")
                .option("late", "distributor", "hq")
                .offprint("sync")
                .failed("late", "gone", "no longer has");
    }

    @Test
    void theDistributorChecksWhatItOffers() {
        rig.articles("absent", Map.of("table", "t", "columns", List.of("id", "typo")));
        assertThat(rig.offprint("check").failed("").out()).contains("matches no table", "no column typo");
        assertThat(rig.articles("t").offprint("check").succeeded().out()).contains("slot");
    }

    @Test
    void aLogThatIsBegunAnewStopsAnOpenLinkAndALostStoreIsTakenOver() {
        SqliteDb pushed = anotherSubscriber();
        rig.subscription("pushed", "p", "pushed")
                .set(
                        "servers",
                        Map.of(
                                "pub", Map.of("url", publisher.url(), "read", "1h"),
                                "pushed", Map.of("url", pushed.url()),
                                "branch", Map.of("pull", true)));
        serve();
        puller.sync();
        Rig.Running running = puller.run();
        Rig.eventually(() -> assertThat(rig.status("pushed").position()).isNotNull());
        awaitState(rig, PULLED, Status.State.REPLICATING, "");
        Rig.eventually(() -> publisher.rows("select pg_drop_replication_slot('" + publisher.slot() + "')"));
        publisher.run("insert into t values (2, 'in no log')");
        rig.reinitialize("pushed");
        Rig.eventually(() -> assertSame(pushed, "t"));
        publisher.run("insert into t values (3, 'c')");
        rig.offprint("tasks", "run", "read:pub", "--wait").succeeded();
        awaitState(puller, "s", Status.State.STOPPED, "lost its publisher's log");
        assertThat(subscriber.table("t")).containsExactly("1|a");
        running.stop();
        puller.reinitialize("s");
        puller.sync();
        assertSame("t");

        Folders.delete(puller.data());
        publisher.run("insert into t values (4, 'd')");
        puller.offprint("sync").failed("offprint reinitialize s");
        puller.reinitialize("s");
        puller.sync();
        assertSame("t");
        assertThat(rig.offprint("status").out()).contains(PULLED).doesNotContain(PULLED + "-2");
    }

    @Test
    void reinitializingLeavesTheSetUpThatADbaMade() {
        String reader = publisher.name() + "_reader";
        publisher.run("create role %1$s login password '%1$s'".formatted(reader));
        Map<String, String> resting = Map.of("url", publisher.url(reader), "read", "1h");
        rig.articles("t").set("servers", Map.of("pub", resting, "branch", Map.of("pull", true)));
        publisher.run(rig.offprint("check", "--sql").succeeded().out());
        serve();
        puller.sync();

        Rig.eventually(() -> publisher.rows("select pg_drop_replication_slot('" + publisher.slot() + "')"));
        publisher.run("insert into t values (2, 'in no log')");
        puller.offprint("sync").failed("lost its publisher's log");
        puller.reinitialize("s");
        pull();
        pull("insert into t values (3, 'c')");
        assertSame("t");
    }

    @Test
    void trackingFollowsAnEditedFilterAndDoesNotUndoADrop() {
        publisher.run("create table keyless (id int)");
        rig.articles("t", "keyless");
        serve();
        puller.option("s", "deliver", "tracking").offprint("sync").failed("keyless has no key");

        rig.articles(Map.of("table", "t", "where", "id < 5"));
        reload();
        puller.sync();
        String start = version();
        pull("insert into t values (2, 'b'), (7, 'out')", "update t set v = 'c' where id = 1");
        assertThat(Json.read(changesSince(start).succeeded().out(), JsonNode.class)
                        .get("changes"))
                .map(change -> change.get("operation").asText() + change.get("key") + change.get("columns"))
                .containsExactlyInAnyOrder("I{\"id\":2}null", "U{\"id\":1}[\"v\"]");

        rig.offprint("drop", PULLED, "--yes").succeeded();
        Messages messages = own(new Messages());
        try (Rig.Running ignored = puller.run()) {
            Rig.eventually(() ->
                    assertThat(messages.containing("s: stopped")).anyMatch(line -> line.contains("dropped there")));
        }
        assertThat(rig.offprint("status").out()).doesNotContain(PULLED);
        assertThat(publisher.offprintObjects()).isEmpty();

        puller.reinitialize("s");
        puller.sync();
        String again = version();
        rig.articles(Map.of("table", "t", "columns", List.of("id"), "where", "v = 'out'"));
        reload();
        puller.sync();
        changesSince(again).failed("minimum valid version");
    }

    private String version() {
        return Json.read(
                        puller.offprint("changes", "s", "t", "--json")
                                .succeeded()
                                .out(),
                        JsonNode.class)
                .get("current_version")
                .asText();
    }

    private Rig.Result changesSince(String version) {
        return puller.offprint("changes", "s", "t", "--json", "--since", version);
    }

    @Test
    void aBacklogLargerThanEitherStorePassesWhileAnArticleIsAdded() {
        Map<String, String> small = Map.of("max_size", "4MB");
        publisher.run("create table more (id int primary key)", "insert into more values (1)");
        rig.set("store", small).articles("t");
        serve();
        puller.set("store", small).sync();
        for (int round = 1; round <= 24; round++) {
            publisher.run("""
                    insert into t select %1$d * 1000 + n, (select string_agg(md5(concat(%1$d, ' ', n, ' ', i)), '') from generate_series(1, 32) i)
                    from generate_series(1, 500) n""".formatted(round));
        }
        awaitState(rig, PULLED, Status.State.RETRYING, "max_size");
        rig.articles("t", "more");
        reload();
        puller.run();
        puller.await();
        String digest = "select count(*), sum(length(v)) from t";
        assertThat(subscriber.rows(digest)).isEqualTo(publisher.rows(digest));
        assertSame("more");
    }
}

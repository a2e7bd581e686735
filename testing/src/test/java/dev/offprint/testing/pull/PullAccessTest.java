package dev.offprint.testing.pull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.service.Status;
import dev.offprint.service.access.Role;
import dev.offprint.service.operations.Administering;
import dev.offprint.service.operations.Watching;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who may pull, and how a subscription ends. */
class PullAccessTest extends PullScenario<SqliteDb, SqliteDb> {
    PullAccessTest() {
        super(SqliteDb::new, SqliteDb::new);
        publisher.run("create table t (id int primary key)", "insert into t values (1)");
    }

    private void restrictTo(String server) {
        rig.set(
                "publications",
                Map.of("p", Map.of("server", "pub", "articles", List.of("t"), "restricted_to", List.of(server))));
    }

    @Test
    void onlyAnOwnerOfAServerThatThePublicationAllowsGetsRows() {
        restrictTo("depot");
        serve();
        assertThat(puller.offprint("publications", "hq", "--json").succeeded().out())
                .doesNotContain("\"p\"");
        String hidden =
                puller.offprint("sync").failed("there is no publication").err();
        puller.offprint("drop", "s", "--yes").succeeded();
        puller.without("s").subscription("z", "q", "sub").option("z", "distributor", "hq");
        assertThat(puller.offprint("sync")
                        .failed("no publication")
                        .err()
                        .replace("\"q\"", "\"p\"")
                        .replace("\"z\"", "\"s\""))
                .isEqualTo(hidden);
        puller.offprint("drop", "z", "--yes").succeeded();
        puller.without("z").subscription("y", "p", "sub").option("y", "distributor", "hq");

        use("offprint_wrong").offprint("sync").failed("the token is wrong");
        use(served.login("viewer", Role.VIEWER, "depot")).offprint("sync").failed("the role owner");
        use(served.login("dba", Role.OWNER, "pub")).offprint("sync").failed("isn't an owner of a server");
        use(served.login("both", Role.OWNER, "branch", "depot"))
                .offprint("sync")
                .failed("`as`");
        assertThat(subscriber.hasTable("t")).isFalse();

        String depot = served.login("depot", Role.OWNER, "depot");
        use(depot).sync();
        assertSame("t");
        use(served.login("rival", Role.OWNER, "depot")).offprint("sync").failed("belongs to another login");
        assertThat(served.ask(token, "GET /api/status").is(200).body()).doesNotContain("p@depot");
        served.ask(depot, "GET /metrics").is(200, "offprint_pull_last_heard_seconds", "subscription=\"p@depot\"");

        use(depot).run();
        awaitState(rig, "p@depot", Status.State.REPLICATING, "");
        restrictTo("branch");
        reload();
        publisher.run("insert into t values (2)");
        awaitState(puller, "y", Status.State.STOPPED, "there is no publication \"p\"");
        assertThat(subscriber.table("t")).containsExactly("1");

        restrictTo("depot");
        reload();
        puller.offprint("resume", "y").succeeded();
        Rig.eventually(() -> assertSame("t"));
        served.call(Administering.REVOKE_TOKEN, new Administering.TokenId(depot.split("_", -1)[1]));
        awaitState(puller, "y", Status.State.STOPPED, "revoked");
        awaitState(rig, "p@depot", Status.State.RETRYING, "revoked");
        Rig.eventually(() -> assertThat(
                        served.call(Watching.STATUS, new Watching.Which(null)).subscriptions())
                .singleElement()
                .satisfies(status -> assertThat(status.pull().login()).isEqualTo("depot")));
    }

    @Test
    void itIsDeclaredThroughTheApiAndDroppedAtEitherSide() {
        serve();
        Served here = Served.listening(puller.without("s").set("distributors", Map.of()));
        String admin = here.login("admin", Role.ADMIN);
        String owner = here.login("owner", Role.OWNER, "sub");
        Map<String, String> hq = Map.of("url", relay.url(), "token", token);
        here.ask(owner, "PUT /api/distributors/hq", hq).is(403);
        assertThat(here.ask(admin, "PUT /api/distributors/hq", hq).is(200).body()
                        + here.ask(admin, "GET /api/export").is(200, "HQ_TOKEN").body())
                .doesNotContain(token);
        here.ask(owner, "GET /api/distributors/hq/publications").is(200, "\"p\"");
        here.ask(owner, "PUT /api/subscriptions/s", Map.of("distributor", "hq", "publication", "p", "server", "sub"))
                .is(200);
        puller.await();
        assertSame("t");
        assertThat(rig.offprint("status").succeeded().out()).contains(PULLED, "pulled by login branch, last heard");

        rig.offprint("drop", PULLED, "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
        publisher.run("insert into t values (2)");
        awaitState(puller, "s", Status.State.STOPPED, "the subscription was dropped there");
        puller.reinitialize("s");
        puller.await();
        assertSame("t");

        here.ask(admin, "DELETE /api/distributors/hq").is(409, "has subscriptions");
        here.ask(owner, "DELETE /api/subscriptions/s").is(200);
        assertThat(rig.offprint("status").succeeded().out()).doesNotContain(PULLED);
        assertThat(publisher.offprintObjects()).isEmpty();
        here.ask(admin, "DELETE /api/distributors/hq").is(200);
    }

    @Test
    void theStoreWaitsForAPullerThatIsAwayUntilItExpires() {
        rig.set("retention", "0s");
        serve();
        puller.sync();
        awaitState(rig, PULLED, Status.State.WAITING, "isn't connected");
        puller.offprint("wait", "--timeout", "60s").succeeded();
        publisher.run("insert into t values (2)");
        Rig.eventually(() -> assertThat(rig.status(PULLED).backlog().changes()).isOne());
        rig.offprint("tasks", "run", "cleanup").succeeded();
        puller.sync();
        assertSame("t");

        publisher.run("insert into t values (3)");
        rig.set("store", Map.of("expire_after", "1s")).save();
        awaitState(rig, PULLED, Status.State.STOPPED, "`offprint reinitialize` at its puller");
        Rig.eventually(() -> assertThat(rig.offprint("alerts").out()).contains(PULLED, "expired"));
        puller.offprint("sync").failed("has expired", "offprint reinitialize");
        rig.set("store", Map.of()).save();
        puller.reinitialize("s");
        puller.sync();
        assertSame("t");
    }
}

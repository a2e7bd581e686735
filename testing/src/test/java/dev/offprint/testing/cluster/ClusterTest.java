package dev.offprint.testing.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoreCopy;
import dev.offprint.core.store.embedded.EmbeddedHome;
import dev.offprint.service.access.Role;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.service.config.Secrets;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Surveying;
import dev.offprint.testing.Db;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import dev.offprint.testing.Visitor;
import dev.offprint.testing.kafka.Broker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nodes in this JVM, each with a folder of its own, on one broker. */
class ClusterTest extends Scenario<PostgresDb, PostgresDb> {
    /** A loaded machine is no death. */
    private static final Map<String, Integer> PATIENT =
            Map.of("session.timeout.ms", 60_000, "request.timeout.ms", 40_000);

    private static Broker kafka;

    private final String data = "kafka://" + kafka.address() + "/s" + Ids.random();
    private final Rig other = own(new Rig(publisher, subscriber));

    ClusterTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
        publisher.run("create table t (id int primary key, note text)", "insert into t values (1, 'one')");
    }

    @BeforeAll
    static void startBroker() {
        kafka = Broker.forTest();
    }

    @AfterAll
    static void stopBroker() {
        kafka.close();
    }

    private void onBoth(Consumer<Rig> settings) {
        Map.of("a", rig, "b", other).forEach((name, node) -> {
            settings.accept(node.set("data", data).set("store", Map.of("node", name, "properties", PATIENT)));
        });
    }

    private static List<Surveying.OfNode> nodes(Served served) {
        return served.call(Surveying.NODES, new Operation.Nothing()).nodes();
    }

    /** Waits for a subscription whose agent runs on another node than its publisher, and returns its name. */
    private static String awaitLoan(Served served, Set<String> among) {
        AtomicReference<String> lent = new AtomicReference<>();
        Rig.eventually(() -> {
            List<String> found = nodes(served).stream()
                    .filter(node -> node.publishers().isEmpty())
                    .flatMap(node -> node.subscriptions().stream())
                    .filter(among::contains)
                    .toList();
            assertThat(found).isNotEmpty();
            lent.set(found.get(0));
        });
        return lent.get();
    }

    @Test
    void aRunningStoreMovesToKafkaWithNoNewSnapshot() {
        Db late = anotherSubscriber();
        rig.also("late", late)
                .set("store", Map.of("node", "a", "properties", PATIENT))
                .sync();
        rig.offprint("pause", "late").succeeded();
        rig.typing(Served.PASSWORD + "\n", "user", "add", "ada", "--role", "admin")
                .succeeded();
        Rig.Running running = rig.run();
        publisher.run("insert into t select g, repeat('x', 100) from generate_series(10, 30000) g");
        IntStream.range(2, 6).forEach(id -> publisher.run("insert into t values (" + id + ", 'waits')"));
        rig.await("s");
        String history = rig.offprint("history", "snapshot:s").succeeded().out();

        assertThat(rig.offprint("store", "move", data.replace("/s", "/a.b")).err())
                .contains("kafka://host:9092");
        assertThat(rig.offprint("store", "move", data).succeeded().out()).contains("with 5 transactions");
        publisher.run("update t set note = 'moved' where id = 1");
        Rig.eventually(() -> assertThat(rig.offprint("nodes").out()).contains("pub"));
        rig.await("s");
        assertSame("t");
        assertThat(rig.status("late").backlog().transactions()).isEqualTo(6);
        assertThat(rig.offprint("user", "list").out()).contains("ada");
        rig.offprint("drop", "--all", "--yes").failed("Stop every node");
        rig.offprint("store", "move", data).failed("already");
        running.stop().succeeded();

        // With no node running, a command has the whole store.
        rig.set("data", data).set("retention", "0s");
        rig.offprint("store", "move").failed("already");
        rig.offprint("resume", "late").succeeded();
        change("delete from t where id > 20000");
        assertSame("t");
        assertSame(late, "t");
        assertThat(rig.offprint("history", "snapshot:s").out()).isEqualTo(history);
        // A file is one machine's.
        rig.also("file", own(new SqliteDb())).sync();
        rig.set("store", Map.of("node", "b", "properties", PATIENT))
                .offprint("sync")
                .failed("in the files of node a");
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.offprintObjects()).isEmpty();
    }

    @Test
    void aMoveThatWasInterruptedLeavesOneStoreInForceAndIsFinishedByAnother() {
        rig.set("store", Map.of("node", "a", "properties", PATIENT)).sync();
        EmbeddedHome folder = new EmbeddedHome(rig.data());
        rig.set("data", data).offprint("sync").failed("offprint store move");
        rig.set("data", rig.data().toString());

        interruptMove(() -> {});
        change("insert into t values (2, 'after the first attempt')");
        assertSame("t");

        interruptMove(() -> folder.forwardTo(data));
        rig.offprint("sync").failed("run `offprint store move` again");
        publisher.run("insert into t values (3, 'after the second')");
        assertThat(rig.offprint("store", "move", data).succeeded().out()).contains("with 1 transaction");
        rig.sync();
        assertSame("t");
    }

    /** Leaves what a mover does that is killed after its copy and one more step. */
    private void interruptMove(Runnable lastStep) {
        try (DistributionStore old = new EmbeddedHome(rig.data()).open()) {
            assertThatThrownBy(() -> ConfigurationFile.open(rig.save())
                            .homeAt(data)
                            .receive(old.id(), copy -> {
                                var unused = StoreCopy.copy(old, copy, new Lifetime());
                                lastStep.run();
                                throw ReplicationException.stop("killed");
                            }))
                    .hasMessage("killed");
        }
    }

    @Test
    void agentsAreSpreadAndSteeredThroughAnyNodeAndAnAlertIsSentOnce() throws IOException {
        List<String> calls = new CopyOnWriteArrayList<>();
        // The node without the publisher gets two of the three agents.
        Map<String, Db> copies = Map.of("s", subscriber, "s2", anotherSubscriber());
        String webhook = receiver(calls);
        onBoth(node -> node.also("s2", copies.get("s2"))
                .subscription("tracked", "p", "sub")
                .option("tracked", "deliver", "tracking")
                .set("tasks", Map.of("count", Map.of("server", "sub", "sql", "insert into runs values (1)")))
                .set("operators", Map.of("pager", Map.of("webhook", webhook, "body", "{{alert}} {{action}}"))));
        subscriber.run("create table runs (n int)");
        Served a = Served.listening(rig);
        Served b = Served.listening(other);

        // What one node is told, the other knows at once.
        String token = a.login("ada", Role.ADMIN);
        b.ask(token, "PUT /api/publications/q", Map.of("server", "pub", "articles", List.of("t")))
                .is(200);
        a.ask(token, "GET /api/publications/q").is(200);
        String lent = awaitLoan(b, copies.keySet());
        Visitor visitor = new Visitor(b.url()).logIn("ada");
        Rig.eventually(() -> visitor.get("/nodes").is(200, a.url(), b.url(), "tracked", "task count"));

        a.remote(token, "wait").succeeded();
        String version = subscriber.value("select offprint.current_version()");
        publisher.run("insert into t values (2, 'two')");
        b.remote(token, "wait").succeeded();
        copies.values().forEach(copy -> assertSame(copy, "t"));
        assertThat(b.remote(token, "changes", "tracked", "t", "--since", version)
                        .out())
                .contains(" I {\"id\":2}");
        Stream.of(a, b)
                .forEach(node -> Rig.eventually(
                        () -> assertThat(node.ask(token, "GET /metrics").body())
                                .containsPattern("applied_changes_total\\{.*subscription=\"" + lent + "\"} [1-9]")));

        // It comes back for a request, and for a new table.
        b.remote(token, "validate", lent).succeeded();
        Stream.of(a, b)
                .forEach(node ->
                        node.remote(token, "tasks", "run", "count", "--wait").succeeded());
        assertThat(a.remote(token, "tasks", "run", "cleanup", "--wait")
                        .succeeded()
                        .out())
                .contains("deleted 0 changes");
        assertThat(subscriber.table("runs")).hasSize(2);

        awaitLoan(a, Set.of(lent));
        publisher.run(
                "create table u (id int primary key); insert into u values (1); alter table t add n int default 7");
        a.remote(token, "wait").succeeded();
        copies.values().forEach(copy -> assertSame(copy, "t", "u"));

        copies.get(lent).run("insert into t values (3, 'in the way')");
        publisher.run("insert into t values (3, 'three')");
        Rig.eventually(() -> assertThat(calls).containsExactly("stopped trigger"));
        boolean firstJudges = nodes(a).get(0).upkeep();
        (firstJudges ? a : b).close();
        Served left = firstJudges ? b : a;
        Rig.eventually(() -> assertThat(nodes(left))
                .singleElement()
                .satisfies(node -> assertThat(node.subscriptions()).hasSize(3))
                .matches(Surveying.OfNode::upkeep));
        copies.get(lent).run("delete from t where id = 3");
        left.remote(token, "resume", lent).succeeded();
        left.remote(token, "wait").succeeded();
        copies.values().forEach(copy -> assertSame(copy, "t"));
        Rig.eventually(() -> assertThat(calls).containsExactly("stopped trigger", "stopped resolve"));
        assertThat(left.remote(token, "history", "count").out().lines().filter(line -> line.contains("succeeded")))
                .hasSize(2);
    }

    private String receiver(List<String> calls) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            // A full disk or a slow machine may fire other alerts.
            Stream.of(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
                    .filter(call -> call.startsWith("stopped"))
                    .forEach(calls::add);
            exchange.sendResponseHeaders(202, -1);
            exchange.close();
        });
        server.start();
        own(() -> server.stop(0));
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
    }

    private static ObjectNode broker(String replies, String orders) {
        return Json.read("""
                {"message_types": {"note": {}}, "contracts": {"ordering": {"note": "any"}},
                 "queues": {"replies": %s, "orders": %s},
                 "services": {"till": {"queue": "replies"}, "picker": {"queue": "orders", "contracts": ["ordering"]}}}""".formatted(replies, orders), ObjectNode.class);
    }

    @Test
    void pullersAndOtherBrokersAreServedThroughEveryNode() throws IOException {
        PostgresDb branch = own(PostgresDb.publisher());
        Path key = rig.file().resolveSibling("shared.key");
        onBoth(node -> node.without("s")
                .set("key_file", key.toString())
                .set("servers", Map.of("pub", Map.of("url", publisher.url()), "branch", Map.of("pull", true)))
                .set("broker", broker("{\"server\": \"branch\"}", "{\"server\": \"pub\"}")));
        List<Served> both = List.of(Served.listening(rig), Served.listening(other));
        String token = both.get(0).login("branch", Role.OWNER, "branch");
        Rig puller = own(new Rig(publisher, branch))
                .set("servers", Map.of("sub", Map.of("url", branch.url())))
                .set("publications", Map.of())
                .option("s", "distributor", "hq")
                .set("broker", broker("{\"server\": \"sub\"}", "{\"distributor\": \"hq\", \"server\": \"pub\"}"));
        Rig.eventually(() -> assertThat(nodes(both.get(0)))
                .hasSize(2)
                .allMatch(node -> node.url() != null && node.upkeep() != node.broker()));

        int round = 0;
        for (Served node : both) {
            publisher.run("insert into t select g, repeat('x', 99) from generate_series(%d, %1$d + 9999) g"
                    .formatted(++round * 10_000));
            puller.set("distributors", Map.of("hq", Map.of("url", node.url(), "token", token)))
                    .sync();
            assertSame(branch, "t");
            branch.run("select offprint.send(offprint.begin_dialog('till', 'picker', 'ordering'), 'note', 'hello')");
            puller.sync();
            String handle = publisher.value("select handle from offprint.receive('orders', wait => '1 min')");
            publisher.run("select offprint.send('" + handle + "', 'note', 'thanks')");
            puller.sync();
            assertThat(branch.rows("select convert_from(body, 'UTF8') from offprint.receive('replies')"))
                    .containsExactly("thanks");
        }

        // A node with a key of its own would store what the others can't read.
        Secrets stranger =
                ConfigurationFile.open(other.set("key_file", "own.key").save()).secrets();
        assertThatThrownBy(() -> stranger.seal("test", "secret")).hasMessageContaining("same key");
        Files.createFile(stranger.keyFile());
        assertThat(stranger.open("test", stranger.seal("test", "secret"))).contains("secret");
    }

    @Test
    void aTransactionInDoubtIsLeftToTheNodeThatBeganIt() throws IOException {
        Db west = anotherSubscriber();
        Stream.of(subscriber, west).forEach(db -> db.run("create table account (id int)"));
        onBoth(node -> node.without("s")
                .set("publications", Map.of())
                .set("servers", Map.of("east", Map.of("url", subscriber.url()), "west", Map.of("url", west.url()))));
        // This one signs in.
        rig.set("data", data.replace(kafka.address(), kafka.saslAddress()))
                .set(
                        "store",
                        Map.of(
                                "node",
                                "a",
                                "user",
                                Broker.USER,
                                "password",
                                Broker.PASSWORD,
                                "properties",
                                Map.of("security.protocol", "SASL_PLAINTEXT", "request.timeout.ms", 40_000)));
        assertThat(rig.offprint("export").succeeded().out())
                .contains("${STORE_PASSWORD}")
                .doesNotContain("et word");
        rig.offprint("query", "begin; insert into east.account values (1); insert into west.account values (1); commit")
                .succeeded();
        // As if the second machine were made from a copy of the first.
        Path log = Path.of("node-a", "transactions", "id");
        Files.createDirectories(other.data().resolve(log).getParent());
        Files.copy(rig.data().resolve(log), other.data().resolve(log));
        subscriber.run("begin; insert into account values (2); prepare transaction 'offprint-%s-%s-1'"
                .formatted(Files.readString(rig.data().resolve(log)).strip(), Ids.random()));
        String prepared = "select count(*) from pg_prepared_xacts where database = current_database()";
        try {
            assertThat(other.offprint("transactions", "settle").out()).contains("unknown");
            assertThat(subscriber.value(prepared)).isEqualTo("1");
        } finally {
            rig.offprint("transactions", "settle").succeeded();
        }
        assertThat(subscriber.value(prepared)).isEqualTo("0");
        assertThat(subscriber.table("account")).containsExactly("1");
    }
}

package dev.offprint.testing.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.events.Progress;
import dev.offprint.jdbc.Sql;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KafkaTest extends Scenario<PostgresDb, SqliteDb> {
    private static final String TABLE = "create table t (id int primary key, a text); insert into t values (1, 'one')";

    private static Broker broker;

    private final String prefix = publisher.name();
    private final String topic = prefix + ".public.t";
    private final Admin admin = own(broker.admin());

    KafkaTest() {
        super(PostgresDb::publisher, SqliteDb::new);
        connect("");
        rig.option("s", "events", Map.of("prefix", prefix));
    }

    @BeforeAll
    static void startBroker() {
        broker = Broker.forTest();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    private void connect(String options) {
        rig.server("sub", "kafka://" + broker.address() + options);
    }

    private List<ConsumerRecord<String, String>> records(String name) {
        List<ConsumerRecord<String, String>> all = new ArrayList<>();
        broker.read(name, all::add);
        return all;
    }

    /** A commit is visible a moment after it has returned. */
    private void expect(String name, String... briefs) {
        Rig.eventually(() -> assertThat(records(name)).map(KafkaTest::brief).containsExactly(briefs));
    }

    private static String brief(ConsumerRecord<String, String> record) {
        StringJoiner words = new StringJoiner(" ").add(record.key());
        words.add(
                record.value() == null
                        ? "tombstone"
                        : Json.read(record.value(), JsonNode.class).get("op").asText());
        record.headers().forEach(header -> words.add(header.key() + "=" + new String(header.value(), UTF_8)));
        return words.toString().replace("\"", "");
    }

    private void expectRebuilt(String... tables) {
        for (String table : tables) {
            List<String> rows = publisher.table(table);
            Rig.eventually(() -> assertThat(new Rebuilt(broker, prefix + ".public." + table).table())
                    .isEqualTo(rows));
        }
    }

    private void create(String name, String setting, String value) throws Exception {
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(Map.of(setting, value))))
                .all()
                .get();
    }

    @Test
    void recordsAreKeyedAsDebeziumsAre() throws Exception {
        create(topic, "cleanup.policy", "compact");
        rig.option("s", "events", Map.of("prefix", prefix, "partitions", 3));
        publisher.run(TABLE, "create table \"día log\" (n int)");
        assertThat(rig.offprint("check").succeeded().out()).contains("create the topic " + prefix + ".public.d_a_log");
        rig.sync();
        change(
                "update t set a = 'uno'; update t set id = 2; delete from t",
                "insert into \"día log\" values (1), (2); delete from \"día log\" where n = 1",
                "truncate t, \"día log\"",
                "alter table t add b int; insert into t values (3)");

        expect(
                topic,
                "{id:1} r",
                "{id:1} u",
                "{id:1} d __debezium.newkey={id:2}",
                "{id:1} tombstone __debezium.newkey={id:2}",
                "{id:2} c __debezium.oldkey={id:1}",
                "{id:2} d",
                "{id:2} tombstone",
                "{__offprint:truncate} t",
                "{id:3} c");
        assertThat(records(topic).get(1).value())
                .startsWith("{\"before\":{\"id\":1,\"a\":\"one\"},\"after\":{\"id\":1,\"a\":\"uno\"},\"source\":{");
        String truncate = "{__offprint:truncate} t";
        Rig.eventually(() -> assertThat(records(prefix + ".public.d_a_log").stream()
                        .sorted(Comparator.comparing(ConsumerRecord::partition))
                        .map(record -> record.partition() + " " + brief(record)))
                .containsExactly(
                        "0 null c", "0 null c", "0 null d", "0 " + truncate, "1 " + truncate, "2 " + truncate));
        assertThat(records(prefix)).map(KafkaTest::brief).hasSize(3).endsWith("{schema:public,table:t} s");

        rig.offprint("drop", "--all", "--yes").succeeded();
        Rig.eventually(() ->
                assertThat(admin.listTopics().names().get()).contains(topic).doesNotContain(prefix + "-offprint"));
    }

    @Test
    void whatKafkaCannotTakeIsRefusedBeforehand() throws Exception {
        create(topic, "cleanup.policy", "compact");
        create(prefix + "-offprint", "cleanup.policy", "delete");
        publisher.run("create table t (n int)");
        assertThat(rig.offprint("check").toString())
                .contains("code=1", "has no key, and the compacted topic", "give it cleanup.policy=compact");
        publisher.run("create table \"a b\" (id int primary key); create table \"a.b\" (id int primary key)");
        rig.offprint("sync").failed("would share the topic " + prefix + ".public.a");
        connect("?acks=1");
        assertThat(rig.offprint("sync").err()).contains("can't set acks");
    }

    @Test
    void aRowPastTheMessageLimitStopsUntilThatIsRaisedOrItIsSkipped() throws Exception {
        create(topic, "max.message.bytes", "20000");
        change(TABLE);
        publisher.run(
                "insert into t values (2, 'two')",
                "insert into t values (3, repeat('x', 30000))",
                "insert into t values (4, 'four')");
        rig.offprint("sync").failed("id", "3", "of table", "Raise max.message.bytes of the topic " + topic);
        expect(topic, "{id:1} r", "{id:2} c");

        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("max.message.bytes", "40000"), AlterConfigOp.OpType.SET))))
                .all()
                .get();
        Rig.eventually(rig::sync);
        expect(topic, "{id:1} r", "{id:2} c", "{id:3} c", "{id:4} c");

        // Together, these are more than the topic takes in one batch.
        change(
                "insert into t select n, (select string_agg(md5(n || '/' || i), '') from generate_series(1, 100) i) from generate_series(100, 200) n");
        expectRebuilt("t");

        connect("?max.request.size=10000");
        publisher.run("insert into t values (5, repeat('x', 15000))", "insert into t values (6, 'six')");
        rig.offprint("sync").failed("Raise max.request.size", "offprint skip");
        rig.offprint("skip", "s", "--yes").succeeded();
        rig.sync();
        expect(prefix + ".message", "{schema:public,table:t} m");
        publisher.run("delete from t where id = 5");
        expectRebuilt("t");
    }

    /** Stands for a slow network. */
    public static final class Slow implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
            return record;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void aTransactionThatOutlastsKafkasTimeOutArrivesOnceInParts() {
        change(TABLE);
        connect("?transaction.timeout.ms=2000&interceptor.classes=" + Slow.class.getName());
        change("insert into t select n, 'many' from generate_series(2, 500) n");
        expectRebuilt("t");
        assertThat(records(prefix + "-offprint"))
                .filteredOn(record ->
                        Json.read(record.value(), Progress.class).part().place() > 0)
                .hasSizeGreaterThan(1);
    }

    @Test
    void aPasswordPassesThroughAndIsNeverShown() {
        publisher.run(TABLE);
        signIn(Map.of("user", Broker.USER, "password", "not-the-word"), Map.of());
        assertThat(rig.offprint("sync").failed("can't sign in").toString()).doesNotContain("not-the-word");
        signIn(
                Map.of(),
                Map.of("sasl.mechanism", "PLAIN", "sasl.jaas.config", "Module required password=open sesame;"));
        assertThat(rig.offprint("sync").failed("server \"sub\"").toString()).doesNotContain("sesame");
        signIn(Map.of("user", Broker.USER, "password", Broker.PASSWORD), Map.of());
        rig.sync();
        change("delete from t");
        expect(topic, "{id:1} r", "{id:1} d", "{id:1} tombstone");
    }

    private void signIn(Map<String, String> keys, Map<String, String> properties) {
        Map<String, Object> server = new HashMap<>(keys);
        server.put("url", "kafka://" + broker.saslAddress() + "?security.protocol=SASL_PLAINTEXT");
        server.put("properties", properties);
        rig.set("servers", Map.of("pub", Map.of("url", publisher.url()), "sub", server));
    }

    @Test
    void aDistributorThatIsFencedStops() throws Exception {
        change(TABLE);
        try (Rig.Running ignored = rig.run()) {
            publisher.run("insert into t values (2)");
            rig.await();
            admin.fenceProducers(List.of(prefix + "-offprint")).all().get();
            publisher.run("insert into t values (3)");
            Rig.eventually(() -> assertThat(rig.status("s").toString()).contains("another producer has taken over"));
        }
        rig.sync();
        expect(topic, "{id:1} r", "{id:2} c", "{id:3} c");
    }

    @Test
    void aConsumerRebuildsTheTablesAfterTheDistributorAndTheBrokerWereKilled() {
        rig.option("s", "events", Map.of("prefix", prefix, "partitions", 2));
        publisher.run("""
                create table product (id int primary key, price numeric(8, 2), stock int);
                create table basket (id serial, product int, note text, primary key (id, product));
                create table sale (product int, paid numeric(8, 2));
                insert into product select n, n * 1.25, 1000 from generate_series(0, 49) n""");
        rig.sync();
        Lifetime open = own(new Lifetime());
        Object till = new Object();
        CompletableFuture<Void> shopping = Threads.start("shop", () -> {
            try (Sql sql = publisher.connect()) {
                for (Random random = new Random(6); open.sleep(Duration.ofMillis(10)); ) {
                    synchronized (till) {
                        publisher.run(sql, """
                            update product set stock = stock - 1 where id = %1$d;
                            insert into basket (product) values (%1$d); insert into sale select id, price from product where id = %1$d;
                            update basket set product = product + 50, note = 'moved' where product = %2$d;
                            delete from basket where product = %1$d + 50""".formatted(random.nextInt(50), random.nextInt(50)));
                    }
                }
            }
        });
        Process first = rig.spawn(List.of(), "run");
        awaitSales();
        first.destroyForcibly().onExit().join();

        try (Rig.Running ignored = rig.run()) {
            awaitSales();
            // Between commits, since Kafka itself doesn't always survive a kill in one.
            synchronized (till) {
                rig.await();
                expectRebuilt("sale");
                broker.kill();
            }
            try (Rig other = new Rig(own(PostgresDb.publisher()), subscriber)) {
                other.server("sub", "kafka://" + broker.address() + "?request.timeout.ms=200");
                other.offprint("sync").failed("can't reach server \"sub\"");
            } finally {
                broker.start();
            }
            awaitSales();
            open.close();
            shopping.join();
            rig.await();
        }
        expectRebuilt("product", "basket", "sale");
    }

    @Test
    @Tag("slow")
    void aCommitThatKafkaLeftHangingStopsTheSubscriptionUntilItIsAborted() throws IOException {
        change(TABLE);
        change("insert into t values (2)");
        expect(topic, "{id:1} r", "{id:2} c");
        broker.loseMarkers(new TopicPartition(topic, 0));

        rig.offprint("sync").failed("hanging in " + topic + "-0", "kafka-transactions.sh", "offprint reinitialize");
        broker.abortOpenTransactions();
        rig.reinitialize("s");
        rig.sync();
        expectRebuilt("t");
    }

    /** Until one arrives that isn't made yet. */
    private void awaitSales() {
        int made = Integer.parseInt(publisher.value("select count(*) from sale"));
        Rig.eventually(() -> assertThat(records(prefix + ".public.sale").size()).isGreaterThan(made + 20));
    }
}

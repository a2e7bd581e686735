package dev.offprint.testing.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Ids;
import dev.offprint.core.cluster.Roll;
import dev.offprint.core.cluster.SharedHome;
import dev.offprint.core.config.Server;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Home;
import dev.offprint.core.store.Ownership;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import dev.offprint.kafka.store.KafkaHome;
import dev.offprint.testing.Rig;
import dev.offprint.testing.kafka.Broker;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KafkaContractTest extends StoreContract {
    private static Broker broker;

    private final String name = "s" + Ids.random();

    @BeforeAll
    static void startBroker() {
        broker = Broker.forTest();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    private SharedHome as(String node) {
        return KafkaHome.of(
                new Server(
                        "store",
                        "kafka://" + broker.address() + "/" + name,
                        null,
                        folder,
                        null,
                        false,
                        Map.of(
                                "session.timeout.ms",
                                "60000",
                                "request.timeout.ms",
                                "40000",
                                "transaction.timeout.ms",
                                "900000")),
                node);
    }

    @Override
    Home home() {
        return as("here");
    }

    @Override
    Home elsewhere() {
        return as("there");
    }

    @Override
    void loseSecondBatch() throws Exception {
        try (Admin admin = broker.admin()) {
            admin.deleteRecords(Map.of(
                            new TopicPartition(name + ".log." + Ids.of("pub"), 1), RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        }
    }

    @Test
    void theCatalogsTopicStaysShortAndALateReaderHasItAll() throws Exception {
        Catalog catalog = open(home()).catalog();
        catalog.compareAndSet("old", 0, "early");
        Shelf<String> shelf = catalog.shelf("large/", String.class);
        for (int turn = 0; turn < 40; turn++) {
            shelf.put("n" + turn % 3, turn + "x".repeat(turn == 38 ? 3 << 20 : 200_000));
        }
        TopicPartition partition = new TopicPartition(name + ".catalog", 0);
        try (Admin admin = broker.admin()) {
            assertThat(admin.listOffsets(Map.of(partition, OffsetSpec.earliest()))
                            .partitionResult(partition)
                            .get()
                            .offset())
                    .isGreaterThan(30);
        }
        assertThat(open(elsewhere()).catalog().documents("").equals(catalog.documents("")))
                .isTrue();
    }

    @Test
    void aTopicThatKafkaMayEmptyOrThatOthersUseIsRefused() throws Exception {
        String topic = name + ".catalog";
        try (Admin admin = broker.admin()) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
        }
        assertThatThrownBy(home()::open).hasMessageContaining("set retention.ms=-1 there");
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.address()), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "{\"id\":1}", "an event")).get();
        }
        assertThatThrownBy(elsewhere()::open).hasMessageContaining("aren't Offprint's");
    }

    @Test
    void aLogThatHasLostItsEndIsNoticed() throws Exception {
        StoredLog log = open(home()).log("pub");
        log.start(START, "");
        LongStream.of(110, 120, 130).forEach(place -> append(log, place, 10));
        String topic = name + ".log." + Ids.of("pub");
        try (Admin admin = broker.admin()) {
            admin.deleteTopics(List.of(topic)).all().get();
            admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all().get();
        }
        Rig.eventually(() -> assertThatThrownBy(log::catchUp).hasMessageContaining("lost its newest records"));
    }

    @Test
    @Tag("slow")
    void aCommitThatKafkaLeftHangingHoldsNothingUp() throws Exception {
        try (DistributionStore first = home().open()) {
            first.log("pub").start(START, "");
            append(first.log("pub"), 110, 10);
        }
        String topic = name + ".log." + Ids.of("pub");
        TopicPartition[] partitions = {new TopicPartition(topic, 0), new TopicPartition(topic, 1)};
        Rig.eventually(() -> assertThat(partitions).noneMatch(KafkaContractTest::hasOpenTransaction));
        broker.loseMarkers(partitions);
        Rig.eventually(() -> assertThat(partitions).allMatch(KafkaContractTest::hasOpenTransaction));

        StoredLog log = open(elsewhere()).log("pub");
        append(log, 120, 10);
        assertThat(read(open(as("third")).log("pub"), 100))
                .map(brief -> brief.substring(0, 3))
                .containsExactly("110", "120");
        assertThat(log.trim(120)).isEqualTo(40);
    }

    private static boolean hasOpenTransaction(TopicPartition partition) {
        try (Admin admin = broker.admin()) {
            return admin
                    .describeProducers(List.of(partition))
                    .partitionResult(partition)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .activeProducers()
                    .stream()
                    .anyMatch(
                            producer -> producer.currentTransactionStartOffset().isPresent());
        }
    }

    @Test
    void aWriterThatWasReplacedWritesNothingMore() {
        DistributionStore other = open(elsewhere());
        Roll roll = new Roll(other.catalog());
        try (Ownership frozen = home().own(lifetime).orElseThrow()) {
            StoredLog log = frozen.store().log("pub");
            log.start(START, "");
            append(log, 110, 10);

            // What its successor does.
            other.catchUp();
            roll.nodes().forEach(roll::dismiss);
            other.log("pub").discardParts();

            assertThatThrownBy(() -> append(log, 120, 10)).hasMessageContaining("fenced");
            assertThatThrownBy(() -> append(log, 120, 10)).hasMessageContaining("taken over");
            assertThatThrownBy(() -> frozen.store().catalog().compareAndSet("late", 0, ""))
                    .hasMessageContaining("taken over");
        }
        append(other.log("pub"), 130, 10);
        assertThat(read(other.log("pub"), 100))
                .map(brief -> brief.substring(0, 3))
                .containsExactly("110", "130");
        assertThat(other.catalog().document("late")).isEmpty();
    }
}

package dev.offprint.testing.faults;

import dev.offprint.testing.Proxy;
import dev.offprint.testing.kafka.Broker;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** One broker, and a consumer of what is committed there. */
final class KafkaSite implements Site.Served {
    private final Proxy link = new Proxy();
    private final Broker broker = Broker.behind(link);
    private final KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
            Map.of(
                    "bootstrap.servers",
                    broker.address(),
                    "isolation.level",
                    "read_committed",
                    "auto.offset.reset",
                    "earliest",
                    "max.poll.records",
                    100_000,
                    "reconnect.backoff.max.ms",
                    200),
            new StringDeserializer(),
            new StringDeserializer());

    @Override
    public Map<String, Object> server() {
        return Map.of(
                "url",
                "kafka://127.0.0.1:" + link.port(),
                "user",
                Broker.USER,
                "password",
                Broker.PASSWORD,
                "properties",
                Map.of(
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "request.timeout.ms",
                        "2000",
                        "socket.connection.setup.timeout.ms",
                        "1000"));
    }

    @Override
    public Auditor auditor(Books books, String subscription) {
        return new EventAuditor(books, events -> poll(subscription, events));
    }

    private void poll(String subscription, Consumer<String> events) {
        if (consumer.assignment().size() < Books.COLUMNS.size()) {
            consumer.assign(consumer.listTopics().keySet().stream()
                    .filter(topic -> topic.startsWith(subscription + ".")
                            && Books.COLUMNS.containsKey(topic.substring(topic.lastIndexOf('.') + 1)))
                    .map(topic -> new TopicPartition(topic, 0))
                    .toList());
        }
        if (!consumer.assignment().isEmpty()) {
            consumer.poll(Duration.ofMillis(20))
                    .forEach(record -> Optional.ofNullable(record.value()).ifPresent(events));
        }
    }

    @Override
    public void mend() {
        broker.abortOpenTransactions();
    }

    @Override
    public Proxy link() {
        return link;
    }

    @Override
    public ProcessHandle process() {
        return broker.process();
    }

    @Override
    public void killAndRestart() {
        broker.kill();
        broker.start();
    }

    @Override
    public void close() {
        consumer.close();
        link.close();
        broker.close();
    }
}

package dev.offprint.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.events.Envelopes;
import dev.offprint.core.events.Event;
import dev.offprint.core.events.Progress;
import dev.offprint.core.events.Sink;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Writes one subscription's events to their topics, in Kafka transactions that hold its progress too. */
final class KafkaSink implements Sink {
    /** A compacted topic takes no record without a key. */
    private static final byte[] TRUNCATE_KEY = "{\"__offprint\":\"truncate\"}".getBytes(UTF_8);

    /** More than Kafka adds to a record that has a batch to itself. */
    private static final int FRAMING_BYTES = 160;

    private record TableKey(String schema, String table) {}

    private final Order order;
    private final Deliver.Events settings;
    private final ClientSettings client;
    private final Cluster cluster;
    private final Topics topics;
    private final ProgressTopic position;
    private final Map<Name, Cluster.Topic> articleTopics = new HashMap<>();
    private final Set<String> lookedAt = new HashSet<>();
    private String defaultSchema = "";
    private @Nullable Envelopes envelopes;
    private @Nullable Transactions transactions;

    KafkaSink(Order order, Deliver.Events settings, Lifetime lifetime) {
        this.order = order;
        this.settings = settings;
        client = new ClientSettings(order.server());
        cluster = new Cluster(order.server(), client, lifetime);
        topics = new Topics(cluster, settings);
        position = new ProgressTopic(cluster, client, settings.prefix());
    }

    @Override
    public Optional<Progress> peek() {
        return position.exists() ? position.peek() : Optional.empty();
    }

    @Override
    public List<Finding> check(String defaultSchema, List<Cut> articles) {
        return Stream.concat(position.check().stream(), topics.check(defaultSchema, articles).stream())
                .toList();
    }

    @Override
    public Optional<Progress> begin() {
        transactions = new Transactions(cluster, client, position.name());
        if (position.exists()) {
            refuseHanging(Stream.of(position.name()));
            return position.settled();
        }
        position.create();
        return Optional.empty();
    }

    @Override
    public void prepare(String defaultSchema, List<Cut> articles) {
        this.defaultSchema = defaultSchema;
        topics.prepare(defaultSchema, articles);
        articles.forEach(
                article -> articleTopics.put(article.arrival(), topics.prepared(topics.of(defaultSchema, article))));
        refuseHanging(Stream.concat(
                Stream.of(topics.schemaChanges(), topics.messages()),
                articleTopics.values().stream().map(Cluster.Topic::name)));
        envelopes = new Envelopes(
                settings.prefix(),
                order.publisher(),
                defaultSchema,
                settings.style().times());
    }

    /** Each topic is looked at once, before this producer writes to it. */
    private void refuseHanging(Stream<String> names) {
        new HangingTransactions(cluster, position.name())
                .refuse(names.filter(lookedAt::add).toList());
    }

    private Transactions transactions() {
        return requireNonNull(transactions);
    }

    private Cluster.Topic topicOf(Event event) {
        return requireNonNull(articleTopics.get(event.cut().arrival()));
    }

    @Override
    public void add(Event event) {
        byte[] value = requireNonNull(envelopes).value(event);
        if (event instanceof Event.OfRow row) {
            addRow(row, value);
        } else if (event instanceof Event.Truncated) {
            // Only within a partition can a consumer tell which rows came before it.
            Cluster.Topic topic = topicOf(event);
            for (int i = 0, count = transactions().partitions(topic.name()); i < count; i++) {
                send(event, topic, new ProducerRecord<>(topic.name(), i, TRUNCATE_KEY, value));
            }
        } else {
            Cluster.Topic topic = topics.prepared(
                    Envelopes.operation(event).equals("s") ? topics.schemaChanges() : topics.messages());
            Name table = event.cut().arrival();
            TableKey key = new TableKey(table.inDefaultSchema() ? defaultSchema : table.schema(), table.name());
            send(
                    event,
                    topic,
                    new ProducerRecord<>(topic.name(), Json.write(key).getBytes(UTF_8), value));
        }
    }

    private void addRow(Event.OfRow event, byte[] value) {
        Envelopes json = requireNonNull(envelopes);
        Cluster.Topic topic = topicOf(event);
        byte[] key = json.key(event, event.key());
        if (key == null) {
            // With no key to tell rows apart, all must keep their order.
            send(event, topic, new ProducerRecord<>(topic.name(), 0, null, value));
            return;
        }
        boolean deletes = event.operation() == Event.Operation.DELETE;
        Row other = event.otherKey();
        List<Header> headers = other == null
                ? List.of()
                : List.of(
                        new RecordHeader(deletes ? "__debezium.newkey" : "__debezium.oldkey", json.key(event, other)));
        send(event, topic, new ProducerRecord<>(topic.name(), null, key, value, headers));
        if (deletes) {
            transactions().send(new ProducerRecord<>(topic.name(), null, key, null, headers));
        }
    }

    /** It is measured here and uncompressed, so that the row can be named and the outcome doesn't depend on its contents. */
    private void send(Event event, Cluster.Topic topic, ProducerRecord<byte[], byte[]> record) {
        long bytes = FRAMING_BYTES + record.value().length + (record.key() == null ? 0L : record.key().length);
        for (Header header : record.headers()) {
            bytes += header.value().length;
        }
        if (bytes > topic.messageBytes() || bytes > client.requestBytes()) {
            List<String> limits = new ArrayList<>();
            if (bytes > topic.messageBytes()) {
                limits.add("max.message.bytes of the topic %s (now %d)".formatted(topic.name(), topic.messageBytes()));
            }
            if (bytes > client.requestBytes()) {
                limits.add("max.request.size in the `properties` of server \"%s\" (now %d)"
                        .formatted(order.server(), client.requestBytes()));
            }
            throw ReplicationException.stop("%s makes a message of %d bytes, which is too large for Kafka. Raise %s"
                    .formatted(event.describe(), bytes, String.join(" and ", limits)));
        }
        transactions().send(record);
    }

    @Override
    public void flush() {
        transactions().flush();
    }

    @Override
    public boolean mustCommit() {
        return transactions().isOld();
    }

    @Override
    public void commit(Progress progress) {
        transactions().send(position.record(progress));
        transactions().commit();
    }

    @Override
    public void remove() {
        if (position.exists()
                && position.peek().stream().allMatch(last -> last.agent().equals(order.agent()))) {
            cluster.fence(position.name());
            cluster.delete(position.name());
        }
    }

    @Override
    public void close() {
        try (cluster) {
            if (transactions != null) {
                transactions.abandon();
            }
        }
    }
}

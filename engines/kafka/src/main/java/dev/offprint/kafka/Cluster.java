package dev.offprint.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** One cluster's topics, and the wording of its failures. */
public final class Cluster implements AutoCloseable {
    private static final Duration BEFORE_ASKING_AGAIN = Duration.ofMillis(50);

    /** A new producer mends these, once a broker answers. */
    private static final List<Class<? extends Exception>> PASSING = List.of(
            RetriableException.class,
            TopicExistsException.class,
            InvalidTxnStateException.class,
            InvalidPidMappingException.class,
            OutOfOrderSequenceException.class,
            TransactionAbortableException.class);

    /** The policy is its {@code cleanup.policy}, or empty if its settings may not be read. */
    record Topic(String name, int messageBytes, String policy) {
        private static Topic of(String name, Optional<Config> config) {
            Function<String, Optional<String>> setting =
                    key -> config.map(all -> all.get(key)).map(ConfigEntry::value);
            return new Topic(
                    name,
                    setting.apply("max.message.bytes").map(Integer::parseInt).orElse(Integer.MAX_VALUE),
                    setting.apply("cleanup.policy").orElse(""));
        }
    }

    private final Server server;
    private final ClientSettings settings;
    private final Lifetime lifetime;
    private final Admin admin;
    private volatile boolean answered;

    public Cluster(Server server, ClientSettings settings, Lifetime parent) {
        this.server = server;
        this.settings = settings;
        lifetime = parent.child();
        admin = call("connecting", () -> Admin.create(settings.admin()));
        closeAtEnd(() -> admin.close(Duration.ZERO));
    }

    /** Closing a client fails whatever waits for it. */
    public void closeAtEnd(Runnable closing) {
        lifetime.onEnd(() -> quietly(closing));
    }

    public static void quietly(Runnable tidying) {
        try {
            tidying.run();
        } catch (KafkaException | IllegalStateException e) {
            // The broker tidies up after a client that is gone.
        }
    }

    Admin admin() {
        return admin;
    }

    public Lifetime lifetime() {
        return lifetime;
    }

    /** Those of the topics that exist. */
    Map<String, Topic> describe(Collection<String> names) {
        DescribeTopicsOptions options =
                new DescribeTopicsOptions().timeoutMs(answered ? null : settings.firstAnswerMillis());
        return call("looking for its topics", () -> {
            List<ConfigResource> found = new ArrayList<>();
            for (var topic :
                    admin.describeTopics(names, options).topicNameValues().entrySet()) {
                if (unless(UnknownTopicOrPartitionException.class, topic.getValue())
                        .isPresent()) {
                    found.add(new ConfigResource(ConfigResource.Type.TOPIC, topic.getKey()));
                }
            }
            answered = true;
            Map<String, Topic> topics = new HashMap<>();
            for (var config : admin.describeConfigs(found).values().entrySet()) {
                String name = config.getKey().name();
                topics.put(name, Topic.of(name, unless(AuthorizationException.class, config.getValue())));
            }
            return topics;
        });
    }

    /** A trial only asks whether they could be created. */
    Map<String, Topic> create(Collection<NewTopic> topics, boolean trial) {
        CreateTopicsResult result = call(
                "creating topics", () -> admin.createTopics(topics, new CreateTopicsOptions().validateOnly(trial)));
        return topics.stream()
                .map(NewTopic::name)
                .collect(toMap(
                        name -> name,
                        name -> call("creating the topic " + name, () -> {
                            requireNonNull(result.values().get(name)).get();
                            return Topic.of(name, unless(AuthorizationException.class, result.config(name)));
                        })));
    }

    public boolean has(String topic) {
        boolean found = askUnless(
                        UnknownTopicOrPartitionException.class,
                        "looking for its topics",
                        own -> own.describeTopics(List.of(topic)).allTopicNames())
                .isPresent();
        answered = true;
        return found;
    }

    /** Another process may create it at the same moment. */
    public void createUnlessThere(NewTopic topic) {
        var unused = call("creating the topic " + topic.name(), () -> {
            try {
                return unless(
                        TopicExistsException.class,
                        admin.createTopics(List.of(topic)).all().thenApply(done -> true));
            } catch (ExecutionException e) {
                if (e.getCause() instanceof InvalidReplicationFactorException) {
                    // The brokers may be starting.
                    throw new ReplicationException(
                            ReplicationException.Kind.UNREACHABLE,
                            "the topic %s needs %d brokers, and %s has fewer. Start the others or, for a trial, lower the broker's transaction.state.log.replication.factor"
                                    .formatted(topic.name(), topic.replicationFactor(), where()),
                            null);
                }
                throw e;
            }
        });
    }

    /** Empty if they may not be read, or the broker that was asked hasn't heard of the topic yet. */
    public Optional<Config> settingsOf(String topic) {
        return settingsOf(new ConfigResource(ConfigResource.Type.TOPIC, topic));
    }

    private Optional<Config> settingsOf(ConfigResource resource) {
        return call(
                "asking for its settings",
                () -> unless(
                        cause -> cause instanceof AuthorizationException
                                || cause instanceof UnknownTopicOrPartitionException,
                        requireNonNull(admin.describeConfigs(List.of(resource))
                                .values()
                                .get(resource))));
    }

    /** The offset after its last record, committed or not. A broker may take a moment to hear of a new topic. */
    public long end(TopicPartition partition) {
        String doing = "reading the topic " + partition.topic();
        for (long began = System.nanoTime(); ; lifetime.sleep(BEFORE_ASKING_AGAIN)) {
            Optional<Long> end = askUnless(
                    UnknownTopicOrPartitionException.class,
                    doing,
                    own -> own.listOffsets(Map.of(partition, OffsetSpec.latest()))
                            .partitionResult(partition)
                            .thenApply(found -> found.offset()));
            if (end.isPresent()) {
                return end.get();
            } else if (System.nanoTime() - began > settings.patience().toNanos()) {
                throw failure(doing, new UnknownTopicOrPartitionException("there is no such topic"));
            }
        }
    }

    public String id() {
        return ask("asking for the cluster's id", own -> own.describeCluster().clusterId());
    }

    /** Those that are up. */
    public List<Integer> brokers() {
        return ask("looking for its brokers", own -> own.describeCluster().nodes()).stream()
                .map(org.apache.kafka.common.Node::id)
                .toList();
    }

    /** How many replicas the cluster gives its own topic of transactions; 1 if it may not be asked. */
    public int ownReplicas() {
        return brokers().stream()
                .findFirst()
                .flatMap(broker -> settingsOf(new ConfigResource(ConfigResource.Type.BROKER, broker.toString())))
                .map(config -> config.get("transaction.state.log.replication.factor"))
                .map(ConfigEntry::value)
                .map(Integer::parseInt)
                .orElse(1);
    }

    public <T> T ask(String doing, Function<Admin, KafkaFuture<T>> question) {
        return call(doing, () -> question.apply(admin).get());
    }

    /** Empty if it fails in the way that is expected. */
    public <T> Optional<T> askUnless(
            Class<? extends Exception> expected, String doing, Function<Admin, KafkaFuture<T>> question) {
        return call(doing, () -> unless(expected, question.apply(admin)));
    }

    void delete(String topic) {
        call(
                "deleting the topic " + topic,
                () -> admin.deleteTopics(List.of(topic)).all().get());
    }

    /** Ends the transaction that a producer may have left open, for which consumers would wait. */
    void fence(String transactionalId) {
        call(
                "ending its last transaction",
                () -> admin.fenceProducers(List.of(transactionalId)).all().get());
    }

    private static <T> Optional<T> unless(Class<? extends Exception> expected, KafkaFuture<T> result)
            throws ExecutionException, InterruptedException {
        return unless(expected::isInstance, result);
    }

    static <T> Optional<T> unless(Predicate<@Nullable Throwable> expected, KafkaFuture<T> result)
            throws ExecutionException, InterruptedException {
        try {
            return Optional.of(result.get());
        } catch (ExecutionException e) {
            if (expected.test(e.getCause())) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public <T> T call(String doing, Callable<T> work) {
        try {
            return work.call();
        } catch (ReplicationException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ReplicationException.stop("interrupted", e);
        } catch (Exception e) {
            throw failure(doing, e);
        }
    }

    public static List<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    }

    /** It has no cause, since Kafka's own words may quote a secret. */
    public ReplicationException failure(String doing, Exception failure) {
        lifetime.check();
        List<Throwable> causes = causes(failure);
        String words = settings.censor(causes.stream()
                .filter(cause -> !(cause instanceof ExecutionException))
                .map(cause ->
                        requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()))
                .map(message -> message.strip().replaceFirst("\\.$", ""))
                .distinct()
                .collect(joining(": ")));
        String where = where();
        if (causes.stream().anyMatch(AuthenticationException.class::isInstance)) {
            return ReplicationException.stop("can't sign in to " + where + ": " + words
                    + ". Check its `user`, `password` and security `properties`");
        } else if (causes.stream().anyMatch(AuthorizationException.class::isInstance)) {
            return ReplicationException.stop(where + " refused, while " + doing + ": " + words
                    + ". Grant the rights that docs/kafka.md lists, or for a store docs/cluster.md");
        } else if (words.contains("No resolvable bootstrap")
                || causes.stream().anyMatch(cause -> PASSING.stream().anyMatch(kind -> kind.isInstance(cause)))) {
            // The client's own words for a time-out differ at each attempt, and would be logged at each.
            boolean silent =
                    causes.stream().anyMatch(org.apache.kafka.common.errors.TimeoutException.class::isInstance);
            return new ReplicationException(
                    ReplicationException.Kind.UNREACHABLE,
                    "can't reach " + where + ", while " + doing + ": " + (silent ? silence() : words),
                    null);
        }
        return ReplicationException.stop(where + " failed, while " + doing + ": " + words);
    }

    private String where() {
        return "server \"%s\" (%s)".formatted(server, settings.brokers());
    }

    private String silence() {
        return answered
                ? "no answer in time. A broker may be down, or a topic may have too few replicas, as the one for transactions has by default with fewer than three brokers"
                : "no answer in time. Check the address, the brokers' advertised.listeners, and security.protocol";
    }

    @Override
    public void close() {
        lifetime.close();
    }
}

package dev.offprint.testing.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Folders;
import dev.offprint.core.Threads;
import dev.offprint.testing.Proxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** A Kafka broker, from Apache's jars, in a process of its own that ends with this one. */
public final class Broker implements AutoCloseable {
    public static final String USER = "courier";
    public static final String PASSWORD = "s3\"cr\\et word";

    private static final int MARKER_BYTES = 78;
    private static final List<String> QUICK = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    /** The short session lets a killed broker register again at once. */
    private static final String HASTY = """
            transaction.abort.timed.out.transaction.cleanup.interval.ms=200
            group.initial.rebalance.delay.ms=0
            broker.heartbeat.interval.ms=300
            broker.session.timeout.ms=3000
            """;

    private final Path home;
    private final String classPath;
    private final List<String> options;
    private final int port;
    private final int saslPort;
    private final Thread onExit = new Thread(this::remove);
    private volatile @Nullable Process process;

    /** The ports that one broker listens on. */
    private record Ports(int plain, int sasl, int controller) {
        /** Below those that the system hands out, so that nothing takes one before its broker starts, or while it is down. */
        static List<Ports> free(int brokers) {
            int[] ports = ThreadLocalRandom.current()
                    .ints(10_000, 32_000)
                    .distinct()
                    .filter(Ports::isFree)
                    .limit(3L * brokers)
                    .toArray();
            return IntStream.range(0, brokers)
                    .mapToObj(i -> new Ports(ports[3 * i], ports[3 * i + 1], ports[3 * i + 2]))
                    .toList();
        }

        private static boolean isFree(int port) {
            try (ServerSocket ignored = new ServerSocket(port, 0, InetAddress.getLoopbackAddress())) {
                return true;
            } catch (IOException taken) {
                return false;
            }
        }
    }

    /** Starts a cluster of one, with a class path that holds this module's dependencies, and options for its JVM. */
    public Broker(String classPath, String... options) {
        this(classPath, List.of(options), Ports.free(1), 0, HASTY);
        start();
    }

    private Broker(String classPath, List<String> options, List<Ports> cluster, int number, String timings) {
        this.classPath = classPath;
        this.options = options;
        port = cluster.get(number).plain();
        saslPort = cluster.get(number).sasl();
        try {
            home = Files.createTempDirectory("offprint-kafka-");
            Files.writeString(home.resolve("server.properties"), settings(cluster, number) + timings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    /** A cluster of one whose JVM spends little on compiling. */
    public static Broker quick(String classPath) {
        return new Broker(classPath, QUICK.toArray(String[]::new));
    }

    /** The same from this process's class path. */
    public static Broker forTest() {
        return quick(System.getProperty("java.class.path"));
    }

    /** The same, which has those who log in come back through a proxy. */
    public static Broker behind(Proxy proxy) {
        List<Ports> ports = Ports.free(1);
        proxy.leadTo(ports.get(0).sasl());
        String advertised = "advertised.listeners=PLAINTEXT://127.0.0.1:%d,SASL_PLAINTEXT://127.0.0.1:%d\n"
                .formatted(ports.get(0).plain(), proxy.port());
        Broker broker = new Broker(System.getProperty("java.class.path"), QUICK, ports, 0, HASTY + advertised);
        broker.start();
        return broker;
    }

    /** The same of three, yet to be started, with these settings for its timings in the place of Kafka's. */
    public static List<Broker> threeForTest(String timings) {
        List<Ports> ports = Ports.free(3);
        return IntStream.range(0, ports.size())
                .mapToObj(number -> new Broker(System.getProperty("java.class.path"), QUICK, ports, number, timings))
                .toList();
    }

    /** Together, since none answers without the others. */
    public static void startAll(List<Broker> brokers) {
        brokers.stream()
                .map(broker -> Threads.start("broker", broker::start))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private String settings(List<Ports> cluster, int number) {
        return """
                process.roles=broker,controller
                node.id=%d
                log.dirs=%s
                listeners=PLAINTEXT://127.0.0.1:%d,SASL_PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                controller.quorum.voters=%s
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s="%s";
                auto.create.topics.enable=false
                offsets.topic.replication.factor=%9$d
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=%9$d
                transaction.state.log.min.isr=%10$d
                transaction.state.log.num.partitions=1
                log.cleaner.dedupe.buffer.size=2097152
                """.formatted(
                number + 1,
                home.resolve("data"),
                port,
                saslPort,
                cluster.get(number).controller(),
                IntStream.range(0, cluster.size())
                        .mapToObj(i -> (i + 1) + "@127.0.0.1:" + cluster.get(i).controller())
                        .collect(joining(",")),
                USER,
                PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"").replace("\\", "\\\\"),
                cluster.size(),
                cluster.size() / 2 + 1);
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    /** Where it asks for {@link #USER} and {@link #PASSWORD}. */
    public String saslAddress() {
        return "127.0.0.1:" + saslPort;
    }

    /** Returns when it answers. */
    public void start() {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx512m"));
        command.addAll(options);
        command.addAll(List.of("-Djava.io.tmpdir=" + home, "-cp", classPath));
        command.addAll(List.of(
                Broker.class.getName() + "Main",
                home.resolve("server.properties").toString()));
        try {
            Process started = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(home.resolve("log").toFile())
                    .start();
            process = started;
            for (long began = System.nanoTime(); !answers(); ) {
                if (!started.isAlive()
                        || System.nanoTime() - began > Duration.ofMinutes(3).toNanos()) {
                    throw new IllegalStateException(
                            "the broker didn't start: " + Files.readString(home.resolve("log")));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean answers() {
        try (Admin admin = Admin.create(Map.of(
                "bootstrap.servers",
                address(),
                "request.timeout.ms",
                2000,
                "default.api.timeout.ms",
                2000,
                "reconnect.backoff.max.ms",
                100))) {
            return admin.describeCluster()
                    .nodes()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .handle((nodes, failure) -> failure == null && !nodes.isEmpty())
                    .join();
        }
    }

    public ProcessHandle process() {
        return requireNonNull(process).toHandle();
    }

    public void kill() {
        Optional.ofNullable(process)
                .ifPresent(running -> running.destroyForcibly().onExit().join());
    }

    /** Kills and starts it, less the marker that each of these short partitions ends with, so that its transaction hangs. */
    public void loseMarkers(TopicPartition... partitions) throws IOException {
        kill();
        for (TopicPartition partition : partitions) {
            Path segment = home.resolve("data").resolve(partition.toString()).resolve("0".repeat(20) + ".log");
            try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                log.truncate(log.size() - MARKER_BYTES);
            }
        }
        start();
    }

    /** As an operator would, while no producer is at work. */
    public void abortOpenTransactions() {
        try (Admin admin = admin()) {
            List<TopicPartition> partitions =
                    admin.describeTopics(admin.listTopics().names().get()).allTopicNames().get().values().stream()
                            .flatMap(topic -> topic.partitions().stream()
                                    .map(part -> new TopicPartition(topic.name(), part.partition())))
                            .toList();
            for (var partition : admin.describeProducers(partitions).all().get().entrySet()) {
                for (ProducerState producer : partition.getValue().activeProducers()) {
                    if (producer.currentTransactionStartOffset().isPresent()) {
                        admin.abortTransaction(new AbortTransactionSpec(
                                        partition.getKey(),
                                        producer.producerId(),
                                        (short) producer.producerEpoch(),
                                        producer.coordinatorEpoch().orElse(0)))
                                .all()
                                .get();
                    }
                }
            }
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", address()));
    }

    /** Gives all that a {@code read_committed} consumer finds in a topic now, each partition's in order. */
    public void read(String topic, Consumer<ConsumerRecord<String, String>> reader) {
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", address(), "isolation.level", "read_committed", "fetch.max.wait.ms", 10),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(20)).forEach(reader);
            }
        }
    }

    private void remove() {
        kill();
        Folders.delete(home);
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(onExit);
        remove();
    }
}

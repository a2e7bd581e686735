package dev.offprint.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.cli.Main;
import dev.offprint.cli.Offprint;
import dev.offprint.cli.Terminal;
import dev.offprint.core.Folders;
import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.service.Status;
import dev.offprint.service.config.ConfigurationFile;
import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A configuration in a folder of its own, and Offprint's commands on it. Its publication is {@code p}. */
public final class Rig implements AutoCloseable {
    /** What a command printed, and its exit code. */
    public record Result(int code, String out, String err) {
        public Result succeeded() {
            assertThat(code).as("exit code, after: %s", err).isZero();
            return this;
        }

        /** Checks that the work failed with these words, and with no stack trace. */
        public Result failed(String... words) {
            assertThat(code).as("exit code, after: %s%s", out, err).isEqualTo(1);
            assertThat(err).contains(words).doesNotContain("\tat ", "unexpected failure");
            return this;
        }
    }

    /** A command that is going on in this JVM. */
    public record Running(Lifetime lifetime, CompletableFuture<Result> result) implements AutoCloseable {
        public Result stop() {
            lifetime.close();
            return result.join();
        }

        @Override
        public void close() {
            stop();
        }
    }

    private final Path folder;
    private final Map<String, Object> file = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> servers = new LinkedHashMap<>();
    private final Map<String, Object> publications = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> subscriptions = new LinkedHashMap<>();
    private @Nullable String example;
    private final Deque<Runnable> tidying = new ArrayDeque<>();

    /** With the server {@code pub}, all of whose tables the subscription {@code s} takes to the server {@code sub}. */
    public Rig(Db publisher, Db subscriber) {
        folder = Folder.create("offprint-rig-");
        file.putAll(Map.of(
                "listen", "off", "servers", servers, "publications", publications, "subscriptions", subscriptions));
        server("pub", publisher.url())
                .articles("*")
                .server("sub", subscriber.url())
                .subscription("s", "p", "sub");
    }

    public Path file() {
        return folder.resolve("offprint.yaml");
    }

    public Path data() {
        return folder.resolve(".offprint");
    }

    /** Takes a file of the folder {@code examples} instead, with these databases for its URLs in their order. */
    public Rig example(String name, Db... databases) throws IOException {
        return example(name, Stream.of(databases).map(Db::url).toArray(String[]::new));
    }

    public Rig example(String name, String... urls) throws IOException {
        Iterator<String> next = List.of(urls).iterator();
        example = Pattern.compile("\\$\\{\\w+_URL}")
                        .matcher(Files.readString(Path.of("../examples", name)))
                        .replaceAll(found -> next.next())
                + "listen: off\n";
        return this;
    }

    /** Edits the example. */
    public Rig replacing(String text, String other) {
        example = requireNonNull(example).replace(text, other);
        return this;
    }

    public Rig set(String key, Object value) {
        file.put(key, value);
        return this;
    }

    public Rig server(String name, String url) {
        servers.put(name, new LinkedHashMap<>(Map.of("url", url)));
        return this;
    }

    public Rig serverOption(String name, String key, Object value) {
        requireNonNull(servers.get(name)).put(key, value);
        return this;
    }

    public Rig articles(Object... articles) {
        return publication("p", "pub", articles);
    }

    public Rig publication(String name, String server, Object... articles) {
        publications.put(name, Map.of("server", server, "articles", List.of(articles)));
        return this;
    }

    public Rig subscription(String name, String publication, String server) {
        subscriptions.put(name, new LinkedHashMap<>(Map.of("publication", publication, "server", server)));
        return this;
    }

    /** Subscribes one more database to {@code p}, under a name that its server has too. */
    public Rig also(String name, Db subscriber) {
        return server(name, subscriber.url()).subscription(name, "p", name);
    }

    public Rig without(String subscription) {
        subscriptions.remove(subscription);
        return this;
    }

    public Rig option(String subscription, String key, Object value) {
        requireNonNull(subscriptions.get(subscription)).put(key, value);
        return this;
    }

    public Result offprint(String... arguments) {
        return execute(new Lifetime(), withFile(arguments));
    }

    public void sync() {
        offprint("sync").succeeded();
    }

    /** Waits for a running distributor to deliver all that is committed. */
    public void await(String... names) {
        offprint(Stream.concat(Stream.of("wait", "--timeout", "90s"), Stream.of(names))
                        .toArray(String[]::new))
                .succeeded();
    }

    public void reinitialize(String subscription) {
        offprint("reinitialize", subscription, "--yes").succeeded();
    }

    public Status.OfSubscription status(String subscription) {
        return Status.of(ConfigurationFile.read(save()), subscription)
                .subscriptions()
                .get(0);
    }

    public Running start(String... arguments) {
        Lifetime lifetime = new Lifetime();
        String[] all = withFile(arguments);
        Running running = new Running(
                lifetime,
                CompletableFuture.supplyAsync(() -> execute(lifetime, all), task -> new Thread(task).start()));
        tidying.push(running::stop);
        return running;
    }

    /** Starts {@code run}, and returns once it owns the store. */
    public Running run() {
        Running running = start("run");
        eventually(() -> assertThat(running.result().isDone()
                        || Status.of(ConfigurationFile.read(file())).running())
                .isTrue());
        assertThat(running.result()).as("it has ended at once").isNotDone();
        return running;
    }

    /** Starts a command in a JVM of its own, in the rig's folder, with its messages in {@link #log}. */
    public Process spawn(List<String> options, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
        // A killed JVM leaves the libraries that it unpacked.
        command.add("-Djava.io.tmpdir=" + folder);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(options);
        command.add(Main.class.getName());
        command.addAll(List.of(withFile(arguments)));
        try {
            ProcessBuilder builder = new ProcessBuilder(command);
            // As the launcher does.
            builder.environment().putIfAbsent("MALLOC_ARENA_MAX", "2");
            Process process = builder.directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("log").toFile()))
                    .start();
            tidying.push(() -> process.destroyForcibly().onExit().join());
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String log() {
        try {
            return Files.readString(folder.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command with something on its standard input. */
    public Result typing(String input, String... arguments) {
        return execute(new ByteArrayInputStream(input.getBytes(UTF_8)), new Lifetime(), withFile(arguments));
    }

    /** Runs a command that needs no file. */
    public static Result execute(Lifetime lifetime, String... arguments) {
        return execute(InputStream.nullInputStream(), lifetime, arguments);
    }

    /** Runs a command whose standard output is on a full disk. */
    public Result withFullOutput(String... arguments) throws IOException {
        StringWriter err = new StringWriter();
        try (OutputStream full = new FileOutputStream("/dev/full");
                Lifetime lifetime = new Lifetime()) {
            Terminal terminal = new Terminal(
                    InputStream.nullInputStream(), new PrintWriter(full, true, UTF_8), new PrintWriter(err), lifetime);
            return new Result(Offprint.execute(terminal, withFile(arguments)), "", err.toString());
        }
    }

    private static Result execute(InputStream in, Lifetime lifetime, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Offprint.execute(new Terminal(in, new PrintWriter(out), new PrintWriter(err), lifetime), arguments);
        return new Result(code, out.toString(), err.toString());
    }

    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreException(ReplicationException.class)
                .untilAsserted(assertion);
    }

    private String[] withFile(String... arguments) {
        return Stream.concat(Stream.of(arguments), Stream.of("-c", save().toString()))
                .toArray(String[]::new);
    }

    void atEnd(Runnable work) {
        tidying.push(work);
    }

    /** Writes the file as it now is, which every command does too. */
    public Path save() {
        try {
            // Moved into place, since a command that is starting may be reading it.
            return Files.move(
                    Files.writeString(folder.resolve("next.yaml"), example != null ? example : Json.write(file)),
                    file(),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        tidying.forEach(Runnable::run);
        Folders.delete(folder);
    }
}

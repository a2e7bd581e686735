package dev.offprint.testing.faults;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.config.Configuration;
import dev.offprint.service.Status;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.Db;
import dev.offprint.testing.Rig;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A publisher, a subscriber and a distributor's process, with the writers and the auditor at work. For one thread. */
final class Lane implements AutoCloseable {
    static final String PUBLISHER = "pub";
    static final String SUBSCRIPTION = "s";

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 90));
    private static final int TRIES_OF_A_COMMAND = 5;

    /**
     * What all lanes of a run share.
     *
     * @param rows of the ballast, and so of a huge transaction
     * @param evidence the folder for the logs of cells that fail
     */
    record Plan(Sites sites, int rows, Path evidence) {}

    private final Plan plan;
    private final Deque<Runnable> closing = new ArrayDeque<>();
    private final Site.Logged publisher;
    private final Site subscriber;
    private final @Nullable Disk disk;
    private final Books books;
    private final Auditor auditor;
    private final Rig rig;
    private final Configuration configuration;
    private Process distributor;
    private Rig.@Nullable Running pending;
    private long logSize;
    private long tablesCopied;

    Lane(Plan plan, List<Cell> cells) {
        this.plan = plan;
        Route route = cells.get(0).route();
        try {
            disk = cells.stream().anyMatch(cell -> cell.fault() == Fault.FULL_DISK) ? new Disk() : null;
            Optional.ofNullable(disk).ifPresent(own -> closing.push(own::close));
            publisher = (Site.Logged) plan.sites().open(route.publisher());
            closing.push(publisher::close);
            subscriber = plan.sites().open(route.subscriber());
            closing.push(subscriber::close);
            books = new Books(
                    publisher.db(),
                    plan.rows(),
                    Duration.ofMillis(80),
                    cells.get(0).seed());
            closing.push(books::close);
            auditor = subscriber
                    .auditor(books, SUBSCRIPTION)
                    .start(Duration.ofMillis(route.subscriber() == Product.DUCKDB ? 700 : 70));
            closing.push(auditor::close);
            rig = new Rig(publisher.db(), publisher.db());
            closing.push(rig::close);
            configure();
            configuration = ConfigurationFile.read(rig.save());
            start();
        } catch (RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    /** A cleanup runs only as a phase, and then takes all that it may. */
    private void configure() {
        publisher.server().forEach((key, value) -> rig.serverOption(PUBLISHER, key, value));
        subscriber.server().forEach((key, value) -> rig.serverOption("sub", key, value));
        rig.set("retention", 0).set("store", Map.of("cleanup", "on-demand"));
        Optional.ofNullable(disk).ifPresent(own -> rig.set("data", own.store().toString()));
    }

    /** The options for a distributor's JVM. */
    static List<String> javaOptions() {
        // As the launcher does for `run`.
        String trimming =
                "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockExperimentalVMOptions -XX:TrimNativeHeapInterval=60000";
        return List.of(("-Xmx256m " + trimming + " " + requireNonNullElse(System.getenv("JAVA_OPTS"), ""))
                .trim()
                .split("\\s+", -1));
    }

    private void start() {
        distributor = rig.spawn(javaOptions(), "run");
    }

    Site.Logged publisher() {
        return publisher;
    }

    Site subscriber() {
        return subscriber;
    }

    /** Of a subscriber that takes rows. */
    Db copy() {
        return ((Site.Database) subscriber).db();
    }

    Books books() {
        return books;
    }

    Auditor auditor() {
        return auditor;
    }

    Disk disk() {
        return requireNonNull(disk);
    }

    StoreFile store() {
        return new StoreFile(configuration.data());
    }

    ProcessHandle distributor() {
        return distributor.toHandle();
    }

    /** Kills the distributor, and starts another after some work. */
    void restartWith(Runnable whileDown) {
        distributor.destroyForcibly().onExit().join();
        // It would take the store over, and do its work in this process.
        endCommand();
        whileDown.run();
        start();
        await("the next distributor", 200, () -> Status.of(configuration).running());
    }

    /** Starts a command that a fault may meet. */
    Rig.Running begin(String... arguments) {
        pending = rig.start(arguments);
        return pending;
    }

    /** Returns whether the one that was begun has succeeded. */
    boolean awaitCommand() {
        Rig.Running begun = pending;
        pending = null;
        return begun != null && result(begun).code() == 0;
    }

    void endCommand() {
        Optional.ofNullable(pending).ifPresent(Rig.Running::stop);
        pending = null;
    }

    private Rig.Result result(Rig.Running command) {
        await("a command", 5, command.result()::isDone);
        Rig.Result result = command.result().join();
        assertThat(result.err()).doesNotContain("unexpected failure");
        return result;
    }

    /** As a user would, it tries again a command that has met a connection which an earlier fault left dead. */
    void command(String... arguments) {
        Rig.Result result = result(rig.start(arguments));
        for (int tries = 1;
                tries < TRIES_OF_A_COMMAND && result.code() != 0 && result.err().contains("server \"");
                tries++) {
            result = result(rig.start(arguments));
        }
        result.succeeded();
    }

    /** Leaves both servers as they were before the first set-up. */
    void dropSubscription() {
        command("drop", SUBSCRIPTION, "--yes");
        assertThat(publisher.db().offprintObjects())
                .as("what is left at the publisher")
                .isSubsetOf("standby");
        if (subscriber instanceof Site.Database copy) {
            assertThat(copy.db().offprintObjects())
                    .as("what is left at the subscriber")
                    .isEmpty();
            auditor.holding(
                    () -> Books.COLUMNS.keySet().forEach(table -> copy.db().run("DROP table " + table)));
        }
    }

    /** How many the distributors have said that they copied. */
    long tablesCopied() {
        long size = rig.file().resolveSibling("log").toFile().length();
        if (size != logSize) {
            logSize = size;
            tablesCopied = rig.log()
                    .lines()
                    .filter(line -> line.matches(".*: (copied|delivered) .* rows?"))
                    .count();
        }
        return tablesCopied;
    }

    /** Waits until the auditor has seen all that is committed by now, or returns the message of a stop. */
    Optional<String> catchUp() {
        books.awaitTransfers();
        Books.Stand goal = books.mark();
        AtomicReference<String> stop = new AtomicReference<>();
        AtomicInteger looks = new AtomicInteger();
        await("the mark " + goal, 30, () -> {
            // Asking for the status costs more than all else here.
            if (!auditor.stand().equals(goal) && looks.incrementAndGet() % 10 != 0) {
                return false;
            }
            Status all = Status.of(configuration);
            Status.OfSubscription status = all.subscriptions().get(0);
            stop.set(all.running() && status.state() == Status.State.STOPPED ? status.error() : null);
            return stop.get() != null
                    || (status.state() == Status.State.REPLICATING
                            && auditor.stand().equals(goal));
        });
        return Optional.ofNullable(stop.get());
    }

    void settle() {
        assertThat(catchUp()).as("a stop").isEmpty();
    }

    /** Looks every two milliseconds, since a phase may last only a few. */
    void await(String what, BooleanSupplier condition) {
        await(what, 2, condition);
    }

    private void await(String what, int everyMillis, BooleanSupplier condition) {
        for (long deadline = System.nanoTime() + PATIENCE.toNanos();
                !condition.getAsBoolean();
                Shell.pause(everyMillis)) {
            auditor.check();
            if (System.nanoTime() > deadline) {
                throw new AssertionError("waited in vain for %s; the reader is at %s, and the status is %s"
                        .formatted(what, auditor.stand(), Status.of(configuration)));
            }
        }
    }

    void check() {
        auditor.check();
        assertThat(distributor.isAlive()).as("the distributor is alive").isTrue();
        assertThat(rig.log().lines().filter(line -> line.contains("unexpected failure") || line.startsWith("\tat ")))
                .isEmpty();
    }

    /** Stops the writers, compares every row, and sees that a drop leaves nothing behind. */
    void finish() {
        books.close();
        books.compare(auditor);
        check();
        dropSubscription();
    }

    /** The failure, and the distributor's log with its threads as they stand. */
    void keepEvidence(Cell cell, Throwable failure) {
        if (distributor.isAlive()) {
            Shell.run("kill", "-QUIT", distributor.pid());
            Shell.pause(300);
        }
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        try {
            String name = cell.toString().replaceAll("--\\w+ ", "").replaceAll("[ :]", "_") + ".log";
            Files.writeString(Files.createDirectories(plan.evidence()).resolve(name), trace + "\n" + rig.log());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        while (!closing.isEmpty()) {
            closing.pop().run();
        }
    }

    /**
     * Runs cells of one route, on a new lane after each that fails.
     *
     * @param resting asked before each cell; the lane then ends after that one
     * @return those that were left for later
     */
    static List<Cell> run(Plan plan, List<Cell> cells, BooleanSupplier resting, Consumer<Outcome> outcomes) {
        int done = 0;
        try (Lane lane = new Lane(plan, cells)) {
            for (boolean last = false; !last; ) {
                last = done == cells.size() - 1 || resting.getAsBoolean();
                Outcome outcome = new Trial(lane, cells.get(done++)).run(last);
                outcomes.accept(outcome);
                last |= outcome.hasFailed();
            }
        }
        return cells.subList(done, cells.size());
    }
}

package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Source;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.core.store.embedded.StoreLock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replicates as a configuration says. It owns the store until it is closed, and one of its methods runs at a time.
 *
 * <pre>{@code
 * try (Lifetime lifetime = new Lifetime();
 *         Distributor distributor = Distributor.open(configuration, SnapshotProgress.NONE, lifetime)) {
 *     distributor.sync();
 * }
 * }</pre>
 */
public final class Distributor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Distributor.class);
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final Duration LONGEST_REST = Duration.ofSeconds(15);
    private static final Duration OWNER_GRACE = Duration.ofSeconds(2);

    /** How a subscription fared in a {@link #sync}. */
    public record Outcome(String subscription, Result result, String message) {
        public enum Result {
            CAUGHT_UP,
            SKIPPED,
            FAILED;

            @JsonValue
            public String word() {
                return name().toLowerCase(Locale.ROOT).replace('_', ' ');
            }
        }
    }

    private final Configuration configuration;
    private final DistributionStore store;
    private final StoreLock lock;
    private final SnapshotProgress progress;
    private final Lifetime lifetime;
    private final Mailbox mailbox;

    private Distributor(
            Configuration configuration,
            DistributionStore store,
            StoreLock lock,
            SnapshotProgress progress,
            Lifetime lifetime) {
        this.configuration = configuration;
        this.store = store;
        this.lock = lock;
        this.progress = progress;
        this.lifetime = lifetime;
        this.mailbox = new Mailbox(store.catalog());
    }

    /** Refuses a store that has an owner, after a moment's wait for one that is only steering it or ending. */
    public static Distributor open(Configuration configuration, SnapshotProgress progress, Lifetime lifetime) {
        long deadline = System.nanoTime() + OWNER_GRACE.toNanos();
        do {
            Optional<Distributor> distributor = tryOpen(configuration, progress, lifetime);
            if (distributor.isPresent()) {
                return distributor.get();
            }
        } while (System.nanoTime() < deadline && lifetime.sleep(TICK));
        throw ReplicationException.stop(
                "the store " + configuration.data() + " is in use: another offprint process is already running on it."
                        + " Stop that one first, or use `offprint wait` to let it catch up");
    }

    public static Optional<Distributor> tryOpen(
            Configuration configuration, SnapshotProgress progress, Lifetime lifetime) {
        DistributionStore store = EmbeddedStore.open(configuration.data());
        Optional<StoreLock> lock = StoreLock.acquire(configuration.data());
        if (lock.isEmpty()) {
            store.close();
        }
        return lock.map(held -> new Distributor(configuration, store, held, progress, lifetime));
    }

    /** Sets up and snapshots what is new, and applies all that was committed before the call. */
    public List<Outcome> sync() {
        try (Agents agents = new Agents(configuration, store, Worker.Patience.BRIEF, progress, lifetime)) {
            Map<String, CompletableFuture<Long>> marks = new HashMap<>();
            agents.sources().forEach(source -> marks.put(source.name(), markAndStore(source)));
            agents.start();
            Map<String, CompletableFuture<Outcome>> outcomes = new LinkedHashMap<>();
            while (!isSettled(agents, marks, outcomes)) {
                attend(agents);
                pause(Stream.concat(marks.values().stream(), outcomes.values().stream()));
            }
            agents.sources().forEach(source -> source.cleanUp(Instant.now()));
            return configuration.subscriptions().keySet().stream()
                    .map(name -> requireNonNull(outcomes.get(name)).join())
                    .toList();
        }
    }

    /** Completes, with a place after all that has committed, once the store has all up to that place. */
    private CompletableFuture<Long> markAndStore(Source source) {
        AtomicLong mark = new AtomicLong();
        Worker worker = new Worker("publisher " + source.name(), Worker.Patience.BRIEF, lifetime);
        worker.start(attempt -> mark.set(source.mark()));
        return worker.done().thenCompose(marked -> source.stored(mark.get())).thenApply(stored -> mark.get());
    }

    private boolean isSettled(
            Agents agents,
            Map<String, CompletableFuture<Long>> marks,
            Map<String, CompletableFuture<Outcome>> outcomes) {
        for (Subscription subscription : configuration.subscriptions().values()) {
            CompletableFuture<Long> mark =
                    requireNonNull(marks.get(subscription.publication().server().name()));
            if (mark.isDone() && !outcomes.containsKey(subscription.name())) {
                outcomes.put(subscription.name(), outcome(agents, subscription, mark));
            }
        }
        return outcomes.size() == configuration.subscriptions().size()
                && Stream.concat(marks.values().stream(), outcomes.values().stream())
                        .allMatch(CompletableFuture::isDone);
    }

    private static CompletableFuture<Outcome> outcome(
            Agents agents, Subscription subscription, CompletableFuture<Long> mark) {
        String name = subscription.name();
        Optional<String> heldBack = agents.heldBack(subscription);
        if (heldBack.isPresent()) {
            return CompletableFuture.completedFuture(new Outcome(name, Outcome.Result.SKIPPED, heldBack.get()));
        }
        // Though the publisher has failed, what the store has of it still goes on to the subscriber.
        long place = mark.isCompletedExceptionally()
                ? agents.source(subscription.publication().server()).head()
                : mark.join();
        return agents.catchUp(subscription, place)
                .thenCompose(arrived -> mark)
                .handle((reached, thrown) -> thrown == null
                        ? new Outcome(name, Outcome.Result.CAUGHT_UP, "up to date")
                        : new Outcome(
                                name,
                                Outcome.Result.FAILED,
                                ReplicationException.of(thrown).message()));
    }

    /** Waits for a tick, or until one more piece of work is done. */
    private void pause(Stream<? extends CompletableFuture<?>> work) {
        CompletableFuture<?>[] unfinished = work.filter(each -> !each.isDone()).toArray(CompletableFuture<?>[]::new);
        if (unfinished.length > 0) {
            Threads.awaitEnd(CompletableFuture.anyOf(unfinished).orTimeout(TICK.toMillis(), TimeUnit.MILLISECONDS));
        }
        lifetime.check();
    }

    /** Replicates until the lifetime ends. A subscription that stops waits to be resumed, and the others go on. */
    public void run() {
        LOG.info(
                "replicating {} from the store {}",
                String.join(", ", configuration.subscriptions().keySet()),
                configuration.data());
        run(agents -> {});
        LOG.info("stopped");
    }

    /** As {@link #run}, but fails as soon as a subscription stops, for a caller that nobody could resume. */
    public void runUntilStopped() {
        run(Agents::checkNoneStopped);
    }

    private void run(Consumer<Agents> everyTick) {
        try (Agents agents = new Agents(configuration, store, Worker.Patience.FOR_EVER, progress, lifetime);
                Lifetime upkeep = lifetime.child()) {
            agents.start();
            for (Source source : agents.sources()) {
                repeat("watch on " + source.name(), source::look, upkeep);
                repeat("cleanup of " + source.name(), () -> source.cleanUp(Instant.now()), upkeep);
            }
            while (lifetime.sleep(TICK)) {
                everyTick.accept(agents);
                attend(agents);
            }
        }
    }

    private static void repeat(String name, Runnable chore, Lifetime upkeep) {
        var unused = Threads.start(name, () -> {
            String last = null;
            Duration rest = LOOK_EVERY;
            while (upkeep.sleep(rest)) {
                try {
                    long start = System.nanoTime();
                    chore.run();
                    // With thousands of tables a look takes long, and must still be a small part of the publisher's
                    // load.
                    rest = Duration.ofNanos(Math.min(
                            Math.max(LOOK_EVERY.toNanos(), (System.nanoTime() - start) * 50), LONGEST_REST.toNanos()));
                    last = null;
                } catch (RuntimeException thrown) {
                    // The log reader reports a publisher that is down or has lost its log.
                    ReplicationException failure = ReplicationException.of(thrown);
                    if (failure.kind() == ReplicationException.Kind.STOP
                            && !failure.message().equals(last)
                            && !upkeep.hasEnded()) {
                        last = failure.message();
                        LOG.warn("{}: {}", name, last);
                    }
                }
            }
        });
    }

    private void attend(Agents agents) {
        try {
            agents.publish();
            mailbox.serve(request -> {
                if (request.verb() == Request.Verb.CATCH_UP) {
                    return catchUp(agents, configuration.subscription(request.subscription()));
                }
                try {
                    return CompletableFuture.completedFuture(steer(agents, request));
                } finally {
                    agents.start();
                }
            });
        } catch (ReplicationException e) {
            if (!e.isTransient()) {
                throw e;
            }
            LOG.debug("the store is unavailable", e);
        }
    }

    private CompletableFuture<List<String>> catchUp(Agents agents, Subscription subscription) {
        Source source = agents.source(subscription.publication().server());
        return CompletableFuture.supplyAsync(source::mark)
                .thenCompose(mark -> agents.catchUp(subscription, mark))
                .thenApply(arrived -> {
                    agents.publish();
                    return List.of(subscription.name() + ": up to date");
                });
    }

    /** Carries out a request while no agent runs. */
    public List<String> steer(Request request) {
        try (Agents agents = new Agents(configuration, store, Worker.Patience.BRIEF, progress, lifetime)) {
            return steer(agents, request);
        }
    }

    private List<String> steer(Agents agents, Request request) {
        Steering steering = new Steering(configuration, store, agents, lifetime);
        return switch (request.verb()) {
            case PAUSE -> steering.pause(configuration.subscription(request.subscription()));
            case RESUME -> steering.resume(configuration.subscription(request.subscription()));
            case REINITIALIZE -> steering.reinitialize(configuration.subscription(request.subscription()));
            case DROP -> steering.drop(request.subscription(), request.force());
            case DROP_ALL -> steering.dropAll(request.force());
            case CATCH_UP -> throw ReplicationException.usage("only a running distributor can catch up");
        };
    }

    @Override
    public void close() {
        store.close();
        lock.close();
    }
}

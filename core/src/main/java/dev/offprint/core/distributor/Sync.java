package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Brings subscriptions up to the moment at which it is called. */
final class Sync {
    private static final Duration TICK = Duration.ofMillis(200);

    private final Agents agents;
    private final Runnable everyTick;
    private final Lifetime lifetime;

    Sync(Agents agents, Runnable everyTick, Lifetime lifetime) {
        this.agents = agents;
        this.everyTick = everyTick;
        this.lifetime = lifetime;
    }

    /** A wave's publishers are looked at only when the waves before have filled them, so a chain is done in one go. */
    List<Outcome> run(List<List<Subscription>> waves) {
        List<Outcome> outcomes = new ArrayList<>();
        for (List<Subscription> wave : waves) {
            outcomes.addAll(wave(wave));
        }
        return outcomes;
    }

    private List<Outcome> wave(List<Subscription> wave) {
        Map<String, CompletableFuture<Long>> marks = new HashMap<>();
        wave.forEach(subscription -> marks.computeIfAbsent(
                subscription.publisher().name(), name -> markAndStore(agents.source(subscription.publisher()))));
        agents.start(wave);
        List<CompletableFuture<Outcome>> outcomes = wave.stream()
                .map(subscription -> outcome(
                        subscription,
                        requireNonNull(marks.get(subscription.publisher().name()))))
                .toList();
        await(Stream.concat(marks.values().stream(), outcomes.stream()));
        return outcomes.stream().map(CompletableFuture::join).toList();
    }

    /** Has the log of every publisher stored and released, also where all its subscriptions are left over. */
    void drain(List<Source> sources) {
        await(sources.stream().map(this::markAndStore));
    }

    void await(Stream<? extends CompletableFuture<?>> work) {
        CompletableFuture<Void> all = CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new));
        while (!all.isDone()) {
            everyTick.run();
            Threads.awaitEnd(all.copy().orTimeout(TICK.toMillis(), TimeUnit.MILLISECONDS));
            lifetime.check();
        }
    }

    /** Completes, with a place after all that has committed, once the store has all up to that place. */
    private CompletableFuture<Long> markAndStore(Source source) {
        AtomicLong mark = new AtomicLong();
        Worker worker = new Worker("publisher " + source.name(), Worker.Patience.BRIEF, lifetime);
        source.forgetInventory();
        source.startReading();
        worker.start(attempt -> mark.set(source.mark()));
        return worker.done().thenCompose(marked -> source.stored(mark.get())).thenApply(stored -> mark.get());
    }

    private CompletableFuture<Outcome> outcome(Subscription subscription, CompletableFuture<Long> mark) {
        Source source = agents.source(subscription.publisher());
        CompletableFuture<?> arrived = subscription.isRefresh()
                ? agents.asking().catchUp(subscription, 0)
                // Though the publisher has failed, what the store has of it still goes on to the subscriber.
                : mark.exceptionally(failure -> source.head())
                        .thenComposeAsync(place -> agents.asking().catchUp(subscription, place))
                        .thenCompose(delivered -> mark);
        return arrived.handle((reached, thrown) -> Outcome.of(subscription, thrown));
    }
}

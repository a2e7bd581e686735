package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

/** Applies one publisher's stored transactions to one subscriber, on a thread of its own. Safe for any thread. */
public final class DistributionAgent {
    /** Someone who waits for the subscriber to have all up to a place. */
    record Waiter(long place, CompletableFuture<Void> arrived) {}

    private final Worker worker;
    private final Doorbell bell = new Doorbell();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final AtomicReference<AgentStatus> status;

    /** Starts the agent. */
    public DistributionAgent(
            Assignment assignment, Feed feed, AgentStatus last, Worker.Patience patience, Lifetime lifetime) {
        status = new AtomicReference<>(last.in(AgentStatus.State.STARTING, null));
        worker = new Worker(
                assignment.subscriptions().stream().map(Subscription::name).collect(joining(", ")), patience, lifetime);
        worker.start(attempt -> {
            Server server = assignment.subscriber();
            try (Lifetime.Registration ignored = feed.onChange(bell::ring);
                    Subscriber subscriber = Engines.subscribing(server).subscriber(server, attempt)) {
                new Session(assignment, feed, subscriber, bell, waiters, this::report, attempt).run();
            }
        });
    }

    private void report(UnaryOperator<AgentStatus> change) {
        if (status.updateAndGet(change).state() == AgentStatus.State.REPLICATING) {
            worker.recovered();
        }
    }

    /** Completes when every article is live and has all up to the place, or exceptionally when the agent stops. */
    public CompletableFuture<Void> catchUp(long place) {
        Waiter waiter = new Waiter(place, new CompletableFuture<>());
        waiters.add(waiter);
        bell.ring();
        var unused = worker.done()
                .whenComplete((result, failure) -> waiter.arrived()
                        .completeExceptionally(
                                failure != null ? failure : ReplicationException.busy("its agent was stopped")));
        return waiter.arrived();
    }

    public AgentStatus status() {
        AgentStatus.State state = worker.hasFailed() ? AgentStatus.State.STOPPED : AgentStatus.State.RETRYING;
        AgentStatus last = requireNonNull(status.get());
        return worker.failure()
                .map(failure -> last.in(state, failure.message()))
                .orElse(last);
    }

    /** Ends the agent, and waits for that. A transaction under way is rolled back. */
    public void stop() {
        worker.stop();
    }
}

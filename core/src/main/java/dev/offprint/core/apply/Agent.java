package dev.offprint.core.apply;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Serves one subscriber on a thread of its own. Safe for any thread. */
public abstract class Agent {
    /** Someone who waits for a subscription to have all up to a place. */
    public record Waiter(String subscription, long place, CompletableFuture<Void> arrived) {}

    /** In place of a subscription's name, for one who waits only for the tables that are live. */
    public static final String LIVE_TABLES = "";

    protected final Assignment assignment;
    protected final Worker worker;
    protected final Doorbell bell = new Doorbell();
    protected final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final AtomicReference<AgentStatus> status;
    private final AtomicLong horizon;
    private final Queue<String> snapshotsAllowed = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<?> ended;

    protected Agent(Assignment assignment, AgentStatus last, Worker.Patience patience, Lifetime lifetime) {
        this.assignment = assignment;
        status = new AtomicReference<>(last.in(AgentStatus.State.STARTING, null));
        worker = new Worker(assignment.names(), patience, lifetime);
        // What it has stopped at is tried again at once, or it would seem mended until its next turn.
        horizon = new AtomicLong(assignment.isScheduled() ? assignment.journal().lastStop() : Long.MAX_VALUE);
        ended = assignment.isScheduled() || assignment.subscriptions().get(0).isRefresh()
                ? worker.done()
                : assignment.activity().distribution(assignment.subscriptions()).endWith(worker);
    }

    /** Starts the worker. */
    protected final void begin(Consumer<Lifetime> work) {
        worker.start(attempt -> {
            assignment.admission().run();
            work.accept(attempt);
        });
    }

    /** The place up to which it may apply the log, apart from what a snapshot or a halt needs. */
    public final long horizon() {
        return horizon.get();
    }

    public final void allowUpTo(long place) {
        horizon.accumulateAndGet(place, Math::max);
        bell.ring();
    }

    /** Has an agent with a schedule apply no more until its next turn. */
    public final void hold() {
        if (assignment.isScheduled()) {
            horizon.set(0);
        }
    }

    /** Lets a subscription's snapshot go ahead whatever its schedule says, until that is withdrawn. */
    public final Lifetime.Registration allowSnapshot(String subscription) {
        snapshotsAllowed.add(subscription);
        bell.ring();
        return () -> snapshotsAllowed.remove(subscription);
    }

    final boolean maySnapshot(String subscription) {
        return snapshotsAllowed.contains(subscription);
    }

    protected final void report(UnaryOperator<AgentStatus> change) {
        if (status.updateAndGet(change).state() == AgentStatus.State.REPLICATING) {
            worker.recovered();
        }
    }

    protected final void report(AgentStatus.State state) {
        report(last -> last.in(state, null));
    }

    protected final void release(Waiter waiter, @Nullable ReplicationException failure) {
        waiters.remove(waiter);
        if (failure == null) {
            waiter.arrived().complete(null);
        } else {
            waiter.arrived().completeExceptionally(failure);
        }
    }

    /** Completes when a subscription's articles are live and have all up to the place, or fails when they can't be. */
    public final CompletableFuture<Void> catchUp(String subscription, long place) {
        Waiter waiter = new Waiter(subscription, place, new CompletableFuture<>());
        waiters.add(waiter);
        bell.ring();
        failAtEnd(waiter.arrived());
        return waiter.arrived();
    }

    final void failAtEnd(CompletableFuture<?> awaited) {
        var unused = worker.done()
                .whenComplete((result, failure) -> awaited.completeExceptionally(
                        failure != null ? failure : ReplicationException.busy("its agent was stopped")));
    }

    public final AgentStatus status() {
        AgentStatus.State state = worker.hasFailed() ? AgentStatus.State.STOPPED : AgentStatus.State.RETRYING;
        AgentStatus last = requireNonNull(status.get());
        return worker.failure()
                .map(failure -> last.in(state, failure.message()))
                .orElse(last);
    }

    /** Ends the agent, and waits for that. A transaction under way is rolled back. */
    public final void stop() {
        worker.stop();
        Threads.awaitEnd(ended);
    }
}

package dev.offprint.core.apply;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Applies one publisher's stored transactions to one subscriber. */
public final class DistributionAgent extends Agent {
    private final Queue<Halt> halts = new ConcurrentLinkedQueue<>();

    /** Starts the agent. It serves a halt that it starts with before it can stop at a transaction. */
    public DistributionAgent(
            Assignment assignment,
            Feed feed,
            AgentStatus last,
            @Nullable Halt first,
            Worker.Patience patience,
            Lifetime lifetime) {
        super(assignment, last, patience, lifetime);
        Optional.ofNullable(first).ifPresent(halts::add);
        begin(attempt -> {
            Server server = assignment.subscriber();
            Watchdog watchdog = new Watchdog(assignment.settings().queryTimeout(), attempt);
            try (Lifetime.Registration ignored = feed.onChange(bell::ring);
                    Subscriber subscriber = Engines.subscriber(server, attempt)) {
                new Session(this, feed, subscriber, watchdog, attempt).run();
            } catch (ReplicationException e) {
                throw watchdog.explain(e, server);
            } finally {
                feed.expect(assignment.id().name(), false);
            }
        });
    }

    /** Completes when the agent stands, or fails when it can't. */
    public CompletableFuture<Standstill> halt(Halt halt) {
        halts.add(halt);
        bell.ring();
        failAtEnd(halt.reached);
        return halt.reached;
    }

    Optional<Halt> nextHalt() {
        if (halts.isEmpty()) {
            return Optional.empty();
        }
        halts.removeIf(Halt::isOver);
        return Optional.ofNullable(halts.peek());
    }
}

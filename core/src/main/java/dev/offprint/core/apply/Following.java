package dev.offprint.core.apply;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.model.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session's tables moving with the feed, and lets go of those who wait for them.
 *
 * @param refused why a subscription's waiters fail, once its live tables have caught up
 */
record Following(
        DistributionAgent agent,
        Feed feed,
        Subscriber subscriber,
        Map<String, ReplicationException> refused,
        Lifetime lifetime) {
    static final Duration REVIEW_EVERY = Duration.ofSeconds(1);

    void bringTo(Position place, Replay replay) {
        while (true) {
            lifetime.check();
            boolean stored = feed.head() >= place.place();
            if (!replay.step(place.place())) {
                if (stored) {
                    return;
                }
                feed.checkAlive();
                agent.bell.await(REVIEW_EVERY);
            }
        }
    }

    /** Brings the live tables to a place in one transaction, which it leaves open. */
    Replay bringAtOnce(Position place, Roster roster, Position from) {
        for (boolean inOrder : new boolean[] {false, true}) {
            try {
                Replay replay = live(roster, from).uncommitted(inOrder);
                bringTo(place, replay);
                return replay;
            } catch (ReplicationException e) {
                if (e.isTransient()) {
                    throw e;
                }
                subscriber.rollback();
            }
        }
        // Something is really wrong, and this names it.
        Replay replay = live(roster, from);
        bringTo(place, replay);
        return replay;
    }

    /** Applies what comes until a time, or something else is to be done, or the subscriber is no longer as it was found. */
    void follow(
            Roster roster,
            @Nullable Position from,
            AgentStatus.State state,
            Instant until,
            BooleanSupplier interrupted) {
        Replay replay = from == null ? null : live(roster, from);
        String schema = subscriber.schemaVersion(roster.live());
        subscriber.rollback();
        long reviewed = System.nanoTime();
        while (Instant.now().isBefore(until)) {
            lifetime.check();
            // Taken first, so that whatever a waiter saw before it came is seen below.
            List<Agent.Waiter> waiting = agent.waiters.isEmpty()
                    ? List.of()
                    : agent.waiters.stream()
                            .filter(waiter -> roster.isComplete(waiter.subscription())
                                    || refused.containsKey(waiter.subscription()))
                            .toList();
            if (interrupted.getAsBoolean()) {
                return;
            }
            boolean applied = false;
            if (from != null && replay != null) {
                long head = waiting.isEmpty() ? 0 : feed.head();
                applied = replay.step(Long.MAX_VALUE);
                long reached = applied ? replay.passed() : Math.max(head, replay.passed());
                waiting = waiting.isEmpty()
                        ? waiting
                        : waiting.stream()
                                .filter(waiter -> waiter.place() <= reached)
                                .toList();
                if (!waiting.isEmpty() || System.nanoTime() - reviewed > REVIEW_EVERY.toNanos()) {
                    if (!isAsFound(roster, replay, from, schema)) {
                        return;
                    }
                    reviewed = System.nanoTime();
                }
                feed.acknowledge(agent.assignment.id().name(), replay.recorded());
            }
            agent.report(last ->
                    replay == null ? last.in(state, null) : last.in(state, null).at(replay.passed(), replay.latency()));
            waiting.forEach(waiter -> agent.release(waiter, refused.get(waiter.subscription())));
            if (!applied) {
                feed.checkAlive();
                agent.bell.awaitUntil(until, REVIEW_EVERY);
            }
        }
    }

    private boolean isAsFound(Roster roster, Replay replay, Position from, String schema) {
        replay.record();
        boolean asFound =
                subscriber.ledger().position(agent.assignment.id()).equals(Optional.of(from.at(replay.recorded())))
                        && subscriber.schemaVersion(roster.live()).equals(schema);
        subscriber.rollback();
        return asFound;
    }

    Replay replay(List<Copy> copies, Position from, Replay.Checkpoint checkpoint) {
        List<Target> targets = copies.stream()
                .map(copy -> new Target(subscriber, copy, agent.assignment.of(copy)))
                .toList();
        return new Replay(
                feed, subscriber, new Applier(subscriber, targets), checkpoint, from, agent.assignment.mostBytes());
    }

    Replay live(Roster roster, Position from) {
        return replay(
                roster.live(), from, (last, to, route) -> subscriber.move(agent.assignment.id(), last, to, route));
    }
}

package dev.offprint.core.apply;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.Holdings;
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
        Watchdog watchdog,
        Lifetime lifetime) {
    static final Duration REVIEW_EVERY = Duration.ofSeconds(1);

    void bringTo(Position place, Replay replay) {
        feed.need(place.place());
        while (true) {
            lifetime.check();
            boolean stored = feed.head() >= place.place();
            if (!replay.step(place.place())) {
                if (stored) {
                    return;
                }
                if (replay.movesPosition()) {
                    // A full store may need this room for the very log that is waited for.
                    replay.record();
                    feed.acknowledge(agent.assignment.id().name(), replay.recorded());
                }
                feed.checkAlive();
                agent.bell.await(REVIEW_EVERY);
            }
        }
    }

    /** Brings the live tables to a place in one transaction, which it leaves open. */
    Replay bringAtOnce(Position place, Position from) {
        for (boolean inOrder : new boolean[] {false, true}) {
            try {
                Replay replay = live(from).uncommitted(inOrder);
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
        Replay replay = live(from);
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
        Replay replay = from == null ? null : live(from).lightly(state == AgentStatus.State.REPLICATING);
        String schema = subscriber.schemaVersion(roster.live());
        subscriber.rollback();
        Pace pace = new Pace();
        while (Instant.now().isBefore(until)) {
            lifetime.check();
            Duration gathering = pace.gathering(feed.isBehind());
            if (!gathering.isZero()) {
                agent.bell.await(gathering);
                continue;
            }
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
                if (pace.hasRested() && replay.hasNext(agent.horizon()) && !isAsFound(roster, replay, from, schema)) {
                    return;
                }
                long head = waiting.isEmpty() ? 0 : feed.head();
                applied = replay.step(agent.horizon());
                pace.stepped(applied, replay.tookAll());
                if (replay.hasAltered()) {
                    agent.report(last -> last.at(replay.passed(), replay.latency()));
                    return;
                }
                long reached = waiting.isEmpty() ? replay.passed() : replay.reached(head);
                waiting = waiting.isEmpty()
                        ? waiting
                        : waiting.stream()
                                .filter(waiter -> waiter.place() <= reached)
                                .toList();
                if ((!waiting.isEmpty() || pace.isReviewDue())
                        && !pace.review(() -> isAsFound(roster, replay, from, schema))) {
                    return;
                }
                feed.acknowledge(agent.assignment.id().name(), replay.durable());
            }
            agent.report(last ->
                    replay == null ? last.in(state, null) : last.in(state, null).at(replay.passed(), replay.latency()));
            waiting.forEach(waiter -> agent.release(waiter, refused.get(waiter.subscription())));
            if (!applied) {
                feed.checkAlive();
                agent.bell.awaitUntil(until, pace.betweenReviews());
            }
        }
    }

    private boolean isAsFound(Roster roster, Replay replay, Position from, String schema) {
        // Another subscription's `reinitialize` may have begun the log anew.
        if (feed.gapAfter(from.at(replay.recorded())).isPresent()) {
            return false;
        }
        replay.record();
        boolean asFound =
                subscriber.ledger().position(agent.assignment.id()).equals(Optional.of(from.at(replay.recorded())))
                        && subscriber.schemaVersion(roster.live()).equals(schema);
        subscriber.rollback();
        return asFound;
    }

    Replay replay(List<Copy> copies, Position from, Delivery.Checkpoint checkpoint) {
        Assignment assignment = agent.assignment;
        List<Target> targets = copies.stream()
                .map(copy -> new Target(subscriber, copy, assignment.of(copy)))
                .toList();
        Applier applier = new Applier(subscriber, new SchemaChanges(assignment, feed, subscriber), targets);
        return new Replay(
                assignment,
                feed,
                new Delivery(assignment, subscriber, applier, checkpoint, watchdog, from),
                watchdog,
                from);
    }

    /** The copies are read anew, since schema changes may have been followed since the roster was made. */
    Replay live(Position from) {
        AgentId id = agent.assignment.id();
        return replay(new Holdings(id, subscriber).live(), from, new Delivery.Checkpoint() {
            @Override
            public void move(long last, long to, List<String> route) {
                subscriber.move(id, last, to, route);
            }

            @Override
            public boolean isPosition() {
                return true;
            }
        });
    }
}

package dev.offprint.core.apply;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.SnapshotAgent;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A distribution agent's work over one connection to its subscriber. All that it knows comes from the subscriber's
 * ledger, so a session after a crash, or after the subscriber was restored from a backup, is like any other.
 *
 * <p>Articles that need a snapshot are loaded aside while the live ones go on. Then live and staged tables are each
 * brought to exactly the same place, the latest that any has reached, and there the staged ones appear.
 */
final class Session {
    private static final Duration REVIEW_EVERY = Duration.ofSeconds(1);

    private final Assignment assignment;
    private final AgentId id;
    private final Feed feed;
    private final Subscriber subscriber;
    private final Doorbell bell;
    private final Queue<DistributionAgent.Waiter> waiters;
    private final Consumer<UnaryOperator<AgentStatus>> status;
    private final Lifetime lifetime;

    Session(
            Assignment assignment,
            Feed feed,
            Subscriber subscriber,
            Doorbell bell,
            Queue<DistributionAgent.Waiter> waiters,
            Consumer<UnaryOperator<AgentStatus>> status,
            Lifetime lifetime) {
        this.assignment = assignment;
        this.id = assignment.id();
        this.feed = feed;
        this.subscriber = subscriber;
        this.bell = bell;
        this.waiters = waiters;
        this.status = status;
        this.lifetime = lifetime;
    }

    void run() {
        while (true) {
            lifetime.check();
            Roster roster = Roster.settle(assignment, feed, subscriber);
            Position position = roster.live().isEmpty() ? null : position(roster);
            subscriber.commit();
            if (!roster.missing().isEmpty()) {
                stage(roster, position);
            } else if (!roster.staged().isEmpty()) {
                reveal(roster, position);
            } else if (position == null) {
                awaitArticles(roster);
            } else {
                if (roster.inventory() != null) {
                    feed.acknowledge(id.name(), position.place());
                    feed.releaseSnapshots(id.name());
                }
                follow(roster, position, () -> isOutdated(roster));
            }
        }
    }

    private Position position(Roster roster) {
        Optional<Position> position = subscriber.ledger().position(id);
        String gap = position.isEmpty()
                ? "its subscriber has lost its position"
                : feed.gapAfter(position.get()).orElse(null);
        if (gap != null) {
            String names = roster.live().stream()
                    .map(Copy::subscription)
                    .distinct()
                    .sorted()
                    .collect(joining("` and `offprint reinitialize "));
            throw ReplicationException.stop(
                    gap + ". Run `offprint reinitialize " + names + "` to copy the tables again");
        }
        return position.get();
    }

    private boolean isOutdated(Roster roster) {
        return feed.knownInventory()
                .filter(known -> !known.equals(roster.inventory()))
                .isPresent();
    }

    private void awaitArticles(Roster roster) {
        report(AgentStatus.State.REPLICATING);
        for (List<DistributionAgent.Waiter> seen = List.copyOf(waiters);
                !isOutdated(roster);
                seen = List.copyOf(waiters)) {
            seen.forEach(this::release);
            bell.await(REVIEW_EVERY);
        }
    }

    private void stage(Roster roster, @Nullable Position position) {
        report(AgentStatus.State.SNAPSHOTTING);
        Runnable staging = () -> {
            Feed.PlacedSnapshot placed = feed.snapshot(id.name(), roster.missingTables(), lifetime);
            try (Snapshot snapshot = placed.snapshot()) {
                new SnapshotAgent(assignment.subscriber(), assignment.limit(), assignment.progress())
                        .stage(id, roster.missing(), snapshot, placed.position(), lifetime);
            }
        };
        if (position == null || subscriber.destinations().parallelism() == 1) {
            staging.run();
            return;
        }
        CompletableFuture<Void> aside =
                Threads.start("snapshot for " + id.name(), staging).whenComplete((result, failure) -> bell.ring());
        try {
            follow(roster, position, aside::isDone);
            lifetime.await(aside);
        } finally {
            if (!aside.isDone()) {
                lifetime.close();
                Threads.awaitEnd(aside);
            }
        }
    }

    private void reveal(Roster roster, @Nullable Position position) {
        report(AgentStatus.State.SNAPSHOTTING);
        Comparator<Position> byPlace = Comparator.comparingLong(Position::place);
        List<Position> staged = roster.staged().stream().map(Copy::position).toList();
        Position earliest = Collections.min(staged, byPlace);
        Position meeting = Collections.max(
                Stream.concat(staged.stream(), Stream.ofNullable(position)).toList(), byPlace);
        if (earliest.place() < meeting.place()) {
            Replay.Checkpoint remember = (from, to, route) -> roster.staged().stream()
                    .filter(copy -> copy.position().place() < to)
                    .forEach(copy -> subscriber.ledger().put(copy.at(meeting.at(to))));
            bringTo(meeting, replay(roster.staged(), earliest, remember));
        }
        if (position == null) {
            subscriber.ledger().setPosition(id, meeting);
            subscriber.route(List.of(meeting.publisher()));
        } else {
            Replay live = replay(roster.live(), position, this::move);
            if (position.place() < meeting.place()) {
                bringTo(meeting, live);
            }
            move(live.recorded(), meeting.place(), List.of(meeting.publisher()));
        }
        SnapshotAgent.reveal(
                subscriber,
                roster.holdings(),
                roster.staged().stream().map(copy -> copy.at(meeting)).toList());
        subscriber.commit();
    }

    private void bringTo(Position place, Replay replay) {
        while (true) {
            lifetime.check();
            boolean stored = feed.head() >= place.place();
            if (!replay.step(place.place())) {
                if (stored) {
                    return;
                }
                feed.checkAlive();
                bell.await(REVIEW_EVERY);
            }
        }
    }

    /** Applies what comes until something else is to be done, or the subscriber is no longer as it was found. */
    private void follow(Roster roster, Position from, BooleanSupplier interrupted) {
        Replay replay = replay(roster.live(), from, this::move);
        AgentStatus.State state = roster.isComplete() ? AgentStatus.State.REPLICATING : AgentStatus.State.SNAPSHOTTING;
        String schema = subscriber.schemaVersion(roster.live());
        subscriber.rollback();
        long reviewed = System.nanoTime();
        while (true) {
            lifetime.check();
            // Taken first, so that whatever a waiter saw before it came is seen below.
            List<DistributionAgent.Waiter> waiting = roster.isComplete() ? List.copyOf(waiters) : List.of();
            if (interrupted.getAsBoolean()) {
                return;
            }
            long head = waiting.isEmpty() ? 0 : feed.head();
            boolean applied = replay.step(Long.MAX_VALUE);
            long reached = applied ? replay.passed() : Math.max(head, replay.passed());
            List<DistributionAgent.Waiter> arrived =
                    waiting.stream().filter(waiter -> waiter.place() <= reached).toList();
            if (!arrived.isEmpty() || System.nanoTime() - reviewed > REVIEW_EVERY.toNanos()) {
                replay.record();
                boolean asFound = subscriber.ledger().position(id).equals(Optional.of(from.at(replay.recorded())))
                        && subscriber.schemaVersion(roster.live()).equals(schema);
                subscriber.rollback();
                if (!asFound) {
                    return;
                }
                reviewed = System.nanoTime();
            }
            feed.acknowledge(id.name(), replay.recorded());
            status.accept(last -> replay.latency()
                    .map(latency ->
                            new AgentStatus(state, replay.passed(), null, latency.logMicros(), latency.storeMicros()))
                    .orElseGet(
                            () -> new AgentStatus(state, replay.passed(), null, last.logMicros(), last.storeMicros())));
            arrived.forEach(this::release);
            if (!applied) {
                feed.checkAlive();
                bell.await(REVIEW_EVERY);
            }
        }
    }

    private void release(DistributionAgent.Waiter waiter) {
        waiters.remove(waiter);
        waiter.arrived().complete(null);
    }

    private Replay replay(List<Copy> copies, Position from, Replay.Checkpoint checkpoint) {
        List<Target> targets = copies.stream()
                .map(copy -> new Target(subscriber, copy, assignment.existing(copy)))
                .toList();
        return new Replay(
                feed,
                subscriber,
                new Applier(subscriber, targets, assignment.limit()),
                checkpoint,
                from,
                assignment.mostBytes());
    }

    private void move(long from, long to, List<String> route) {
        subscriber.move(id, from, to, route);
    }

    private void report(AgentStatus.State state) {
        status.accept(last -> last.in(state, null));
    }
}

package dev.offprint.core.apply;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.ManualSnapshot;
import dev.offprint.core.snapshot.Reveal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A distribution agent's work over one connection to its subscriber. All that it knows comes from the subscriber's
 * ledger, so a session after a crash, or after the subscriber was restored from a backup, is like any other.
 *
 * <p>Articles that need a snapshot are loaded aside while the live ones go on. Then live and staged tables are each
 * brought to exactly the same place, the latest that any has reached, and there the staged ones appear.
 */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final Duration REVIEW_EVERY = Duration.ofSeconds(1);
    private static final Duration AFTER_GIVING_WAY = Duration.ofSeconds(1);

    private final DistributionAgent agent;
    private final Assignment assignment;
    private final AgentId id;
    private final Feed feed;
    private final Subscriber subscriber;
    private final Synchronizer synchronizer;
    private final Lifetime lifetime;
    private String gaveWay = "";

    Session(DistributionAgent agent, Feed feed, Subscriber subscriber, Lifetime lifetime) {
        this.agent = agent;
        this.assignment = agent.assignment;
        this.id = assignment.id();
        this.feed = feed;
        this.subscriber = subscriber;
        this.synchronizer = new Synchronizer(agent, feed, subscriber);
        this.lifetime = lifetime;
    }

    void run() {
        while (true) {
            lifetime.check();
            Roster roster = Roster.settle(assignment, feed, subscriber);
            Position position = roster.live().isEmpty() ? null : position(roster);
            subscriber.commit();
            Map<String, Instant> deferred = synchronizer.deferred(roster);
            List<Copy> exported = roster.aside(Copy.State.EXPORTED);
            List<Article> due = exported.isEmpty() ? synchronizer.next(roster, deferred.keySet()) : List.of();
            List<Copy> staged = roster.aside(Copy.State.STAGED);
            feed.expect(id.name(), !due.isEmpty());
            Map<String, String> waiting = waiting(exported, deferred);
            agent.report(
                    last -> last.noting(waiting, roster.inventory() == null ? last.leftOver() : roster.leftOver()));
            if (!exported.isEmpty()) {
                awaitUser(waiting);
            } else if (!due.isEmpty()
                    && (staged.isEmpty() || due.get(0).subscription().sync() == Subscription.Sync.AUTOMATIC)) {
                synchronize(roster, position, due);
            } else if (!staged.isEmpty()) {
                reveal(roster, position, staged);
            } else {
                release(roster, position);
                Instant wake = deferred.values().stream()
                        .min(Comparator.naturalOrder())
                        .orElse(Instant.MAX);
                follow(roster, position, AgentStatus.State.REPLICATING, wake, () -> isOutdated(roster));
            }
        }
    }

    private Position position(Roster roster) {
        Optional<Position> position = subscriber.ledger().position(id);
        String gap = position.isEmpty()
                ? "its subscriber has lost its position"
                : feed.gapAfter(position.get()).orElse(null);
        List<Copy> broken = gap != null
                ? roster.live()
                : roster.live().stream().filter(copy -> !feed.covers(copy)).toList();
        if (!broken.isEmpty()) {
            String names = broken.stream()
                    .map(Copy::subscription)
                    .distinct()
                    .sorted()
                    .collect(joining("` and `offprint reinitialize "));
            throw ReplicationException.stop(requireNonNullElse(
                            gap,
                            "table " + broken.get(0).table().name()
                                    + " was dropped from replication since it was copied")
                    + ". Run `offprint reinitialize " + names + "` to copy the tables again");
        }
        return position.orElseThrow();
    }

    private Map<String, String> waiting(List<Copy> exported, Map<String, Instant> deferred) {
        Map<String, String> waiting = new HashMap<>();
        deferred.forEach((name, due) -> waiting.put(
                name,
                "its snapshot is scheduled for "
                        + due.atZone(ZoneId.systemDefault()).toOffsetDateTime()));
        if (!exported.isEmpty()) {
            Subscription manual = assignment.of(exported.get(0));
            assignment
                    .subscriptions()
                    .forEach(each -> waiting.put(
                            each.name(),
                            "it shares its agent with subscription \"" + manual.name()
                                    + "\", which waits for a manual snapshot"));
            waiting.put(manual.name(), ManualSnapshot.instructions(manual, subscriber));
        }
        return waiting;
    }

    /** Only a request ends this, by starting the agent anew. */
    private void awaitUser(Map<String, String> waiting) {
        agent.report(AgentStatus.State.REPLICATING);
        while (true) {
            lifetime.check();
            agent.waiters.forEach(waiter -> agent.release(
                    waiter,
                    new ReplicationException(
                            ReplicationException.Kind.WAITING, waiting.getOrDefault(waiter.subscription(), ""), null)));
            agent.bell.await(REVIEW_EVERY);
        }
    }

    /** Lets the store and the log reader know that nothing more than the live copies is needed. */
    private void release(Roster roster, @Nullable Position position) {
        if (roster.inventory() != null) {
            assignment
                    .subscriptions()
                    .forEach(subscription -> feed.claim(subscription.name(), roster.demands(subscription)));
            if (position != null) {
                feed.acknowledge(id.name(), position.place());
            }
            feed.releaseSnapshots(id.name());
        }
    }

    private boolean isOutdated(Roster roster) {
        return feed.knownInventory()
                .filter(known -> !known.equals(roster.inventory()))
                .isPresent();
    }

    private void synchronize(Roster roster, @Nullable Position position, List<Article> articles) {
        agent.report(AgentStatus.State.SNAPSHOTTING);
        CompletableFuture<Void> aside = CompletableFuture.completedFuture(null);
        try (Lifetime loading = lifetime.child()) {
            Consumer<Lifetime> work = synchronizer.prepare(roster, articles);
            if (position == null || !synchronizer.runsAside(articles)) {
                work.accept(loading);
            } else {
                aside = Threads.start("snapshot for " + id.name(), () -> work.accept(loading))
                        .whenComplete((result, failure) -> agent.bell.ring());
                follow(roster, position, AgentStatus.State.SNAPSHOTTING, Instant.MAX, aside::isDone);
                lifetime.await(aside);
            }
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.BUSY) {
                throw e;
            }
            Threads.awaitEnd(aside);
            giveWay(roster, position != null, e);
        } finally {
            Threads.awaitEnd(aside);
        }
    }

    /** A snapshot that has to wait must not hold up the live tables. */
    private void giveWay(Roster roster, boolean hasLive, ReplicationException cause) {
        if (!cause.message().equals(gaveWay)) {
            gaveWay = cause.message();
            LOG.warn(
                    "{}: {}; trying again",
                    roster.missing().get(0).subscription().name(),
                    gaveWay);
        }
        subscriber.rollback();
        follow(
                roster,
                hasLive ? position(roster) : null,
                AgentStatus.State.SNAPSHOTTING,
                Instant.now().plus(AFTER_GIVING_WAY),
                () -> false);
        feed.look();
    }

    private void reveal(Roster roster, @Nullable Position position, List<Copy> staged) {
        agent.report(AgentStatus.State.SNAPSHOTTING);
        Comparator<Position> byPlace = Comparator.comparingLong(Position::place);
        Position earliest = staged.stream().map(Copy::position).min(byPlace).orElseThrow();
        Position meeting = Stream.concat(
                        Stream.concat(staged.stream(), roster.live().stream()).map(Copy::position),
                        Stream.ofNullable(position))
                .max(byPlace)
                .orElseThrow();
        if (earliest.place() < meeting.place()) {
            Replay.Checkpoint remember = (from, to, route) -> staged.stream()
                    .filter(copy -> copy.position().place() < to)
                    .forEach(copy -> subscriber.ledger().put(copy.at(meeting.at(to))));
            bringTo(meeting, replay(staged, earliest, remember));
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
        new Reveal(id, subscriber, assignment::of)
                .staged(staged.stream().map(copy -> copy.at(meeting)).toList());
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
                agent.bell.await(REVIEW_EVERY);
            }
        }
    }

    /** Applies what comes until a time, or something else is to be done, or the subscriber is no longer as it was found. */
    private void follow(
            Roster roster,
            @Nullable Position from,
            AgentStatus.State state,
            Instant until,
            BooleanSupplier interrupted) {
        Replay replay = from == null ? null : replay(roster.live(), from, this::move);
        String schema = subscriber.schemaVersion(roster.live());
        subscriber.rollback();
        long reviewed = System.nanoTime();
        while (Instant.now().isBefore(until)) {
            lifetime.check();
            // Taken first, so that whatever a waiter saw before it came is seen below.
            List<Agent.Waiter> waiting = agent.waiters.isEmpty()
                    ? List.of()
                    : agent.waiters.stream()
                            .filter(waiter -> roster.isComplete(waiter.subscription()))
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
                feed.acknowledge(id.name(), replay.recorded());
            }
            agent.report(last ->
                    replay == null ? last.in(state, null) : last.in(state, null).at(replay.passed(), replay.latency()));
            waiting.forEach(waiter -> agent.release(waiter, null));
            if (!applied) {
                feed.checkAlive();
                agent.bell.awaitUntil(until, REVIEW_EVERY);
            }
        }
    }

    private boolean isAsFound(Roster roster, Replay replay, Position from, String schema) {
        replay.record();
        boolean asFound = subscriber.ledger().position(id).equals(Optional.of(from.at(replay.recorded())))
                && subscriber.schemaVersion(roster.live()).equals(schema);
        subscriber.rollback();
        return asFound;
    }

    private Replay replay(List<Copy> copies, Position from, Replay.Checkpoint checkpoint) {
        List<Target> targets = copies.stream()
                .map(copy -> new Target(subscriber, copy, assignment.of(copy)))
                .toList();
        return new Replay(feed, subscriber, new Applier(subscriber, targets), checkpoint, from, assignment.mostBytes());
    }

    private void move(long from, long to, List<String> route) {
        subscriber.move(id, from, to, route);
    }
}

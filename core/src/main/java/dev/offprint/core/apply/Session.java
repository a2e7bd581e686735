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
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.history.History;
import dev.offprint.core.history.Run;
import dev.offprint.core.history.Work;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ManualSnapshot;
import dev.offprint.core.snapshot.Reveal;
import dev.offprint.core.snapshot.SnapshotAgent;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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

    private static final Duration AFTER_GIVING_WAY = Duration.ofSeconds(1);

    private final DistributionAgent agent;
    private final Assignment assignment;
    private final AgentId id;
    private final Feed feed;
    private final Subscriber subscriber;
    private final Synchronizer synchronizer;
    private final Following following;
    private final Lifetime lifetime;
    private final Set<Name> vanished = new HashSet<>();
    private final Set<String> said = new HashSet<>();

    /** The subscriptions whose snapshot failed, while the live tables go on. */
    private final Map<String, ReplicationException> refused = new HashMap<>();

    /** Whether the live tables wait for the next snapshot, because the last couldn't catch up with them. */
    private boolean standsStill;

    /** It grows while snapshots keep giving way, since each attempt may hold up the publisher's users for a moment. */
    private Duration afterGivingWay = AFTER_GIVING_WAY;

    Session(DistributionAgent agent, Feed feed, Subscriber subscriber, Watchdog watchdog, Lifetime lifetime) {
        this.agent = agent;
        this.assignment = agent.assignment;
        this.id = assignment.id();
        this.feed = feed;
        this.subscriber = subscriber;
        this.synchronizer = new Synchronizer(agent, feed, subscriber);
        this.following = new Following(agent, feed, subscriber, refused, watchdog, lifetime);
        this.lifetime = lifetime;
    }

    void run() {
        while (true) {
            lifetime.check();
            Roster roster = Roster.settle(assignment, feed, subscriber);
            try {
                subscriber.destinations().resumeReshaping(id);
                serveOrRecopy(roster);
            } catch (Unapproved change) {
                assignment.journal().waitsFor(change.pending());
                throw ReplicationException.stop(change.pending().message());
            } catch (ReplicationException e) {
                List<Copy> superseded = roster.superseded(assignment);
                if (e.isTransient() || lifetime.hasEnded() || superseded.isEmpty()) {
                    throw e;
                }
                // What can't be applied to them may be the very reason for their new snapshot.
                subscriber.rollback();
                superseded.forEach(copy -> subscriber.ledger().put(copy.againFrom(Copy.State.ABANDONED)));
                subscriber.commit();
                refused.clear();
            }
        }
    }

    /** Tables that are staged go too, and the live ones wait, so that one snapshot serves all and none falls behind again. */
    private void serveOrRecopy(Roster roster) {
        try {
            serve(roster);
        } catch (Recopy stale) {
            standsStill |= new Recopying(assignment, feed, subscriber).begin(stale);
            SnapshotAgent.discard(subscriber, staged(new Holdings(id, subscriber).aside()));
        }
    }

    private void serve(Roster roster) {
        Position position = roster.live().isEmpty() ? null : position(roster);
        if (position != null) {
            // The store is about to be told of it.
            subscriber.harden();
        } else {
            feed.forgetPosition(id.name());
        }
        Set<String> deferred = synchronizer.deferred(roster);
        Set<String> excepted = new HashSet<>(deferred);
        excepted.addAll(refused.keySet());
        List<Copy> exported = roster.aside(Copy.State.EXPORTED);
        List<Article> due = exported.isEmpty() ? synchronizer.next(roster, excepted) : List.of();
        List<Copy> staged = staged(roster.aside());
        feed.expect(id.name(), !due.isEmpty());
        Map<String, AgentStatus.Wait> waiting = waiting(exported, deferred);
        agent.report(last -> last.noting(waiting, roster.inventory() == null ? last.leftOver() : roster.leftOver()));
        Optional<Halt> halt = agent.nextHalt();
        if (!exported.isEmpty()) {
            awaitUser(waiting);
        } else if (position != null && !due.isEmpty() && !roster.isTorn() && vanished.addAll(roster.vanished())) {
            // What looks like a new table may be one that was renamed, which the log will say.
            following.bringTo(position.at(feed.mark()), following.live(position));
        } else if (!due.isEmpty()
                && (staged.isEmpty() || due.get(0).subscription().sync() == Subscription.Sync.AUTOMATIC)) {
            synchronize(roster, position, due);
        } else if (!staged.isEmpty()) {
            reveal(roster, position, staged);
        } else if (halt.isPresent()) {
            new Halting(following, halt.get(), roster).serve(position);
        } else {
            release(roster, position);

            following.follow(
                    roster,
                    position,
                    AgentStatus.State.REPLICATING,
                    Instant.MAX,
                    () -> isOutdated(roster)
                            || agent.nextHalt().isPresent()
                            || (!deferred.isEmpty() && deferred.stream().anyMatch(agent::maySnapshot)));
        }
    }

    private List<Copy> staged(List<Copy> aside) {
        return aside.stream()
                .filter(copy -> copy.state() == Copy.State.STAGED && !refused.containsKey(copy.subscription()))
                .toList();
    }

    private Position position(Roster roster) {
        Optional<Position> position = subscriber.ledger().position(id);
        String gap = position.isEmpty()
                ? "its subscriber has lost its position"
                : feed.gapFor(id.name(), position.get()).orElse(null);
        List<Copy> broken = gap != null
                ? roster.live()
                : roster.live().stream()
                        .filter(copy -> !feed.covers(
                                copy.table().name(), copy.position().place()))
                        .toList();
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

    private Map<String, AgentStatus.Wait> waiting(List<Copy> exported, Set<String> deferred) {
        Map<String, AgentStatus.Wait> waiting = new HashMap<>();
        assignment.subscriptions().stream()
                .filter(each -> deferred.contains(each.name()))
                .forEach(each -> waiting.put(each.name(), AgentStatus.Wait.forSchedule(each)));
        if (!exported.isEmpty()) {
            Subscription manual = assignment.of(exported.get(0));
            assignment.subscriptions().forEach(each -> waiting.put(each.name(), AgentStatus.Wait.behind(manual)));
            waiting.put(
                    manual.name(),
                    new AgentStatus.Wait(
                            ManualSnapshot.instructions(manual, subscriber), AgentStatus.Awaited.MANUAL_SNAPSHOT));
        }
        refused.forEach((name, failure) ->
                waiting.put(name, new AgentStatus.Wait(failure.message(), AgentStatus.Awaited.MENDING)));
        return waiting;
    }

    /** Only a request ends this, by starting the agent anew. */
    private void awaitUser(Map<String, AgentStatus.Wait> waiting) {
        agent.report(AgentStatus.State.REPLICATING);
        while (true) {
            lifetime.check();
            for (Agent.Waiter waiter : agent.waiters) {
                String why = waiting.getOrDefault(
                                waiter.subscription(),
                                waiting.values().iterator().next())
                        .why();
                agent.release(
                        waiter,
                        refused.getOrDefault(
                                waiter.subscription(),
                                new ReplicationException(ReplicationException.Kind.WAITING, why, null)));
            }
            agent.bell.await(Following.REVIEW_EVERY);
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
            assignment
                    .journal()
                    .outline(
                            roster.inventory().defaultSchema(),
                            roster.holdings().held().stream()
                                    .map(copy -> Journal.Outline.of(copy.subscription(), copy.cut()))
                                    .toList());
        }
    }

    private boolean isOutdated(Roster roster) {
        Inventory known = feed.knownInventory().orElse(null);
        return known != null && !Objects.equals(known, roster.inventory());
    }

    private void synchronize(Roster roster, @Nullable Position position, List<Article> articles) {
        agent.report(AgentStatus.State.SNAPSHOTTING);
        roster.warnings().forEach(warning -> warnOnce(warning.text()));
        Position flowing = roster.isTorn() || standsStill ? null : position;
        boolean inLiveTables = false;
        CompletableFuture<Void> aside = CompletableFuture.completedFuture(null);
        History.Entry run =
                assignment.activity().snapshot(Work.SNAPSHOT, articles.stream().map(Article::subscription));
        try (Lifetime loading = lifetime.child()) {
            SnapshotReader.Order order = synchronizer.prepare(roster, articles);
            Consumer<Position> drain = place -> following.bringTo(place, following.live(position(roster)));
            CompletableFuture<SnapshotReader> snapshot = new CompletableFuture<>();
            Runnable work = () -> snapshot.complete(synchronizer.take(articles, order, drain, loading));
            if (flowing == null || !synchronizer.runsAside(articles)) {
                work.run();
            } else {
                aside = Threads.start("snapshot for " + id.name(), work)
                        .whenComplete((result, failure) -> agent.bell.ring());
                inLiveTables = true;
                Position from = flowing;
                do {
                    following.follow(roster, from, AgentStatus.State.SNAPSHOTTING, Instant.MAX, aside::isDone);
                    from = position(roster);
                } while (!aside.isDone()
                        && new Holdings(id, subscriber)
                                .held().stream()
                                        .noneMatch(copy -> copy.cut().drift().pending()));
                subscriber.rollback();
                inLiveTables = false;
                lifetime.await(aside);
            }
            if (order.settings().bindsPublisher()
                    && articles.get(0).subscription().sync() == Subscription.Sync.AUTOMATIC) {
                reveal(
                        roster,
                        position == null ? null : position(roster),
                        staged(new Holdings(id, subscriber).aside()));
            }
            snapshot.join().finish();
            run.end(null);
            afterGivingWay = AFTER_GIVING_WAY;
        } catch (ReplicationException e) {
            Threads.awaitEnd(aside);
            run.endAttempt(e, lifetime);
            if (e.kind() == ReplicationException.Kind.BUSY) {
                giveWay(roster, flowing != null, e);
            } else if (e.isTransient() || inLiveTables || flowing == null || lifetime.hasEnded()) {
                throw e;
            } else {
                refuse(articles, e);
            }
        } finally {
            Threads.awaitEnd(aside);
            run.end(Run.Outcome.INTERRUPTED, null);
        }
    }

    /** A snapshot that fails must not stop the live tables. */
    private void refuse(List<Article> articles, ReplicationException failure) {
        subscriber.rollback();
        articles.forEach(article -> refused.put(article.subscription().name(), failure));
    }

    /** A snapshot that has to wait must not hold up the live tables. */
    private void giveWay(Roster roster, boolean flowing, ReplicationException cause) {
        warnOnce(roster.missing().get(0).subscription().name() + ": " + cause.message() + "; trying again");
        subscriber.rollback();
        if (flowing) {
            following.follow(
                    roster,
                    position(roster),
                    AgentStatus.State.SNAPSHOTTING,
                    Instant.now().plus(afterGivingWay),
                    () -> false);
        } else {
            lifetime.sleep(afterGivingWay);
        }
        afterGivingWay = Collections.min(List.of(afterGivingWay.multipliedBy(5).dividedBy(4), Duration.ofMinutes(1)));
        feed.look();
    }

    private void warnOnce(String warning) {
        if (said.add(warning)) {
            LOG.warn("{}", warning);
        }
    }

    /** A table that joined in the middle of a transaction would miss the commands that are done. */
    private Position pastPart(Position position) {
        return position.at(
                Math.max(position.place(), subscriber.ledger().part(id).place()));
    }

    private void reveal(Roster roster, @Nullable Position position, List<Copy> staged) {
        agent.report(AgentStatus.State.SNAPSHOTTING);
        Comparator<Position> byPlace = Comparator.comparingLong(Position::place);
        Position earliest = staged.stream().map(Copy::position).min(byPlace).orElseThrow();
        Position meeting = Stream.concat(
                        Stream.concat(staged.stream(), roster.live().stream()).map(Copy::position),
                        Stream.ofNullable(position).map(this::pastPart))
                .max(byPlace)
                .orElseThrow();
        Optional.ofNullable(position).ifPresent(live -> feed.acknowledge(id.name(), live.place()));
        feed.narrowSnapshots(
                id.name(),
                new Holdings(id, subscriber)
                        .aside().stream()
                                .mapToLong(copy -> copy.position().place())
                                .reduce(earliest.place(), Math::min));
        if (earliest.place() < meeting.place()) {
            Delivery.Checkpoint remember = (from, to, route) -> staged.stream()
                    .filter(copy -> copy.position().place() < to)
                    .forEach(copy -> subscriber.ledger().put(copy.at(meeting.at(to))));
            following.bringTo(meeting, following.replay(staged, earliest, remember));
        }
        if (position == null) {
            subscriber.ledger().setPosition(id, meeting);
            subscriber.route(List.of(meeting.publisher()));
        } else {
            boolean behind = position.place() < meeting.place();
            // Until the staged tables appear, a torn set of tables is right only where it stands.
            Replay live =
                    behind && roster.isTorn() ? following.bringAtOnce(meeting, position) : following.live(position);
            if (behind && !roster.isTorn()) {
                following.bringTo(meeting, live);
            }
            subscriber.move(id, live.recorded(), meeting.place(), List.of(meeting.publisher()));
        }
        new Reveal(id, subscriber, assignment::of)
                .staged(staged.stream().map(copy -> copy.at(meeting)).toList());
        subscriber.commit();
        standsStill = false;
    }
}

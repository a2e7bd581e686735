package dev.offprint.core.events;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.apply.Watchdog;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.history.History;
import dev.offprint.core.history.Run;
import dev.offprint.core.history.Work;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Position;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An event agent's work through one open sink. All that it knows comes from the sink's progress, so a session after a crash is
 * like any other.
 *
 * <p>An article starts at a snapshot's position. The others are delivered up to exactly there, then the snapshot's rows are, and
 * then all go on together.
 */
final class EventSession {
    private static final Logger LOG = LoggerFactory.getLogger(EventSession.class);
    private static final Duration REVIEW_EVERY = Duration.ofSeconds(1);

    private final EventAgent agent;
    private final Assignment assignment;
    private final Subscription subscription;
    private final String name;
    private final Feed feed;
    private final Sink sink;
    private final Watchdog watchdog;
    private final Dispatch.Care care;
    private final Lifetime lifetime;
    private final Lineups lineups;
    private final Reads reads;
    private final Set<String> said = new HashSet<>();

    /** Null before the first snapshot, or when the user has asked to start again after a loss. */
    private @Nullable Dispatch dispatch;

    /** Whether consumers may have rows that no lineup knows of. */
    private boolean lost;

    EventSession(
            EventAgent agent,
            Assignment assignment,
            Feed feed,
            Sink sink,
            Watchdog watchdog,
            Dispatch.Care care,
            Lifetime lifetime) {
        this.agent = agent;
        this.assignment = assignment;
        this.subscription = assignment.subscriptions().get(0);
        this.name = assignment.id().name();
        this.feed = feed;
        this.sink = sink;
        this.watchdog = watchdog;
        this.care = care;
        this.lifetime = lifetime;
        lineups = new Lineups(assignment.journal());
        reads = new Reads(subscription, lifetime);
    }

    void run() {
        resume();
        while (true) {
            lifetime.check();
            Dispatch current = dispatch;
            Lineup lineup = current == null ? Lineup.EMPTY : current.lineup();
            Inventory inventory = inventory(current);
            Optional<Lineups.Request> request = request(lineup);
            Wishes wishes = inventory == null
                    ? new Wishes(List.of(), List.of(), List.of())
                    : Wishes.of(
                            subscription,
                            inventory,
                            lineup,
                            arrival -> request.filter(asked -> asked.covers(arrival))
                                    .isPresent());
            Finding.refuseProblems(wishes.findings());
            feed.expect(name, !wishes.due().isEmpty() && lineup.reads().isEmpty());
            if (current != null && !lineup.reads().isEmpty()) {
                agent.say(AgentStatus.State.SNAPSHOTTING, current);
                reads.deliver(current, sink, wishes::changes);
            } else if (current != null && !wishes.unwanted().isEmpty()) {
                end(current, wishes.unwanted());
            } else if (inventory != null && !wishes.due().isEmpty()) {
                wishes.findings().stream()
                        .map(Finding::text)
                        .filter(said::add)
                        .forEach(warning -> LOG.warn("{}", warning));
                start(
                        wishes.due(),
                        inventory,
                        lineup,
                        request.map(Lineups.Request::token).orElse(lineup.heeded()));
            } else {
                follow(inventory);
            }
        }
    }

    private Optional<Lineups.Request> request(Lineup lineup) {
        Optional<Lineups.Request> request = lineups.request();
        if (request.filter(asked -> asked.token().equals(lineup.heeded())).isPresent()) {
            lineups.heeded();
            return Optional.empty();
        }
        return request;
    }

    /** What the store already has can go on while the publisher is down. */
    private @Nullable Inventory inventory(@Nullable Dispatch current) {
        try {
            return feed.inventory();
        } catch (ReplicationException e) {
            if (!e.isTransient() || current == null) {
                throw e;
            }
            return null;
        }
    }

    private void resume() {
        boolean afresh =
                lineups.request().filter(asked -> asked.articles().isEmpty()).isPresent();
        // Before it is taken over, since its owner may be alive.
        sink.peek().filter(found -> !afresh).flatMap(this::foreign).ifPresent(this::refuse);
        Progress progress = sink.begin().orElse(null);
        if (progress == null) {
            lost = agent.hadPosition() || afresh;
            if (lost && !afresh) {
                refuse("its subscriber has lost its position");
            }
            feed.forgetPosition(name);
            return;
        }
        Optional<Lineup> known = lineups.get(progress.lineup());
        Lineup lineup = known.orElse(Lineup.EMPTY);
        Optional<String> gap = foreign(progress)
                .or(() -> feed.gapFor(name, progress.position()))
                .or(() -> known.isPresent() ? uncovered(lineup) : Optional.of("the store doesn't know its articles"))
                .or(() -> afresh ? damageAfter(progress.position()) : Optional.empty());
        lost = gap.isPresent();
        if (!lost) {
            sink.prepare(lineup.defaultSchema(), lineup.open());
            dispatch = new Dispatch(assignment, feed, sink, watchdog, care, progress, lineup);
        } else if (!afresh) {
            refuse(gap.orElseThrow());
        }
    }

    /** Tells of an article that is still wanted, and whose changes the store hasn't kept all along. */
    private Optional<String> uncovered(Lineup lineup) {
        return lineup.members().stream()
                .filter(member -> member.state() != Lineup.State.CLOSED
                        && !feed.covers(member.cut().source().name(), member.since()))
                .filter(member -> !Wishes.of(subscription, feed.inventory(), lineup, arrival -> false)
                        .unwanted()
                        .contains(member))
                .map(member ->
                        "table " + member.cut().source().name() + " was dropped from replication since it started")
                .findFirst();
    }

    /** What waits is delivered before a new snapshot, so a record that can't be read would stop that too. */
    private Optional<String> damageAfter(Position position) {
        try {
            long head = feed.head();
            Feed.Reader waiting = feed.read(position.place());
            while (waiting.before(head) < head) {
                lifetime.check();
                waiting.advance();
            }
            return Optional.empty();
        } catch (ReplicationException e) {
            if (e.isTransient() || lifetime.hasEnded()) {
                throw e;
            }
            return Optional.of(e.message());
        }
    }

    private Optional<String> foreign(Progress progress) {
        return Optional.of(progress.agent())
                .filter(other -> !other.equals(assignment.id()))
                .map(other ->
                        "server \"%s\" was delivered to under this name from the store %s, which was lost, or by another distributor or subscription"
                                .formatted(subscription.server(), other.store()));
    }

    private void refuse(String cause) {
        throw ReplicationException.stop(
                cause + ". Run `offprint reinitialize " + subscription.name() + "` to start its articles again");
    }

    private void end(Dispatch current, List<Lineup.Member> unwanted) {
        Event.Source source = Event.Source.outsideLog(current.passed());
        unwanted.forEach(member ->
                current.add(new Event.Ended(member.cut(), false, null, new Event.Stamp(source, 0, 0, false))));
        // They are remembered, since consumers still have their rows if they come back.
        current.commit(
                current.lineup()
                        .with(current.lineup().members().stream()
                                .map(member -> unwanted.contains(member) ? member.in(Lineup.State.CLOSED) : member)
                                .toList()),
                current.passed());
    }

    private void start(List<Inventory.Published> due, Inventory inventory, Lineup before, String heeded) {
        agent.say(AgentStatus.State.SNAPSHOTTING, dispatch);
        Starting starting = new Starting(assignment, feed, sink, due, before, lost);
        History.Entry run = assignment.activity().snapshot(Work.SNAPSHOT, Stream.of(subscription));
        try (Lifetime reading = lifetime.child();
                SnapshotReader snapshot = feed.snapshot(name, starting.prepare(inventory), reading)) {
            Starting.Taken taken = starting.take(snapshot, reads);
            snapshot.conclude();
            snapshot.finish();
            reading.close();
            Position position = snapshot.position();
            Dispatch current = dispatch != null
                    ? dispatch
                    : new Dispatch(
                            assignment,
                            feed,
                            sink,
                            watchdog,
                            care,
                            new Progress(assignment.id(), position, "", Progress.Part.NONE),
                            Lineup.EMPTY);
            current.replacing(due.stream().map(Inventory.Published::arrival).collect(toSet()));
            feed.acknowledge(name, current.progress().position().place());
            feed.narrowSnapshots(name, position.place());
            bringTo(current, position.place());
            current.replacing(Set.of());
            starting.commit(current, taken, position.place(), inventory.defaultSchema(), heeded);
            feed.forgetPosition(name);
            dispatch = current;
            lost = false;
            run.end(null);
        } catch (ReplicationException e) {
            run.endAttempt(e, lifetime);
            throw e;
        } finally {
            run.end(Run.Outcome.INTERRUPTED, null);
        }
    }

    private void bringTo(Dispatch current, long place) {
        feed.need(place);
        while (current.passed() < place) {
            lifetime.check();
            boolean stored = feed.head() >= place;
            if (!current.step(place)) {
                if (stored) {
                    return;
                }
                // A full store may need this room for the very log that is waited for.
                current.record();
                feed.acknowledge(name, current.progress().position().place());
                feed.checkAlive();
                agent.pause(REVIEW_EVERY);
            }
        }
    }

    /** Returns when the articles are to be looked at again. */
    private void follow(@Nullable Inventory inventory) {
        Dispatch current = dispatch;
        if (current != null && inventory != null) {
            List<Cut> open = current.lineup().open();
            List<Demand> demands = open.stream()
                    .map(cut -> Wishes.demand(cut, subscription.deliver()))
                    .toList();
            feed.claim(subscription.name(), demands);
            agent.widenOnce(feed, demands);
            feed.acknowledge(name, current.progress().position().place());
            feed.releaseSnapshots(name);
            assignment
                    .journal()
                    .outline(
                            inventory.defaultSchema(),
                            open.stream()
                                    .map(cut -> Journal.Outline.of(subscription.name(), cut))
                                    .toList());
        }
        long reviewed = System.nanoTime();
        while (true) {
            lifetime.check();
            // Taken first, so that whatever a waiter saw before it came is seen below.
            List<Agent.Waiter> waiting = agent.waiting();
            if (feed.knownInventory().filter(known -> !known.equals(inventory)).isPresent()) {
                return;
            }
            long head = waiting.isEmpty() ? 0 : feed.head();
            boolean busy = current != null && current.step(agent.horizon());
            if (current != null) {
                if (current.takeAltered()) {
                    if (current.lineup().members().stream()
                            .anyMatch(member -> member.state() != Lineup.State.FLOWING)) {
                        feed.look();
                    }
                    return;
                }
                long reached = busy || waiting.isEmpty() ? current.passed() : current.reached(head);
                waiting = waiting.stream()
                        .filter(waiter -> waiter.place() <= reached)
                        .toList();
                if (!waiting.isEmpty() || System.nanoTime() - reviewed > REVIEW_EVERY.toNanos()) {
                    feed.gapAfter(current.progress().position()).ifPresent(this::refuse);
                    current.record();
                    boolean more = sink.tidy();
                    waiting = more && !busy && assignment.onDemand() ? List.of() : waiting;
                    reviewed = more && !busy ? reviewed : System.nanoTime();
                    busy |= more;
                }
                feed.acknowledge(name, current.progress().position().place());
            }
            agent.say(AgentStatus.State.REPLICATING, current);
            waiting.forEach(agent::arrived);
            if (!busy) {
                feed.checkAlive();
                agent.pause(REVIEW_EVERY);
            }
        }
    }
}

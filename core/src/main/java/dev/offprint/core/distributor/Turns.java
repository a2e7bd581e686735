package dev.offprint.core.distributor;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Activity;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.cluster.Roll;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Source;
import dev.offprint.core.history.History;
import dev.offprint.core.history.Run;
import dev.offprint.core.history.Work;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.validate.TableVerdict;
import dev.offprint.core.validate.Verdict;
import dev.offprint.core.validate.Verdicts;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * One run of a task that the agents carry out, on the calling thread. Each returns what to tell the user.
 *
 * @param wanted ends when whoever asked has cancelled it
 * @param lifetime ends with that, or with the process
 */
record Turns(DistributionStore store, Agents agents, Lifetime wanted, Lifetime lifetime) {

    /** Waits for a subscription, and hurries none of its schedules. */
    List<String> await(Subscription subscription) {
        long mark = subscription.isRefresh() ? 0 : source(subscription).mark();
        if (!agents.lending().await(subscription, mark, lifetime)) {
            lifetime.await(agents.asking().catchUp(subscription, mark));
        }
        return arrived(subscription);
    }

    /** Does what {@code sync} would for a subscription, whatever its schedules say. */
    List<String> sync(Subscription subscription) {
        if (subscription.isRefresh()) {
            return refresh(subscription);
        }
        agents.start(List.of(subscription));
        long mark = source(subscription).mark();
        agents.asking().allowUpTo(subscription, mark);
        try (Lifetime.Registration ignored = allowSnapshot(subscription)) {
            lifetime.await(agents.asking().catchUp(subscription, mark));
        }
        return arrived(subscription);
    }

    /** The log reader's own run is in the history. */
    List<String> read(Server publisher) {
        Source source = agents.source(publisher);
        if (!source.isCaptured()) {
            return List.of(publisher + ": no subscription needs its log yet");
        }
        try (Lifetime.Registration ignored = source.reading().keepAwake()) {
            source.startReading();
            lifetime.await(source.stored(source.mark()));
        }
        return List.of(publisher + ": its log is in the store");
    }

    /** Applies what the store has now to the tables that are live. */
    List<String> distribute(Subscription subscription) {
        agents.start(List.of(subscription));
        Supplier<List<String>> work = () -> {
            Source source = source(subscription);
            long head = source.head();
            agents.asking().allowUpTo(subscription, head);
            try {
                lifetime.await(agents.asking().ask(subscription, agent -> agent.catchUp(Agent.LIVE_TABLES, head)));
            } finally {
                if (wanted.hasEnded()) {
                    agents.agentOf(subscription.agent()).ifPresent(Agent::hold);
                }
            }
            return List.of(subscription.name() + ": it has all that the store had");
        };
        // An agent with no schedule has a run of its own, for as long as it lives.
        return agents.agentOf(subscription.agent())
                        .filter(agent -> agent.horizon() == Long.MAX_VALUE)
                        .isEmpty()
                ? recorded(agents.hiring().activity(subscription).distribution(List.of(subscription)), work)
                : work.get();
    }

    /** A snapshot that is taken is in the history by its agent's hand, and a run that needs none by this one. */
    List<String> snapshot(Subscription subscription) {
        Activity activity = agents.hiring().activity(subscription);
        long before = activity.snapshots();
        History.Entry run =
                agents.history().tentative(List.of(Work.SNAPSHOT.task(subscription.name())), activity::copied);
        agents.start(List.of(subscription));
        Throwable failure = null;
        try (Lifetime.Registration ignored = allowSnapshot(subscription)) {
            awaitOrUndo(subscription, agents.asking().catchUp(subscription, 0));
            return List.of(subscription.name()
                    + (activity.snapshots() == before ? ": it needs no snapshot" : ": its tables are copied"));
        } catch (ReplicationException e) {
            failure = e;
            throw e;
        } finally {
            if (activity.snapshots() == before && !lifetime.hasEnded()) {
                run.end(failure);
            }
        }
    }

    List<String> refresh(Subscription subscription) {
        awaitOrUndo(subscription, agents.asking().refresh(subscription));
        return arrived(subscription);
    }

    List<String> cleanUp() {
        AtomicLong changes = new AtomicLong();
        return recorded(agents.history().begin(List.of(Work.CLEANUP.word()), changes::get), () -> {
            // This opens them, and only those that are open are cleaned up.
            var unused = agents.sources().withLog();
            changes.set(agents.sources().cleanUp(agents.configuration().store().retention()));
            for (String publisher : store.publishers()) {
                if (!agents.sources().holds(publisher)
                        && new Roll(store.catalog())
                                .holder(Duty.publisher(publisher))
                                .isPresent()) {
                    new Mailbox(store.catalog())
                            .ask(Request.to(Request.Verb.CLEAN_UP, publisher), () -> true, lifetime)
                            .ifPresent(lines -> changes.addAndGet(Long.parseLong(lines.get(0))));
                }
            }
            return List.of("deleted " + Amounts.count(changes.get(), "change") + " that every subscriber has");
        });
    }

    /** One publisher's part of another node's cleanup. The only line is how many changes it has deleted. */
    List<String> cleanUpForAnother(String publisher) {
        return List.of(Long.toString(agents.sources().withLog().stream()
                .filter(source -> source.name().equals(publisher))
                .mapToLong(source -> source.cleanUp(
                        Instant.now(), agents.configuration().store().retention()))
                .sum()));
    }

    /** The only line is a {@link Verdict} as JSON. */
    List<String> validate(Subscription subscription, Request request) {
        try (Lifetime.Registration ignored = agents.guests().alone(Work.VALIDATE.task(subscription.name()), lifetime)) {
            return compare(subscription, request);
        }
    }

    private List<String> compare(Subscription subscription, Request request) {
        AtomicLong rows = new AtomicLong();
        History.Entry run = agents.history().begin(List.of(Work.VALIDATE.task(subscription.name())), rows::get);
        return recorded(run, () -> {
            Verdict verdict = new Validating(store, agents, subscription, lifetime)
                    .run(request.objects(), request.verb() == Request.Verb.REPAIR, request.force());
            rows.set(verdict.tables().stream().mapToLong(TableVerdict::rows).sum());
            boolean heldBack = agents.holdbacks().reason(subscription).isPresent();
            if (!heldBack) {
                new Verdicts(store.catalog()).keep(verdict, request.objects().isEmpty());
            }
            run.end(
                    heldBack ? Run.Outcome.SKIPPED : verdict.equal() ? Run.Outcome.SUCCEEDED : Run.Outcome.FAILED,
                    verdict.fault().orElse(null));
            return List.of(Json.write(verdict));
        });
    }

    private Lifetime.Registration allowSnapshot(Subscription subscription) {
        return agents.agentOf(subscription.agent())
                .map(agent -> agent.allowSnapshot(subscription.name()))
                .orElse(() -> {});
    }

    /** Only a new start takes an agent out of a snapshot. */
    private void awaitOrUndo(Subscription subscription, CompletableFuture<Void> work) {
        try {
            lifetime.await(work);
        } finally {
            if (wanted.hasEnded() && !work.isDone()) {
                agents.stop(subscription.agent());
                agents.start();
            }
        }
    }

    private List<String> recorded(History.Entry run, Supplier<List<String>> work) {
        try {
            List<String> lines = work.get();
            run.end(null);
            return lines;
        } catch (RuntimeException e) {
            if (lifetime.hasEnded()) {
                run.end(wanted.hasEnded() ? Run.Outcome.CANCELLED : Run.Outcome.INTERRUPTED, null);
            }
            run.end(e);
            throw e;
        }
    }

    private static List<String> arrived(Subscription subscription) {
        return List.of(
                subscription.name() + ": " + Outcome.of(subscription, null).message());
    }

    private Source source(Subscription subscription) {
        return agents.source(subscription.publisher());
    }
}

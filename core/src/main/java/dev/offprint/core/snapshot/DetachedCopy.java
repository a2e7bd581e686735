package dev.offprint.core.snapshot;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.SharedSnapshot;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a subscription's articles from one snapshot, with no log. Readers see the old rows or the new. */
public final class DetachedCopy {
    private static final Logger LOG = LoggerFactory.getLogger(DetachedCopy.class);

    private DetachedCopy() {}

    /** Copies once, with no store, and leaves nothing behind but the tables. Returns how many they are. */
    public static int once(Subscription subscription, SnapshotProgress progress, Lifetime lifetime) {
        AtomicInteger copied = new AtomicInteger();
        Worker worker = new Worker("copy", Worker.Patience.BRIEF, lifetime);
        worker.start(attempt -> {
            Server from = subscription.publisher();
            // With a lifetime of its own, so that it can still tidy up after an interruption.
            try (Lifetime tidying = new Lifetime();
                    Subscriber subscriber = Engines.subscriber(subscription.server(), tidying);
                    Publisher publisher = Engines.publisher(from, attempt)) {
                // Named for the publisher, so that a second try finds what a killed one left aside.
                AgentId agent = new AgentId("copy", publisher.identity());
                try {
                    copy(
                            agent,
                            subscription,
                            publisher,
                            subscriber,
                            progress,
                            copies -> {
                                copies.forEach(copy -> subscriber.ledger().remove(copy.in(Copy.State.LIVE)));
                                copied.set(copies.size());
                            },
                            attempt);
                } finally {
                    subscriber.rollback();
                    SnapshotAgent.discard(subscriber, new Holdings(agent, subscriber).aside());
                    subscriber.ledger().uninstallIfUnused();
                }
            }
        });
        Threads.awaitEnd(worker.done());
        lifetime.check();
        lifetime.await(worker.done());
        return copied.get();
    }

    /** Replaces what the last refresh copied, and returns the destinations that are no longer articles. */
    public static List<Name> refresh(
            AgentId agent,
            Subscription subscription,
            Publisher publisher,
            SnapshotProgress progress,
            Lifetime lifetime) {
        try (Subscriber subscriber = Engines.subscriber(subscription.server(), lifetime)) {
            Set<Name> filled = new HashSet<>();
            copy(
                    agent,
                    subscription,
                    publisher,
                    subscriber,
                    progress,
                    copies -> copies.forEach(copy -> filled.add(copy.destination())),
                    lifetime);
            return new Holdings(agent, subscriber)
                    .held().stream()
                            .map(Copy::destination)
                            .filter(destination -> !filled.contains(destination))
                            .toList();
        }
    }

    private static void copy(
            AgentId agent,
            Subscription subscription,
            Publisher publisher,
            Subscriber subscriber,
            SnapshotProgress progress,
            Consumer<List<Copy>> beforeCommit,
            Lifetime lifetime) {
        // What an interruption left is of another moment, and there is no log to bring it to this one.
        SnapshotAgent.discard(subscriber, new Holdings(agent, subscriber).aside());
        Reveal.before(subscriber, subscription);
        Holdings holdings = new Holdings(agent, subscriber);
        List<Finding> findings = new ArrayList<>();
        List<Article> articles = holdings.articles(List.of(subscription), publisher.inventory(), findings);
        Finding.refuseProblems(findings);
        findings.stream()
                .filter(finding -> articles.stream()
                        .anyMatch(article -> holdings.live(article).isEmpty()))
                .forEach(finding -> LOG.warn("{}", finding.text()));
        List<Name> tables = articles.stream().map(Article::table).distinct().toList();
        Planner planner = new Planner(holdings, new Position(publisher.identity(), "", 0), findings);
        planner.refuseSelf(articles, publisher.instance());
        List<Demand> demands = planner.plan(articles, publisher.describe(tables)).stream()
                .map(copy -> copy.cut().demand())
                .toList();
        findings.addAll(publisher.checkReading(tables));
        Finding.refuseProblems(findings);
        subscriber.rollback();
        if (articles.isEmpty()) {
            return;
        }
        try (SnapshotReader snapshot = SharedSnapshot.detached(
                publisher, new SnapshotReader.Order(demands, subscription.snapshot(), false), lifetime)) {
            SnapshotAgent.stage(agent, articles, snapshot, progress, lifetime);
            snapshot.conclude();
            subscriber.route(List.of(publisher.identity()));
            List<Copy> staged = new Holdings(agent, subscriber).aside();
            new Reveal(agent, subscriber, copy -> subscription).staged(staged);
            beforeCommit.accept(staged);
            subscriber.commit();
            snapshot.finish();
        }
    }
}

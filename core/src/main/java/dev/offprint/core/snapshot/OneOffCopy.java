package dev.offprint.core.snapshot;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Threads;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a publication once, with no log and no store, and leaves nothing behind but the tables. */
public final class OneOffCopy {
    private static final Logger LOG = LoggerFactory.getLogger(OneOffCopy.class);

    private OneOffCopy() {}

    /** Returns how many tables it copied. */
    public static int run(Subscription subscription, ValueLimit limit, SnapshotProgress progress, Lifetime lifetime) {
        AtomicInteger copied = new AtomicInteger();
        Worker worker = new Worker("copy", Worker.Patience.BRIEF, lifetime);
        worker.start(attempt -> copied.set(attempt(subscription, limit, progress, attempt)));
        Threads.awaitEnd(worker.done());
        lifetime.check();
        lifetime.await(worker.done());
        return copied.get();
    }

    private static int attempt(
            Subscription subscription, ValueLimit limit, SnapshotProgress progress, Lifetime lifetime) {
        Server from = subscription.publication().server();
        Server to = subscription.server();
        // Its own lifetime, so that it can still tidy up after an interruption.
        try (Lifetime tidying = new Lifetime();
                Subscriber subscriber = Engines.subscribing(to).subscriber(to, tidying);
                Publisher publisher = Engines.publishing(from).publisher(from, lifetime)) {
            // Named for the publisher, so that a second try finds what a killed one left aside.
            AgentId agent = new AgentId("copy", publisher.identity());
            try {
                Holdings holdings = new Holdings(agent, subscriber);
                SnapshotAgent.discard(subscriber, holdings.staged());
                List<Finding> findings = new ArrayList<>();
                Inventory inventory = Inventory.of(publisher);
                List<Name> copyable = inventory.candidates().stream()
                        .filter(Publisher.Candidate::copyable)
                        .map(Publisher.Candidate::name)
                        .toList();
                List<Article> articles =
                        holdings.articles(List.of(subscription), inventory.including(copyable), findings);
                Finding.refuseProblems(findings);
                findings.forEach(finding -> LOG.warn("{}", finding.text()));
                subscriber.rollback();
                try (Snapshot snapshot = publisher.detachedSnapshot(
                        articles.stream().map(Article::table).toList(), lifetime)) {
                    new SnapshotAgent(to, limit, progress)
                            .stage(agent, articles, snapshot, new Position(publisher.identity(), "", 0), lifetime);
                }
                List<Copy> staged = new Holdings(agent, subscriber).staged();
                SnapshotAgent.reveal(subscriber, holdings, staged);
                staged.forEach(copy -> subscriber.ledger().remove(copy.in(Copy.State.LIVE)));
                subscriber.commit();
                return staged.size();
            } finally {
                subscriber.rollback();
                SnapshotAgent.discard(subscriber, new Holdings(agent, subscriber).staged());
                subscriber.ledger().uninstallIfUnused();
            }
        }
    }
}

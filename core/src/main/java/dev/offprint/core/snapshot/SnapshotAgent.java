package dev.offprint.core.snapshot;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.SnapshotSettings;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and fills a subscriber's tables.
 *
 * <p>Each table is loaded aside, and entered in the ledger in the transaction that finishes it. So tables load in
 * parallel and an interruption keeps those that are done, and yet no reader sees one table without the others: they
 * all appear in one later transaction, once they stand at the same position.
 */
public final class SnapshotAgent {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotAgent.class);

    private static final long LEAST_ROWS_PER_RANGE = 50_000;

    private final Server server;
    private final SnapshotSettings settings;
    private final SnapshotReader snapshot;
    private final Deque<ReplicationException> failures = new ConcurrentLinkedDeque<>();

    private long allRows;

    private SnapshotAgent(Subscription subscription, SnapshotReader snapshot) {
        this.server = subscription.server();
        this.settings = subscription.snapshot();
        this.snapshot = snapshot;
    }

    /** How a snapshot's tables are to be copied; refuses them all if one can't be. */
    public static List<Copy> plan(Holdings holdings, List<Article> articles, SnapshotReader snapshot) {
        List<Finding> findings = new ArrayList<>();
        List<Copy> copies = new Planner(holdings, snapshot.position(), findings).plan(articles, snapshot.tables());
        for (int i = 0; i < copies.size(); i++) {
            Copy copy = copies.get(i);
            boolean asksNobody = articles.get(i).subscription().ddl().equals(Ddl.USUAL)
                    && copy.placement().followsArticle();
            if (!asksNobody
                    && holdings.stale(articles.get(i))
                            .filter(stale -> !stale.cut()
                                    .source()
                                    .fields()
                                    .equals(copy.cut().source().fields()))
                            .isPresent()) {
                throw ReplicationException.busy("table " + copy.table().name() + " was altered as its snapshot began");
            }
        }
        Finding.refuseProblems(findings);
        // A refresh would say the same every time.
        if (!articles.get(0).subscription().isRefresh() || holdings.held().isEmpty()) {
            findings.forEach(finding -> LOG.warn("{}", finding.text()));
        }
        return copies;
    }

    /**
     * Loads articles aside, whose subscriptions have the same settings. A table that has to give way doesn't stop the
     * others; this fails as busy afterwards.
     */
    public static void stage(
            AgentId agent,
            List<Article> articles,
            SnapshotReader snapshot,
            SnapshotProgress progress,
            Lifetime lifetime) {
        new SnapshotAgent(articles.get(0).subscription(), snapshot).stage(agent, articles, progress, lifetime);
    }

    private void stage(AgentId agent, List<Article> articles, SnapshotProgress progress, Lifetime lifetime) {
        List<Copy> copies;
        int parallelism;
        try (Subscriber subscriber = Engines.subscriber(server, lifetime)) {
            copies = plan(new Holdings(agent, subscriber), articles, snapshot);
            subscriber.ledger().install();
            subscriber.destinations().prepare(copies);
            parallelism = Math.min(copies.size(), subscriber.destinations().parallelism());
        }
        allRows = copies.stream()
                .mapToLong(copy -> snapshot.estimatedRows(copy.table().name()))
                .sum();
        // The largest first, so that no session is left alone with it at the end.
        Queue<Copy> queue = copies.stream()
                .sorted(Comparator.comparingLong(
                        copy -> -snapshot.estimatedRows(copy.table().name())))
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        try (SnapshotProgress.Meter meter =
                        progress.begin(server.name(), copies.stream().map(Copy::cut), snapshot);
                Lifetime loading = lifetime.child()) {
            IntStream.range(0, parallelism)
                    .mapToObj(number -> Threads.start("snapshot for " + server, () -> work(queue, meter, loading)))
                    .toList()
                    .forEach(Threads::awaitEnd);
        }
        lifetime.check();
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
    }

    private void work(Queue<Copy> queue, SnapshotProgress.Meter meter, Lifetime loading) {
        while (!queue.isEmpty() && !loading.hasEnded()) {
            try (Lifetime session = loading.child();
                    Subscriber subscriber = Engines.subscriber(server, session)) {
                for (Copy copy = queue.poll(); copy != null; copy = queue.poll()) {
                    load(subscriber, copy, meter, session);
                }
            } catch (RuntimeException | Error thrown) {
                ReplicationException failure = ReplicationException.of(thrown);
                if (failure.kind() == ReplicationException.Kind.BUSY) {
                    failures.addLast(failure);
                } else if (!loading.hasEnded()) {
                    failures.addFirst(failure);
                    loading.close();
                }
            }
        }
    }

    private void load(Subscriber subscriber, Copy copy, SnapshotProgress.Meter meter, Lifetime session) {
        try {
            // First, since on some engines creating a table commits.
            subscriber.ledger().put(copy.in(Copy.State.LOADING));
            subscriber.destinations().createStaging(copy);
            int ranges = subscriber.destinations().teamwork().isPresent() ? ranges(copy) : 1;
            Optional<Snapshot.Divided> divided =
                    ranges > 1 ? snapshot.divided(copy.table().name()) : Optional.empty();
            long rows;
            if (divided.isPresent()) {
                rows = loadInRanges(subscriber, copy, divided.get(), ranges, meter, session);
            } else {
                RowSink sink = new Committing(
                        subscriber, () -> subscriber.destinations().load(copy, encoding(copy), settings));
                rows = new Loading(snapshot, copy.cut(), settings, meter).whole(sink, session);
                subscriber.destinations().finishStaging(copy);
            }
            subscriber.ledger().put(copy);
            subscriber.commit();
            LOG.info("{}: copied {}, {}", copy.subscription(), copy.table().name(), Amounts.count(rows, "row"));
        } catch (ReplicationException e) {
            throw e.during("copying table " + copy.table().name());
        }
    }

    /** A table gets ranges by its share of all the rows, since the others load beside it. */
    private int ranges(Copy copy) {
        long rows = snapshot.estimatedRows(copy.table().name());
        return settings.threads() == SnapshotSettings.Threads.SINGLE
                ? 1
                : (int) Math.min(
                        rows / LEAST_ROWS_PER_RANGE,
                        Math.round((double) settings.ranges() * rows / Math.max(1, allRows)));
    }

    private long loadInRanges(
            Subscriber subscriber,
            Copy copy,
            Snapshot.Divided table,
            int ranges,
            SnapshotProgress.Meter meter,
            Lifetime session) {
        subscriber.commit();
        Team team = new Team(server, session);
        AtomicLong rows = new AtomicLong();
        team.run(ranges, (member, range, lifetime) -> {
            RowSink sink = new Committing(member, () -> teamwork(member).load(copy, encoding(copy), settings));
            rows.addAndGet(new Loading(snapshot, copy.cut(), settings, meter).range(table, range, sink, lifetime));
        });
        meter.finished(copy.cut().arrival(), rows.get());
        team.run(
                Math.min(ranges, teamwork(subscriber).separateIndexes(copy)),
                (member, share, lifetime) -> teamwork(member).index(copy, share));
        teamwork(subscriber).finish(copy);
        return rows.get();
    }

    private static Destinations.Teamwork teamwork(Subscriber subscriber) {
        return subscriber.destinations().teamwork().orElseThrow();
    }

    private Encoding encoding(Copy copy) {
        return snapshot.layout(copy.table().name()).encoding();
    }

    /** Commits after each interval of rows. */
    private final class Committing implements RowSink {
        private final Subscriber subscriber;
        private final Supplier<RowSink> opening;
        private RowSink sink;
        private long rows;

        Committing(Subscriber subscriber, Supplier<RowSink> opening) {
            this.subscriber = subscriber;
            this.opening = opening;
            sink = opening.get();
        }

        @Override
        public void add(Row row) {
            sink.add(row);
            if (++rows == settings.commitRows()) {
                sink.finish();
                subscriber.commit();
                sink = opening.get();
                rows = 0;
            }
        }

        @Override
        public void finish() {
            sink.finish();
        }
    }

    /** Drops copies that are aside, each in a transaction of its own. */
    public static void discard(Subscriber subscriber, Collection<Copy> aside) {
        for (Copy copy : aside) {
            subscriber.destinations().discard(copy);
            subscriber.ledger().remove(copy);
            if (copy.state() == Copy.State.EXPORTED && subscriber.ledger().takeReceipt(copy)) {
                // The user has loaded its rows, which the next snapshot must know for its own, and for outdated.
                subscriber.ledger().put(copy.stale());
            }
            subscriber.commit();
        }
    }
}

package dev.offprint.core.snapshot;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and fills a subscriber's tables.
 *
 * <p>Each table is loaded aside, in a transaction of its own that also enters it in the ledger. So tables load in
 * parallel and an interruption keeps those that are done, and yet no reader sees one table without the others: they
 * all appear in one later transaction, once they stand at the same position.
 */
public final class SnapshotAgent {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotAgent.class);

    private final Server server;
    private final ValueLimit limit;
    private final SnapshotProgress progress;

    public SnapshotAgent(Server server, ValueLimit limit, SnapshotProgress progress) {
        this.server = server;
        this.limit = limit;
        this.progress = progress;
    }

    /** How the articles would be copied by these descriptions. Adds what stands in the way to the findings. */
    public static List<Copy> plan(
            Holdings holdings, List<Article> articles, List<Table> tables, Position position, List<Finding> findings) {
        Map<Name, Table> described = tables.stream().collect(toMap(Table::name, table -> table));
        List<Copy> copies = new ArrayList<>();
        for (Article article : articles) {
            Table table = described.get(article.table());
            if (table == null) {
                throw ReplicationException.busy("table " + article.table() + " was dropped as its snapshot began");
            }
            copies.add(holdings.plan(article, table, position, findings));
        }
        return copies;
    }

    /** Loads the articles aside. A table that has to give way doesn't stop the others; this fails as busy afterwards. */
    public void stage(AgentId agent, List<Article> articles, Snapshot snapshot, Position position, Lifetime lifetime) {
        List<Copy> copies;
        int parallelism;
        try (Subscriber subscriber = Engines.subscribing(server).subscriber(server, lifetime)) {
            List<Finding> findings = new ArrayList<>();
            copies = plan(new Holdings(agent, subscriber), articles, snapshot.tables(), position, findings);
            Finding.refuseProblems(findings);
            findings.forEach(finding -> LOG.warn("{}", finding.text()));
            subscriber.ledger().install();
            subscriber.destinations().prepare(copies);
            parallelism = Math.min(copies.size(), subscriber.destinations().parallelism());
        }
        // The largest first, so that no session is left alone with it at the end.
        Queue<Copy> queue = copies.stream()
                .sorted(Comparator.comparingLong(copy -> -snapshot.estimatedRows(copy.table())))
                .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
        long estimate = copies.stream()
                .mapToLong(copy -> snapshot.estimatedRows(copy.table()))
                .sum();
        Deque<ReplicationException> failures = new ConcurrentLinkedDeque<>();
        try (SnapshotProgress.Meter meter = progress.begin(server.name(), estimate);
                Lifetime loading = lifetime.child()) {
            IntStream.range(0, parallelism)
                    .mapToObj(number -> Threads.start(
                            "snapshot for " + server, () -> work(queue, snapshot, meter, failures, loading)))
                    .toList()
                    .forEach(Threads::awaitEnd);
        }
        lifetime.check();
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
    }

    private void work(
            Queue<Copy> queue,
            Snapshot snapshot,
            SnapshotProgress.Meter meter,
            Deque<ReplicationException> failures,
            Lifetime loading) {
        while (!queue.isEmpty() && !loading.hasEnded()) {
            try (Lifetime session = loading.child();
                    Subscriber subscriber = Engines.subscribing(server).subscriber(server, session)) {
                for (Copy copy = queue.poll(); copy != null; copy = queue.poll()) {
                    load(subscriber, copy, snapshot, meter, session);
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

    private void load(
            Subscriber subscriber, Copy copy, Snapshot snapshot, SnapshotProgress.Meter meter, Lifetime session) {
        Table table = copy.table();
        Encoding encoding = snapshot.encoding(table);
        AtomicLong count = new AtomicLong();
        try (Lifetime fetching = session.child()) {
            RowPipe pipe = new RowPipe(fetching, rows -> {
                count.addAndGet(rows);
                meter.loaded(rows);
            });
            var unused = Threads.start("fetch " + table.name(), () -> {
                        snapshot.read(
                                table,
                                row -> {
                                    limit.check(table, encoding, row);
                                    pipe.put(row);
                                },
                                fetching);
                        pipe.finish();
                    })
                    .exceptionally(thrown -> {
                        pipe.fail(ReplicationException.of(thrown));
                        return null;
                    });
            subscriber.destinations().stage(copy, encoding, pipe);
            subscriber.ledger().put(copy);
            subscriber.commit();
        } catch (ReplicationException e) {
            throw e.during("copying table " + table.name());
        }
        LOG.info("{}: copied {}, {} rows", copy.subscription(), table.name(), count);
    }

    /** Makes staged copies live, in the subscriber's open transaction. */
    public static void reveal(Subscriber subscriber, Holdings holdings, Collection<Copy> staged) {
        Destinations destinations = subscriber.destinations();
        destinations.drop(staged.stream()
                .filter(copy -> copy.placement() == Copy.Placement.RECREATE)
                .map(Copy::destination)
                .toList());
        for (Copy copy : staged) {
            if (copy.placement() == Copy.Placement.ADD
                    && !copy.shared()
                    && destinations.state(copy.destination()) != Destinations.State.EMPTY) {
                throw ReplicationException.busy(
                        "table " + copy.destination() + " was written to while its snapshot was loaded");
            }
            Optional<Copy> previous = holdings.previous(copy.destination());
            try {
                destinations.reveal(copy, previous.map(Copy::table).orElse(null));
            } catch (ReplicationException e) {
                throw e.during("filling table " + copy.destination());
            }
            previous.ifPresent(subscriber.ledger()::remove);
            subscriber.ledger().remove(copy);
            subscriber.ledger().put(copy.in(Copy.State.LIVE));
        }
    }

    /** Drops staged copies, each in a transaction of its own. */
    public static void discard(Subscriber subscriber, Collection<Copy> staged) {
        for (Copy copy : staged) {
            subscriber.destinations().discard(copy);
            subscriber.ledger().remove(copy);
            subscriber.commit();
        }
    }
}

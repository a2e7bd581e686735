package dev.offprint.core.feed;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Position;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Gathers the agents that want a snapshot at about the same time, so that one serves them all. Safe for any thread. */
final class Rounds {
    /** How long a round waits for agents that have just started, or that a schedule wakes at the same moment. */
    private static final Duration GATHERING = Duration.ofMillis(1500);

    private static final Duration POLL = Duration.ofMillis(10);

    private static final class Round {
        final List<SnapshotReader.Order> orders = new ArrayList<>();
        final CompletableFuture<SharedSnapshot> snapshot = new CompletableFuture<>();
    }

    private final Capture capture;
    private final LongFunction<Position> positions;
    private final Path spoolFolder;
    private final Lifetime lifetime;
    private final Set<String> expected = ConcurrentHashMap.newKeySet();
    private volatile boolean spools = true;
    private @Nullable Round open;

    Rounds(Capture capture, LongFunction<Position> positions, Path spoolFolder, Lifetime lifetime) {
        this.capture = capture;
        this.positions = positions;
        this.spoolFolder = spoolFolder;
        this.lifetime = lifetime;
    }

    void expect(String agent, boolean mayOrder) {
        var unused = mayOrder ? expected.add(agent) : expected.remove(agent);
    }

    SnapshotReader join(String agent, SnapshotReader.Order order, PublisherSql sql, Lifetime attempt) {
        Round round;
        boolean leads;
        synchronized (this) {
            // The user's SQL lives in the snapshot's transaction, which so can't be shared.
            round = open == null || !sql.isEmpty() ? new Round() : open;
            leads = round.orders.isEmpty();
            round.orders.add(order);
            open = sql.isEmpty() ? round : open;
        }
        expected.remove(agent);
        if (leads) {
            lead(round, order.scheduled(), attempt);
        }
        SharedSnapshot shared;
        try {
            shared = attempt.await(round.snapshot);
        } catch (ReplicationException e) {
            var unused = round.snapshot.thenAccept(late -> late.forgo(order));
            throw e;
        }
        return shared.reader(order, sql);
    }

    private void lead(Round round, boolean scheduled, Lifetime attempt) {
        long deadline = System.nanoTime() + GATHERING.toNanos();
        boolean gathering = true;
        while (gathering) {
            gathering = (scheduled || !expected.isEmpty()) && System.nanoTime() < deadline && attempt.sleep(POLL);
        }
        synchronized (this) {
            open = round.equals(open) ? null : open;
            expected.clear();
        }
        // The snapshot outlives its leader, once it has been taken.
        Lifetime own = lifetime.child();
        try (Lifetime.Registration ignored = attempt.onEnd(own::close)) {
            Snapshot snapshot = capture.snapshot(
                    Demand.tables(round.orders.stream()
                            .flatMap(order -> order.demands().stream())
                            .toList()),
                    own);
            round.snapshot.complete(new SharedSnapshot(
                    snapshot,
                    positions.apply(snapshot.place()),
                    round.orders,
                    () -> Optional.of(spoolFolder).filter(folder -> spools),
                    () -> spools = false,
                    own));
        } catch (RuntimeException | Error e) {
            own.close();
            round.snapshot.completeExceptionally(
                    attempt.hasEnded()
                            ? ReplicationException.busy("the agent that was taking the snapshot was stopped")
                            : e);
        }
    }
}

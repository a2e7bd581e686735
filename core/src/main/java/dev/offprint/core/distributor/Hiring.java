package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Worker;
import dev.offprint.core.apply.Activity;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.apply.DistributionAgent;
import dev.offprint.core.apply.Halt;
import dev.offprint.core.apply.RefreshAgent;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.events.EventAgent;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.history.History;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the agents of one process, and counts what each does. Safe for any thread. */
final class Hiring {
    private static final Logger LOG = LoggerFactory.getLogger(Hiring.class);
    private static final long MOST_GROUP_BYTES = 24 << 20;
    private static final long MOST_BYTES_OF_FEW_GROUPS = 64 << 20;

    /** Many agents hold their groups for longer, which must then fit the JVM's survivor space or they fill the heap. */
    private static final long MOST_BYTES_OF_MANY_GROUPS = 32 << 20;

    private static final int FEW_AGENTS = 4;
    private static final long LEAST_GROUP_BYTES = 1 << 20;

    private final DistributionStore store;
    private final Admission admission;
    private final History history;
    private final Worker.Patience patience;
    private final SnapshotProgress progress;
    private final Map<String, Activity> activities = new ConcurrentHashMap<>();

    Hiring(
            DistributionStore store,
            History history,
            Worker.Patience patience,
            SnapshotProgress progress,
            Admission admission) {
        this.admission = admission;
        this.store = store;
        this.history = history;
        this.patience = patience;
        this.progress = progress;
    }

    Activity activity(Subscription subscription) {
        return activities.computeIfAbsent(subscription.agent(), name -> new Activity(history, progress));
    }

    void keepOnly(Set<String> agents) {
        activities.keySet().retainAll(agents);
    }

    /** For the subscriptions of one agent, among so many. */
    Assignment assign(List<Subscription> active, int agents) {
        Subscription first = active.get(0);
        first.distribution().warning().ifPresent(warning -> LOG.warn("{}: {}", first.name(), warning));
        // A sixth of the heap for all groups, since a group is in memory twice while it is written.
        long all = Math.min(
                agents <= FEW_AGENTS ? MOST_BYTES_OF_FEW_GROUPS : MOST_BYTES_OF_MANY_GROUPS,
                Runtime.getRuntime().maxMemory() / 6);
        long mostBytes = Math.max(LEAST_GROUP_BYTES, Math.min(MOST_GROUP_BYTES, all / agents));
        return new Assignment(
                new AgentId(store.id(), first.agent()),
                active,
                mostBytes,
                patience == Worker.Patience.BRIEF,
                activity(first),
                new Journal(store.catalog(), first.agent()),
                () -> admission.check(first));
    }

    Agent refreshing(Assignment assignment, Publisher publisher, Lifetime lifetime) {
        return new RefreshAgent(assignment, publisher, last(assignment), patience, lifetime);
    }

    Agent following(Assignment assignment, Feed feed, @Nullable Halt first, Lifetime lifetime) {
        return assignment.subscriptions().get(0).deliversRows()
                ? new DistributionAgent(assignment, feed, last(assignment), first, patience, lifetime)
                : new EventAgent(assignment, feed, last(assignment), patience, lifetime);
    }

    private AgentStatus last(Assignment assignment) {
        return Registry.in(store.catalog()).lastOf(assignment.id().name());
    }
}

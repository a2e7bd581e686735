package dev.offprint.core.distributor;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Membership;
import dev.offprint.core.cluster.SharedHome;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Topology;
import dev.offprint.core.feed.Source;
import dev.offprint.core.history.History;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Ownership;
import dev.offprint.core.store.embedded.EmbeddedHome;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Replicates as a configuration says. It owns the store until it is closed, and one of its methods runs at a time.
 *
 * <pre>{@code
 * try (Lifetime lifetime = new Lifetime();
 *         Distributor distributor = Distributor.open(configuration, SnapshotProgress.NONE, lifetime)) {
 *     distributor.sync();
 * }
 * }</pre>
 */
public final class Distributor implements AutoCloseable {

    private static final Duration TICK = Duration.ofMillis(200);

    private static final Duration OWNER_GRACE = Duration.ofSeconds(2);

    private final Configuration configuration;
    private final DistributionStore store;
    private final Ownership ownership;
    private final SnapshotProgress progress;
    private final Lifetime lifetime;

    private Distributor(
            Configuration configuration, Ownership ownership, SnapshotProgress progress, Lifetime lifetime) {
        this.configuration = configuration;
        this.store = ownership.store();
        this.ownership = ownership;
        this.progress = progress;
        this.lifetime = lifetime;
    }

    /** Refuses a store that has an owner, after a moment's wait for one that is only steering it or ending. */
    public static Distributor open(Configuration configuration, SnapshotProgress progress, Lifetime lifetime) {
        long deadline = System.nanoTime()
                + OWNER_GRACE.plus(configuration.home().lingering()).toNanos();
        do {
            Optional<Distributor> distributor = tryOpen(configuration, progress, lifetime);
            if (distributor.isPresent()) {
                return distributor.get();
            }
        } while (System.nanoTime() < deadline && lifetime.sleep(TICK));
        throw ReplicationException.stop(
                "the store " + configuration.home() + " is in use: another offprint process is already running on it."
                        + " Stop that one first, or use `offprint wait` to let it catch up");
    }

    public static Optional<Distributor> tryOpen(
            Configuration configuration, SnapshotProgress progress, Lifetime lifetime) {
        prepareFolder(configuration);
        return configuration
                .home()
                .own(lifetime)
                .map(owned -> new Distributor(configuration, owned, progress, lifetime));
    }

    /** As {@link #open}; but where the store can be shared, as one of any number of nodes, which can only {@link #start}. */
    public static Distributor join(Configuration configuration, SnapshotProgress progress, Lifetime lifetime) {
        if (configuration.home() instanceof SharedHome shared) {
            prepareFolder(configuration);
            return new Distributor(configuration, shared.join(), progress, lifetime);
        }
        return open(configuration, progress, lifetime);
    }

    private static void prepareFolder(Configuration configuration) {
        if (configuration.home() instanceof SharedHome) {
            refuseIfUnmoved(configuration);
            try {
                Folders.createPrivate(configuration.data());
            } catch (IOException e) {
                throw ReplicationException.stop(
                        "can't create the folder " + configuration.data() + " (" + e
                                + "); set `store.folder` to one that you can write",
                        e);
            }
        }
    }

    /** A new store would copy every table again, while the publishers kept their log for the old one. */
    private static void refuseIfUnmoved(Configuration configuration) {
        EmbeddedHome folder = new EmbeddedHome(configuration.data());
        if (folder.exists() && folder.forwarding().isEmpty()) {
            try (DistributionStore old = folder.open()) {
                if (Registry.in(old.catalog()).subscriptions().all().values().stream()
                        .anyMatch(each -> each.mode() != Registration.Mode.DROPPED)) {
                    throw ReplicationException.stop(
                            "%s holds a store with subscriptions. `offprint store move` takes it to %s; to begin another there, set `store.folder`"
                                    .formatted(folder, configuration.home()));
                }
            }
        }
    }

    /** Sets up and snapshots what is new, and applies all that was committed before the call. */
    public List<Outcome> sync() {
        try (Agents agents = briefly(History.Keeping.AT_END)) {
            Sync sync = attended(agents);
            List<Outcome> outcomes = new ArrayList<>(sync.run(new Topology(configuration).waves()));
            agents.tenancy().sync().ifPresent(outcomes::add);
            Set<String> marked = configuration.subscriptions().values().stream()
                    .map(each -> each.publisher().name())
                    .collect(toSet());
            sync.drain(agents.sources().withLog().stream()
                    .filter(source -> !marked.contains(source.name()))
                    .toList());
            agents.sources().cleanUp(configuration.store().retention());
            return outcomes;
        }
    }

    /**
     * Starts the agents. Work that has a schedule waits for a request, which a scheduler sends.
     *
     * @param configurations is asked several times a second, and gives the same object until there is a change
     */
    public Running start(Supplier<Configuration> configurations) {
        return start(configurations, Set::of);
    }

    /** With the names of the scheduler's tasks, for a cluster to share them out. */
    public Running start(Supplier<Configuration> configurations, Supplier<Set<String>> tasks) {
        History history = new History(store.catalog(), Clock.systemUTC(), History.Keeping.FROM_START);
        Charge charge = new Charge(ownership instanceof Membership membership ? membership : null, lifetime);
        history.closeOrphans(task -> !charge.isShared());
        Agents agents = new Agents(configuration, store, history, Worker.Patience.FOR_EVER, progress, charge, lifetime);
        try {
            agents.start(configuration.subscriptions().values());
            return new Running(store, agents, configurations, tasks, lifetime);
        } catch (RuntimeException e) {
            agents.close();
            throw e;
        }
    }

    public DistributionStore store() {
        return store;
    }

    /** Stores all that a publisher has committed, and delivers none of it. */
    public void store(Server publisher) {
        try (Agents agents = briefly(History.Keeping.NEVER)) {
            Source source = agents.source(publisher);
            new Sync(agents, () -> {}, lifetime).drain(List.of(source));
            source.checkAlive();
        }
    }

    /** Whether a publisher keeps its log for this store. */
    public boolean keepsLog() {
        return configuration.servers().keySet().stream()
                .anyMatch(name -> store.log(name).extent().isPresent());
    }

    /** Carries out a request while no agent runs, with those that it needs. */
    public List<String> steer(Request request) {
        try (Agents agents = briefly(History.Keeping.AT_END)) {
            CompletableFuture<List<String>> answer = new Serving(store, agents, lifetime).serve(request, lifetime);
            attended(agents).await(Stream.of(answer));
            return lifetime.await(answer);
        }
    }

    private Sync attended(Agents agents) {
        Role alone = new Role.Alone(agents, new Serving(store, agents, lifetime));
        return new Sync(agents, new Attendant(store, agents, alone, () -> {})::attend, lifetime);
    }

    private Agents briefly(History.Keeping keeping) {
        History history = new History(store.catalog(), Clock.systemUTC(), keeping);
        return new Agents(
                configuration, store, history, Worker.Patience.BRIEF, progress, new Charge(null, lifetime), lifetime);
    }

    @Override
    public void close() {
        ownership.close();
    }
}

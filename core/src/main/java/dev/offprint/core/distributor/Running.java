package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Quiet;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Activity;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Membership;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Source;
import dev.offprint.core.feed.Tenant;
import dev.offprint.core.pull.Outlets;
import dev.offprint.core.store.DistributionStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A distributor's agents at work, and what only their own process knows of them. Its questions are safe for any thread. */
public final class Running implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Running.class);
    private static final Duration TICK = Duration.ofMillis(200);

    /** Each tick costs an idle process some CPU. */
    private static final Duration QUIET_TICK = Duration.ofMillis(800);

    private final Agents agents;
    private final Attendant attendant;
    private final Expiring expiring;
    private final Supplier<Configuration> configurations;
    private final Lifetime lifetime;
    private final Role role;

    /** A duty is given up between two ticks, and so never in the middle of a request that steers. */
    private final Object ticking = new Object();

    Running(
            DistributionStore store,
            Agents agents,
            Supplier<Configuration> configurations,
            Supplier<Set<String>> tasks,
            Lifetime lifetime) {
        this.agents = agents;
        this.configurations = configurations;
        this.lifetime = lifetime;
        Serving serving = new Serving(store, agents, lifetime);
        role = agents.charge()
                .membership()
                .<Role>map(membership -> new Clustering(agents, serving, membership, tasks))
                .orElseGet(() -> new Role.Alone(agents, serving));
        attendant = new Attendant(store, agents, role, this::reconfigure);
        expiring = new Expiring(store, agents);
        agents.charge().onLoss(() -> {
            synchronized (ticking) {
                role.shed();
            }
        });
        role.begin();
    }

    /** Replicates until the lifetime ends. A subscription that stops waits to be resumed, and the others go on. */
    public void run() {
        run(() -> {});
    }

    /** As {@link #run()}, but fails as soon as a subscription stops, for a caller that nobody could resume. */
    public void runUntilStopped() {
        run(agents::checkNoneStopped);
    }

    private void run(Runnable everyTick) {
        while (lifetime.sleep(agents.quiet().holds() ? QUIET_TICK : TICK)) {
            everyTick.run();
            synchronized (ticking) {
                tick();
            }
        }
    }

    private void tick() {
        try {
            reconfigure();
            role.review();
            agents.startWaiting();
            agents.sources().rest();
            expiring.review();
        } catch (ReplicationException e) {
            if (!e.isTransient()) {
                throw e;
            }
            LOG.debug("the store is unavailable", e);
        }
        attendant.attend();
    }

    private void reconfigure() {
        agents.reconfigure(configurations.get());
    }

    /** Of the subscription's agent, which it may share. */
    public Activity activity(Subscription subscription) {
        return agents.hiring().activity(subscription);
    }

    public Charge charge() {
        return agents.charge();
    }

    /** It holds while no log moves, no agent has news, and nobody asks for anything. */
    public Quiet quiet() {
        return agents.quiet();
    }

    public Outlets outlets() {
        return agents.outlets();
    }

    /** What {@link Tenant#start} gave, while that goes on. */
    public Optional<Lifetime.Registration> tenantWork() {
        return agents.tenancy().work();
    }

    /** The publishers whose log this process reads. */
    public List<Source> sources() {
        return agents.sources().withLog();
    }

    /** Why a log reader waits for room in the store, if one does. */
    public Optional<String> lackOfRoom() {
        return agents.sources().room().trouble();
    }

    @Override
    public void close() {
        agents.charge().membership().ifPresent(Membership::leave);
        agents.close();
    }
}

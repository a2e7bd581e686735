package dev.offprint.core.distributor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.Quiet;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.apply.Agent;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.apply.Halt;
import dev.offprint.core.apply.RefreshAgent;
import dev.offprint.core.cluster.Charge;
import dev.offprint.core.cluster.Duty;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.history.History;
import dev.offprint.core.pull.Outlets;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops the log readers and agents of this process, and holds what they share. Safe for any thread. */
final class Agents implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agents.class);

    private final Registry registry;
    private final History history;
    private final Worker.Patience patience;
    private final Charge charge;
    private final Lifetime lifetime;
    private final Quiet quiet = new Quiet();
    private final Sources sources;
    private final Guests guests;
    private final Holdbacks holdbacks;
    private final Reporting reporting;
    private final Tenancy tenancy;
    private final Outlets outlets;
    private final Hiring hiring;
    private final Lending lending;
    private final Gating gating;
    private volatile Configuration configuration;
    private Map<String, List<Subscription>> subscriptions;

    private final Set<String> allowed = new HashSet<>();
    private final Map<String, Agent> running = new LinkedHashMap<>();

    /** What each agent's publisher was last seen to have. One that stopped tries again when that changes. */
    private final Map<String, Optional<Inventory>> inventories = new HashMap<>();

    private final Map<String, Halt> firstHalts = new HashMap<>();
    private volatile boolean closed;
    private volatile boolean startIsDue;

    Agents(
            Configuration configuration,
            DistributionStore store,
            History history,
            Worker.Patience patience,
            SnapshotProgress progress,
            Charge charge,
            Lifetime lifetime) {
        this.configuration = configuration;
        this.subscriptions = configuration.agents();
        this.registry = Registry.in(store.catalog());
        this.history = history;
        this.patience = patience;
        this.charge = charge;
        this.hiring = new Hiring(
                store, history, patience, progress, new Admission(configuration.home(), store.catalog(), charge));
        this.lending = new Lending(this, charge, store.catalog());
        this.gating = new Gating(this, registry, patience);
        this.lifetime = lifetime;
        this.sources = new Sources(configuration, store, history, patience, quiet, charge);
        this.guests = new Guests(lifetime);
        this.holdbacks = new Holdbacks(registry, this::configuration);
        this.reporting = new Reporting(registry, quiet, patience == Worker.Patience.FOR_EVER);
        this.tenancy = new Tenancy(configuration, store, sources, charge);
        this.outlets = new Outlets(new Outlets.Host(store, this::configuration, sources::of, this::start));
    }

    Configuration configuration() {
        return configuration;
    }

    synchronized Map<String, List<Subscription>> subscriptions() {
        return subscriptions;
    }

    Charge charge() {
        return charge;
    }

    Lending lending() {
        return lending;
    }

    History history() {
        return history;
    }

    Quiet quiet() {
        return quiet;
    }

    Sources sources() {
        return sources;
    }

    Tenancy tenancy() {
        return tenancy;
    }

    Outlets outlets() {
        return outlets;
    }

    Holdbacks holdbacks() {
        return holdbacks;
    }

    Guests guests() {
        return guests;
    }

    Source source(Server publisher) {
        return sources.of(publisher);
    }

    Asking asking() {
        return new Asking(this, patience);
    }

    Hiring hiring() {
        return hiring;
    }

    /** Starts anew only the agents whose subscriptions or servers have changed. */
    @SuppressWarnings("ReferenceEquality") // It is asked several times a second.
    synchronized void reconfigure(Configuration next) {
        if (next == configuration) {
            return;
        }
        quiet.stir();
        Map<String, List<Subscription>> wanted = next.agents();
        for (String name : List.copyOf(running.keySet())) {
            if (!Objects.equals(subscriptions.get(name), wanted.get(name))) {
                stop(name);
            }
        }
        gating.keepOnly(wanted.keySet());
        holdbacks.keepOnly(next.subscriptions().keySet());
        hiring.keepOnly(wanted.keySet());
        tenancy.reconfigure(next);
        sources.reconfigure(next);
        // A table that an edit names may have been created a moment before.
        wanted.entrySet().stream()
                .filter(agent -> !agent.getValue().equals(subscriptions.get(agent.getKey()))
                        && charge.holds(duty(agent.getValue())))
                .forEach(agent -> source(agent.getValue()).forgetInventory());
        subscriptions = wanted;
        configuration = next;
        start(next.subscriptions().values());
    }

    /** Lets the agents of these subscriptions run from now on, and starts them. */
    synchronized void start(Collection<Subscription> some) {
        some.forEach(subscription -> allowed.add(subscription.agent()));
        start();
    }

    /** Starts every log reader and agent that should be running and isn't. One that stopped on an error stays so. */
    synchronized void start() {
        if (closed || lifetime.hasEnded()) {
            return;
        }
        startIsDue = false;
        try {
            sources.start();
            if (patience == Worker.Patience.FOR_EVER) {
                tenancy.start();
            }
            launch(subscriptions.keySet().stream()
                    .filter(name -> allowed.contains(name) && !running.containsKey(name))
                    .toList());
        } catch (RuntimeException e) {
            startSoon();
            throw e;
        }
    }

    /** Has the next {@link #startWaiting} start all. */
    void startSoon() {
        startIsDue = true;
        quiet.stir();
    }

    private Source source(List<Subscription> ofOneAgent) {
        return source(ofOneAgent.get(0).publisher());
    }

    private static Duty duty(List<Subscription> ofOneAgent) {
        return Duty.publisher(ofOneAgent.get(0).publisher().name());
    }

    synchronized boolean isHere(String agent) {
        return charge.holds(duty(requireNonNull(subscriptions.get(agent)))) && !lending.isLent(agent);
    }

    private void launch(List<String> names) {
        Map<String, List<Subscription>> ready = new LinkedHashMap<>();
        for (String name : names) {
            List<Subscription> active =
                    isHere(name) ? holdbacks.active(requireNonNull(subscriptions.get(name))) : List.of();
            if (active.isEmpty()) {
                gating.forget(name);
            } else if (gating.admits(active.get(0), names)) {
                // All before any starts, so that the first to need a snapshot waits for the others.
                source(active).expect(name, !active.get(0).isRefresh());
                ready.put(name, active);
            }
        }
        ready.forEach(this::launch);
    }

    private void launch(String name, List<Subscription> active) {
        active.forEach(each -> registry.subscriptions().put(each.name(), Registration.of(each)));
        Assignment assignment = hiring.assign(active, subscriptions.size());
        Source source = source(active);
        Lifetime tenure = charge.tenure(duty(active));
        inventories.put(name, source.knownInventory());
        running.put(
                name,
                active.get(0).isRefresh()
                        ? hiring.refreshing(assignment, source.publisher(), tenure)
                        : hiring.following(assignment, source, firstHalts.get(name), tenure));
    }

    /** Starts the agents that waited for their publisher's tables, now that those may be there. */
    synchronized void startWaiting() {
        if (startIsDue) {
            start();
        }
        try {
            List<String> names = new ArrayList<>(gating.waiting());
            for (String name : List.copyOf(running.keySet())) {
                if (hasNewChance(name)) {
                    stop(name);
                    names.add(name);
                }
            }
            launch(names);
        } catch (RuntimeException e) {
            // Nothing else would start one that was stopped or let through just now.
            startSoon();
            throw e;
        }
    }

    /** Whether an agent stands stopped, and its publisher's tables have changed since this was last asked. */
    private boolean hasNewChance(String name) {
        Optional<Inventory> now =
                isHere(name) ? source(requireNonNull(subscriptions.get(name))).knownInventory() : Optional.empty();
        Optional<Inventory> before = requireNonNullElse(inventories.put(name, now), now);
        Agent agent = requireNonNull(running.get(name));
        return !(agent instanceof RefreshAgent)
                && agent.status().state() == AgentStatus.State.STOPPED
                && before.isPresent()
                && now.isPresent()
                && !before.equals(now);
    }

    synchronized Optional<Agent> agentOf(String name) {
        return Optional.ofNullable(running.get(name));
    }

    synchronized AgentStatus status(Subscription subscription) {
        return agentOf(subscription.agent()).map(Agent::status).orElse(AgentStatus.NEW);
    }

    /** Starts an agent anew, with a halt that it heeds before it applies anything. */
    synchronized void restart(String agent, Halt first) {
        stop(agent);
        firstHalts.put(agent, first);
        try {
            start();
        } finally {
            firstHalts.remove(agent);
        }
    }

    synchronized void stop(String agent) {
        Agent stopped = running.remove(agent);
        inventories.remove(agent);
        if (stopped != null) {
            stopped.stop();
            try {
                publish(agent, stopped.status());
            } finally {
                reporting.forget(agent);
            }
        }
    }

    /** Waits for the end of the work of duties that were lost. The store may no longer take what it has to say. */
    synchronized void shed() {
        for (String name : List.copyOf(running.keySet())) {
            try {
                if (!isHere(name)) {
                    stop(name);
                }
            } catch (ReplicationException e) {
                LOG.debug("the last status of {} is lost", name, e);
            }
        }
        tenancy.shed();
        sources.shed();
    }

    synchronized void checkNoneStopped() {
        for (Agent agent : running.values()) {
            AgentStatus status = agent.status();
            if (status.state() == AgentStatus.State.STOPPED) {
                throw ReplicationException.stop(String.valueOf(status.error()));
            }
        }
    }

    /** Writes each agent's status to the catalog, for other processes. */
    synchronized void publish() {
        running.forEach((name, agent) -> publish(name, agent.status()));
    }

    private void publish(String agent, AgentStatus status) {
        reporting.report(agent, subscriptions.getOrDefault(agent, List.of()), status);
    }

    @Override
    public void close() {
        closed = true;
        guests.close();
        synchronized (this) {
            List.copyOf(running.keySet()).forEach(this::stop);
            tenancy.close();
            sources.close();
        }
    }
}

package dev.offprint.core.distributor;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.apply.Assignment;
import dev.offprint.core.apply.DistributionAgent;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.feed.Source;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.snapshot.ValueLimit;
import dev.offprint.core.store.DistributionStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log readers and distribution agents of this process. Safe for any thread. */
final class Agents implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agents.class);
    private static final long MOST_GROUP_BYTES = 24 << 20;
    private static final long LEAST_GROUP_BYTES = 1 << 20;

    private final Configuration configuration;
    private final DistributionStore store;
    private final Registry registry;
    private final Worker.Patience patience;
    private final SnapshotProgress progress;
    private final Lifetime lifetime;
    private final Map<String, Source> sources = new ConcurrentHashMap<>();
    private final Map<String, DistributionAgent> running = new LinkedHashMap<>();
    private final Map<String, AgentStatus> published = new HashMap<>();

    /** Dropped by {@code drop --all}, which leaves no record, and not to be set up again by this process. */
    private final Set<String> retired = new HashSet<>();

    Agents(
            Configuration configuration,
            DistributionStore store,
            Worker.Patience patience,
            SnapshotProgress progress,
            Lifetime lifetime) {
        this.configuration = configuration;
        this.store = store;
        this.registry = Registry.in(store.catalog());
        this.patience = patience;
        this.progress = progress;
        this.lifetime = lifetime;
    }

    Source source(Server publisher) {
        return sources.computeIfAbsent(
                publisher.name(), name -> new Source(publisher, store, configuration.retention(), patience, lifetime));
    }

    /** The publishers of all subscriptions, left-over ones included: their log must be released as well. */
    List<Source> sources() {
        Set<String> names = new TreeSet<>();
        configuration
                .subscriptions()
                .values()
                .forEach(subscription ->
                        names.add(subscription.publication().server().name()));
        registry.subscriptions().all().values().forEach(registration -> names.add(registration.publisher()));
        return names.stream()
                .flatMap(name -> Stream.ofNullable(configuration.servers().get(name)))
                .map(this::source)
                .toList();
    }

    /** Why a subscription isn't to run, if it isn't. */
    synchronized Optional<String> heldBack(Subscription subscription) {
        if (isDropped(subscription)) {
            return Optional.of("it was dropped. Take it out of the configuration, or run `offprint reinitialize "
                    + subscription.name() + "` to set it up again");
        }
        return configuration.agents().getOrDefault(subscription.agent(), List.of()).stream()
                .filter(sibling -> registry.mode(sibling) == Registration.Mode.PAUSED)
                .findFirst()
                .map(paused -> "it is paused. Run `offprint resume " + subscription.name() + "` to go on");
    }

    private boolean isDropped(Subscription subscription) {
        return retired.contains(subscription.name()) || registry.mode(subscription) == Registration.Mode.DROPPED;
    }

    synchronized void retire(String subscription) {
        retired.add(subscription);
    }

    synchronized void reinstate(String subscription) {
        retired.remove(subscription);
    }

    /** Starts every log reader and agent that should be running and isn't. One that stopped on an error stays so. */
    synchronized void start() {
        sources().forEach(Source::startReading);
        Map<String, List<Subscription>> agents = configuration.agents();
        // A sixth of the heap for all groups, since a group is in memory twice while it is written.
        long mostBytes = Math.max(
                LEAST_GROUP_BYTES,
                Math.min(MOST_GROUP_BYTES, Runtime.getRuntime().maxMemory() / 6 / Math.max(1, agents.size())));
        agents.forEach((name, all) -> {
            List<Subscription> subscriptions = all.stream()
                    .filter(each ->
                            heldBack(each).isEmpty() && registry.conflict(each).isEmpty())
                    .toList();
            if (!subscriptions.isEmpty() && !running.containsKey(name)) {
                subscriptions.forEach(each -> registry.subscriptions().put(each.name(), Registration.of(each)));
                Assignment assignment = new Assignment(
                        new AgentId(store.id(), name),
                        subscriptions,
                        new ValueLimit(configuration.maxValueBytes()),
                        mostBytes,
                        progress);
                Source source = source(subscriptions.get(0).publication().server());
                running.put(
                        name,
                        new DistributionAgent(
                                assignment,
                                source,
                                registry.agents().get(name).orElse(AgentStatus.NEW),
                                patience,
                                lifetime));
            }
        });
    }

    /** Completes when the subscription has all up to the place. */
    synchronized CompletableFuture<Void> catchUp(Subscription subscription, long place) {
        DistributionAgent agent = running.get(subscription.agent());
        Optional<String> obstacle = heldBack(subscription).or(() -> registry.conflict(subscription));
        if (agent == null || obstacle.isPresent()) {
            return CompletableFuture.failedFuture(
                    ReplicationException.stop(obstacle.orElse("its agent isn't running")));
        }
        return agent.catchUp(place);
    }

    synchronized void stop(String agent) {
        DistributionAgent stopped = running.remove(agent);
        if (stopped != null) {
            stopped.stop();
            publish(agent, stopped.status());
            published.remove(agent);
        }
    }

    synchronized void checkNoneStopped() {
        for (DistributionAgent agent : running.values()) {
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
        AgentStatus last = published.get(agent);
        if (!status.equals(last)) {
            if (status.state() == AgentStatus.State.STOPPED && patience == Worker.Patience.FOR_EVER) {
                String names = configuration.agents().getOrDefault(agent, List.of()).stream()
                        .map(Subscription::name)
                        .collect(joining(", "));
                LOG.error("{}: stopped: {}", names, status.error());
            }
            registry.agents().put(agent, status);
            published.put(agent, status);
        }
    }

    @Override
    public synchronized void close() {
        List.copyOf(running.keySet()).forEach(this::stop);
        sources.values().forEach(Source::close);
    }
}

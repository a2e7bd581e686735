package dev.offprint.core.distributor;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Source;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.SnapshotAgent;
import dev.offprint.core.store.DistributionStore;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Pauses, resumes, reinitializes and drops subscriptions, with their agent stopped. Each returns what to tell the user. */
final class Steering {
    private final Configuration configuration;
    private final String storeId;
    private final Registry registry;
    private final Agents agents;
    private final Lifetime lifetime;

    Steering(Configuration configuration, DistributionStore store, Agents agents, Lifetime lifetime) {
        this.configuration = configuration;
        this.storeId = store.id();
        this.registry = Registry.in(store.catalog());
        this.agents = agents;
        this.lifetime = lifetime;
    }

    List<String> pause(Subscription subscription) {
        return setMode(subscription, Registration.Mode.PAUSED, "paused; its changes wait in the store");
    }

    List<String> resume(Subscription subscription) {
        return setMode(subscription, Registration.Mode.ACTIVE, "resumed");
    }

    private List<String> setMode(Subscription subscription, Registration.Mode mode, String outcome) {
        if (registry.mode(subscription) == Registration.Mode.DROPPED) {
            throw ReplicationException.stop(agents.heldBack(subscription).orElseThrow())
                    .during(subscription.name());
        }
        agents.stop(subscription.agent());
        clearError(subscription.agent());
        List<String> lines = new ArrayList<>();
        for (Subscription sibling : configuration.agents().getOrDefault(subscription.agent(), List.of())) {
            if (registry.mode(sibling) != Registration.Mode.DROPPED) {
                registry.subscriptions()
                        .update(
                                sibling.name(),
                                old -> old.orElse(Registration.of(sibling)).in(mode));
                lines.add(sibling.name() + ": " + outcome);
            }
        }
        return lines;
    }

    private void clearError(String agent) {
        registry.agents().update(agent, old -> old.orElse(AgentStatus.NEW).in(AgentStatus.State.STARTING, null));
    }

    List<String> reinitialize(Subscription subscription) {
        registry.conflict(subscription).ifPresent(conflict -> {
            throw ReplicationException.stop(conflict).during(subscription.name());
        });
        agents.stop(subscription.agent());
        Source source = agents.source(subscription.publication().server());
        source.forgetLostLog();
        source.look();
        List<String> lines = new ArrayList<>();
        AgentId id = new AgentId(storeId, subscription.agent());
        try (Subscriber subscriber = connect(subscription.server())) {
            Holdings holdings = new Holdings(id, subscriber);
            SnapshotAgent.discard(subscriber, of(subscription.name(), holdings.staged()));
            Set<AgentId> predecessors = new LinkedHashSet<>();
            for (Article article : holdings.articles(List.of(subscription), source.inventory(), new ArrayList<>())) {
                holdings.foreign(article)
                        .filter(copy -> holdings.isOrphan(copy, article, source.identity()))
                        .ifPresent(orphan -> {
                            subscriber.ledger().remove(orphan);
                            subscriber
                                    .ledger()
                                    .put(orphan.ownedBy(id, subscription.name()).in(Copy.State.ABANDONED));
                            predecessors.add(orphan.agent());
                        });
            }
            of(subscription.name(), holdings.live())
                    .forEach(copy -> subscriber.ledger().put(copy.in(Copy.State.ABANDONED)));
            for (AgentId predecessor : predecessors) {
                subscriber.ledger().removePosition(predecessor);
                if (!predecessor.store().equals(storeId)) {
                    // Nothing reads that store's log any more, and it would fill the publisher's disk.
                    source.capture().remove(predecessor.store());
                    lines.add("removed from publisher \"%s\" what the lost store %s had put there"
                            .formatted(source.name(), predecessor.store()));
                }
            }
            subscriber.commit();
        }
        if (registry.mode(subscription) == Registration.Mode.DROPPED) {
            registry.subscriptions().remove(subscription.name());
        }
        agents.reinstate(subscription.name());
        clearError(subscription.agent());
        lines.add(subscription.name()
                + ": its tables will be copied again by `offprint run`, or the next `offprint sync`");
        return lines;
    }

    List<String> drop(String name, boolean force) {
        Subscription configured = configuration.subscriptions().get(name);
        Registration registration =
                registry.subscriptions().get(name).orElseGet(() -> Registration.of(configuration.subscription(name)));
        List<String> lines = new ArrayList<>();
        agents.stop(registration.agent());
        onServer(registration.subscriber(), force, lines, server -> removeFromSubscriber(server, name, registration));
        boolean agentGoes = registry.subscriptions().all().entrySet().stream()
                .noneMatch(other -> !other.getKey().equals(name)
                        && other.getValue().mode() != Registration.Mode.DROPPED
                        && other.getValue().agent().equals(registration.agent()));
        onServer(registration.publisher(), force, lines, server -> {
            Source source = agents.source(server);
            if (agentGoes) {
                source.forgetAgent(registration.agent());
            }
            try {
                source.unclaim(name);
            } finally {
                if (force) {
                    source.forgetClaim(name);
                }
            }
        });
        if (agentGoes) {
            registry.agents().remove(registration.agent());
        }
        if (configured == null) {
            registry.subscriptions().remove(name);
        } else {
            registry.subscriptions().put(name, Registration.of(configured).in(Registration.Mode.DROPPED));
        }
        lines.add(name + ": dropped; its tables stay on server \"" + registration.subscriber() + "\"");
        return lines;
    }

    List<String> dropAll(boolean force) {
        Set<String> names = new LinkedHashSet<>(configuration.subscriptions().keySet());
        names.addAll(registry.subscriptions().all().keySet());
        List<String> lines = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (String name : names) {
            try {
                lines.addAll(drop(name, force));
                agents.retire(name);
                registry.subscriptions().remove(name);
            } catch (ReplicationException e) {
                failures.add(e.during(name).message());
            }
        }
        if (!failures.isEmpty()) {
            lines.addAll(failures);
            throw ReplicationException.stop(String.join("\n", lines));
        }
        return lines;
    }

    private void removeFromSubscriber(Server server, String subscription, Registration registration) {
        AgentId id = new AgentId(storeId, registration.agent());
        try (Subscriber subscriber = connect(server)) {
            SnapshotAgent.discard(subscriber, of(subscription, new Holdings(id, subscriber).staged()));
            List<Copy> copies = subscriber.ledger().copies().stream()
                    .filter(copy -> copy.agent().equals(id))
                    .toList();
            List<Copy> dropped = of(subscription, copies);
            dropped.forEach(subscriber.ledger()::remove);
            if (dropped.size() == copies.size()
                    && subscriber.ledger().position(id).isPresent()) {
                subscriber.ledger().removePosition(id);
            }
            subscriber.commit();
            subscriber.ledger().uninstallIfUnused();
        }
    }

    private void onServer(String name, boolean force, List<String> lines, Consumer<Server> work) {
        try {
            Server server = configuration.servers().get(name);
            if (server == null) {
                throw ReplicationException.stop("server \"" + name + "\" is no longer in the configuration");
            }
            work.accept(server);
        } catch (ReplicationException e) {
            if (!force) {
                throw ReplicationException.stop(
                        e.message() + "\nMend that and drop again, or add --force to leave that server as it is", e);
            }
            lines.add("left server \"" + name + "\" as it is: " + e.message());
        }
    }

    private Subscriber connect(Server server) {
        return Engines.subscribing(server).subscriber(server, lifetime);
    }

    private static List<Copy> of(String subscription, List<Copy> copies) {
        return copies.stream()
                .filter(copy -> copy.subscription().equals(subscription))
                .toList();
    }
}

package dev.offprint.core.distributor;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.events.Receiver;
import dev.offprint.core.events.Sink;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Name;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.SnapshotAgent;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.validate.Verdicts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes subscriptions and left-over articles from the store and the servers. Each returns what to tell the user. */
final class Dropping {
    private final Configuration configuration;
    private final String storeId;
    private final Catalog catalog;
    private final Registry registry;
    private final Agents agents;
    private final boolean force;
    private final Lifetime lifetime;
    private final List<String> lines = new ArrayList<>();

    Dropping(DistributionStore store, Agents agents, boolean force, Lifetime lifetime) {
        this.configuration = agents.configuration();
        this.storeId = store.id();
        this.catalog = store.catalog();
        this.registry = Registry.in(store.catalog());
        this.agents = agents;
        this.force = force;
        this.lifetime = lifetime;
    }

    List<String> subscription(String name) {
        Subscription configured = configuration.subscriptions().get(name);
        Optional<Registration> known = registry.subscriptions().get(name);
        Registration registration = known.orElseGet(() -> Registration.of(configuration.subscription(name)));
        agents.stop(registration.agent());
        // Half dropped, it would take its own tables for a stranger's and fill them again.
        registry.subscriptions().put(name, registration.in(Registration.Mode.DROPPING));
        AgentId id = new AgentId(storeId, registration.agent());
        if (registration.deliver() instanceof Deliver.Pull) {
            agents.outlets().forget(registration.agent());
            return pulled(name, registration);
        }
        onServer(registration.subscriber(), server -> {
            if (registration.deliver() instanceof Deliver.Rows) {
                removeCopies(id, name, server, known.isPresent());
            } else {
                removeSink(id, name, server, registration);
            }
        });
        boolean agentGoes = registry.subscriptions().all().entrySet().stream()
                .noneMatch(other -> !other.getKey().equals(name)
                        && other.getValue().mode() != Registration.Mode.DROPPED
                        && other.getValue().agent().equals(registration.agent()));
        if (registration.readsLog()) {
            onServer(
                    registration.publisher(),
                    server -> unclaim(agents.source(server), name, agentGoes ? registration.agent() : null));
        }
        if (agentGoes) {
            registry.agents().remove(registration.agent());
            new Journal(catalog, registration.agent()).delete();
            Admission.forget(catalog, registration.agent());
        }
        new Verdicts(catalog).forget(name);
        if (configured == null) {
            registry.subscriptions().remove(name);
        } else {
            registry.subscriptions().put(name, Registration.of(configured).in(Registration.Mode.DROPPED));
        }
        lines.add(name + ": dropped; "
                + (registration.deliver() instanceof Deliver.Rows
                        ? "its tables stay on"
                        : registration.deliver() instanceof Deliver.Events
                                ? "its events stay on"
                                : "its changes are no longer tracked on")
                + " server \"" + registration.subscriber() + "\"");
        return lines;
    }

    private void removeCopies(AgentId id, String name, Server server, boolean isRegistered) {
        Subscription configured = configuration.subscriptions().get(name);
        try (Subscriber subscriber = connect(server)) {
            if (configured != null
                    && agents.sources().holds(configured.publisher().name())
                    && !(isRegistered && agents.source(configured.publisher()).isCaptured())) {
                adoptOrphans(id, configured, subscriber);
            }
            remove(id, subscriber, copy -> copy.subscription().equals(name));
        }
    }

    private void removeSink(AgentId id, String name, Server server, Registration registration) {
        Server publisher = configuration.servers().getOrDefault(registration.publisher(), server);
        try (Sink sink =
                Receiver.connect(new Sink.Order(id, name, server, registration.deliver(), publisher), lifetime)) {
            sink.remove();
        }
        Optional.ofNullable(configuration.subscriptions().get(name))
                .ifPresent(configured -> Folders.delete(configured.snapshot().reads()));
    }

    private List<String> pulled(String name, Registration registration) {
        onServer(registration.publisher(), server -> unclaim(agents.source(server), name, registration.agent()));
        registry.agents().remove(registration.agent());
        registry.subscriptions().remove(name);
        lines.add(name + ": dropped; its puller keeps its tables, and gets no more changes");
        return lines;
    }

    /** If the store was lost, its slot is still on the publisher, and only the subscriber knows its name. */
    private void adoptOrphans(AgentId id, Subscription subscription, Subscriber subscriber) {
        Holdings holdings = new Holdings(id, subscriber);
        if (subscriber.ledger().copies().stream()
                .anyMatch(copy -> !copy.agent().store().equals(storeId))) {
            Source source = agents.source(subscription.publisher());
            lines.addAll(new Takeover(id, registry, source, subscriber)
                    .take(holdings, holdings.articles(List.of(subscription), source.inventory(), new ArrayList<>())));
            subscriber.commit();
        }
    }

    private void unclaim(Source source, String subscription, @Nullable String agent) {
        if (agent != null) {
            source.forgetAgent(agent);
        }
        try {
            source.unclaim(subscription, Set.of());
        } finally {
            if (force) {
                source.forgetClaim(subscription, Set.of());
            }
        }
    }

    List<String> all() {
        Set<String> names = new LinkedHashSet<>(configuration.subscriptions().keySet());
        names.addAll(registry.subscriptions().all().keySet());
        List<String> failures = new ArrayList<>();
        for (String name : names) {
            try {
                subscription(name);
                agents.holdbacks().retire(name);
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

    /** Drops articles that have left the configuration. */
    List<String> articles(Subscription subscription, List<String> names) {
        agents.stop(subscription.agent());
        Source source = agents.source(subscription.publisher());
        AgentId id = new AgentId(storeId, subscription.agent());
        if (!subscription.deliversRows()) {
            source.unclaim(subscription.name(), tablesWithout(subscription, names, source.inventory()));
            return List.of(
                    subscription.name() + ": the tables that are no longer its articles are no longer captured for it");
        }
        try (Subscriber subscriber = connect(subscription.server())) {
            Holdings holdings = new Holdings(id, subscriber);
            List<Article> articles = holdings.articles(List.of(subscription), source.inventory(), new ArrayList<>());
            Set<Name> wanted = articles.stream().map(Article::destination).collect(toSet());
            List<Copy> leftOver = holdings.held().stream()
                    .filter(copy ->
                            copy.subscription().equals(subscription.name()) && !wanted.contains(copy.destination()))
                    .toList();
            Set<Copy> dropped = new HashSet<>();
            for (String name : names) {
                List<Copy> named = source.inventory()
                        .named(
                                new ArticlePattern(name),
                                leftOver,
                                copy -> Name.of(copy.destination().name()),
                                copy -> copy.table().name());
                if (named.isEmpty()) {
                    throw ReplicationException.usage(
                            "no article \"%s\" is left over from subscription \"%s\"; take it out of the configuration first"
                                    .formatted(name, subscription.name()));
                }
                dropped.addAll(named);
            }
            List<Copy> left =
                    leftOver.stream().filter(copy -> !dropped.contains(copy)).toList();
            if (!subscription.isRefresh()) {
                source.unclaim(
                        subscription.name(),
                        Stream.concat(
                                        articles.stream().map(Article::table),
                                        left.stream().map(copy -> copy.table().name()))
                                .collect(toSet()));
            }
            remove(id, subscriber, dropped::contains);
            List<Name> destinations = left.stream().map(Copy::destination).toList();
            registry.amend(
                    subscription.agent(), last -> last.noting(Map.of(), Map.of(subscription.name(), destinations)));
            return dropped.stream()
                    .map(copy ->
                            subscription.name() + ": dropped the article " + copy.destination() + "; its table stays")
                    .toList();
        }
    }

    /** The tables of its articles, among which none of the names may be. */
    private static Set<Name> tablesWithout(Subscription subscription, List<String> names, Inventory inventory) {
        List<Inventory.Published> articles = inventory.resolve(subscription).articles();
        for (String name : names) {
            if (!inventory.named(name, articles).isEmpty()) {
                throw ReplicationException.usage(
                        "\"%s\" is still an article of subscription \"%s\"; take it out of the configuration first"
                                .formatted(name, subscription.name()));
            }
        }
        return articles.stream().map(Inventory.Published::table).collect(toSet());
    }

    private static void remove(AgentId id, Subscriber subscriber, Predicate<Copy> which) {
        Holdings holdings = new Holdings(id, subscriber);
        holdings.aside().stream()
                .filter(which)
                .filter(copy -> copy.state() == Copy.State.EXPORTED)
                .forEach(copy -> {
                    var unused = subscriber.ledger().takeReceipt(copy);
                });
        SnapshotAgent.discard(
                subscriber, holdings.aside().stream().filter(which).toList());
        for (Copy copy : holdings.held().stream().filter(which).toList()) {
            subscriber.destinations().unguard(copy);
            subscriber.ledger().remove(copy);
            // Its rows stay, and must not be taken for those of the others.
            holdings.foreign(copy.destination())
                    .forEach(other -> subscriber.ledger().put(other.amongOthers()));
        }
        if (Stream.concat(holdings.held().stream(), holdings.aside().stream()).allMatch(which)
                && subscriber.ledger().position(id).isPresent()) {
            subscriber.ledger().removePosition(id);
        }
        subscriber.commit();
        subscriber.ledger().uninstallIfUnused();
    }

    private void onServer(String name, Consumer<Server> work) {
        try {
            work.accept(configuration
                    .findServer(name)
                    .orElseThrow(() ->
                            ReplicationException.stop("server \"" + name + "\" is no longer in the configuration")));
        } catch (ReplicationException e) {
            if (!force) {
                throw ReplicationException.stop(
                        e.message() + "\nMend that and drop again, or add --force to leave that server as it is", e);
            }
            lines.add("left server \"" + name + "\" as it is: " + e.message());
        }
    }

    private Subscriber connect(Server server) {
        return Engines.subscriber(server, lifetime);
    }
}

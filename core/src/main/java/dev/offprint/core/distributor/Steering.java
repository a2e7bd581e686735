package dev.offprint.core.distributor;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.AgentStatus;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.events.Lineups;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Name;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ManualSnapshot;
import dev.offprint.core.snapshot.SnapshotAgent;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.validate.Verdicts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Pauses, resumes and reinitializes subscriptions, with their agent stopped. Each returns what to tell the user. */
final class Steering {
    private final Configuration configuration;
    private final String storeId;
    private final Catalog catalog;
    private final Registry registry;
    private final Agents agents;
    private final Lifetime lifetime;

    Steering(DistributionStore store, Agents agents, Lifetime lifetime) {
        this.configuration = agents.configuration();
        this.storeId = store.id();
        this.catalog = store.catalog();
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
        if (!registry.mode(subscription).isKeptFor()) {
            throw ReplicationException.stop(
                            agents.holdbacks().reason(subscription).orElseThrow())
                    .during(subscription.name());
        }
        agents.stop(subscription.agent());
        clearError(subscription);
        List<String> lines = new ArrayList<>();
        for (Subscription sibling : configuration.agents().getOrDefault(subscription.agent(), List.of())) {
            if (registry.mode(sibling).isKeptFor()) {
                registry.subscriptions()
                        .update(
                                sibling.name(),
                                old -> old.orElse(Registration.of(sibling)).in(mode));
                lines.add(sibling.name() + ": " + outcome);
            }
        }
        return lines;
    }

    private void clearError(Subscription subscription) {
        // A refresh that failed is due again, which its error says.
        registry.amend(
                subscription.agent(),
                last -> last.in(AgentStatus.State.STARTING, subscription.isRefresh() ? last.error() : null));
    }

    List<String> snapshotDone(Subscription subscription) {
        subscription.refuseUnlessRows("load");
        agents.stop(subscription.agent());
        try (Subscriber subscriber = connect(subscription)) {
            ManualSnapshot.done(new AgentId(storeId, subscription.agent()), subscription, subscriber);
        }
        registry.amend(subscription.agent(), last -> last.noting(Map.of(), Map.of()));
        return List.of(subscription.name() + ": its snapshot is done, and the changes since will follow");
    }

    List<String> reinitialize(Subscription subscription, List<String> names) {
        Optional<String> obstacle = registry.mode(subscription) == Registration.Mode.DROPPING
                ? agents.holdbacks().reason(subscription)
                : registry.conflict(subscription);
        if (obstacle.isPresent()) {
            throw ReplicationException.stop(obstacle.get()).during(subscription.name());
        }
        if (registry.mode(subscription) == Registration.Mode.EXPIRED && !names.isEmpty()) {
            throw ReplicationException.usage(
                    subscription.name() + ": it has expired, so all of its articles must be copied again; name none");
        }
        agents.stop(subscription.agent());
        Source source = agents.source(subscription.publisher());
        if (!subscription.isRefresh() && names.isEmpty()) {
            if (configuration.isPulled(source.name()) && isLostUpstream(source)) {
                source.capture().stop();
            }
            source.forgetLostLog();
        }
        source.look();
        List<String> lines = new ArrayList<>();
        if (subscription.deliversRows()) {
            lines.addAll(abandon(subscription, names, source));
        } else {
            askAgain(subscription, names, source.inventory());
        }
        if (names.isEmpty()) {
            new Verdicts(catalog).forget(subscription.name());
            Admission.forget(catalog, subscription.agent());
        }
        if (!registry.mode(subscription).isKeptFor()) {
            registry.subscriptions().remove(subscription.name());
        }
        agents.holdbacks().reinstate(subscription.name());
        if (subscription.isRefresh()) {
            registry.agents().remove(subscription.agent());
        }
        clearError(subscription);
        lines.add(subscription.name() + ": " + (names.isEmpty() ? "its tables" : String.join(", ", names))
                + " will be synchronized again by `offprint run`, or the next `offprint sync`");
        return lines;
    }

    /** A distributor that has lost its publisher's log still gives what it has stored, so the link alone doesn't tell. */
    private static boolean isLostUpstream(Source source) {
        try {
            source.publisher().refresh();
            return false;
        } catch (ReplicationException e) {
            return e.kind() == ReplicationException.Kind.LOG_LOST;
        }
    }

    /** The distributor's half of a puller's reinitializing. A drop would undo a set-up that only a DBA may be able to repeat. */
    List<String> releaseLog(String pulled) {
        registry.subscriptions().get(pulled).ifPresent(registration -> {
            Source source = agents.source(configuration.server(registration.publisher()));
            agents.outlets().forget(registration.agent());
            source.forgetAgent(registration.agent());
            source.forgetLostLog();
            registry.agents().remove(registration.agent());
        });
        return List.of();
    }

    private List<String> abandon(Subscription subscription, List<String> names, Source source) {
        List<String> lines = new ArrayList<>();
        AgentId id = new AgentId(storeId, subscription.agent());
        try (Subscriber subscriber = connect(subscription)) {
            Holdings holdings = new Holdings(id, subscriber);
            List<Article> all = holdings.articles(List.of(subscription), source.inventory(), new ArrayList<>());
            List<Article> articles =
                    names.isEmpty() ? all : named(names, all, Article::arrival, Article::table, source.inventory());
            Set<Name> destinations = articles.stream().map(Article::destination).collect(toSet());
            Predicate<Copy> meant = copy -> destinations.contains(copy.destination())
                    || (names.isEmpty() && copy.subscription().equals(subscription.name()));
            // Beside tables that go on, one that stood still would show states that the publisher never had.
            boolean goesOn = subscription.sync() == Subscription.Sync.AUTOMATIC
                    && !holdings.live().stream().allMatch(meant);
            holdings.held().stream()
                    .filter(meant)
                    .forEach(copy ->
                            subscriber.ledger().put(copy.againFrom(goesOn ? copy.state() : Copy.State.ABANDONED)));
            SnapshotAgent.discard(
                    subscriber, holdings.aside().stream().filter(meant).toList());
            lines.addAll(new Takeover(id, registry, source, subscriber).take(holdings, articles));
            subscriber.commit();
        }
        return lines;
    }

    /** Has some articles of a sink start again, or with no names all of them. */
    private void askAgain(Subscription subscription, List<String> names, Inventory inventory) {
        List<Inventory.Published> articles = named(
                names,
                inventory.resolve(subscription).articles(),
                Inventory.Published::arrival,
                Inventory.Published::table,
                inventory);
        new Lineups(new Journal(catalog, subscription.agent()))
                .ask(articles.stream().map(Inventory.Published::arrival).toList());
    }

    /** Refuses a name that none of the articles has. */
    private static <T> List<T> named(
            List<String> names,
            List<T> articles,
            Function<T, Name> arrival,
            Function<T, Name> table,
            Inventory inventory) {
        List<T> named = new ArrayList<>();
        for (String name : names) {
            if (!named.addAll(inventory.named(new ArticlePattern(name), articles, arrival, table))) {
                throw ReplicationException.usage("the subscription has no article \"" + name + "\"; it has "
                        + articles.stream().map(arrival).toList());
            }
        }
        return named;
    }

    private Subscriber connect(Subscription subscription) {
        return Engines.subscriber(subscription.server(), lifetime);
    }
}

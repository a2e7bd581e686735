package dev.offprint.core.snapshot;

import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a subscriber holds for one agent, set against what the agent's subscriptions want. Reading it changes nothing. */
public final class Holdings {
    private final AgentId agent;
    private final Subscriber subscriber;
    private final Destinations destinations;
    private final Map<Name, Copy> held = new HashMap<>();
    private final Map<Name, Copy> staged = new HashMap<>();
    private final Map<Name, Copy> foreign = new HashMap<>();

    public Holdings(AgentId agent, Subscriber subscriber) {
        this.agent = agent;
        this.subscriber = subscriber;
        this.destinations = subscriber.destinations();
        for (Copy copy : subscriber.ledger().copies()) {
            if (copy.agent().equals(agent)) {
                (copy.isStaged() ? staged : held).put(destinations.normalize(copy.destination()), copy);
            } else if (!copy.isStaged()) {
                foreign.merge(
                        destinations.normalize(copy.destination()), copy, (one, other) -> one.shared() ? other : one);
            }
        }
    }

    public List<Copy> live() {
        return held.values().stream()
                .filter(copy -> copy.state() == Copy.State.LIVE)
                .toList();
    }

    public List<Copy> staged() {
        return List.copyOf(staged.values());
    }

    /** The articles of the subscriptions. Adds to the findings what is wrong with their lists and names. */
    public List<Article> articles(List<Subscription> subscriptions, Inventory inventory, List<Finding> findings) {
        // A table that has vanished stays an article, so that its last rows arrive before the log says what happened.
        Inventory known = inventory.including(
                live().stream().map(copy -> copy.table().name()).toList());
        Map<Name, Article> articles = new LinkedHashMap<>();
        for (Subscription subscription : subscriptions) {
            Inventory.Resolution resolution = known.resolve(subscription.publication());
            findings.addAll(resolution.findings());
            for (Name table : resolution.tables()) {
                Article article = new Article(subscription, table, destinations.nameFor(table));
                Article rival = articles.putIfAbsent(destinations.normalize(article.destination()), article);
                if (rival != null) {
                    findings.add(Finding.problem(
                            "table %s of subscription \"%s\" and table %s of subscription \"%s\" would both arrive as %s on server \"%s\""
                                    .formatted(
                                            rival.table(),
                                            rival.subscription().name(),
                                            table,
                                            subscription.name(),
                                            article.destination(),
                                            subscription.server()),
                            "leave one of them out of its publication"));
                }
            }
        }
        return List.copyOf(articles.values());
    }

    /** The article's copy, if changes flow to it. */
    public Optional<Copy> live(Article article) {
        return previous(article.destination())
                .filter(copy ->
                        copy.state() == Copy.State.LIVE && copy.table().name().equals(article.table()));
    }

    public Optional<Copy> staged(Article article) {
        return at(staged, article.destination())
                .filter(copy -> copy.table().name().equals(article.table()));
    }

    /** What this agent last put in a destination. */
    public Optional<Copy> previous(Name destination) {
        return at(held, destination);
    }

    /** Another agent's copy in the article's destination. */
    public Optional<Copy> foreign(Article article) {
        return at(foreign, article.destination());
    }

    /** Whether another agent's copy looks like this one's own, from before its store was lost or a server renamed. */
    public boolean isOrphan(Copy copy, Article article, String publisher) {
        return copy.table().name().equals(article.table())
                && (copy.position().publisher().equals(publisher)
                        || copy.agent().name().equals(agent.name()));
    }

    /** Whether a destination's rows can't all be taken for the publisher's. */
    public static boolean mayHoldOwnRows(Copy copy, Existing existing) {
        return existing == Existing.KEEP || (copy.shared() && existing == Existing.FAIL);
    }

    /** How a snapshot at the position would fill the article's destination. Adds what stands in the way to the findings. */
    public Copy plan(Article article, Table table, Position position, List<Finding> findings) {
        Subscription subscription = article.subscription();
        Existing existing = subscription.existing();
        String where = "table %s on server \"%s\"".formatted(article.destination(), subscription.server());
        Destinations.State state = destinations.state(article.destination());
        Copy previous = previous(article.destination()).orElse(null);
        Copy.Placement placement = placement(state, existing, previous, table);
        Copy copy = new Copy(
                agent,
                subscription.name(),
                table,
                article.destination(),
                position,
                Copy.State.STAGED,
                placement,
                placement.createsTable() || (previous != null && previous.created()),
                existing == Existing.KEEP);
        Copy other = foreign(article).orElse(null);
        if (subscriber.identity().equals(position.publisher())) {
            findings.add(Finding.problem(
                    "subscription \"%s\" would copy tables onto themselves: its publisher and its subscriber are one database, or file copies of one"
                            .formatted(subscription.name()),
                    "give the subscriber a database of its own"));
        } else if (other != null && isOrphan(other, article, position.publisher())) {
            findings.add(Finding.problem(
                    "%s was filled from the store %s, as subscription \"%s\", and this store (%s) doesn't know how far: that store was lost, or belongs to another distributor"
                            .formatted(where, other.agent().store(), other.subscription(), agent.store()),
                    "put that store back in the `data` folder, or run `offprint reinitialize %s` to take the tables over and copy them again"
                            .formatted(subscription.name())));
        } else if (other != null && !(other.shared() && copy.shared())) {
            findings.add(Finding.problem(
                    "%s is filled by subscription \"%s\" of the store %s"
                            .formatted(
                                    where, other.subscription(), other.agent().store()),
                    "drop that subscription first, or leave the table out of this one"));
        } else if (state == Destinations.State.HOLDS_ROWS && previous == null && existing == Existing.FAIL) {
            findings.add(Finding.problem(
                    where + " already holds rows",
                    "empty it, or set `existing` of subscription \"%s\" to keep, truncate, delete or drop"
                            .formatted(subscription.name())));
        } else if (state == Destinations.State.HOLDS_ROWS
                && previous != null
                && mayHoldOwnRows(previous, existing)
                && placement == Copy.Placement.ADD) {
            findings.add(Finding.problem(
                    where
                            + " may hold rows of its own (`existing: keep`), and nothing tells them from the rows that a new copy replaces",
                    "empty it, or set `existing: truncate` on subscription \"%s\" to replace them all"
                            .formatted(subscription.name())));
        } else {
            findings.addAll(destinations.check(copy));
        }
        return copy;
    }

    private static Copy.Placement placement(
            Destinations.State state, Existing existing, @Nullable Copy previous, Table table) {
        if (state == Destinations.State.ABSENT) {
            return Copy.Placement.CREATE;
        }
        if (previous != null
                && previous.created()
                && (state == Destinations.State.EMPTY || !mayHoldOwnRows(previous, existing))) {
            return previous.table().equals(table) ? Copy.Placement.REPLACE : Copy.Placement.RESHAPE;
        }
        return switch (existing) {
            case DROP -> Copy.Placement.RECREATE;
            case TRUNCATE, DELETE -> Copy.Placement.REPLACE;
            case KEEP -> Copy.Placement.ADD;
            case FAIL -> previous == null || previous.shared() ? Copy.Placement.ADD : Copy.Placement.REPLACE;
        };
    }

    private Optional<Copy> at(Map<Name, Copy> copies, Name destination) {
        return Optional.ofNullable(copies.get(destinations.normalize(destination)));
    }
}

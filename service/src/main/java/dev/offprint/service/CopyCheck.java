package dev.offprint.service;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.Planner;
import dev.offprint.core.store.DistributionStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code check} says of the subscriptions of one agent that delivers rows. */
final class CopyCheck {
    private CopyCheck() {}

    /** What was found before a failure stays found. */
    static void add(
            List<Subscription> subscriptions,
            DistributionStore store,
            Source source,
            Lifetime lifetime,
            List<Finding> found) {
        Server server = subscriptions.get(0).server();
        AgentId agent = new AgentId(store.id(), subscriptions.get(0).agent());
        Registry registry = Registry.in(store.catalog());
        try (Subscriber subscriber = Engines.subscriber(server, lifetime)) {
            Holdings holdings = new Holdings(agent, subscriber);
            List<Article> missing = holdings.articles(subscriptions, source.inventory(), found).stream()
                    .filter(article -> article.subscription().isRefresh()
                            || holdings.live(article)
                                    .filter(article::isCopiedBy)
                                    .isEmpty())
                    .filter(article -> !registry.isDropped(article.subscription())
                            && holdings.aside(article)
                                    .filter(copy -> copy.state() == Copy.State.EXPORTED)
                                    .isEmpty())
                    .toList();
            Planner planner = new Planner(holdings, new Position(source.identity(), "", 0), found);
            planner.refuseSelf(missing, source.instance());
            List<Copy> planned = planner.plan(
                    missing,
                    source.describe(
                            missing.stream().map(Article::table).distinct().toList()));
            Map<String, Subscription.Sync> syncs =
                    subscriptions.stream().collect(toMap(Subscription::name, Subscription::sync));
            planned.forEach(copy ->
                    found.add(Finding.change(change(copy, requireNonNull(syncs.get(copy.subscription()))))));
            Set<String> replaced = planned.stream().map(Copy::id).collect(toSet());
            Stream.concat(holdings.live().stream().filter(copy -> !replaced.contains(copy.id())), planned.stream())
                    .filter(copy ->
                            copy.table().fieldNames().containsAll(copy.table().key()))
                    .forEach(copy ->
                            found.addAll(mapping(copy, subscriber.destinations().declarations(copy))));

            if (!holdings.live().isEmpty()) {
                subscriber
                        .ledger()
                        .position(agent)
                        .flatMap(source::gapAfter)
                        .ifPresent(gap -> found.add(Finding.problem(
                                gap,
                                "offprint reinitialize "
                                        + holdings.live().get(0).subscription())));
            } else if (!missing.isEmpty()) {
                found.add(Finding.change("keep the position, and what was copied, in tables of Offprint's own"));
            }
        }
    }

    private static List<Finding> mapping(Copy copy, Map<String, String> declarations) {
        return copy.table().columns().stream()
                .filter(column -> declarations.containsKey(column.name()))
                .map(column -> new Finding(
                        Finding.Severity.COLUMN,
                        "%s.%s: %s -> %s"
                                .formatted(
                                        copy.destination(),
                                        column.name(),
                                        copy.cut()
                                                .sourceOf(column.name())
                                                .type()
                                                .label()
                                                .replaceFirst("^$", "no declared type"),
                                        declarations.get(column.name())),
                        null))
                .toList();
    }

    private static String change(Copy copy, Subscription.Sync sync) {
        return switch (sync) {
            case AUTOMATIC, REFRESH -> describe(copy);
            case MANUAL -> "write files that " + describe(copy);
            case NONE ->
                "take table " + copy.destination() + " to hold the rows of "
                        + copy.table().name();
        };
    }

    private static String describe(Copy copy) {
        String action = switch (copy.placement()) {
            case CREATE -> "create table %s and copy";
            case RECREATE -> "DROP table %s, create it anew and copy";
            case ADD -> "add to table %s";
            case REPLACE -> "REPLACE the article's rows in table %s with";
            case RESHAPE -> "alter table %s and REPLACE its rows with";
        };
        return action.formatted(copy.destination()) + " the rows of "
                + copy.table().name();
    }
}

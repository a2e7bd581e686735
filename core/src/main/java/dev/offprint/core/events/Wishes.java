package dev.offprint.core.events;

import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a subscription wants, set against its lineup.
 *
 * @param due the articles that are to start, or to start again
 * @param unwanted the members that have left the subscription
 */
public record Wishes(List<Inventory.Published> due, List<Lineup.Member> unwanted, List<Finding> findings) {
    /** Those that are asked for start again, whatever their state. */
    public static Wishes of(Subscription subscription, Inventory inventory, Lineup lineup, Predicate<Name> asked) {
        Map<Name, Lineup.Member> members = lineup.byArrival();
        Set<Name> gone = members.values().stream()
                .map(member -> member.cut().source().name())
                .collect(Collectors.toCollection(HashSet::new));
        inventory.candidates().forEach(candidate -> gone.remove(candidate.name()));
        // A table that has vanished stays an article, so that its last changes arrive.
        Inventory.Resolution resolution = inventory.including(gone).resolve(subscription);
        List<Finding> findings = new ArrayList<>(resolution.findings());
        List<Inventory.Published> due = new ArrayList<>();
        Set<Name> arrivals = new HashSet<>();
        for (Inventory.Published article : resolution.articles()) {
            Lineup.Member member = members.remove(article.arrival());
            if (!arrivals.add(article.arrival())) {
                findings.add(Finding.problem(
                        "two articles of subscription \"%s\" would both arrive as %s"
                                .formatted(subscription.name(), article.arrival()),
                        "give one another name with `as`, or leave it out"));
            } else if (!gone.contains(article.table())
                    && (member == null
                            || member.state() != Lineup.State.FLOWING
                            || asked.test(article.arrival())
                            || !isOf(member, article))) {
                due.add(article);
            }
        }
        return new Wishes(
                due,
                members.values().stream()
                        .filter(member -> member.state() != Lineup.State.CLOSED)
                        .toList(),
                findings);
    }

    /** Whether an article is to end or to start again. */
    boolean changes(Name arrival) {
        return due.stream().anyMatch(article -> article.arrival().equals(arrival))
                || unwanted.stream().anyMatch(member -> member.cut().arrival().equals(arrival));
    }

    /** Tracking leaves out a table with no key that a pattern has brought, but not one that the user named. */
    public static List<Finding> untrackable(Subscription subscription, Inventory inventory, List<Cut> cuts) {
        List<Cut> keyless = cuts.stream()
                .filter(cut -> subscription.deliver() instanceof Deliver.Tracking
                        && cut.table().key().isEmpty())
                .toList();
        return Stream.concat(
                        keyless.stream()
                                .filter(cut -> inventory
                                        .required()
                                        .contains(cut.source().name())),
                        subscription.publication().articles().stream()
                                .filter(entry -> !entry.pattern().isWildcard())
                                .flatMap(entry -> entry
                                        .pattern()
                                        .select(keyless, cut -> cut.source().name(), inventory.defaultSchema())
                                        .stream()))
                .map(cut -> Finding.problem(
                        "table " + cut.source().name() + " has no key, so its changes can't be tracked",
                        "give it a primary key, or leave it out"))
                .toList();
    }

    static boolean isOf(Lineup.Member member, Inventory.Published article) {
        return member.cut().source().name().equals(article.table())
                && member.cut().definition().equals(article.definition());
    }

    /** What an article needs of the log. */
    public static Demand demand(Cut cut, Deliver deliver) {
        Demand plain = cut.demand();
        return new Demand(plain.table(), plain.columns(), plain.oldRows() || deliver.needsOldRows());
    }
}

package dev.offprint.core.validate;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.config.Subscription;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Compares a subscription's copies with their articles, and if asked repairs them and compares them again. */
public final class Validation {
    private final Meetings meetings;
    private final Subscription subscription;
    private final List<String> unknown = new ArrayList<>();
    private final BiPredicate<String, Name> chosen;
    private final boolean hasNone;

    /** With the names of the articles to compare, where none means all. */
    public Validation(Meetings meetings, Subscription subscription, List<String> names, Inventory inventory) {
        this.meetings = meetings;
        this.subscription = subscription;
        List<Inventory.Published> articles = inventory.resolve(subscription).articles();
        Set<Name> arrivals = new HashSet<>();
        for (String name : names) {
            List<Inventory.Published> named = inventory.named(name, articles);
            named.forEach(article -> arrivals.add(article.arrival()));
            if (named.isEmpty()) {
                unknown.add(name);
            }
        }
        hasNone = !names.isEmpty() && arrivals.isEmpty();
        chosen = (owner, arrival) ->
                owner.equals(subscription.name()) && (names.isEmpty() || arrivals.contains(arrival));
    }

    public Verdict run(boolean repairs) {
        if (hasNone) {
            return verdict(Map.of(), null);
        }
        Survey survey = new Survey(meetings, subscription, chosen);
        Map<Name, TableVerdict> found = survey.run();
        Set<Name> differing = found.entrySet().stream()
                .filter(table -> table.getValue().state() == TableVerdict.State.DIFFERS)
                .map(Map.Entry::getKey)
                .collect(toSet());
        if (!repairs || (differing.isEmpty() && survey.stop() == null)) {
            return verdict(found, stopped(survey));
        }
        Repair repair = new Repair(meetings, differing, survey.stop() != null);
        repair.run();
        if (repair.obstacle().isPresent()) {
            return verdict(
                    found,
                    "it has stopped, and nothing was repaired: "
                            + repair.obstacle().get());
        }
        Set<String> unequal = found.values().stream()
                .filter(table -> !table.equal())
                .map(TableVerdict::table)
                .collect(toSet());
        Survey again = new Survey(
                meetings,
                subscription,
                (owner, arrival) -> repair.hasTouched(owner, arrival)
                        || (chosen.test(owner, arrival) && unequal.contains(arrival.toString())));
        again.run().forEach((destination, now) -> found.put(destination, after(repair, destination, now)));
        return verdict(found, stopped(again));
    }

    private static TableVerdict after(Repair repair, Name destination, TableVerdict now) {
        TableVerdict mended = repair.mended().get(destination);
        if (now.state() == TableVerdict.State.DIFFERS) {
            return now.in(
                    now.state(),
                    repair.refusal(destination)
                            .map(why -> "not repaired: " + why)
                            .orElse(
                                    "it differs again after its repair. Look for a trigger or another writer at the subscriber"));
        }
        return mended != null && now.state() == TableVerdict.State.EQUAL
                ? mended.in(TableVerdict.State.REPAIRED, mended.note())
                : now;
    }

    private static @Nullable String stopped(Survey survey) {
        return survey.stop() == null
                ? null
                : "it has stopped, so what differs includes the changes that wait. `--repair` mends all tables of its agent, and has it go on from there. It stopped at "
                        + survey.stop();
    }

    private Verdict verdict(Map<Name, TableVerdict> tables, @Nullable String problem) {
        return new Verdict(
                subscription.name(),
                tables.values().stream()
                        .sorted(Comparator.comparing(TableVerdict::table))
                        .toList(),
                problem,
                unknown);
    }
}

package dev.offprint.core.feed;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Ids;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What each subscription needs of one publisher's tables. A table stays claimed until it is dropped. Safe for any thread. */
final class Claims {
    record Claim(List<Demand> demands) {}

    private final Shelf<Claim> shelf;

    /** For each claimed table, the place since which it has been so without a break. */
    private final Shelf<Long> since;

    private volatile Map<Name, Demand> partial = Map.of();

    Claims(Catalog catalog) {
        shelf = catalog.shelf("claim/", Claim.class);
        since = catalog.shelf("since/", Long.class);
        refresh();
    }

    /** Replaces the subscription's demands. Of its other tables, nothing but the fact of each change is kept. */
    synchronized void put(String subscription, Collection<Demand> demands, long head) {
        Set<String> known = since.all().keySet();
        Demand.tables(demands).stream()
                .map(Claims::key)
                .filter(key -> !known.contains(key))
                .forEach(key -> since.put(key, head));
        Map<Name, Demand> all = new LinkedHashMap<>();
        shelf.get(subscription)
                .ifPresent(old -> old.demands()
                        .forEach(demand -> all.put(demand.table(), new Demand(demand.table(), List.of(), false))));
        all.putAll(Demand.merge(demands));
        if (!all.isEmpty()) {
            shelf.put(subscription, new Claim(List.copyOf(all.values())));
            refresh();
        }
    }

    /** The largest place for a table that isn't claimed. */
    long since(Name table) {
        return since.get(key(table)).orElse(Long.MAX_VALUE);
    }

    /** For a log that is begun anew, whose places may be smaller. */
    synchronized void restart() {
        tables().forEach(table -> since.put(key(table), 0L));
    }

    /** Precedes the end of every table's capture. */
    synchronized void disown() {
        since.names().forEach(since::remove);
    }

    /**
     * Precedes the end of the capture of the tables that {@link #keep} will let go, so that no copy of them is trusted if that is
     * interrupted. Returns the others.
     */
    synchronized Set<Name> disown(String subscription, Predicate<Name> kept) {
        Set<Name> left = after(subscription, kept);
        Set<String> keys = left.stream().map(Claims::key).collect(toSet());
        since.names().stream().filter(key -> !keys.contains(key)).forEach(since::remove);
        return left;
    }

    private static String key(Name table) {
        return Ids.of(table.schema(), table.name());
    }

    /** Keeps only those of a subscription's tables that pass a test. It follows {@link #disown}. */
    synchronized void keep(String subscription, Predicate<Name> kept) {
        List<Demand> left = shelf.get(subscription).stream()
                .flatMap(claim -> claim.demands().stream())
                .filter(demand -> kept.test(demand.table()))
                .toList();
        if (left.isEmpty()) {
            shelf.remove(subscription);
        } else {
            shelf.put(subscription, new Claim(left));
        }
        refresh();
    }

    Set<Name> tables() {
        return after("", table -> true);
    }

    /** The tables that would still be claimed after {@link #keep}. */
    Set<Name> after(String subscription, Predicate<Name> kept) {
        Set<Name> tables = new HashSet<>();
        shelf.all()
                .forEach((name, claim) -> Demand.tables(claim.demands()).stream()
                        .filter(table -> !name.equals(subscription) || kept.test(table))
                        .forEach(tables::add));
        return tables;
    }

    /** The tables of which only some columns are needed. */
    Map<Name, Demand> partial() {
        return partial;
    }

    private void refresh() {
        Map<Name, Demand> all = Demand.merge(shelf.all().values().stream()
                .flatMap(claim -> claim.demands().stream())
                .toList());
        all.values().removeIf(demand -> demand.columns() == null);
        partial = all;
    }
}

package dev.offprint.mysql.publisher;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Ids;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Reference;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.mysql.catalog.Described;
import dev.offprint.mysql.catalog.ForeignKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the log reader knows of tables: the captured ones, and those whose foreign keys' actions reach them. The log
 * says too little of a column to decode it, and the catalog may be ahead of the reader, so each description is kept
 * with the place from which it holds. Safe for any thread.
 */
final class Tracking {
    /**
     * A table from some place on.
     *
     * @param below the foreign keys that lead from it to captured tables
     */
    record Version(long since, Described described, boolean captured, boolean oldRows, List<Reference> below) {
        Name name() {
            return described.table().name();
        }

        private Version from(long place) {
            return new Version(place, described, captured, oldRows, below);
        }
    }

    record History(List<Version> versions) {
        Version latest() {
            return versions.get(versions.size() - 1);
        }
    }

    private final Shelf<History> shelf;
    private volatile Map<Name, History> histories;

    Tracking(Catalog notes) {
        shelf = notes.shelf("table/", History.class);
        histories = shelf.all().values().stream()
                .collect(toMap(history -> history.latest().name(), history -> history));
    }

    /** For the transactions that follow a place. */
    @Nullable
    Version at(Name table, long place) {
        History history = histories.get(table);
        Version found = null;
        for (Version version : history == null ? List.<Version>of() : history.versions()) {
            found = version.since() <= place ? version : found;
        }
        return found;
    }

    @Nullable
    Version inAnyCase(Name table, long place) {
        return histories.keySet().stream()
                .filter(name -> name.toString().equalsIgnoreCase(table.toString()))
                .findFirst()
                .map(name -> at(name, place))
                .orElse(null);
    }

    List<Version> all(long place) {
        return histories.keySet().stream()
                .flatMap(table -> Stream.ofNullable(at(table, place)))
                .toList();
    }

    /** Describes the demanded tables anew, and those that they refer to. The place is no older than the descriptions. */
    synchronized void widen(
            Collection<Demand> demands,
            Function<Collection<Name>, ForeignKeys.Found> finding,
            LongSupplier end,
            long read) {
        Map<Name, Demand> merged = Demand.merge(demands);
        Set<Name> captured = new LinkedHashSet<>(merged.keySet());
        histories.values().stream()
                .map(History::latest)
                .filter(Version::captured)
                .forEach(version -> captured.add(version.name()));
        ForeignKeys.Found found = finding.apply(captured);
        long since = end.getAsLong();
        Map<Name, History> next = new HashMap<>(histories);
        found.tables().forEach((name, described) -> {
            List<Version> versions = new ArrayList<>(
                    next.getOrDefault(name, new History(List.of())).versions());
            Version last = versions.isEmpty() ? null : versions.get(versions.size() - 1);
            boolean oldRows = (merged.containsKey(name)
                            && requireNonNull(merged.get(name)).oldRows())
                    || (last != null && last.oldRows());
            Version version = new Version(since, described, captured.contains(name), oldRows, found.below(name));
            if (last == null || !last.from(since).equals(version)) {
                while (versions.size() > 1 && versions.get(1).since() <= read) {
                    versions.remove(0);
                }
                versions.add(version);
                save(next, name, new History(versions));
            }
        });
        histories = next;
    }

    /** A table that is no longer captured stays known while its foreign keys' actions reach one that is. */
    synchronized void keepOnly(Collection<Name> kept) {
        Set<Name> names = Set.copyOf(kept);
        Map<Name, History> next = new HashMap<>(histories);
        histories.forEach((name, history) -> {
            if (names.contains(name)) {
                return;
            }
            if (history.latest().below().stream().anyMatch(reference -> names.contains(reference.child()))) {
                save(
                        next,
                        name,
                        new History(history.versions().stream()
                                .map(old -> new Version(old.since(), old.described(), false, false, old.below()))
                                .toList()));
            } else {
                shelf.remove(key(name));
                next.remove(name);
            }
        });
        histories = next;
    }

    private void save(Map<Name, History> all, Name table, History history) {
        shelf.put(key(table), history);
        all.put(table, history);
    }

    private static String key(Name table) {
        return Ids.of(table.schema(), table.name());
    }
}

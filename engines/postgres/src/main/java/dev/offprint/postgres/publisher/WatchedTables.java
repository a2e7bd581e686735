package dev.offprint.postgres.publisher;

import dev.offprint.core.model.Type;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.postgres.catalog.Relation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The captured tables, kept in the store. Whoever reads or changes them holds this object's lock, unless a method says otherwise. */
final class WatchedTables {
    private final Shelf<Watched> shelf;
    private final Map<String, Watched> tables = new LinkedHashMap<>();
    private final Map<Long, Set<String>> byMember = new HashMap<>();
    private final Set<String> labelled = ConcurrentHashMap.newKeySet();
    private final AtomicLong version = new AtomicLong();

    WatchedTables(Catalog notes) {
        shelf = notes.shelf("table/", Watched.class);
        shelf.all().values().forEach(this::remember);
    }

    /** Changes whenever what is known of a table does. Needs no lock. */
    long version() {
        return version.get();
    }

    List<Watched> all() {
        return List.copyOf(tables.values());
    }

    Optional<Watched> get(String key) {
        return Optional.ofNullable(tables.get(key));
    }

    /** Those that something is, or holds rows of. */
    List<Watched> of(long member) {
        return withKeys(byMember.getOrDefault(member, Set.of()));
    }

    /** Those whose enums may get labels with nothing in the log to say so. */
    List<Watched> labelled() {
        return withKeys(labelled);
    }

    /** Needs no lock. */
    boolean anyIsLabelled() {
        return !labelled.isEmpty();
    }

    private List<Watched> withKeys(Set<String> keys) {
        return keys.stream().flatMap(key -> Stream.ofNullable(tables.get(key))).toList();
    }

    void save(Watched table) {
        shelf.put(table.key(), table);
        remember(table);
    }

    void forget(Watched table) {
        String key = table.key();
        shelf.remove(key);
        unindex(key, tables.remove(key));
    }

    private void remember(Watched table) {
        String key = table.key();
        unindex(key, tables.put(key, table));
        table.members()
                .forEach(member -> byMember.computeIfAbsent(member, none -> new LinkedHashSet<>())
                        .add(key));
        if (table.describer().isEmpty()
                && !table.isRetired()
                && table.relation().attributes().stream()
                        .map(Relation.Attribute::type)
                        .anyMatch(WatchedTables::hasLabels)) {
            labelled.add(key);
        }
    }

    private static boolean hasLabels(Type type) {
        return type instanceof Type.Enumeration || type.parts().stream().anyMatch(WatchedTables::hasLabels);
    }

    private void unindex(String key, @Nullable Watched old) {
        version.incrementAndGet();
        labelled.remove(key);
        if (old != null) {
            old.members()
                    .forEach(member ->
                            byMember.getOrDefault(member, new HashSet<>()).remove(key));
        }
    }
}

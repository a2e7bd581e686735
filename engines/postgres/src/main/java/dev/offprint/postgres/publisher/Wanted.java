package dev.offprint.postgres.publisher;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.Relations;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * A table that is to be captured.
 *
 * @param oldRows whether the log must hold whole old rows, and not only their keys
 */
record Wanted(Relation relation, boolean oldRows) {
    static List<Wanted> of(Sql sql, Collection<Demand> demands, String publication) {
        Map<Name, Demand> merged = Demand.merge(demands);
        return Relations.named(sql, merged.keySet(), publication).stream()
                .map(relation -> new Wanted(
                        relation, requireNonNull(merged.get(relation.name())).oldRows()))
                .toList();
    }

    /** What the log must hold of an old row; empty for all of it. */
    List<String> key() {
        return oldRows ? List.of() : relation.key();
    }

    /** The leaves whose replica identity must be set. */
    List<Relation.Leaf> unidentified() {
        return relation.leaves().stream()
                .filter(leaf -> leaf.logged() && !leaf.identifies(key()))
                .toList();
    }

    boolean takesDefaultIdentity(Relation.Leaf leaf) {
        return !key().isEmpty() && leaf.primaryKey().containsAll(key());
    }
}

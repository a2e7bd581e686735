package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.model.Field;
import dev.offprint.postgres.catalog.Relation;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells how a table has changed between two looks at the catalog, in the ways that matter to its copies. */
final class RelationDiff {
    /**
     * One such change.
     *
     * @param hidden whether later rows in the log look as if nothing had happened
     */
    record Difference(String how, boolean hidden) {}

    private RelationDiff() {}

    static Optional<Difference> between(Relation old, @Nullable Relation now, Predicate<Relation.Leaf> isEmpty) {
        if (now == null) {
            return Optional.of(new Difference("it was dropped", false));
        }
        if (!old.name().equals(now.name())) {
            return Optional.of(new Difference("it was renamed to " + now.name(), false));
        }
        boolean looksTheSame = looks(old).equals(looks(now));
        return columns(old, now)
                .map(how -> new Difference(how, looksTheSame))
                .or(() -> rows(old, now, isEmpty).map(how -> new Difference(how, true)))
                .or(() -> old.key().isEmpty() || now.keys().contains(old.key())
                        ? Optional.empty()
                        : Optional.of(new Difference(
                                "its key (" + String.join(", ", old.key()) + ") was dropped or changed", true)));
    }

    private static Set<Field> looks(Relation relation) {
        return relation.attributes().stream()
                .map(attribute -> new Field(attribute.name(), attribute.type()))
                .collect(toSet());
    }

    private static Optional<String> columns(Relation old, Relation now) {
        Map<Integer, Relation.Attribute> current = new TreeMap<>();
        now.attributes().forEach(attribute -> current.put(attribute.number(), attribute));
        for (Relation.Attribute before : old.attributes()) {
            Relation.Attribute after = current.remove(before.number());
            if (after == null) {
                return Optional.of("column " + before.name() + " was dropped");
            } else if (!after.name().equals(before.name())) {
                return Optional.of("column " + before.name() + " was renamed to " + after.name());
            } else if (!after.type().equals(before.type()) || !after.generated().equals(before.generated())) {
                return Optional.of("the type of column " + before.name() + " changed");
            }
        }
        return current.values().stream().findFirst().map(added -> "column " + added.name() + " was added");
    }

    /** The ways in which rows change with no row in the log. */
    private static Optional<String> rows(Relation old, Relation now, Predicate<Relation.Leaf> isEmpty) {
        Map<Long, Relation.Leaf> current = new TreeMap<>();
        now.leaves().forEach(leaf -> current.put(leaf.oid(), leaf));
        Set<Long> memberships = new HashSet<>();
        for (Relation.Leaf before : old.leaves()) {
            Relation.Leaf after = current.remove(before.oid());
            memberships.addAll(before.memberships());
            if (after == null) {
                return Optional.of("partition " + before.name() + " was detached or dropped");
            } else if (!before.attachments().equals(after.attachments())) {
                return Optional.of("partition " + before.name() + " was detached and attached again");
            } else if (!before.memberships().isEmpty()
                    && !before.publicationVersion().equals(after.publicationVersion())) {
                return Optional.of("Offprint's publication was altered");
            } else if (before.logged() && !after.logged()) {
                return Optional.of(before.name() + " was made unlogged");
            } else if (!before.memberships().isEmpty()
                    && Collections.disjoint(before.memberships(), after.memberships())) {
                return Optional.of(before.name() + " was taken out of Offprint's publication");
            } else if (before.file() != after.file() && !before.columnVersions().equals(after.columnVersions())) {
                // A new file alone is VACUUM FULL, CLUSTER or TRUNCATE, which change no value unseen.
                return Optional.of("its rows were rewritten by ALTER TABLE");
            }
        }
        for (Relation.Leaf added : current.values()) {
            boolean inherited = old.leaves().isEmpty()
                    ? !added.memberships().isEmpty()
                    : !Collections.disjoint(memberships, added.memberships());
            if (!added.logged() || !((added.bornAsPartition() && inherited) || isEmpty.test(added))) {
                return Optional.of("partition " + added.name() + " was attached, with rows that aren't in the log");
            }
        }
        return Optional.empty();
    }
}

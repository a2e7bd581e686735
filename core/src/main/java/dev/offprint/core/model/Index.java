package dev.offprint.core.model;

import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * An index, or the constraint that it enforces.
 *
 * @param columns its key columns, if it is an ordinary index on plain columns of every row; otherwise empty
 * @param uses every column that it reads or carries
 * @param deferrable whether duplicates may exist until a transaction ends
 * @param definition the publisher's own text for it, without its name and table, for a like engine; empty
 *     if its role and columns say all
 * @param extensions what a like engine must install to build it
 */
public record Index(
        String name,
        Role role,
        List<String> columns,
        List<String> uses,
        boolean deferrable,
        String definition,
        List<Name> extensions) {
    public enum Role {
        PRIMARY_KEY,
        UNIQUE_CONSTRAINT,
        EXCLUSION_CONSTRAINT,
        UNIQUE,
        PLAIN
    }

    public Index named(String other) {
        return new Index(other, role, columns, uses, deferrable, definition, extensions);
    }

    /** For a table of only some columns, which hold its key columns: without those that it merely carries. */
    public Index within(Set<String> present) {
        return present.containsAll(uses) ? this : new Index(name, role, columns, columns, deferrable, "", List.of());
    }

    /** For a table in which some of its columns have other names, which the publisher's text for it doesn't know. */
    public Index over(UnaryOperator<String> names) {
        List<String> renamed = uses.stream().map(names).toList();
        return renamed.equals(uses)
                ? this
                : new Index(name, role, columns.stream().map(names).toList(), renamed, deferrable, "", List.of());
    }

    /** Whether no two rows ever share values of {@link #columns}, not even inside a transaction. */
    public boolean isAlwaysUnique() {
        return !deferrable && !columns.isEmpty() && role != Role.PLAIN && role != Role.EXCLUSION_CONSTRAINT;
    }
}

package dev.offprint.core.model;

import java.util.List;

/**
 * An index, or the constraint that it enforces.
 *
 * @param columns its key columns, if it is an ordinary index on plain columns of every row; otherwise empty
 * @param deferrable whether duplicates may exist until a transaction ends
 * @param definition the publisher's own text for it, without its name and table, for a like engine
 * @param extensions what a like engine must install to build it
 */
public record Index(
        String name, Role role, List<String> columns, boolean deferrable, String definition, List<Name> extensions) {
    public enum Role {
        PRIMARY_KEY,
        UNIQUE_CONSTRAINT,
        EXCLUSION_CONSTRAINT,
        UNIQUE,
        PLAIN
    }

    /** Whether no two rows ever share values of {@link #columns}, not even inside a transaction. */
    public boolean isAlwaysUnique() {
        return !deferrable && !columns.isEmpty() && role != Role.PLAIN && role != Role.EXCLUSION_CONSTRAINT;
    }
}

package dev.offprint.core.model;

import java.util.List;

/**
 * A foreign key whose actions the publisher carries out with no row in its log.
 *
 * @param referenced the parent's columns, in the order of {@code columns}
 * @param comparisons how the publisher compares each of the columns
 * @param recomputes whether an update leaves more in the child than the parent's values, as with generated columns or padding
 */
public record Reference(
        Name parent,
        List<String> referenced,
        Name child,
        List<String> columns,
        List<Comparison> comparisons,
        Action onDelete,
        Action onUpdate,
        boolean recomputes) {
    public enum Action {
        NONE,
        CASCADE,
        SET_NULL
    }

    /** Which values are equal. Beyond printable ASCII, only {@code EXACT} says. */
    public enum Comparison {
        EXACT(false, false),
        PADDED(false, true),
        ANY_CASE(true, false),
        PADDED_ANY_CASE(true, true),
        /** Only a column of the same collation can say. */
        BY_LANGUAGE(true, true),
        UNKNOWN(true, true);

        private final boolean ignoresCase;
        private final boolean ignoresTrailingBlanks;

        Comparison(boolean ignoresCase, boolean ignoresTrailingBlanks) {
            this.ignoresCase = ignoresCase;
            this.ignoresTrailingBlanks = ignoresTrailingBlanks;
        }

        public boolean ignoresCase() {
            return ignoresCase;
        }

        public boolean ignoresTrailingBlanks() {
            return ignoresTrailingBlanks;
        }
    }
}

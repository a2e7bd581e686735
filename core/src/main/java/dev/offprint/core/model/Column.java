package dev.offprint.core.model;

import org.jspecify.annotations.Nullable;

/**
 * A column of a table.
 *
 * @param collation the publisher's name for it, where it isn't the type's own
 * @param generation the publisher's clause for a generated column, whose values are in neither snapshot nor log
 */
public record Column(
        String name,
        Type type,
        boolean nullable,
        @Nullable Name collation,
        TextRules rules,
        @Nullable String generation) {
    public boolean isGenerated() {
        return generation != null;
    }

    public Column as(Type other) {
        return new Column(name, other, nullable, collation, rules, generation);
    }
}

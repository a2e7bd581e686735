package dev.offprint.core.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which part of a table an article publishes, and in what form. When it changes, the article is copied again.
 *
 * @param columns null for all
 * @param where the row filter, in SQL
 * @param indexes false to leave out all but the key's
 * @param baseTypes whether domains and enums arrive as the types beneath them
 * @param types for some columns, their types at the subscriber
 */
public record Definition(
        @Nullable List<String> columns,
        @Nullable String where,
        boolean indexes,
        boolean baseTypes,
        Blanks blanks,
        Map<String, String> types) {
    public static final Definition WHOLE = new Definition(null, null, true, false, Blanks.KEEP, Map.of());

    /** What happens to the trailing blanks of character columns. */
    public enum Blanks {
        KEEP,
        STRIP,
        /** To the column's length, where it has one. */
        PAD
    }
}

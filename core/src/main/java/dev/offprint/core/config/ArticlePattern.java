package dev.offprint.core.config;

import dev.offprint.core.model.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Names tables: {@code orders}, {@code billing.invoices}, {@code billing.*} or {@code
 * *}. Either part may be in double quotes, which a name needs only where it would be ambiguous without them.
 */
public record ArticlePattern(String text) {
    public boolean isWildcard() {
        return text.equals("*") || text.endsWith(".*");
    }

    /** The things whose names this matches: exactly or, if none does, in another letter case. */
    public <T> List<T> select(List<T> things, Function<T, Name> name, String defaultSchema) {
        List<T> near = things.stream()
                .filter(thing -> mayMatch(name.apply(thing)) && matchesInAnyCase(name.apply(thing), defaultSchema))
                .toList();
        List<T> exact = near.stream()
                .filter(thing -> matches(name.apply(thing), defaultSchema))
                .toList();
        return exact.isEmpty() ? near : exact;
    }

    /** A quick test that every match passes, for long lists of articles and tables. */
    private boolean mayMatch(Name table) {
        int length = table.name().length();
        return isWildcard()
                || text.endsWith("\"")
                || text.regionMatches(true, text.length() - length, table.name(), 0, length);
    }

    private boolean matches(Name table, String defaultSchema) {
        return spellings(table, defaultSchema).contains(text);
    }

    private boolean matchesInAnyCase(Name table, String defaultSchema) {
        return spellings(table, defaultSchema).stream().anyMatch(text::equalsIgnoreCase);
    }

    private List<String> spellings(Name table, String defaultSchema) {
        String schema = table.inDefaultSchema() ? defaultSchema : table.schema();
        List<String> spellings = new ArrayList<>();
        for (String name : isWildcard() ? List.of("*") : List.of(table.name(), quoted(table.name()))) {
            spellings.add(schema + "." + name);
            spellings.add(quoted(schema) + "." + name);
            if (table.inDefaultSchema() || isWildcard()) {
                spellings.add(name);
            }
        }
        return spellings;
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}

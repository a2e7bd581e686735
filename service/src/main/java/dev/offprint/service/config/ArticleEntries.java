package dev.offprint.service.config;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.config.ArticleEntry;
import dev.offprint.core.config.ArticlePattern;
import dev.offprint.core.config.Definition;
import dev.offprint.core.model.Name;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the entries of a publication's list of articles. */
final class ArticleEntries {
    private static final String PART = "(\"(?:[^\"]|\"\")+\"|[^\".]+)";
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

    /** It goes into a statement as it is, so it can hold nothing that would end a column's definition. */
    private static final Pattern TYPE =
            Pattern.compile("(?i)[a-z][\\w .]*+(\\( *+\\w++( \\w++)? *+(, *+-?\\d++ *+)?\\)[\\w ]*+)?(\\[])?");

    private ArticleEntries() {}

    static ArticleEntry read(Entry entry) {
        if (!entry.isMapping()) {
            return ArticleEntry.whole(entry.text());
        }
        Entry.Keys keys =
                entry.keys("table", "columns", "where", "as", "exclude", "indexes", "base_types", "blanks", "types");
        ArticlePattern pattern = new ArticlePattern(keys.required("table").text());
        keys.optional(pattern.isWildcard() ? "as" : "exclude").ifPresent(misplaced -> {
            throw misplaced.error(
                    pattern.isWildcard()
                            ? "`as` names one table, and this is a pattern"
                            : "`exclude` belongs to a pattern, such as \"*\"");
        });
        Definition definition = new Definition(
                keys.optional("columns")
                        .map(columns -> columns.list().stream()
                                .map(Entry::text)
                                .distinct()
                                .sorted()
                                .toList())
                        .orElse(null),
                keys.optional("where").map(where -> where.text().strip()).orElse(null),
                keys.optional("indexes").map(Entry::flag).orElse(true),
                keys.optional("base_types").map(Entry::flag).orElse(false),
                keys.choice("blanks", Definition.Blanks.KEEP),
                types(keys));
        return new ArticleEntry(
                pattern,
                patterns(keys.list("exclude")),
                keys.optional("as").map(ArticleEntries::name).orElse(null),
                definition);
    }

    private static Map<String, String> types(Entry.Keys keys) {
        Map<String, String> types = new TreeMap<>();
        keys.named("types").forEach((column, type) -> {
            if (!TYPE.matcher(type.text().strip()).matches()) {
                throw type.error(
                        "a type is words with sizes in brackets, as in text or \"decimal(30, 10)\"; put one with a comma in quotes");
            }
            types.put(column, type.text().strip());
        });
        return types;
    }

    static List<ArticlePattern> patterns(List<Entry> entries) {
        return entries.stream().map(entry -> new ArticlePattern(entry.text())).toList();
    }

    static Name name(Entry entry) {
        Matcher name = NAME.matcher(entry.text());
        if (!name.matches()) {
            throw entry.error("`as` must be table or schema.table, with a part that holds a dot in double quotes");
        }
        return new Name(unquoted(requireNonNullElse(name.group(1), "")), unquoted(name.group(2)));
    }

    private static String unquoted(String part) {
        return part.startsWith("\"") ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
    }
}

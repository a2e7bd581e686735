package dev.offprint.sqlite.publisher;

import static java.util.Objects.requireNonNull;

import dev.offprint.jdbc.Tokens;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The triggers that were made for a table, as the file has them now. SQLite rewrites them when it renames.
 *
 * @param statements by their names
 * @param tables those that they are on
 * @param oldest the first of their rows in the file's catalog, in which what is made later comes later
 */
record Installed(FileCatalog catalog, Map<String, String> statements, Set<String> tables, long oldest) {
    static Installed in(FileCatalog catalog, LogTable log, String table) {
        Collection<FileCatalog.Item> all = catalog.triggers(Triggers.prefix(log, table));
        return new Installed(
                catalog,
                all.stream().collect(Collectors.toMap(FileCatalog.Item::name, FileCatalog.Item::statement)),
                all.stream().map(FileCatalog.Item::table).collect(Collectors.toSet()),
                all.stream().mapToLong(FileCatalog.Item::row).min().orElse(0));
    }

    boolean isCurrent(Triggers wanted) {
        return statements.equals(wanted.statements())
                && !isOvertaken(wanted.schema().name());
    }

    /** The table that has them all. */
    Optional<String> carrier(Triggers made) {
        return tables.stream()
                .findFirst()
                .filter(table -> tables.size() == 1
                        && statements.keySet().equals(made.statements().keySet()));
    }

    /** For each column that they were made for, its name now, or its last one. */
    List<String> columnNames(Triggers made) {
        return Tokens.of(requireNonNull(statements.get(made.roll())), Tokens.Syntax.BRACKETS).stream()
                .dropWhile(token -> !token.is("of"))
                .takeWhile(token -> !token.is("on"))
                .filter(token -> token.quote() != ' ')
                .map(Tokens.Token::text)
                .toList();
    }

    /** The newest trigger fires first, and Offprint's must, or a trigger of the user's that writes would be logged out of order. */
    boolean isOvertaken(String table) {
        return !newer("trigger", table).isEmpty();
    }

    Set<String> newerIndexes(String table) {
        return newer("index", table);
    }

    private Set<String> newer(String type, String table) {
        return catalog.of(table).stream()
                .filter(item -> item.type().equals(type) && item.row() > oldest)
                .map(FileCatalog.Item::name)
                .filter(name -> !name.startsWith("offprint_"))
                .collect(Collectors.toSet());
    }

    Set<String> names() {
        return statements.keySet();
    }
}

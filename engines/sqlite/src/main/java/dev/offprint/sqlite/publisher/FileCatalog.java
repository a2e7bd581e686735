package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.groupingBy;

import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What {@code sqlite_schema} held at one moment. It has no index, so asking it about each table would take the square of their number. */
final class FileCatalog {
    /**
     * A table, view, index or trigger.
     *
     * @param statement empty for the index of a constraint
     * @param row what is made later comes later
     */
    record Item(String type, String name, String table, String statement, long row) {}

    /** What follows the columns in a table's statement. */
    record Options(boolean withoutRowid, boolean strict) {}

    /** Triggers have names of their own. */
    private final NavigableMap<String, Item> triggers = new TreeMap<>();

    private final Map<String, Item> others = new HashMap<>();
    private final Map<String, List<Item>> byTable;
    private final Map<String, Options> options = new HashMap<>();

    FileCatalog(Sql sql) {
        List<Item> all = sql.list(
                "select type, name, tbl_name, coalesce(sql, ''), rowid from sqlite_schema",
                row -> new Item(
                        row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getLong(5)));
        all.forEach(item -> (item.type().equals("trigger") ? triggers : others).put(item.name(), item));
        byTable = all.stream().collect(groupingBy(item -> SqliteFile.fold(item.table())));
        // Given a name, the pragma still goes through all tables.
        sql.each(
                "select name, wr, strict from pragma_table_list where schema = 'main'",
                unbound -> {},
                row -> options.put(row.getString(1), new Options(row.getBoolean(2), row.getBoolean(3))));
    }

    /** A table, view or index of exactly this name. */
    Optional<Item> named(String name) {
        return Optional.ofNullable(others.get(name));
    }

    /** Of a table or view of exactly this name. */
    Optional<Options> options(String name) {
        return Optional.ofNullable(options.get(name));
    }

    Collection<Item> triggers(String prefix) {
        return triggers.subMap(prefix, prefix + Character.MAX_VALUE).values();
    }

    /** A table, in any letter case, with its indexes and triggers. */
    List<Item> of(String table) {
        return byTable.getOrDefault(SqliteFile.fold(table), List.of());
    }
}

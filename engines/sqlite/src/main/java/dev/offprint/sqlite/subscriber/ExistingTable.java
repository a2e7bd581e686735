package dev.offprint.sqlite.subscriber;

import static dev.offprint.sqlite.SqliteFile.fold;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteEngine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table in the subscriber's file, as far as writing to it goes. Its columns are known in any letter case.
 *
 * @param watched whether it has a trigger, which SQLite can't keep quiet
 */
record ExistingTable(String name, boolean isTable, Map<String, Attribute> attributes, boolean watched) {
    /** A column. {@code required} says that an insert must give it a value. */
    record Attribute(String name, String declaration, boolean required, boolean generated) {}

    static ExistingTable of(SqliteSession session, Copy copy) {
        Optional<ExistingTable> table = copy.isAside()
                ? staged(session.sql(), SqliteDestinations.staging(copy))
                : read(session.sql(), copy.destination().name());
        return table.orElseThrow(() -> ReplicationException.stop(
                "table %s is gone from server \"%s\". Run `offprint reinitialize %s` to copy it again"
                        .formatted(copy.destination(), session.server(), copy.subscription())));
    }

    static Optional<ExistingTable> read(Sql sql, String name) {
        Map<String, Attribute> attributes = attributes(sql, name);
        // A pragma finds a name at once, where the catalog is read from end to end.
        if (attributes.isEmpty() && !sql.exists("select 1 from pragma_index_info(?)", name)) {
            return Optional.empty();
        }
        List<String> types = sql.strings(
                "select type from sqlite_schema where (name = ?1 collate nocase and type <> 'trigger')"
                        + " or (tbl_name = ?1 collate nocase and type = 'trigger' and name not glob 'offprint_*')",
                name);
        return types.stream()
                .filter(type -> !type.equals("trigger"))
                .findFirst()
                .map(type -> new ExistingTable(name, type.equals("table"), attributes, types.contains("trigger")));
    }

    /** It is Offprint's own, so the catalog has nothing to add. */
    private static Optional<ExistingTable> staged(Sql sql, String name) {
        return Optional.of(new ExistingTable(name, true, attributes(sql, name), false))
                .filter(table -> !table.attributes().isEmpty());
    }

    private static Map<String, Attribute> attributes(Sql sql, String table) {
        Map<String, Attribute> attributes = new LinkedHashMap<>();
        sql.list(
                        "select name, type, \"notnull\" and dflt_value is null and not pk, hidden <> 0 from pragma_table_xinfo(?)",
                        row -> new Attribute(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)),
                        table)
                .forEach(attribute -> attributes.put(fold(attribute.name()), attribute));
        return attributes;
    }

    Attribute attribute(String column) {
        return requireNonNull(attributes.get(fold(column)), column);
    }

    /** The columns whose values don't come from the article. */
    List<Attribute> ownColumns(Table article) {
        Set<String> published =
                article.columns().stream().map(column -> fold(column.name())).collect(toSet());
        return attributes.values().stream()
                .filter(attribute -> !attribute.generated() && !published.contains(fold(attribute.name())))
                .toList();
    }

    /** A name for the row's number that no column hides. */
    String rowNumber() {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(alias -> !attributes.containsKey(alias))
                .findFirst()
                .orElseThrow(
                        () -> ReplicationException.stop(
                                "table " + name
                                        + " has no key, and columns named rowid, _rowid_ and oid hide its row numbers; give it a primary key"));
    }

    /** A generated column of SQLite's own is published as any other, and may compute the same values here. */
    private static boolean mayCompute(Table article, Column column) {
        return article.engine().equals(SqliteEngine.NAME) && !article.key().contains(column.name());
    }

    List<Finding> check(Server server, Table article) {
        String table = "table %s on server \"%s\"".formatted(name, server);
        String replace = ", or set `existing: drop` to have the table made anew";
        List<Finding> findings = new ArrayList<>();
        for (Column column : article.columns()) {
            Attribute attribute = attributes.get(fold(column.name()));
            if (attribute == null && !column.isGenerated()) {
                findings.add(Finding.problem(table + " lacks the column " + column.name(), "add it" + replace));
            } else if (attribute != null
                    && attribute.generated() != column.isGenerated()
                    && !mayCompute(article, column)) {
                findings.add(Finding.problem(
                        "column %s of %s is generated on one side only".formatted(column.name(), table),
                        "make the two alike" + replace));
            }
        }
        ownColumns(article).stream()
                .filter(Attribute::required)
                .forEach(attribute -> findings.add(Finding.problem(
                        "column %s of %s needs a value, and the publisher has no such column"
                                .formatted(attribute.name(), table),
                        "give it a default" + replace)));
        return findings;
    }
}

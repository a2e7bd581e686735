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

/** A table in the subscriber's file, as far as writing to it goes. Its columns are known in any letter case. */
record ExistingTable(String name, Map<String, Attribute> attributes) {
    /** A column. {@code required} says that an insert must give it a value. */
    record Attribute(String name, String declaration, boolean required, boolean generated) {}

    static ExistingTable of(SqliteSession session, Copy copy) {
        String name = copy.isAside()
                ? SqliteDestinations.staging(copy)
                : copy.destination().name();
        Map<String, Attribute> attributes = attributes(session.sql(), name);
        if (attributes.isEmpty()) {
            throw ReplicationException.stop(
                    "table %s is gone from server \"%s\". Run `offprint reinitialize %s` to copy it again"
                            .formatted(copy.destination(), session.server(), copy.subscription()));
        }
        return new ExistingTable(name, attributes);
    }

    static Optional<ExistingTable> read(SqliteSession session, String name) {
        return session.entries().isTable(name)
                ? Optional.of(new ExistingTable(name, attributes(session.sql(), name)))
                : Optional.empty();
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

    /** Offprint's own tables never are, and each changes the catalog as it comes. */
    boolean isWatched(SqliteSession session) {
        return !name.startsWith("offprint_") && session.entries().isWatched(name);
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

package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Ids;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The triggers that log one table.
 *
 * <p>REPLACE removes the rows in its way without firing a trigger, and IGNORE leaves them. So before each write, the
 * rows that it collides with are copied to the table of candidates, and after it those that have gone are logged as
 * deleted. A candidate is forgotten as soon as its row is logged in any other way. Neither table has a constraint that
 * these statements could break, so the conflict clause of the user's statement, which overrides theirs, changes nothing.
 */
record Triggers(LogTable log, Schema schema) {
    private static final String HELD = "offprint_held";

    /** Stands for the table and its columns in the log. */
    long source() {
        return Long.parseLong(Ids.of(schema.name(), schema.fields().toString()), 16);
    }

    static String prefix(LogTable log, String table) {
        return log.prefix() + Ids.of(table) + "_";
    }

    /** Each trigger's statement, by its name. */
    Map<String, String> statements() {
        String candidates = log.candidates() + " where source = " + source();
        String isGone = "(" + same("new", log.candidates()) + " or not exists (select 1 from " + from() + " where "
                + same(table(), log.candidates()) + "))";
        String logGone = "insert into %s (source, op, %s) select source, 'D', %2$s from %s and %s;"
                .formatted(log.name(), slots(), candidates, isGone);
        String forgetOld = "delete from " + candidates + " and " + same("old", log.candidates()) + ";";
        String hold = "insert into %s (source, row, %s) select %d, %s, %s from %s where (%s)"
                .formatted(
                        log.candidates(),
                        slots(),
                        source(),
                        schema.withoutRowid() ? "null" : rowid(),
                        values(table()),
                        from(),
                        collisions());
        String isOther = " and not (%s) and not exists (select 1 from %s %s where %3$s.source = %d and %s);"
                .formatted(
                        identity(table(), term -> "old." + term),
                        log.candidates(),
                        HELD,
                        source(),
                        same(table(), HELD));
        Map<String, String> statements = new LinkedHashMap<>();
        add(statements, "before insert", "delete from " + candidates + "; " + hold + ";");
        add(statements, "before update", hold + isOther);
        add(statements, "after insert", logGone + " delete from " + candidates + "; " + entry('I', "new"));
        add(
                statements,
                "after update",
                forgetOld + " " + logGone + " delete from " + candidates + " and " + isGone + "; " + entry('O', "old")
                        + " " + entry('U', "new"));
        add(statements, "after delete", forgetOld + " " + entry('D', "old"));
        return statements;
    }

    private void add(Map<String, String> statements, String event, String body) {
        String name = prefix(log, schema.name()) + event.replace(' ', '_');
        statements.put(
                name, "CREATE TRIGGER %s %s on %s begin %s end".formatted(name, event, Sql.quote(schema.name()), body));
    }

    private String entry(char op, String row) {
        return "insert into %s (source, op, %s) values (%d, '%s', %s);"
                .formatted(log.name(), slots(), source(), op, values(row));
    }

    private String slots() {
        return IntStream.range(0, schema.attributes().size())
                .mapToObj(LogTable::slot)
                .collect(joining(", "));
    }

    private String values(String row) {
        return schema.attributes().stream()
                .map(attribute -> row + "." + Sql.quote(attribute.name()))
                .collect(joining(", "));
    }

    /** A table that is called as a trigger's rows are would hide them. */
    private String table() {
        return schema.name().matches("(?i)new|old") ? "offprint_row" : Sql.quote(schema.name());
    }

    private String from() {
        return Sql.quote(schema.name()) + " as " + table();
    }

    private String rowid() {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(alias -> schema.attributes().stream()
                        .noneMatch(attribute -> attribute.name().equalsIgnoreCase(alias)))
                .findFirst()
                .orElseThrow(() -> ReplicationException.stop("table " + schema.name()
                        + " has columns named rowid, _rowid_ and oid, which hide its row numbers; rename one"));
    }

    /** Whether a row is the one that a candidate was copied from. */
    private String same(String row, String candidate) {
        List<String> names = schema.attributes().stream()
                .map(attribute -> Sql.quote(attribute.name()))
                .toList();
        return identity(
                row, term -> candidate + "." + (schema.withoutRowid() ? LogTable.slot(names.indexOf(term)) : "row"));
    }

    private String identity(String row, UnaryOperator<String> other) {
        if (!schema.withoutRowid()) {
            return row + "." + rowid() + " = " + other.apply(rowid());
        }
        return schema.uniques().stream()
                .filter(Schema.Unique::primary)
                .flatMap(unique -> unique.terms().stream())
                .map(term -> row + "." + term.expression() + " = " + other.apply(term.expression()) + " collate "
                        + Sql.quote(term.collation()))
                .collect(joining(" and "));
    }

    private String collisions() {
        Stream<String> byIndex = schema.uniques().stream()
                .map(unique -> Stream.concat(
                                unique.terms().stream()
                                        .map(term -> "(" + term.expression() + ") = " + ofNew(term) + " collate "
                                                + Sql.quote(term.collation())),
                                Stream.ofNullable(unique.where()).map(where -> "(" + where + ")"))
                        .collect(joining(" and ", "(", ")")));
        return Stream.concat(schema.withoutRowid() ? Stream.empty() : Stream.of(rowid() + " = new." + rowid()), byIndex)
                .collect(joining(" or "));
    }

    private String ofNew(Schema.Term term) {
        if (term.column() != null) {
            return schema.attributes().stream()
                    .filter(attribute -> attribute.name().equals(term.column()))
                    .map(Triggers::arriving)
                    .findFirst()
                    .orElseThrow();
        }
        return schema.attributes().stream()
                .map(attribute -> arriving(attribute) + " as " + Sql.quote(attribute.name()))
                .collect(joining(", ", "(select " + term.expression() + " from (select ", "))"));
    }

    /** REPLACE puts a column's default in the place of a NULL that it refuses, after the trigger has run. */
    private static String arriving(Schema.Attribute attribute) {
        String value = "new." + Sql.quote(attribute.name());
        String fallback = attribute.fallback();
        return attribute.notNull() && fallback != null && fallback.matches("(?s)'.*'|[-+]?[\\d.]+")
                ? "coalesce(" + value + ", " + fallback + ")"
                : value;
    }
}

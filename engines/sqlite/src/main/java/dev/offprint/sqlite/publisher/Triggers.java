package dev.offprint.sqlite.publisher;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.Ids;
import dev.offprint.core.ReplicationException;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The triggers that log one table.
 *
 * <p>Before a write, the rows that it may change are copied to the table of held rows: the one that it names, and those
 * that it collides with, since REPLACE removes them without firing a trigger. After it, what became of them is logged
 * from the table itself. A held row is always the last that the log has of it, so a write that another trigger or a
 * foreign key nests inside this one is logged right, whichever fires first. Where that can't be, the table is logged as stale.
 *
 * <p>No statement here can break a constraint, so the conflict clause of the user's, which overrides theirs, changes nothing.
 *
 * <p>SQLite refuses to drop a column that a trigger needs. So each name that can go has a column of that name to fall back
 * on, and is kept from SQLite's renaming, which would leave the fallback behind. Only the columns of unique indexes can't be.
 */
record Triggers(LogTable log, Schema schema, long source, Set<String> fixed, Set<String> followed) {
    /** Collisions that IGNORE leaves behind in one statement are forgotten after so many more. */
    private static final int RECENT = 16;

    /** It is the same throughout a statement. */
    private static final String NOW = "julianday('now')";

    private static final String NUMBER = "offprint_number";

    Triggers(LogTable log, Schema schema) {
        this(log, schema, schema.source(), schema.fixed(), schema.followed());
    }

    /** The name of a trigger that does nothing but list the columns. SQLite renames them there, and still lets them be dropped. */
    String roll() {
        return prefix(log, schema.name()) + "columns";
    }

    static String prefix(LogTable log, String table) {
        return log.prefix() + Ids.of(table) + "_";
    }

    List<TriggerEdit.Trigger> all() {
        return statements().entrySet().stream()
                .map(each -> new TriggerEdit.Trigger(each.getKey(), schema.name(), each.getValue()))
                .toList();
    }

    /** Each trigger's statement, by its name. */
    Map<String, String> statements() {
        String forget = "delete from %s and (at <> %s or (uses = 0 and rowid <= (select max(rowid) from %s) - %d));"
                .formatted(held(), NOW, log.held(), RECENT);
        String holdOld = hold(List.of(is(table(), "old")), "uses = uses + 1", "1, 0");
        String isOld = " and " + isHeld("old");
        String nested = "(select sum(uses) from " + held() + ") > 1";
        String tangled =
                "insert into %s (op, v0, v1) select 'S', %s, 'a trigger or a foreign key changed a row in the middle of its update' where not exists (select 1 from %s%s) or exists (select 1 from %3$s and %s and not (%s));"
                        .formatted(
                                log.name(),
                                "'" + schema.name().replace("'", "''") + "'",
                                held(),
                                isOld,
                                isHeld("new"),
                                isHeld("old"));
        Map<String, String> statements = new LinkedHashMap<>();
        add(statements, "before insert", forget, hold(collisions(), "collides = 1", "0, 1"));
        add(
                statements,
                "before update",
                forget,
                holdOld,
                hold(
                        collisions().stream()
                                .map(collision -> collision + " and not (" + is(table(), "old") + ")")
                                .toList(),
                        "collides = 1",
                        "0, 1"));
        add(statements, "before delete", forget, holdOld);
        add(statements, "after insert", replaced(""), fromTable('I'));
        add(
                statements,
                "after update",
                replaced(" and not (" + isHeld("old") + ")"),
                tangled,
                fromHeld('O', "''", isOld),
                fromTable('U'),
                "delete from %s%s and not %s;".formatted(held(), isOld, nested),
                "update %s set uses = uses - 1, (row, %s) = (%s) where source = %d%s;"
                        .formatted(log.held(), slots(), image(NUMBER, is(table(), "new")), source(), isOld));
        add(statements, "after delete", fromHeld('D', lacks(), isOld), "delete from " + held() + isOld + ";");
        statements.put(
                roll(),
                "CREATE TRIGGER %s after update of %s on %s when 0 begin select 1; end"
                        .formatted(roll(), Sql.quoteAll(schema.names()), Sql.quote(schema.name())));
        return statements;
    }

    private void add(Map<String, String> statements, String event, String... body) {
        String name = prefix(log, schema.name()) + event.replace(' ', '_');
        statements.put(
                name,
                "CREATE TRIGGER %s %s on %s begin %s end"
                        .formatted(name, event, Sql.quote(schema.name()), String.join(" ", body)));
    }

    private String held() {
        return log.held() + " where source = " + source();
    }

    /**
     * Marks the rows that meet any of the conditions if they are held, and otherwise holds them. Each condition finds its rows in
     * a statement of its own, since SQLite uses no index for an OR that has a collation in it.
     */
    private String hold(List<String> conditions, String marking, String marks) {
        String mark = "update %s set %s where source = %d and exists (select 1 from %s where %s and (%s));"
                .formatted(log.held(), marking, source(), indexed(), isHeld(table()), String.join(" or ", conditions));
        return mark
                + conditions.stream()
                        .map(condition -> " insert into %s (source, uses, collides, at, row, %s) %s;"
                                .formatted(
                                        log.held(),
                                        slots(),
                                        image(
                                                source() + ", " + marks + ", " + NOW + ", " + NUMBER,
                                                "(" + condition + ") and not exists (select 1 from " + held() + " and "
                                                        + isHeld(table()) + ")")))
                        .collect(joining());
    }

    /** Logs as deleted the rows that this write collided with, and that have gone or whose place it has taken. */
    private String replaced(String more) {
        String gone = " and collides%s and (%s or not exists (select 1 from %s where %s))"
                .formatted(more, isHeld("new"), from(), isHeld(table()));
        return fromHeld('D', "''", gone) + " delete from " + held() + gone + ";";
    }

    private String fromHeld(char op, String lacks, String condition) {
        return "insert into %s (source, op, lacks, %s) select source, '%s', %s, %2$s from %s%s;"
                .formatted(log.name(), slots(), op, lacks, held(), condition);
    }

    private String fromTable(char op) {
        return "insert into %s (source, op, lacks, %s) %s;"
                .formatted(log.name(), slots(), image(source() + ", '" + op + "', " + lacks(), is(table(), "new")));
    }

    /** Selects some values and then a row's. Renaming doesn't reach a name that comes out of a star. */
    private String image(String first, String condition) {
        List<String> inner = new ArrayList<>(List.of(number() + " as " + NUMBER));
        List<String> outer = new ArrayList<>(List.of(first));
        for (int slot = 0; slot < schema.attributes().size(); slot++) {
            boolean named = followed.contains(schema.attributes().get(slot).name());
            outer.add(named ? "offprint_" + slot : schema.quoted(slot));
            if (named) {
                inner.add(schema.quoted(slot) + " as offprint_" + slot);
            }
        }
        String fallback = fallback(name -> !followed.contains(name));
        // The limit keeps the table out of the join, where statistics from when it was small would have it scanned for
        // every row.
        return "select %s from (select %s%s from %s where %s limit -1)%s"
                .formatted(
                        String.join(", ", outer),
                        String.join(", ", inner),
                        fallback.isEmpty() ? "" : ", " + table() + ".*",
                        indexed(),
                        condition,
                        fallback);
    }

    /** The table, for conditions on its unique indexes. */
    private String indexed() {
        return from() + fallback(name -> followed.contains(name) && !fixed.contains(name));
    }

    /** Joins a row that matches none of the table's, and has some of its names. */
    private String fallback(Predicate<String> wanted) {
        List<String> names =
                schema.names().stream().filter(wanted).map(Sql::quote).toList();
        return names.isEmpty()
                ? ""
                : names.stream().collect(joining(", null as ", " natural left join (select null as ", ")"));
    }

    /** The slots whose names lead to no column. It reads no row: such a name is found in the outer query, and any other is NULL. */
    private String lacks() {
        List<Integer> slots = IntStream.range(0, schema.attributes().size())
                .filter(slot -> !fixed.contains(schema.attributes().get(slot).name()))
                .boxed()
                .toList();
        return slots.isEmpty()
                ? "''"
                : "(select (select ifnull(max(''), '')%s from (select * from %s) where 0) from (select %s))"
                        .formatted(
                                slots.stream()
                                        .map(slot -> " || ifnull(" + schema.quoted(slot) + ", '')")
                                        .collect(joining()),
                                Sql.quote(schema.name()),
                                slots.stream()
                                        .map(slot -> "'" + slot + " ' as " + schema.quoted(slot))
                                        .collect(joining(", ")));
    }

    private String slots() {
        return IntStream.range(0, schema.attributes().size())
                .mapToObj(LogTable::slot)
                .collect(joining(", "));
    }

    /** A table that is called as a trigger's rows are would hide them. */
    private String table() {
        return schema.name().matches("(?i)new|old") ? "offprint_row" : Sql.quote(schema.name());
    }

    private String from() {
        return Sql.quote(schema.name()) + " as " + table();
    }

    private String number() {
        return schema.withoutRowid() ? "null" : table() + "." + rowid();
    }

    private String rowid() {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(alias -> schema.attributes().stream()
                        .noneMatch(attribute -> attribute.name().equalsIgnoreCase(alias)))
                .findFirst()
                .orElseThrow(() -> ReplicationException.stop("table " + schema.name()
                        + " has columns named rowid, _rowid_ and oid, which hide its row numbers; rename one"));
    }

    /** Whether a row is the one that the held row was copied from. */
    private String isHeld(String row) {
        List<String> names = schema.attributes().stream()
                .map(attribute -> Sql.quote(attribute.name()))
                .toList();
        return identity(
                row, term -> log.held() + "." + (schema.withoutRowid() ? LogTable.slot(names.indexOf(term)) : "row"));
    }

    private String is(String row, String other) {
        return identity(row, term -> other + "." + term);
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

    private List<String> collisions() {
        Stream<String> byIndex = schema.uniques().stream()
                .map(unique -> Stream.concat(
                                Stream.ofNullable(unique.where()).map(where -> "(" + where + ")"),
                                unique.terms().stream()
                                        .map(term -> "(" + term.expression() + ") = " + ofNew(term, unique.where())
                                                + " collate " + Sql.quote(term.collation())))
                        .collect(joining(" and ", "(", ")")));
        return Stream.concat(schema.withoutRowid() ? Stream.empty() : Stream.of(is(table(), "new")), byIndex)
                .toList();
    }

    /** An expression may fail on a row that its index leaves out. */
    private String ofNew(Schema.Term term, @Nullable String where) {
        if (term.column() != null) {
            return schema.attributes().stream()
                    .filter(attribute -> attribute.name().equals(term.column()))
                    .map(this::arriving)
                    .findFirst()
                    .orElseThrow();
        }
        String value = "case when (" + requireNonNullElse(where, "1") + ") then " + term.expression() + " end";
        return schema.readBy(value).stream()
                .map(attribute -> ", " + arriving(attribute) + " as " + Sql.quote(attribute.name()))
                .collect(joining("", "(select " + value + " from (select 1", ") as " + table() + ")"));
    }

    /** REPLACE puts a column's default in the place of a NULL that it refuses, after the trigger has run. */
    private String arriving(Schema.Attribute attribute) {
        String value = (fixed.contains(attribute.name())
                        ? "new.%s"
                        : "(select (select new.%s) from (select null as %1$s) as new)")
                .formatted(Sql.quote(attribute.name()));
        String fallback = attribute.fallback();
        if (!attribute.notNull() || fallback == null) {
            return value;
        }
        List<Tokens.Token> tokens = Tokens.of(fallback, Tokens.Syntax.BRACKETS);
        // A name as a default is that text.
        boolean named = tokens.size() == 1 && !fallback.matches("(?is)['\\d].*|null|true|false|current_\\w+");
        return "coalesce(" + value + ", " + (named ? "'" + tokens.get(0).text().replace("'", "''") + "'" : fallback)
                + ")";
    }
}

package dev.offprint.mysql.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Reference;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.connect.Sessions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the foreign keys whose actions can reach some tables, through any number of others. They are read from each
 * table's definition, since MariaDB's {@code information_schema} hides their actions from a user who may only select.
 */
public final class ForeignKeys {
    /** Collations in which two different texts of printable ASCII are equal only by their letter case. */
    private static final String PLAIN_COLLATION =
            "[a-z0-9]+_(general|unicode|unicode_520|0900|uca1400)(_nopad)?(_a[is])?_c[is]|latin1_swedish(_nopad)?_ci";

    private record Declared(
            Name child,
            List<String> columns,
            Name parent,
            List<String> referenced,
            Reference.Action onDelete,
            Reference.Action onUpdate) {}

    /** The foreign keys, and a description of each table that they join. */
    public record Found(List<Reference> references, Map<Name, Described> tables) {
        /** Those that an action on this table can pass through. */
        public List<Reference> below(Name table) {
            Set<Name> reached = new HashSet<>(Set.of(table));
            for (boolean grew = true; grew; ) {
                grew = reached.addAll(references.stream()
                        .filter(each -> reached.contains(each.parent()))
                        .map(Reference::child)
                        .toList());
            }
            return references.stream()
                    .filter(each -> reached.contains(each.parent()))
                    .toList();
        }
    }

    private ForeignKeys() {}

    public static Found reaching(Sql sql, Collection<Name> children) {
        Map<Name, Described> tables = new LinkedHashMap<>();
        List<Declared> declared = new ArrayList<>();
        Set<Name> asked = new HashSet<>(children);
        // From 9.6 on, MySQL carries the actions out above InnoDB and logs their rows, unless it is told not to.
        boolean logged = sql.list("show variables like 'innodb_native_foreign_keys'", row -> row.getString(2))
                .contains("OFF");
        for (Collection<Name> next = children; !next.isEmpty(); ) {
            int known = declared.size();
            for (Described table : Tables.describe(sql, next)) {
                tables.put(table.table().name(), table);
                declared.addAll(logged ? List.of() : declared(sql, table.table().name()));
            }
            next = declared.subList(known, declared.size()).stream()
                    .map(Declared::parent)
                    .filter(asked::add)
                    .toList();
        }
        // A parent that can't be described is hidden by privileges, which this says, or is yet to be created, and has
        // no columns until then.
        asked.stream()
                .filter(name -> !tables.containsKey(name) && !children.contains(name))
                .toList()
                .forEach(name -> {
                    refuseHidden(sql, name);
                    tables.put(
                            name,
                            new Described(
                                    new Table(MysqlType.ENCODING.engine(), name, List.of(), List.of(), List.of()),
                                    null,
                                    false,
                                    true));
                });
        return new Found(
                declared.stream()
                        .filter(each -> tables.containsKey(each.parent()))
                        .map(each -> reference(
                                each,
                                requireNonNull(tables.get(each.parent())),
                                requireNonNull(tables.get(each.child()))))
                        .toList(),
                tables);
    }

    private static void refuseHidden(Sql sql, Name parent) {
        try {
            Tables.definition(sql, parent);
        } catch (ReplicationException e) {
            if (Sessions.isDenial(e)) {
                throw ReplicationException.stop(
                        "the foreign keys of published tables cascade from table %s, which Offprint may not read. Remedy: GRANT SELECT ON %s TO %s;"
                                .formatted(parent, Sessions.quote(parent), Prerequisites.user(sql)),
                        e);
            } else if (e.isTransient()) {
                throw e;
            }
        }
    }

    private static List<Declared> declared(Sql sql, Name child) {
        List<Tokens.Token> tokens = Tokens.of(Tables.definition(sql, child), Tokens.Syntax.BACKSLASHES);
        List<Declared> found = new ArrayList<>();
        for (int i = 0; i + 1 < tokens.size(); i++) {
            if (tokens.get(i).is("foreign") && tokens.get(i + 1).is("key")) {
                List<List<Tokens.Token>> halves = Tokens.split(
                        Tokens.split(tokens.subList(i, tokens.size()), ",").get(0), "references");
                List<Tokens.Token> target = halves.get(1);
                boolean qualified = target.get(1).is(".");
                String schema = qualified ? target.get(0).text() : child.schema();
                List<Tokens.Token> rest = target.subList(qualified ? 3 : 1, target.size());
                String actions = rest.stream()
                        .dropWhile(token -> !token.is(")"))
                        .skip(1)
                        .takeWhile(token -> !token.is(")"))
                        .map(Tokens.Token::text)
                        .collect(joining(" "));
                found.add(new Declared(
                        child,
                        names(halves.get(0)),
                        new Name(
                                qualified && schema.equals(sql.string("select database()")) ? "" : schema,
                                target.get(qualified ? 2 : 0).text()),
                        names(rest),
                        action(actions, "DELETE"),
                        action(actions, "UPDATE")));
            }
        }
        return found.stream()
                .filter(each -> each.onDelete() != Reference.Action.NONE || each.onUpdate() != Reference.Action.NONE)
                .toList();
    }

    private static List<String> names(List<Tokens.Token> tokens) {
        return tokens.stream()
                .takeWhile(token -> !token.is(")"))
                .filter(token -> token.quote() == '`')
                .map(Tokens.Token::text)
                .toList();
    }

    private static Reference.Action action(String actions, String event) {
        return actions.contains("ON " + event + " CASCADE")
                ? Reference.Action.CASCADE
                : actions.contains("ON " + event + " SET NULL") ? Reference.Action.SET_NULL : Reference.Action.NONE;
    }

    private static Reference reference(Declared declared, Described parent, Described child) {
        List<Column> columns = declared.columns().stream()
                .map(name -> child.table().columnInAnyCase(name).orElseThrow())
                .toList();
        return new Reference(
                declared.parent(),
                declared.referenced().stream()
                        .map(name -> parent.table()
                                .columnInAnyCase(name)
                                .map(Column::name)
                                .orElse(name))
                        .toList(),
                declared.child(),
                columns.stream().map(Column::name).toList(),
                columns.stream().map(ForeignKeys::comparison).toList(),
                declared.onDelete(),
                declared.onUpdate(),
                child.computes()
                        || !fixedLengths(columns.stream())
                                .equals(fixedLengths(declared.referenced().stream()
                                        .flatMap(name -> parent.table().columnInAnyCase(name).stream()))));
    }

    /** Between a fixed length and another, InnoDB pads. */
    private static List<Integer> fixedLengths(Stream<Column> columns) {
        return columns.map(column -> MysqlType.of(column.type()))
                .map(type -> type.base().matches("char|binary") ? type.size() : -1)
                .toList();
    }

    private static Reference.Comparison comparison(Column column) {
        Name collation = column.collation();
        if (MysqlType.of(column.type()).base().matches("enum|set")) {
            // InnoDB joins them by their numbers.
            return Reference.Comparison.UNKNOWN;
        } else if (collation == null) {
            return Reference.Comparison.EXACT;
        }
        boolean padded =
                Tables.isPadded(collation) || MysqlType.of(column.type()).base().equals("char");
        if (collation.name().endsWith("_bin")) {
            return padded ? Reference.Comparison.PADDED : Reference.Comparison.EXACT;
        }

        boolean known =
                collation.name().matches(PLAIN_COLLATION) && collation.name().endsWith("_ci");
        return !known
                ? Reference.Comparison.BY_LANGUAGE
                : padded ? Reference.Comparison.PADDED_ANY_CASE : Reference.Comparison.ANY_CASE;
    }
}

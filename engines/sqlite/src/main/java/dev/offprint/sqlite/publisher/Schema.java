package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Ids;
import dev.offprint.core.Json;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import dev.offprint.sqlite.Affinity;
import dev.offprint.sqlite.SqliteEngine;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as its file describes it.
 *
 * @param uniques every index on which REPLACE may remove a row
 */
public record Schema(
        String name, List<Attribute> attributes, boolean withoutRowid, List<Unique> uniques, List<Index> indexes) {
    /** A natural join on more columns than this would pass SQLite's limit on the depth of an expression. */
    private static final int MOST_JOINED = 400;

    /**
     * A column.
     *
     * @param keyPlace its place in the primary key from 1, or 0
     * @param fallback its default, in SQL
     * @param generation the definition of a generated column, after its name
     */
    record Attribute(
            String name,
            String declaration,
            boolean notNull,
            int keyPlace,
            @Nullable String fallback,
            String collation,
            @Nullable String generation) {
        Attribute optional() {
            return new Attribute(name, declaration, false, keyPlace, fallback, collation, generation);
        }

        /** Whether it differs in no more than ALTER TABLE can change. */
        boolean holdsAlike(Attribute other) {
            return equals(new Attribute(
                    name,
                    other.declaration,
                    notNull,
                    other.keyPlace,
                    other.fallback,
                    other.collation,
                    other.generation));
        }
    }

    /** One part of an index: a column's name, or else an expression. */
    record Term(@Nullable String column, String expression, String collation) {}

    /**
     * A unique index.
     *
     * @param created its name, unless it is a constraint's and lasts as long as the table
     */
    record Unique(
            List<Term> terms,
            @Nullable String where,
            boolean primary,
            @Nullable String created) {}

    static List<Publisher.Candidate> candidates(Sql sql) {
        return sql.list(
                """
                select name, type from pragma_table_list
                where schema = 'main' and type <> 'shadow' and name not like 'sqlite\\_%' escape '\\' and name not like 'offprint\\_%' escape '\\'
                order by name""",
                row -> {
                    Name name = Name.of(row.getString(1));
                    return switch (row.getString(2)) {
                        case "table" -> new Publisher.Candidate(name, false, Publisher.Copyable.YES, null);
                        case "view" ->
                            new Publisher.Candidate(
                                    name,
                                    true,
                                    Publisher.Copyable.BY_NAME,
                                    Finding.problem("the view " + name + ", whose changes no trigger sees", null));
                        default ->
                            new Publisher.Candidate(
                                    name,
                                    false,
                                    Publisher.Copyable.BY_NAME,
                                    Finding.problem("the virtual table " + name + ", which can have no trigger", null));
                    };
                });
    }

    static Optional<Schema> read(Sql sql, FileCatalog catalog, String name) {
        return SchemaReader.read(sql, catalog, name);
    }

    /** Those of the tables that exist, in a transaction. */
    static List<Schema> read(Sql sql, Collection<Name> names) {
        if (names.isEmpty()) {
            return List.of();
        }
        FileCatalog catalog = new FileCatalog(sql);
        return names.stream()
                .flatMap(name -> read(sql, catalog, name.name()).stream())
                .toList();
    }

    static String constraintName(String table, List<String> columns) {
        return table + "_" + String.join("_", columns) + "_key";
    }

    /** Stands for this description in the log. */
    long source() {
        return Long.parseLong(Ids.of(Json.write(this)), 16);
    }

    List<String> names() {
        return attributes.stream().map(Attribute::name).toList();
    }

    int slot(String column) {
        return names().indexOf(column);
    }

    String quoted(int slot) {
        return Sql.quote(attributes.get(slot).name());
    }

    /** The columns that can't be dropped: those of constraints, or all in a table too wide for {@link Triggers} to allow it. */
    Set<String> fixed() {
        return attributes.size() > MOST_JOINED
                ? Set.copyOf(names())
                : Stream.concat(
                                primaryKey().stream(),
                                uniques.stream()
                                        .filter(unique -> unique.created() == null)
                                        .flatMap(unique -> unique.terms().stream())
                                        .flatMap(term -> Stream.ofNullable(term.column())))
                        .collect(toSet());
    }

    /** The columns that triggers must name, and so follow when they are renamed: the fixed ones, and all that unique indexes read. */
    Set<String> followed() {
        Set<String> followed = new HashSet<>(fixed());
        uniques.stream()
                .flatMap(unique ->
                        Stream.concat(unique.terms().stream().map(Term::expression), Stream.ofNullable(unique.where())))
                .forEach(expression -> readBy(expression).forEach(attribute -> followed.add(attribute.name())));
        return followed;
    }

    List<Attribute> readBy(String expression) {
        List<Tokens.Token> words = Tokens.of(expression, Tokens.Syntax.BRACKETS);
        return attributes.stream()
                .filter(attribute -> words.stream().anyMatch(word -> word.text().equalsIgnoreCase(attribute.name())))
                .toList();
    }

    Schema named(String other) {
        return new Schema(
                other,
                attributes,
                withoutRowid,
                uniques,
                indexes.stream()
                        .map(index -> index.name().equals(constraintName(name, index.columns()))
                                ? index.named(constraintName(other, index.columns()))
                                : index)
                        .toList());
    }

    /** With these columns, and the indexes that need no other. */
    Schema with(List<Attribute> columns) {
        Set<String> present = columns.stream().map(Attribute::name).collect(toSet());
        return new Schema(
                name,
                columns,
                withoutRowid,
                uniques,
                indexes.stream()
                        .filter(index -> present.containsAll(index.uses()))
                        .toList());
    }

    /** Without the indexes of these names. */
    Schema without(Set<String> created) {
        return new Schema(
                name,
                attributes,
                withoutRowid,
                uniques.stream()
                        .filter(unique -> unique.created() == null || !created.contains(unique.created()))
                        .toList(),
                indexes.stream()
                        .filter(index -> !created.contains(index.name()))
                        .toList());
    }

    List<Field> fields() {
        return attributes.stream()
                .map(attribute -> new Field(attribute.name(), type(attribute.declaration())))
                .toList();
    }

    List<String> primaryKey() {
        return attributes.stream()
                .filter(attribute -> attribute.keyPlace() > 0)
                .sorted(Comparator.comparing(Attribute::keyPlace))
                .map(Attribute::name)
                .toList();
    }

    /** Most primary keys here take NULL, any number of times. One is a key for as long as it holds none. */
    boolean keyTakesNull() {
        return !withoutRowid
                && uniques.stream().anyMatch(Unique::primary)
                && attributes.stream().anyMatch(attribute -> attribute.keyPlace() > 0 && !attribute.notNull());
    }

    boolean hasNullKey(Sql sql) {
        return keyTakesNull()
                && sql.exists(primaryKey().stream()
                        .map(column -> Sql.quote(column) + " is null")
                        .collect(joining(" or ", "select 1 from " + Sql.quote(name) + " where ", " limit 1")));
    }

    Table describe(Sql sql) {
        return describe(!hasNullKey(sql), isUtf8(sql));
    }

    Table describe(boolean keyHolds, boolean utf8) {
        List<String> primary = primaryKey();
        boolean neverNull = !keyTakesNull();
        List<Column> columns = attributes.stream()
                .map(attribute -> Column.stored(
                        attribute.name(),
                        type(attribute.declaration()),
                        !attribute.notNull() && !(neverNull && attribute.keyPlace() > 0),
                        null,
                        attribute.collation().equals("BINARY")
                                ? new TextRules(true, true, utf8, false, TextRules.Casing.ASCII)
                                : TextRules.UNKNOWN))
                .toList();
        List<Index> all = new ArrayList<>();
        boolean keyed = !primary.isEmpty() && keyHolds;
        if (!primary.isEmpty()) {
            all.add(new Index(
                    name + "_pkey",
                    keyed ? Index.Role.PRIMARY_KEY : Index.Role.UNIQUE,
                    primary,
                    primary,
                    false,
                    "",
                    List.of()));
        }
        all.addAll(indexes);
        Set<String> required = columns.stream()
                .filter(column -> !column.nullable())
                .map(Column::name)
                .collect(toSet());
        List<String> key = keyed
                ? primary
                : indexes.stream()
                        .filter(index -> index.isAlwaysUnique() && required.containsAll(index.columns()))
                        .findFirst()
                        .map(Index::columns)
                        .orElse(List.of());
        return new Table(SqliteEngine.NAME, Name.of(name), columns, key, all);
    }

    static boolean isUtf8(Sql sql) {
        return sql.string("pragma encoding").equals("UTF-8");
    }

    /** By the name that it is declared with. SQLite enforces no size, so the type has none. */
    public static Type.Scalar type(String declaration) {
        String word = declaration.toLowerCase(Locale.ROOT).replaceFirst("\\W.*", "");
        Type.Kind kind = switch (Affinity.of(declaration)) {
            case INTEGER -> Type.Kind.INTEGER;
            case TEXT -> Type.Kind.TEXT;
            case REAL -> Type.Kind.FLOAT;
            case NONE -> declaration.isEmpty() ? Type.Kind.OTHER : Type.Kind.BYTES;
            case NUMERIC ->
                switch (word) {
                    case "bool", "boolean" -> Type.Kind.BOOLEAN;
                    case "decimal", "numeric", "number", "money" -> Type.Kind.DECIMAL;
                    case "date" -> Type.Kind.DATE;
                    case "time" -> Type.Kind.TIME;
                    case "datetime", "timestamp" -> Type.Kind.TIMESTAMP;
                    default -> Type.Kind.OTHER;
                };
        };
        int size = kind == Type.Kind.INTEGER || kind == Type.Kind.FLOAT ? Long.SIZE : Type.UNBOUNDED;
        return new Type.Scalar(
                Name.of(kind.name().toLowerCase(Locale.ROOT)), kind, size, Type.UNBOUNDED, declaration, null);
    }
}

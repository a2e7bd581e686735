package dev.offprint.mysql.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.connect.Flavor;
import dev.offprint.mysql.connect.Sessions;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes tables from {@code information_schema}. The session's own database is the schema without a name. */
public final class Tables {
    /** Above this, asking for a whole database is quicker than asking for each table. */
    private static final int MOST_ASKED_SINGLY = 20;

    private static final String VERSIONED = "SYSTEM VERSIONED";
    private static final Set<String> UNLOGGED_ENGINES =
            Set.of("blackhole", "mrg_myisam", "federated", "connect", "spider", "sphinx", "oqgraph");

    private record Attribute(Column column, String generation) {}

    private record Part(
            String index,
            boolean unique,
            String method,
            @Nullable String column,
            long prefix,
            boolean descending) {}

    private record Entry(String type, String engine) {}

    private Tables() {}

    public static List<Publisher.Candidate> candidates(Sql sql) {
        Map<String, String> odd = new HashMap<>();
        if (Flavor.of(sql).maria()) {
            sql.list(
                    """
                    select table_name, column_type like 'bigint%' from information_schema.columns where table_schema = database()
                      and (column_type like '%mariadb-5.3%' or (generation_expression = 'ROW END' and column_type like 'bigint%'))""",
                    row -> odd.put(
                            row.getString(1),
                            row.getBoolean(2)
                                    ? "is versioned by transaction, so its writes are logged as statements"
                                    : "holds times in the format of before MariaDB 10.1 (ALTER TABLE ... FORCE converts them)"));
        }
        return sql.list(
                """
                select table_name, table_type, coalesce(engine, '') from information_schema.tables
                where table_schema = database() and table_type not like '%TEMPORARY' and table_name not like 'offprint\\_%' order by cast(table_name as binary)""",
                row -> {
                    Name name = Name.of(row.getString(1));
                    String type = row.getString(2);
                    if (!type.equals("BASE TABLE") && !type.equals(VERSIONED)) {
                        return new Publisher.Candidate(
                                name,
                                true,
                                Publisher.Copyable.BY_NAME,
                                Finding.problem(
                                        "the " + type.toLowerCase(Locale.ROOT) + " " + name
                                                + ", whose changes aren't in the log as rows",
                                        null));
                    }
                    String why = UNLOGGED_ENGINES.contains(row.getString(3).toLowerCase(Locale.ROOT))
                            ? "has the engine " + row.getString(3) + ", whose rows change outside the log"
                            : odd.get(name.name());
                    return new Publisher.Candidate(
                            name,
                            false,
                            Publisher.Copyable.YES,
                            why == null ? null : Finding.problem("table " + name + ", which " + why, null));
                });
    }

    /** Those of the tables that exist. */
    public static List<Described> describe(Sql sql, Collection<Name> names) {
        Map<Name, List<Entry>> entries = ask(
                sql,
                names,
                "table_type, coalesce(engine, '') from information_schema.tables",
                "table_name",
                row -> new Entry(row.getString(2), row.getString(3)));
        Map<Name, List<Attribute>> attributes = ask(
                sql,
                names,
                "column_name, column_type, is_nullable, character_set_name, collation_name, coalesce(generation_expression, '') from information_schema.columns",
                "ordinal_position",
                Tables::attribute);
        Map<Name, List<Part>> parts = ask(
                sql,
                names,
                "index_name, non_unique, index_type, column_name, sub_part, collation from information_schema.statistics",
                "index_name <> 'PRIMARY', index_name, seq_in_index",
                row -> new Part(
                        row.getString(2),
                        row.getInt(3) == 0,
                        row.getString(4),
                        row.getString(5),
                        row.getLong(6),
                        "D".equals(row.getString(7))));
        return names.stream()
                .distinct()
                .filter(name -> entries.containsKey(name) && attributes.containsKey(name))
                .map(name -> describe(
                        sql,
                        name,
                        requireNonNull(entries.get(name)).get(0),
                        requireNonNull(attributes.get(name)),
                        parts.getOrDefault(name, List.of())))
                .toList();
    }

    private static <T> Map<Name, List<T>> ask(
            Sql sql, Collection<Name> names, String what, String order, Sql.Reading<T> reading) {
        Map<Name, List<T>> found = new HashMap<>();
        String database = sql.string("select database()");
        names.stream().distinct().collect(groupingBy(Name::schema)).forEach((schema, tables) -> {
            String query = "select table_name, " + what + " where table_schema = "
                    + Sessions.literal(schema.isEmpty() ? database : schema);
            Stream<String> conditions = tables.size() > MOST_ASKED_SINGLY
                    ? Stream.of("")
                    : tables.stream().map(table -> " and table_name = " + Sessions.literal(table.name()));
            conditions.forEach(condition -> found.putAll(sql
                    .list(
                            query + condition + " order by " + order,
                            row -> Map.entry(new Name(schema, row.getString(1)), reading.read(row)))
                    .stream()
                    .collect(groupingBy(
                            Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())))));
        });
        return found;
    }

    private static Attribute attribute(ResultSet row) throws SQLException {
        MysqlType type = MysqlType.parse(row.getString(3));
        String collation = row.getString(6);
        Name named = collation == null ? null : new Name(row.getString(5), collation);
        return new Attribute(
                Column.stored(
                        row.getString(2), type.logical(), row.getString(4).equals("YES"), named, rules(type, named)),
                row.getString(7));
    }

    /** Even a binary collation ignores trailing blanks, unless its name says otherwise. */
    private static TextRules rules(MysqlType type, @Nullable Name collation) {
        if (collation == null
                || !collation.name().endsWith("_bin")
                || type.base().equals("set")) {
            return TextRules.UNKNOWN;
        }
        boolean padded = isPadded(collation);
        return !padded && type.base().equals("char")
                ? TextRules.UNKNOWN
                : new TextRules(
                        true, true, !padded && collation.schema().startsWith("utf8"), padded, TextRules.Casing.UNKNOWN);
    }

    static boolean isPadded(Name collation) {
        return !collation.name().matches(".*(nopad|_0900_).*");
    }

    private static Described describe(Sql sql, Name name, Entry entry, List<Attribute> attributes, List<Part> parts) {
        String rowEnd = !entry.type().equals(VERSIONED)
                ? null
                : attributes.stream()
                        .filter(attribute -> attribute.generation().equals("ROW END"))
                        .map(attribute -> attribute.column().name())
                        .findFirst()
                        .orElse("row_end");
        List<Column> columns = withJson(
                sql, name, entry, attributes.stream().map(Attribute::column).toList());
        Map<String, Column> byName = columns.stream().collect(toMap(Column::name, column -> column));
        // Among current rows, the end of their period is the same.
        Map<String, List<Part>> grouped = parts.stream()
                .filter(part -> rowEnd == null || !rowEnd.equals(part.column()))
                .collect(groupingBy(Part::index, LinkedHashMap::new, Collectors.toList()));
        List<Index> indexes = grouped.values().stream()
                .filter(index ->
                        index.stream().allMatch(part -> part.column() != null && byName.containsKey(part.column())))
                .map(index -> index(index, byName))
                .toList();
        List<String> key = indexes.stream()
                .filter(index -> index.isAlwaysUnique()
                        && index.columns().stream()
                                .noneMatch(column ->
                                        requireNonNull(byName.get(column)).nullable()))
                .findFirst()
                .map(Index::columns)
                .orElse(List.of());
        return new Described(
                new Table(MysqlType.ENCODING.engine(), name, columns, key, indexes),
                rowEnd,
                attributes.stream()
                        .anyMatch(attribute -> !attribute.generation().isEmpty()),
                entry.engine().matches("(?i)|innodb|rocksdb"));
    }

    private static List<Column> withJson(Sql sql, Name name, Entry entry, List<Column> columns) {
        if (!Flavor.of(sql).maria()
                || entry.engine().isEmpty()
                || columns.stream().noneMatch(column -> column.type().label().equals("longtext"))) {
            return columns;
        }
        String definition = definition(sql, name);
        return columns.stream()
                .map(column -> column.type().label().equals("longtext")
                                && definition.contains("CHECK (json_valid(" + Sessions.quote(column.name()) + "))")
                        ? column.as(MysqlType.of(column.type()).as(Type.Kind.JSON))
                        : column)
                .toList();
    }

    static String definition(Sql sql, Name table) {
        return sql.list("show create table " + Sessions.quote(table), row -> row.getString(2))
                .get(0);
    }

    /** Another engine can't index a prefix, and may refuse a long value in an index on the whole, so there only a primary key is worth that. */
    private static Index index(List<Part> parts, Map<String, Column> columns) {
        Part first = parts.get(0);
        List<String> uses =
                parts.stream().map(part -> requireNonNull(part.column())).toList();
        boolean primary = first.index().equals("PRIMARY");
        boolean special = first.method().matches("FULLTEXT|SPATIAL|VECTOR");
        boolean large = uses.stream()
                .map(name -> MysqlType.of(requireNonNull(columns.get(name)).type()))
                .anyMatch(type -> type.largeBytes() > 0 || type.isShape());
        String list = parts.stream()
                .map(part -> Sessions.quote(requireNonNull(part.column()))
                        + (part.prefix() > 0 && !special ? "(" + part.prefix() + ")" : "")
                        + (part.descending() ? " desc" : ""))
                .collect(joining(", ", "(", ")"));
        return new Index(
                primary ? "pkey" : first.index(),
                primary ? Index.Role.PRIMARY_KEY : first.unique() ? Index.Role.UNIQUE : Index.Role.PLAIN,
                primary || !(special || large) ? uses : List.of(),
                uses,
                false,
                first.method().toLowerCase(Locale.ROOT) + " " + list,
                List.of());
    }
}

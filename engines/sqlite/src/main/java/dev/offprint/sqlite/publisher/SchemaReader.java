package dev.offprint.sqlite.publisher;

import dev.offprint.core.model.Index;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a table from the file's catalog, and from its statements what no pragma tells. */
final class SchemaReader {
    private record Listed(String name, boolean unique, String origin, boolean partial, String sql) {}

    private SchemaReader() {}

    static Optional<Schema> read(Sql sql, FileCatalog catalog, String name) {
        String text = catalog.named(name).map(FileCatalog.Item::statement).orElse(null);
        FileCatalog.Options options = catalog.options(name).orElse(null);
        if (text == null || options == null) {
            return Optional.empty();
        }
        List<List<Tokens.Token>> definitions = inBrackets(Tokens.of(text, Tokens.Syntax.BRACKETS));
        List<Schema.Attribute> attributes = sql.list(
                "select name, type, \"notnull\", pk, dflt_value, cid, hidden from pragma_table_xinfo(?) where hidden <> 1",
                column -> new Schema.Attribute(
                        column.getString(1),
                        options.strict() && column.getString(2).equalsIgnoreCase("any") ? "" : column.getString(2),
                        column.getBoolean(3),
                        column.getInt(4),
                        column.getString(5),
                        collation(definitions, column.getInt(6), column.getString(1)),
                        column.getInt(7) == 0
                                ? null
                                : Tokens.source(
                                        text,
                                        definitions.get(column.getInt(6)).stream()
                                                .skip(1)
                                                .toList())),
                name);
        Schema schema = new Schema(name, attributes, options.withoutRowid(), new ArrayList<>(), new ArrayList<>());
        sql.list(
                        "select name, \"unique\", origin, partial from pragma_index_list(?) order by name",
                        index -> new Listed(
                                index.getString(1),
                                index.getBoolean(2),
                                index.getString(3),
                                index.getBoolean(4),
                                catalog.named(index.getString(1))
                                        .map(FileCatalog.Item::statement)
                                        .orElse("")),
                        name)
                .forEach(index -> add(sql, schema, index));
        return Optional.of(schema);
    }

    /** The comma-separated parts inside a statement's first brackets. */
    private static List<List<Tokens.Token>> inBrackets(List<Tokens.Token> tokens) {
        int depth = 0;
        int start = 0;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).is("(") && depth++ == 0) {
                start = i + 1;
            } else if (tokens.get(i).is(")") && --depth == 0) {
                return Tokens.split(tokens.subList(start, i), ",");
            }
        }
        return List.of();
    }

    /** No pragma tells a column's collation. That of a view's column isn't known. */
    private static String collation(List<List<Tokens.Token>> definitions, int number, String column) {
        if (number >= definitions.size()
                || !definitions.get(number).get(0).text().equals(column)) {
            return "";
        }
        List<List<Tokens.Token>> parts = Tokens.split(definitions.get(number), "collate");
        return parts.size() == 1
                ? "BINARY"
                : parts.get(parts.size() - 1).get(0).text().toUpperCase(Locale.ROOT);
    }

    private static void add(Sql sql, Schema schema, Listed index) {
        List<Tokens.Token> tokens = Tokens.of(index.sql(), Tokens.Syntax.BRACKETS);
        List<Schema.Term> terms = sql.list(
                "select name, coll, seqno from pragma_index_xinfo(?) where key",
                row -> {
                    String column = row.getString(1);
                    return new Schema.Term(
                            column,
                            column != null
                                    ? Sql.quote(column)
                                    : expression(index.sql(), inBrackets(tokens).get(row.getInt(3))),
                            row.getString(2));
                },
                index.name());
        if (index.unique()) {
            schema.uniques()
                    .add(new Schema.Unique(
                            terms,
                            index.partial()
                                    ? Tokens.source(
                                            index.sql(),
                                            Tokens.split(tokens, "where").get(1))
                                    : null,
                            index.origin().equals("pk"),
                            index.origin().equals("c") ? index.name() : null));
        }
        List<String> named =
                terms.stream().flatMap(term -> Stream.ofNullable(term.column())).toList();
        List<String> columns = index.partial() || named.size() < terms.size() ? List.of() : named;
        if (!index.origin().equals("pk")) {
            schema.indexes()
                    .add(new Index(
                            index.sql().isEmpty() ? Schema.constraintName(schema.name(), columns) : index.name(),
                            index.unique() ? Index.Role.UNIQUE : Index.Role.PLAIN,
                            columns,
                            named,
                            false,
                            "",
                            List.of()));
        }
    }

    private static String expression(String statement, List<Tokens.Token> term) {
        boolean ordered =
                term.get(term.size() - 1).is("asc") || term.get(term.size() - 1).is("desc");
        return Tokens.source(statement, term.subList(0, term.size() - (ordered ? 1 : 0)));
    }
}

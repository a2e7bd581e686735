package dev.offprint.jdbc.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.engine.Referrers;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds and changes a table's rows by the values of any of its columns. */
public final class SqlReferrers implements Referrers {
    private static final int MOST_PARAMETERS = 900;

    private record Bound(SqlColumn column, @Nullable Value value) {}

    private record Condition(String sql, List<Bound> parameters) {}

    private final Supplier<Sql> writing;
    private final SqlTable table;
    private final Table article;

    /** The supplier gives the session's connection, with all its earlier writes sent. */
    public SqlReferrers(Supplier<Sql> writing, SqlTable table, Table article) {
        this.writing = writing;
        this.table = table;
        this.article = article;
    }

    @Override
    public void find(Match match, List<String> wanted, Consumer<Map<String, Value>> rows) {
        conditions(match).forEach(condition -> select(wanted, condition, rows));
    }

    /** Every row's wanted values that aren't NULL. */
    void all(List<String> wanted, Consumer<Map<String, Value>> rows) {
        select(wanted, new Condition("1 = 1", List.of()), rows);
    }

    @Override
    public void scan(String column, Consumer<String> texts) {
        boolean padded = table.column(column).form().isPadded();
        all(
                List.of(column),
                row -> row.values()
                        .forEach(value -> texts.accept(padded ? Cell.withoutPadding(value.text()) : value.text())));
    }

    @Override
    public boolean comparesAlike(String column) {
        Name collation = article.column(column).orElseThrow().collation();
        return collation != null && table.column(column).declaration().endsWith(" collate " + collation.name());
    }

    private void select(List<String> wanted, Condition condition, Consumer<Map<String, Value>> rows) {
        List<SqlColumn> columns = wanted.stream().map(table::column).toList();
        List<Type.Kind> kinds = wanted.stream()
                .map(name -> article.column(name).orElseThrow().type().kind())
                .toList();
        String selected = columns.isEmpty()
                ? "1"
                : columns.stream()
                        .map(column -> column.form().selected(column.sql()))
                        .collect(joining(", "));
        writing.get()
                .each(
                        "select " + selected + " from " + table.sql() + " where " + condition.sql(),
                        statement -> bind(statement, condition.parameters()),
                        found -> {
                            Map<String, Value> row = new HashMap<>();
                            for (int i = 0; i < columns.size(); i++) {
                                Value value = columns.get(i).read(found, i + 1, kinds.get(i));
                                if (value != null) {
                                    row.put(wanted.get(i), value);
                                }
                            }
                            rows.accept(row);
                            return true;
                        });
    }

    @Override
    public void delete(Match match) {
        delete(match, List.of());
    }

    /** Deletes only rows in which some other columns are NULL, and returns how many. */
    long delete(Match match, List<String> absent) {
        String more = absent.stream()
                .map(name -> " and " + table.column(name).sql() + " is null")
                .collect(joining());
        return conditions(match).stream()
                .mapToLong(condition -> writing.get()
                        .updateWith(
                                "delete from " + table.sql() + " where (" + condition.sql() + ")" + more,
                                statement -> bind(statement, condition.parameters())))
                .sum();
    }

    @Override
    public void set(Match match, Map<String, Optional<Value>> values) {
        List<Bound> assigned = new ArrayList<>();
        values.forEach((name, value) -> {
            SqlColumn column = table.column(name);
            Value fitted = value.map(column.form()::fit).orElse(null);
            if (value.isPresent() && fitted == null) {
                find(match, article.key(), row -> {
                    throw RowText.unfit(
                            article,
                            name,
                            column.declaration(),
                            value.get(),
                            article.key().stream()
                                    .map(key -> key + " = "
                                            + requireNonNull(row.get(key)).text())
                                    .collect(joining(", ", "(", ")")));
                });
            }
            assigned.add(new Bound(column, fitted));
        });
        String assignments =
                assignments(table, assigned.stream().map(Bound::column).toList(), article);
        for (Condition condition : conditions(match)) {
            writing.get()
                    .updateWith(
                            "update " + table.sql() + " set " + assignments + " where " + condition.sql(),
                            statement -> bind(
                                    statement,
                                    Stream.concat(assigned.stream(), condition.parameters().stream())
                                            .toList()));
        }
    }

    /** Sets some columns to parameters, and keeps the article's other columns from stamping themselves. */
    static String assignments(SqlTable table, List<SqlColumn> columns, Table article) {
        return Stream.concat(
                        columns.stream().map(SqlColumn::equalsParameter),
                        article.fieldNames().stream()
                                .map(table::column)
                                .filter(column ->
                                        column.filling() == SqlColumn.Filling.STAMPED && !columns.contains(column))
                                .map(column -> column.sql() + " = " + column.sql()))
                .collect(joining(", "));
    }

    /** A key that the columns can't hold is in no row, and is left out. */
    private List<Condition> conditions(Match match) {
        List<SqlColumn> columns = match.columns().stream().map(table::column).toList();
        if (columns.isEmpty()) {
            return List.of(new Condition("1 = 1", List.of()));
        }
        List<Bound> all = new ArrayList<>();
        for (List<Value> key : match.keys()) {
            List<Bound> bound = IntStream.range(0, columns.size())
                    .mapToObj(i -> bound(columns.get(i), key.get(i)))
                    .toList();
            if (bound.stream().allMatch(each -> each.value() != null)) {
                all.addAll(bound);
            }
        }
        List<Condition> conditions = new ArrayList<>();
        int step = columns.size()
                * Math.max(1, columns.size() == 1 ? MOST_PARAMETERS : MOST_PARAMETERS / 10 / columns.size());
        for (int from = 0; from < all.size(); from += step) {
            List<Bound> some = all.subList(from, Math.min(all.size(), from + step));
            int keys = some.size() / columns.size();
            conditions.add(new Condition(
                    columns.size() == 1
                            ? columns.get(0).sql() + " in ("
                                    + String.join(
                                            ", ",
                                            Collections.nCopies(
                                                    keys, columns.get(0).form().placeholder())) + ")"
                            : String.join(
                                    " or ",
                                    Collections.nCopies(
                                            keys,
                                            columns.stream()
                                                    .map(SqlColumn::equalsParameter)
                                                    .collect(joining(" and ", "(", ")")))),
                    some));
        }
        return conditions;
    }

    private static Bound bound(SqlColumn column, Value value) {
        return new Bound(
                column,
                column.form()
                        .fit(column.form().isPadded() ? new Value.Text(Cell.withoutPadding(value.text())) : value));
    }

    private static void bind(PreparedStatement statement, List<Bound> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            parameters
                    .get(i)
                    .column()
                    .form()
                    .bind(statement, i + 1, parameters.get(i).value());
        }
    }
}

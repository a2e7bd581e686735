package dev.offprint.jdbc.any;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Attempts;
import dev.offprint.jdbc.RowStatements;
import dev.offprint.jdbc.Sql;
import dev.offprint.jdbc.write.Cell;
import dev.offprint.jdbc.write.SqlColumn;
import dev.offprint.jdbc.write.SqlSession;
import dev.offprint.jdbc.write.SqlTable;
import dev.offprint.jdbc.write.SqlWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table with standard SQL, which has no way to name one of several equal rows. So in a table without a key,
 * all that the database takes for equal are read and deleted, and those that are to stay are put back.
 */
final class JdbcWriter extends SqlWriter {
    private final List<SqlColumn> stored;
    private final List<Cell> compared;
    private final String columns;
    private final String insert;

    JdbcWriter(SqlSession session, SqlTable table, Table article, Encoding encoding) {
        super(session, table, article, encoding);
        stored = table.columns().stream()
                .filter(column -> column.filling() != SqlColumn.Filling.GENERATED)
                .toList();
        compared = cells.stream()
                .filter(cell -> !form(cell.column()).attribute().isLarge())
                .toList();
        columns = stored.stream().map(SqlColumn::sql).collect(joining(", "));
        insert = "insert into %s (%s) values (%s)"
                .formatted(table.sql(), columns, String.join(", ", Collections.nCopies(stored.size(), "?")));
    }

    private static JdbcForm form(SqlColumn column) {
        return (JdbcForm) column.form();
    }

    @Override
    protected String twin() {
        throw new IllegalStateException("rows without a key are replaced");
    }

    @Override
    public void update(Row before, Row after) {
        if (key.isEmpty()) {
            replace(before, after);
        } else {
            super.update(before, after);
        }
    }

    @Override
    public void delete(Row row) {
        if (key.isEmpty()) {
            replace(row, null);
        } else {
            super.delete(row);
        }
    }

    private void replace(Row before, @Nullable Row after) {
        int[] fields = before.fields();
        List<Cell> present = compared.stream()
                .filter(cell -> before.size(fields[cell.index()]) >= 0)
                .toList();
        String where = compared.stream()
                .map(cell -> " and "
                        + (present.contains(cell)
                                ? cell.column().equalsParameter()
                                : cell.column().sql() + " is null"))
                .collect(joining("", " where 1 = 1", ""));

        RowStatements.Binding binding = statement -> bind(statement, 1, present, before);
        List<Map<SqlColumn, Value>> alike = new ArrayList<>();
        session.sql()
                .each("select " + columns + " from " + table.sql() + where, binding, found -> alike.add(read(found)));
        Map<SqlColumn, Value> chosen = alike.stream()
                .filter(row -> cells.stream()
                        .allMatch(cell -> isSame(cell.column(), row.get(cell.column()), cell.value(before, fields))))
                .findFirst()
                .orElse(null);
        RowStatements.expectOne(chosen == null ? 0 : 1);
        expect(session.write().updateWith("delete from " + table.sql() + where, binding), alike.size());
        alike.remove(chosen);
        alike.forEach(row -> put(row, before.length()));
        if (after != null) {
            putChanged(requireNonNull(chosen), after);
        }
    }

    private void putChanged(Map<SqlColumn, Value> old, Row after) {
        Map<SqlColumn, Value> changed = new HashMap<>(old);
        int[] fields = after.fields();
        cells.forEach(cell -> changed.compute(cell.column(), (column, value) -> cell.value(after, fields)));
        session.flush();
        try {
            put(changed, after.length());
            session.flush();
        } catch (ReplicationException e) {
            // An update that is passed over must leave its row, and not every driver has savepoints.
            if (Sql.causeOf(e).filter(Attempts.STANDARD.isDuplicate()).isPresent()) {
                putBack(old, after.length(), e);
            }
            throw e;
        }
    }

    private void putBack(Map<SqlColumn, Value> row, int size, ReplicationException duplicate) {
        try {
            put(row, size);
            session.flush();
        } catch (ReplicationException e) {
            // The duplicate has spoilt the transaction. It is still the cause, but can't be passed over.
            throw e.isTransient() ? e : ReplicationException.stop(duplicate.message(), e);
        }
    }

    private void put(Map<SqlColumn, Value> row, int size) {
        session.rows().add(insert, size, statement -> {
            for (int i = 0; i < stored.size(); i++) {
                stored.get(i).form().bind(statement, i + 1, row.get(stored.get(i)));
            }
        });
    }

    private Map<SqlColumn, Value> read(ResultSet found) throws SQLException {
        Map<SqlColumn, Value> row = new HashMap<>();
        for (int i = 0; i < stored.size(); i++) {
            Value value = form(stored.get(i)).read(found, i + 1);
            if (value != null) {
                row.put(stored.get(i), value);
            }
        }
        return row;
    }

    /** Only text and bytes can be equal to the database and still differ. */
    private static boolean isSame(SqlColumn column, @Nullable Value held, @Nullable Value wanted) {
        if (held == null || wanted == null) {
            return held == null && wanted == null;
        }
        boolean loose = form(column).capacity().kind() == Type.Kind.TEXT
                || column.form().isBytes();
        return !loose || (column.form().isPadded() ? held.text().stripTrailing() : held.text()).equals(wanted.text());
    }
}

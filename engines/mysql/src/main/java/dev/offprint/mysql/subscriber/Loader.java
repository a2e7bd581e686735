package dev.offprint.mysql.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.write.Cell;
import java.io.ByteArrayInputStream;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Puts many rows in a table: through LOAD DATA where the server allows that, and otherwise through long inserts. LOAD
 * DATA turns every error into a warning, so any warning but those that are expected fails it.
 */
final class Loader {
    private static final int BYTES_PER_LOAD = 4 << 20;
    private static final int MOST_PARAMETERS = 2000;
    private static final int MOST_WARNINGS = 0xffff;

    private final MysqlSession session;
    private final String table;
    private final List<Cell> cells;
    private final List<MysqlForm> forms;
    private final List<String> columns;
    private int refusedLabels;

    /** The table has one of the columns, in SQL, for each cell. */
    Loader(MysqlSession session, String table, List<Cell> cells, List<String> columns) {
        this.session = session;
        this.table = table;
        this.cells = cells;
        this.columns = columns;
        forms = cells.stream().map(cell -> (MysqlForm) cell.column().form()).toList();
    }

    void load(List<Row> rows) {
        boolean bulk = session.loadsInBulk();
        long mostBytes = bulk ? BYTES_PER_LOAD : Math.min(BYTES_PER_LOAD, session.largestPacket() / 4);
        int mostRows = bulk ? Integer.MAX_VALUE : Math.max(1, MOST_PARAMETERS / cells.size());
        for (int from = 0, to = 0; from < rows.size(); from = to) {
            long bytes = 0;
            do {
                bytes += rows.get(to++).length();
            } while (to < rows.size()
                    && to - from < mostRows
                    && bytes + rows.get(to).length() <= mostBytes);
            refusedLabels = 0;
            try {
                if (bulk) {
                    loadData(rows.subList(from, to), bytes);
                } else {
                    insert(rows.subList(from, to));
                }
            } catch (SQLException e) {
                throw session.sql().failure(e);
            }
        }
    }

    private @Nullable Value value(int cell, Row row, int[] fields) {
        Value value = cells.get(cell).value(row, fields);
        refusedLabels += value instanceof Value.Text && forms.get(cell).isRefusedLabel(value) ? 1 : 0;
        return value;
    }

    private void loadData(List<Row> rows, long bytes) throws SQLException {
        Buffer out = new Buffer((int) (bytes + bytes / 8));
        for (Row row : rows) {
            int[] fields = row.fields();
            for (int i = 0; i < cells.size(); i++) {
                Value value = value(i, row, fields);
                if (value == null) {
                    out.put('\\').put('N');
                } else {
                    escape(
                            value instanceof Value.Bytes raw
                                    ? raw.value()
                                    : forms.get(i).text(value).getBytes(UTF_8),
                            out);
                }
                out.put(i + 1 < cells.size() ? '\t' : '\n');
            }
        }
        List<String> targets = new ArrayList<>();
        StringJoiner converted = new StringJoiner(", ", " set ", "").setEmptyValue("");
        for (int i = 0; i < cells.size(); i++) {
            Optional<String> expression = forms.get(i).loaded("@v" + i);
            targets.add(expression.isPresent() ? "@v" + i : columns.get(i));
            if (expression.isPresent()) {
                converted.add(columns.get(i) + " = " + expression.get());
            }
        }
        try (org.mariadb.jdbc.Statement statement =
                (org.mariadb.jdbc.Statement) session.write().connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setLocalInfileInputStream(new ByteArrayInputStream(out.array(), 0, out.size()));
            check(
                    statement,
                    statement.executeUpdate("load data local infile 'rows' into table " + table
                            + " character set binary (" + String.join(", ", targets) + ")" + converted),
                    rows.size());
        }
    }

    private static void escape(byte[] text, Buffer out) {
        int plain = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] == '\\' || text[i] == '\t' || text[i] == '\n') {
                out.put(text, plain, i - plain).put('\\').put(text[i] == '\\' ? '\\' : text[i] == '\t' ? 't' : 'n');
                plain = i + 1;
            }
        }
        out.put(text, plain, text.length - plain);
    }

    private void insert(List<Row> rows) throws SQLException {
        MysqlWriter.refuseOversized(session, table, rows.get(0));
        String one = forms.stream().map(MysqlForm::placeholder).collect(joining(", ", "(", ")"));
        try (PreparedStatement statement = session.write()
                .connection()
                .prepareStatement("insert ignore into " + table + " (" + String.join(", ", columns) + ") values "
                        + String.join(", ", Collections.nCopies(rows.size(), one)))) {
            int index = 1;
            for (Row row : rows) {
                int[] fields = row.fields();
                for (int i = 0; i < cells.size(); i++) {
                    forms.get(i).bind(statement, index++, value(i, row, fields));
                }
            }
            check(statement, statement.executeUpdate(), rows.size());
        }
    }

    private void check(Statement statement, int taken, int rows) throws SQLException {
        int warnings = ((org.mariadb.jdbc.Connection) statement.getConnection())
                .getContext()
                .getWarning();
        if (taken != rows || warnings != Math.min(refusedLabels, MOST_WARNINGS)) {
            SQLWarning first = statement.getWarnings();
            throw ReplicationException.stop("server \"%s\" took %d of %d rows for table %s, with %d warnings%s"
                    .formatted(
                            session.server(),
                            taken,
                            rows,
                            table,
                            warnings,
                            first == null ? "" : ": " + first.getMessage()));
        }
    }
}

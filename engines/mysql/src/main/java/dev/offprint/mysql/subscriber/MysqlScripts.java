package dev.offprint.mysql.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.Scripts;
import dev.offprint.core.engine.Share;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.write.Blueprint;
import dev.offprint.jdbc.write.Cell;
import dev.offprint.jdbc.write.SqlColumn;
import dev.offprint.jdbc.write.SqlTable;
import dev.offprint.mysql.connect.Sessions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A manual snapshot's files, as the {@code mariadb} or {@code mysql} client runs them. Every statement ends its line. */
record MysqlScripts(MysqlSession session, MysqlDestinations destinations) implements Scripts {
    private static final int BYTES_PER_INSERT = 256 << 10;
    private static final String SETTINGS = "set names utf8mb4;\n" + MysqlSession.SETTINGS
            + ", time_zone = '+00:00', sql_mode = '" + Sessions.SQL_MODE + "';\n";

    @Override
    public String schema(List<Copy> copies, Function<Copy, Optional<Share>> cleared) {
        StringBuilder script =
                new StringBuilder(SETTINGS).append(session.flavor().maria() ? "set innodb_strict_mode = 0;\n" : "");
        for (Copy copy : copies) {
            String table = session.qualified(copy.destination());
            if (copy.placement().followsArticle()) {
                script.append(copy.placement() == Copy.Placement.CREATE ? "" : "drop table " + table + ";\n")
                        .append(blueprint(copy).create())
                        .append(";\n");
            } else {
                cleared.apply(copy)
                        .ifPresent(share -> script.append(
                                "delete from " + table + " where " + new MysqlFilterSql("").of(share) + ";\n"));
            }
        }
        return script.toString();
    }

    private Blueprint blueprint(Copy copy) {
        return destinations.blueprint(copy.destination(), copy.table());
    }

    private SqlTable table(Copy copy) {
        if (!copy.placement().followsArticle()) {
            return session.describe(copy.in(Copy.State.LIVE));
        }
        List<SqlColumn> columns = blueprint(copy).declarations().entrySet().stream()
                .map(column -> new SqlColumn(
                        column.getKey(),
                        Sessions.quote(column.getKey()),
                        column.getValue(),
                        MysqlForm.of(column.getValue(), session.flavor()),
                        SqlColumn.Filling.DEFAULT))
                .toList();
        return new SqlTable(session.qualified(copy.destination()), columns, false, null);
    }

    @Override
    public RowSink data(Copy copy, Encoding encoding, OutputStream out) {
        SqlTable table = table(copy);
        List<Cell> cells = Cell.all(copy.table(), encoding, table);
        List<Cell> enums = cells.stream()
                .filter(cell -> cell.column().declaration().startsWith("enum"))
                .toList();
        String into = "into " + table.sql() + " (" + Cell.list(cells, SqlColumn::sql, ", ") + ") values ";
        Consumer<String> print = Scripts.printer(out);
        print.accept(SETTINGS + "start transaction;\n");
        return new RowSink() {
            private final StringBuilder values = new StringBuilder();

            @Override
            public void add(Row row) {
                int[] fields = row.fields();
                String one = cells.stream()
                        .map(cell -> ((MysqlForm) cell.column().form()).literal(cell.value(row, fields)))
                        .collect(joining(", ", "(", ")"));
                if (MysqlWriter.hasRefusedLabel(enums, row)) {
                    print.accept("insert ignore " + into + one + ";\n");
                } else if (values.append(values.isEmpty() ? "" : ", ")
                                .append(one)
                                .length()
                        >= BYTES_PER_INSERT) {
                    send();
                }
            }

            private void send() {
                if (!values.isEmpty()) {
                    print.accept("insert " + into + values + ";\n");
                    values.setLength(0);
                }
            }

            @Override
            public void finish() {
                send();
                print.accept("update offprint_receipt set loaded = 1 where id = '" + copy.receipt() + "';\ncommit;\n");
            }
        };
    }

    @Override
    public String indexes(List<Copy> copies) {
        return copies.stream()
                .flatMap(copy -> Stream.concat(
                        copy.placement().followsArticle() ? blueprint(copy).indexes().stream() : Stream.empty(),
                        Stream.of("analyze table " + session.qualified(copy.destination()))))
                .collect(joining(";\n", SETTINGS, ";\n"));
    }

    @Override
    public String command() {
        return "cat *.sql | " + (session.flavor().maria() ? "mariadb" : "mysql") + " -h HOST -u USER -p DATABASE";
    }

    @Override
    public void run(BufferedReader file) throws IOException {
        Scripts.eachStatement(file, statement -> session.write().execute(statement));
    }
}

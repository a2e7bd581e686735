package dev.offprint.mysql.subscriber;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.RowStatements;
import dev.offprint.jdbc.write.Cell;
import dev.offprint.jdbc.write.SqlColumn;
import dev.offprint.jdbc.write.SqlTable;
import dev.offprint.jdbc.write.SqlWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes sets of rows: inserts in bulk, and updates and deletes by joining a temporary table that was loaded so. */
final class MysqlWriter extends SqlWriter {
    private static final int LEAST_INSERTED = 8;
    private static final int LEAST_JOINED = 48;
    private static final int LEAST_SCANNED = 4;
    private static final int PACKET_SLACK = 4096;
    private static final String ROWS = "offprint_rows";

    private final MysqlSession mysql;
    private final List<Cell> enums;

    MysqlWriter(MysqlSession session, SqlTable table, Table article, Encoding encoding) {
        super(session, table, article, encoding);
        mysql = session;
        enums = cells.stream()
                .filter(cell -> form(cell).type().base().equals("enum"))
                .toList();
    }

    private static MysqlForm form(Cell cell) {
        return (MysqlForm) cell.column().form();
    }

    /** The server would end the connection without a word, which looks like a fault that passes. */
    static void refuseOversized(MysqlSession session, String table, Row row) {
        if (row.length() + PACKET_SLACK > session.largestPacket()) {
            throw ReplicationException.stop(
                    "a row of table %s has %d bytes, and max_allowed_packet is %d on server \"%s\". Raise it, as with `SET GLOBAL max_allowed_packet = %d`"
                            .formatted(
                                    table,
                                    row.length(),
                                    session.largestPacket(),
                                    session.server(),
                                    Math.min(1L << 30, 2L * Integer.highestOneBit(row.length() + PACKET_SLACK))));
        }
    }

    @Override
    protected String twin() {
        return cells.stream()
                .map(cell -> form(cell).identical(cell.column().sql()))
                .collect(joining(" and ", "", " limit 1"));
    }

    /** Every value was checked, and the count of rows still is, so IGNORE hides nothing else. */
    @Override
    protected String adapted(String statement, Row row) {
        refuseOversized(mysql, table.sql(), row);
        return hasRefusedLabel(enums, row) ? statement.replaceFirst(" ", " ignore ") : statement;
    }

    static boolean hasRefusedLabel(List<Cell> cells, Row row) {
        return cells.stream()
                .anyMatch(cell -> cell.value(row, row.fields()) instanceof Value.Text label
                        && form(cell).isRefusedLabel(label));
    }

    /** A bulk load takes a row that no statement could carry. */
    private boolean isFew(List<Row> rows, int least) {
        return rows.size() < least && rows.stream().allMatch(row -> row.length() < mysql.largestPacket() / 2);
    }

    @Override
    protected void insertAll(List<Row> rows) {
        if (isFew(rows, LEAST_INSERTED)) {
            super.insertAll(rows);
        } else {
            new Loader(
                            mysql,
                            table.sql(),
                            cells,
                            cells.stream().map(cell -> cell.column().sql()).toList())
                    .load(rows);
        }
    }

    @Override
    protected void updateAll(List<Row> rows, List<Cell> given) {
        List<Cell> set = given.stream().filter(cell -> !key.contains(cell)).toList();
        if (isFew(rows, LEAST_JOINED) || set.isEmpty()) {
            super.updateAll(rows, given);
            return;
        }
        stage(rows, given, "");
        String unstamped = cells.stream()
                .filter(cell -> cell.column().filling() == SqlColumn.Filling.STAMPED && !given.contains(cell))
                .map(cell -> ", t.%1$s = t.%1$s".formatted(cell.column().sql()))
                .collect(joining());
        expect(
                run("update %s u straight_join %s t on %s set %s%s"
                        .formatted(ROWS, table.sql(), equal(key, " and "), equal(set, ", "), unstamped)),
                rows.size());
    }

    @Override
    protected void deleteAll(List<Row> rows) {
        if (rows.size() < (key.isEmpty() ? LEAST_SCANNED : LEAST_JOINED)) {
            super.deleteAll(rows);
        } else if (key.isEmpty()) {
            deleteTwins(rows);
        } else {
            stage(rows, key, "");
            expect(
                    run("delete t from %s u straight_join %s t on %s"
                            .formatted(ROWS, table.sql(), equal(key, " and "))),
                    rows.size());
        }
    }

    /** Without a key, each delete would read the whole table. So all that equal one of the rows go, and those too many come back. */
    private void deleteTwins(List<Row> rows) {
        Map<Row, Long> counts =
                rows.stream().collect(groupingBy(row -> row, LinkedHashMap::new, Collectors.counting()));
        List<Row> distinct = List.copyOf(counts.keySet());
        stage(distinct, cells, ", n bigint auto_increment primary key, digest binary(32), key (digest)");
        run("update " + ROWS + " set digest = " + digest(cell -> "c" + cell.index()));
        String joined = "%s t straight_join %s u on u.digest = %s"
                .formatted(
                        table.sql(), ROWS, digest(cell -> "t." + cell.column().sql()));
        List<Long> numbers = session.sql().list("select n from " + ROWS + " order by n", row -> row.getLong(1));
        Map<Long, Long> held = new HashMap<>();
        session.sql()
                .list(
                        "select u.n, count(*) from " + joined + " group by u.n",
                        row -> held.put(row.getLong(1), row.getLong(2)));
        List<Row> surplus = new ArrayList<>();
        for (int i = 0; i < distinct.size(); i++) {
            long more = held.getOrDefault(numbers.get(i), 0L) - requireNonNull(counts.get(distinct.get(i)));
            RowStatements.expectOne(more < 0 ? 0 : 1);
            surplus.addAll(Collections.nCopies((int) more, distinct.get(i)));
        }
        expect(run("delete t from " + joined), rows.size() + surplus.size());
        insertAll(surplus);
    }

    private String digest(Function<Cell, String> value) {
        return cells.stream()
                .map(cell -> "ifnull(sha2(" + form(cell).selected(value.apply(cell)) + ", 256), '-')")
                .collect(joining(", ", "unhex(sha2(concat(", "), 256))"));
    }

    private static String equal(List<Cell> some, String between) {
        return some.stream()
                .map(cell -> "t." + cell.column().sql() + " = u.c" + cell.index())
                .collect(joining(between));
    }

    private void stage(List<Row> rows, List<Cell> sent, String more) {
        session.write()
                .execute("drop temporary table if exists %s; create temporary table %1$s (%s%s) engine = InnoDB"
                        .formatted(
                                ROWS,
                                sent.stream()
                                        .map(cell -> "c" + cell.index() + " "
                                                + cell.column().declaration() + " null")
                                        .collect(joining(", ")),
                                more));
        new Loader(
                        mysql,
                        ROWS,
                        sent,
                        sent.stream().map(cell -> "c" + cell.index()).toList())
                .load(rows);
    }

    private long run(String statement) {
        return session.write().updateWith(statement, unbound -> {});
    }
}

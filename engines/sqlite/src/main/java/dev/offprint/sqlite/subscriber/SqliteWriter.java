package dev.offprint.sqlite.subscriber;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.jdbc.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes one table through prepared statements, which in process are as fast as any set. */
final class SqliteWriter implements TableWriter {
    private static final int LEAST_SCANNED = 8;
    private static final String WANTED = "temp.offprint_wanted";

    private record Update(String sql, int[] set) {}

    private final SqliteSession session;
    private final Table article;
    private final ExistingTable existing;
    private final String table;
    private final List<Slot> slots;
    private final int[] all;
    private final int[] key;
    private final int[] matched;
    private final String match;
    private final String insert;
    private final String delete;
    private final Order order;
    private final Map<BitSet, Update> updates = new HashMap<>();

    SqliteWriter(SqliteSession session, ExistingTable existing, Table article, Encoding encoding) {
        this.session = session;
        this.article = article;
        this.existing = existing;
        table = Sql.quote(existing.name());
        slots = article.fields().stream()
                .map(field -> new Slot(
                        article,
                        encoding,
                        field,
                        existing.attribute(field.name()).declaration()))
                .toList();
        List<String> names = article.fieldNames();
        all = IntStream.range(0, names.size())
                .filter(i -> !existing.attribute(names.get(i)).generated())
                .toArray();
        key = article.keyFields();
        matched = key.length > 0
                ? key
                : IntStream.concat(
                                IntStream.of(all),
                                IntStream.of(all).filter(i -> slots.get(i).signedZero()))
                        .toArray();
        match = key.length > 0
                ? "(" + list(key, i -> slots.get(i).column()) + ") = (" + list(key, i -> "?") + ")"
                : "%1$s = (select %1$s from %2$s where (%3$s) is (%4$s) limit 1)"
                        .formatted(
                                existing.rowNumber(),
                                table,
                                image(i -> slots.get(i).column()),
                                image(i -> "?"));
        insert = insertInto(table);
        delete = "delete from " + table + " where " + match;
        order = existing.isWatched(session)
                ? Order.VISIBLE
                : existing.ownColumns(article).isEmpty() ? Order.INVISIBLE : Order.ROW_IDENTITY;
    }

    /** All of a row, to be compared exactly: whatever the columns' collations, and with the sign of a zero. */
    private String image(IntFunction<String> value) {
        return Stream.concat(
                        IntStream.of(all).mapToObj(i -> value.apply(i) + " collate binary"),
                        IntStream.of(all)
                                .filter(i -> slots.get(i).signedZero())
                                .mapToObj(i -> "atan2(" + value.apply(i) + ", -1)"))
                .collect(joining(", "));
    }

    private String insertInto(String target) {
        return "insert into " + target + " (" + list(all, i -> slots.get(i).column()) + ") values ("
                + list(all, i -> "?") + ")";
    }

    @Override
    public Order order() {
        return order;
    }

    @Override
    public void insert(Row row) {
        session.rows().add(insert, row.length(), statement -> bind(statement, 1, all, row));
    }

    @Override
    public void update(Row before, Row after) {
        BitSet skipped = after.unchanged();
        // Setting a key to itself would still rewrite its index.
        if (key.length > 0
                && key.length + skipped.cardinality() < all.length
                && before.project(key).equals(after.project(key))) {
            IntStream.of(key).forEach(skipped::set);
        }
        Update update = updates.computeIfAbsent(skipped, unknown -> {
            int[] set = IntStream.of(all).filter(i -> !skipped.get(i)).toArray();
            return new Update(
                    "update " + table + " set " + list(set, i -> slots.get(i).column() + " = ?") + " where " + match,
                    set);
        });
        session.rows().add(update.sql(), (long) before.length() + after.length(), statement -> {
            bind(statement, 1, update.set(), after);
            bind(statement, 1 + update.set().length, matched, before);
        });
    }

    @Override
    public void delete(Row row) {
        session.rows().add(delete, row.length(), statement -> bind(statement, 1, matched, row));
    }

    @Override
    public void apply(List<Row> deletes, List<Row> changed, List<Row> inserts) {
        if (key.length == 0 && deletes.size() >= LEAST_SCANNED) {
            deleteInOneScan(deletes);
        } else {
            deletes.forEach(this::delete);
        }
        changed.forEach(row -> update(row, row));
        inserts.forEach(this::insert);
    }

    /** Without a key, each delete would read the whole table. */
    private void deleteInOneScan(List<Row> rows) {
        String columns = list(all, i -> slots.get(i).column());
        session.write().execute("create table " + WANTED + " as select " + columns + " from " + table + " where 0");
        session.write().execute("create index temp.offprint_wanted_rows on offprint_wanted (" + columns + ")");
        Map<Row, Long> counts =
                rows.stream().collect(groupingBy(row -> row, LinkedHashMap::new, Collectors.counting()));
        String staged = insertInto(WANTED);
        counts.keySet()
                .forEach(row -> session.rows().add(staged, row.length(), statement -> bind(statement, 1, all, row)));
        long[] left = counts.values().stream().mapToLong(Long::longValue).toArray();
        String number = existing.rowNumber();
        List<Long> doomed = new ArrayList<>();
        Sql sql = session.write();
        try (Statement scan = sql.connection().createStatement();
                ResultSet found =
                        scan.executeQuery("select t.%1$s, w.%1$s from %2$s t cross join %3$s w on (%4$s) is (%5$s)"
                                .formatted(
                                        number,
                                        table,
                                        WANTED,
                                        image(i -> "w." + slots.get(i).column()),
                                        image(i -> "t." + slots.get(i).column())))) {
            while (doomed.size() < rows.size() && found.next()) {
                if (left[found.getInt(2) - 1]-- > 0) {
                    doomed.add(found.getLong(1));
                }
            }
        } catch (SQLException e) {
            throw sql.failure(e);
        }
        if (doomed.size() != rows.size()) {
            throw ReplicationException.stop("table " + article.name() + " lacks rows that the publisher deleted");
        }
        String byNumber = "delete from " + table + " where " + number + " = ?";
        doomed.forEach(row -> session.rows().add(byNumber, Long.BYTES, statement -> statement.setLong(1, row)));
        session.write().execute("drop table " + WANTED);
    }

    private void bind(PreparedStatement statement, int first, int[] picked, Row row) throws SQLException {
        int[] fields = row.fields();
        for (int i = 0; i < picked.length; i++) {
            statement.setObject(first + i, slots.get(picked[i]).stored(row, fields[picked[i]]));
        }
    }

    private static String list(int[] fields, IntFunction<String> text) {
        return IntStream.of(fields).mapToObj(text).collect(joining(", "));
    }
}

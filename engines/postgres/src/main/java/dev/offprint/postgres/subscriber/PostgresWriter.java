package dev.offprint.postgres.subscriber;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.RowStatements;
import dev.offprint.jdbc.write.Batches;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes one table: sets through arrays and COPY, and single rows through prepared statements. */
final class PostgresWriter implements TableWriter {
    /** From here on COPY is faster, and a second round trip costs less than having the server count. */
    private static final int LARGE_SET = 64;

    /** From here on a statement that is planned anew pays, if it spares the server a column. */
    private static final int HUGE_SET = 2000;

    private static final int ROWS_PER_INSERT = 1000;
    private static final int BYTES_PER_INSERT = 1 << 20;
    private static final int LEAST_SCANNED = 4;
    private static final Command PLAN_FREELY = planning("on", "off");
    private static final Command PLAN_BY_KEY = planning("off", "on");
    private static final LongConsumer ONE = RowStatements::expectOne;
    private static final BitSet NONE = new BitSet(0);

    private record UpdateKind(BitSet unchanged, boolean sameKey) {}

    private final Pipeline pipeline;
    private final Statements statements;
    private final SetStatements sets;
    private final BooleanSupplier valuesMove;
    private final List<Wire> wires;

    // Each statement is made when it is first needed, since a table mostly needs few and there may be thousands.
    private Statements.@Nullable Template insertRow;
    private Statements.@Nullable Template deleteRow;
    private SetStatements.@Nullable Template insertSet;
    private SetStatements.@Nullable Template deleteSet;
    private final Map<UpdateKind, Statements.Template> rowUpdates = new HashMap<>();
    private final Map<BitSet, Optional<SetStatements.Template>> setUpdates = new HashMap<>();
    private final Map<BitSet, SetStatements.Template> exchanges = new HashMap<>();

    /** @param valuesMove whether unique values are known to pass from row to row */
    PostgresWriter(Pipeline pipeline, Statements statements, BooleanSupplier valuesMove) {
        this.pipeline = pipeline;
        this.statements = statements;
        this.valuesMove = valuesMove;
        sets = new SetStatements(statements);
        wires = statements.wires();
    }

    private static Command planning(String scans, String loops) {
        return new Command(
                "select set_config('enable_seqscan', '%1$s', true), set_config('enable_hashjoin', '%1$s', true), set_config('enable_nestloop', '%2$s', true)"
                        .formatted(scans, loops));
    }

    @Override
    public Order order() {
        return statements.order();
    }

    @Override
    public void insert(Row row) {
        insertRow = insertRow == null ? statements.insertRow() : insertRow;
        writeRow(insertRow, row, row);
    }

    @Override
    public void update(Row before, Row after) {
        UpdateKind kind = new UpdateKind(after.unchanged(), statements.hasSameKey(before, after));
        writeRow(
                rowUpdates.computeIfAbsent(kind, unknown -> statements.updateRow(kind.unchanged(), kind.sameKey())),
                before,
                after);
    }

    @Override
    public void delete(Row row) {
        deleteRow = deleteRow == null ? statements.deleteRow() : deleteRow;
        writeRow(deleteRow, row, row);
    }

    private void writeRow(Statements.Template template, Row before, Row after) {
        List<Command.Value> values = new ArrayList<>(template.after().length + template.before().length);
        pick(template.after(), after, values);
        pick(template.before(), before, values);
        pipeline.add(template.command(), values, ONE);
    }

    private void pick(int[] picked, Row row, List<Command.Value> values) {
        int[] fields = row.fields();
        for (int index : picked) {
            values.add(wires.get(index).value(row, fields[index]));
        }
    }

    @Override
    public void apply(List<Row> deletes, List<Row> updates, List<Row> inserts) {
        if (!deletes.isEmpty()) {
            deleteAll(deletes);
        }
        if (!updates.isEmpty()) {
            update(updates);
        }
        if (inserts.size() >= LARGE_SET) {
            BulkLoad load = new BulkLoad(pipeline, statements.table().name(), wires, "");
            inserts.forEach(load::add);
            load.end();
        } else if (!inserts.isEmpty()) {
            insertSet(inserts);
        }
    }

    private void deleteAll(List<Row> rows) {
        if (statements.isKeyless() && (rows.size() < LEAST_SCANNED || statements.findsKeylessRows())) {
            rows.forEach(this::delete);
        } else {
            deleteSet = deleteSet == null ? sets.delete() : deleteSet;
            writeSet(deleteSet, rows);
        }
    }

    private void insertSet(List<Row> rows) {
        insertSet = insertSet == null ? sets.insert() : insertSet;
        writeSet(insertSet, rows);
    }

    private void update(List<Row> updates) {
        List<Row> complete = new ArrayList<>(updates.size());
        Map<BitSet, List<Row>> kinds = new LinkedHashMap<>();
        for (Row row : updates) {
            (row.isComplete() ? complete : kinds.computeIfAbsent(row.unchanged(), kind -> new ArrayList<>())).add(row);
        }
        if (updates.size() > 1 && valuesMove.getAsBoolean() && sets.hasUniqueValues()) {
            BitSet unchanged = new BitSet();
            kinds.keySet().forEach(unchanged::or);
            writeSet(exchanges.computeIfAbsent(unchanged, sets::exchange), updates);
            return;
        }
        kinds.put(NONE, complete);
        kinds.forEach((unchanged, rows) -> setUpdates
                .computeIfAbsent(unchanged, kind -> sets.update(kind, NONE))
                .ifPresentOrElse(
                        template -> updateSet(template, unchanged, rows), () -> rows.forEach(row -> update(row, row))));
    }

    /** Loads rows through statements that insert many, for where COPY is not to be used. */
    RowSink inserts() {
        return new Batches(ROWS_PER_INSERT, BYTES_PER_INSERT, rows -> {
            insertSet(rows);
            pipeline.flush();
        });
    }

    private void updateSet(SetStatements.Template template, BitSet unchanged, List<Row> rows) {
        if (rows.size() < HUGE_SET) {
            writeSet(template, rows);
            return;
        }
        List<Command.Value> values = ColumnArrays.of(wires, template.sent(), template.flagged(), rows);
        BitSet repeated = ColumnArrays.shorten(template.sent(), values);
        write(repeated.isEmpty() ? template : sets.update(unchanged, repeated).orElseThrow(), values, rows.size());
    }

    private void writeSet(SetStatements.Template template, List<Row> rows) {
        if (!rows.isEmpty()) {
            write(template, ColumnArrays.of(wires, template.sent(), template.flagged(), rows), rows.size());
        }
    }

    private void write(SetStatements.Template template, List<Command.Value> values, int count) {
        if (template.scans()) {
            pipeline.add(PLAN_FREELY, List.of(), Pipeline.UNCOUNTED);
        }
        Command plain = template.plain();

        if (plain == null || count < LARGE_SET) {
            values.add(Command.Value.of(count));
            pipeline.add(template.checked(), values, Pipeline.UNCOUNTED);
        } else {
            pipeline.add(plain, values, written -> {
                if (written != count) {
                    throw ReplicationException.stop(SetStatements.DIFFERS);
                }
            });
        }
        if (template.scans()) {
            pipeline.add(PLAN_BY_KEY, List.of(), Pipeline.UNCOUNTED);
        }
    }
}

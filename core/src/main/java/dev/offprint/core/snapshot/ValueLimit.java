package dev.offprint.core.snapshot;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;

/** The largest single value that may reach a subscriber. */
public record ValueLimit(int bytes) {
    public void check(Table table, Encoding encoding, Row row) {
        if (row.length() <= bytes) {
            return;
        }
        int[] fields = row.fields();
        for (int i = 0; i < fields.length; i++) {
            if (row.size(fields[i]) > bytes) {
                throw ReplicationException.stop(
                        ("column %s of table %s holds a value of %d bytes in row %s, and the limit is %d."
                                        + " Raise `max_value_size`, and give the heap eight times as much in JAVA_OPTS")
                                .formatted(
                                        table.fields().get(i).name(),
                                        table.name(),
                                        row.size(fields[i]),
                                        RowText.key(table, encoding, row),
                                        bytes));
            }
        }
    }
}

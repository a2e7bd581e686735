package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyIn;

/** Loads rows through COPY: untouched in binary where every column allows it, and otherwise as text. */
final class BulkLoad implements RowSink {
    private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xff, '\r', '\n', 0};
    private static final int CHUNK = 64 << 10;

    private final Sql sql;
    private final String table;
    private final @Nullable CopyText text;
    private final CopyIn in;
    private final Buffer out = new Buffer(2 * CHUNK);
    private long count;

    /** Options go after the format, each behind a comma. */
    BulkLoad(Sql sql, String table, List<Wire> wires, String options) {
        this.sql = sql;
        this.table = table;
        boolean binary = wires.stream().allMatch(Wire::isBinary);
        text = binary ? null : new CopyText(wires, this::send);
        try {
            in = Connections.driver(sql)
                    .getCopyAPI()
                    .copyIn("copy %s (%s) from stdin (format %s%s)"
                            .formatted(
                                    table,
                                    wires.stream().map(Wire::column).collect(joining(", ")),
                                    binary ? "binary" : "text",
                                    options));
        } catch (SQLException e) {
            throw sql.failure(e);
        }
        if (binary) {
            out.put(SIGNATURE, 0, SIGNATURE.length).putLong(0);
        }
    }

    @Override
    public void add(Row row) {
        count++;
        if (text != null) {
            text.add(row);
            return;
        }
        if (out.size() + row.length() > CHUNK) {
            send(out);
        }
        if (row.length() > CHUNK) {
            send(row.bytes(), row.offset(), row.length());
        } else {
            out.put(row);
        }
    }

    @Override
    public void finish() {
        if (text != null) {
            text.finish();
        } else {
            send(out.putShort(-1));
        }
        try {
            long loaded = in.endCopy();
            if (loaded != count) {
                throw ReplicationException.stop("table " + table + " took " + loaded + " of " + count
                        + " rows: a trigger at the subscriber left the others out");
            }
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    /** Leaves the session fit for a rollback. */
    void abandon(ReplicationException cause) {
        try {
            in.cancelCopy();
        } catch (SQLException e) {
            cause.addSuppressed(e);
        }
    }

    private void send(Buffer bytes) {
        send(bytes.array(), 0, bytes.size());
        bytes.truncate(0);
    }

    private void send(byte[] bytes, int offset, int length) {
        try {
            in.writeToCopy(bytes, offset, length);
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }
}

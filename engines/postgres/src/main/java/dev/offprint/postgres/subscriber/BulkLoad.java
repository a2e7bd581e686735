package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import org.postgresql.copy.CopyIn;

/** Loads rows through COPY: untouched in binary where every column allows it, and otherwise as text. */
final class BulkLoad {
    private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xff, '\r', '\n', 0};
    private static final int CHUNK = 64 << 10;

    private BulkLoad() {}

    /** Options go after the format, each behind a comma. */
    static void run(Sql sql, String table, List<Wire> wires, Iterator<Row> rows, String options) {
        boolean binary = wires.stream().allMatch(Wire::isBinary);
        String statement = "copy %s (%s) from stdin (format %s%s)"
                .formatted(
                        table,
                        wires.stream().map(Wire::column).collect(joining(", ")),
                        binary ? "binary" : "text",
                        options);
        try {
            CopyIn in = Connections.driver(sql).getCopyAPI().copyIn(statement);
            long sent;
            try {
                sent = binary ? sendBinary(in, rows) : sendText(in, wires, rows);
            } catch (ReplicationException e) {
                abandon(in, e);
                throw e;
            }
            long loaded = in.endCopy();
            if (loaded != sent) {
                throw ReplicationException.stop("table " + table + " took " + loaded + " of " + sent
                        + " rows: a trigger at the subscriber left the others out");
            }
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    private static void abandon(CopyIn in, ReplicationException cause) {
        try {
            in.cancelCopy();
        } catch (SQLException e) {
            cause.addSuppressed(e);
        }
    }

    private static long sendBinary(CopyIn in, Iterator<Row> rows) throws SQLException {
        Buffer out = new Buffer(2 * CHUNK).put(SIGNATURE, 0, SIGNATURE.length).putLong(0);
        long count = 0;
        for (; rows.hasNext(); count++) {
            Row row = rows.next();
            if (out.size() + row.length() > CHUNK) {
                send(in, out);
            }
            if (row.length() > CHUNK) {
                in.writeToCopy(row.bytes(), row.offset(), row.length());
            } else {
                out.put(row);
            }
        }
        send(in, out.putShort(-1));
        return count;
    }

    private static long sendText(CopyIn in, List<Wire> wires, Iterator<Row> rows) throws SQLException {
        Buffer out = new Buffer(2 * CHUNK);
        long count = 0;
        for (; rows.hasNext(); count++) {
            Row row = rows.next();
            for (int i = 0, field = row.first(); i < wires.size(); i++, field = row.next(field)) {
                if (row.size(field) < 0) {
                    out.put('\\').put('N');
                } else {
                    escape(wires.get(i).text(row, field), in, out);
                }
                out.put(i + 1 < wires.size() ? '\t' : '\n');
            }
            if (out.size() >= CHUNK) {
                send(in, out);
            }
        }
        send(in, out);
        return count;
    }

    private static void escape(byte[] text, CopyIn in, Buffer out) throws SQLException {
        for (byte each : text) {
            switch (each) {
                case '\\' -> out.put('\\').put('\\');
                case '\t' -> out.put('\\').put('t');
                case '\n' -> out.put('\\').put('n');
                case '\r' -> out.put('\\').put('r');
                default -> out.put(each);
            }
            if (out.size() >= CHUNK) {
                send(in, out);
            }
        }
    }

    private static void send(CopyIn in, Buffer out) throws SQLException {
        if (out.size() > 0) {
            in.writeToCopy(out.array(), 0, out.size());
            out.truncate(0);
        }
    }
}

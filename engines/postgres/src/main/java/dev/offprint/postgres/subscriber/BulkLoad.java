package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.RowSink;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Loads rows through COPY: untouched in binary where every column allows it, and otherwise as text. */
final class BulkLoad implements RowSink {
    private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xff, '\r', '\n', 0};
    private static final int CHUNK = 120 << 10;

    private final Pipeline pipeline;
    private final @Nullable CopyText text;
    private final Buffer out;
    private final AtomicLong sent = new AtomicLong();
    private long count;

    /** Options go after the format, each behind a comma. */
    BulkLoad(Pipeline pipeline, String table, List<Wire> wires, String options) {
        this.pipeline = pipeline;
        out = pipeline.roomForRows();
        boolean binary = wires.stream().allMatch(Wire::isBinary);
        text = binary ? null : new CopyText(wires, this::send);
        String columns = wires.stream().map(Wire::column).collect(joining(", "));
        pipeline.beginCopy(
                new Command("copy " + table + " (" + columns + ") from stdin (format " + (binary ? "binary" : "text")
                        + options + ")"),
                loaded -> {
                    if (loaded != sent.get()) {
                        throw ReplicationException.stop("table " + table + " took " + loaded + " of " + sent
                                + " rows: a trigger at the subscriber left the others out");
                    }
                });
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
            pipeline.copy(row.bytes(), row.offset(), row.length());
        } else {
            out.put(row);
        }
    }

    /** Leaves the outcome to the pipeline. */
    void end() {
        sent.set(count);
        if (text != null) {
            text.finish();
        } else {
            send(out.putShort(-1));
        }
        pipeline.endCopy();
    }

    @Override
    public void finish() {
        end();
        pipeline.flush();
    }

    private void send(Buffer bytes) {
        pipeline.copy(bytes.array(), 0, bytes.size());
        bytes.truncate(0);
    }
}

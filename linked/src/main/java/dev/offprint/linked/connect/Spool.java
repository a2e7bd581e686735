package dev.offprint.linked.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.Folders;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.model.Type.Kind;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.link.Cells;
import dev.offprint.linked.run.Memory;
import dev.offprint.linked.run.Rows;
import dev.offprint.linked.value.Casts;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads rows to their end at once, into memory and past a megabyte into a file with no name, and gives them again. */
public final class Spool {
    private static final int MOST_IN_MEMORY = 1 << 20;

    private static final List<Kind> KINDS = List.of(Kind.values());

    /** How many times {@code linked.memory} all files may take together. */
    private static final int ROOM = 32;

    private static final AtomicLong ON_DISK = new AtomicLong();

    private Spool() {}

    public static Rows of(Rows rows, long memory) {
        List<Value[]> first = new ArrayList<>();
        try (rows) {
            for (long size = 0; size < MOST_IN_MEMORY; ) {
                Value[] row = rows.next();
                if (row == null) {
                    return Rows.of(first);
                }
                first.add(row);
                size += Memory.size(row);
            }
            Rows rest = stored(rows, ROOM * memory);
            Rows all = Rows.concat(List.of(() -> Rows.of(first), () -> rest));
            return Rows.of(all::next, rest::close);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static Rows stored(Rows rows, long room) throws IOException {
        FileChannel file = Folders.openScratch(Folders.TEMPORARY);
        AtomicLong taken = new AtomicLong();
        Runnable closing = () -> {
            ON_DISK.addAndGet(-taken.getAndSet(0));
            close(file);
        };
        try {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
            for (Value[] row = rows.next(); row != null; row = rows.next()) {
                long size = Integer.BYTES;
                out.writeInt(row.length);
                for (Value value : row) {
                    size += write(value, out);
                }
                taken.addAndGet(size);
                if (ON_DISK.addAndGet(size) > room) {
                    throw ReplicationException.stop(
                            "the rows that a write or a transaction reads need more than the %s of temporary files that linked queries share. Work in smaller parts, or raise `linked.memory`, of which that is %d times"
                                    .formatted(Amounts.size(room), ROOM));
                }
            }
            out.writeInt(-1);
            out.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
            return Rows.of(() -> file.isOpen() ? read(in) : null, closing);
        } catch (IOException | RuntimeException e) {
            closing.run();
            throw e;
        }
    }

    /** Gives the number of bytes. */
    private static long write(@Nullable Value value, DataOutputStream out) throws IOException {
        out.writeByte(value == null ? -1 : KINDS.indexOf(Casts.kind(value)));
        if (value != null) {
            byte[] bytes = value instanceof Value.Bytes raw
                    ? raw.value()
                    : value.text().getBytes(UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
            return 1L + Integer.BYTES + bytes.length;
        }
        return 1;
    }

    private static Value @Nullable [] read(DataInputStream in) {
        try {
            int width = in.readInt();
            if (width < 0) {
                in.close();
                return null;
            }
            Value[] row = new Value[width];
            for (int i = 0; i < width; i++) {
                int kind = in.readByte();
                if (kind >= 0) {
                    byte[] bytes = in.readNBytes(in.readInt());
                    row[i] = KINDS.get(kind) == Kind.BYTES
                            ? new Value.Bytes(bytes)
                            : Cells.parse(KINDS.get(kind), new String(bytes, UTF_8));
                }
            }
            return row;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static void close(FileChannel file) {
        try {
            file.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static ReplicationException failure(IOException cause) {
        return ReplicationException.stop(
                "can't keep a query's rows in a temporary file (" + cause + "); make room, or set java.io.tmpdir",
                cause);
    }
}

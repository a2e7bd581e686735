package dev.offprint.jdbc;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records that wait in memory and, past a few megabytes, in a temporary file with no name. For one thread. */
public final class Spill implements AutoCloseable {
    private static final int MOST_IN_MEMORY = 1 << 20;

    private Buffer tail = new Buffer(256);
    private @Nullable FileChannel file;
    private long written;

    public void add(byte[] bytes, int start, int size) {
        tail.putInt(size);
        if (tail.size() + size <= MOST_IN_MEMORY) {
            tail.put(bytes, start, size);
            return;
        }
        write(ByteBuffer.wrap(tail.array(), 0, tail.size()));
        write(ByteBuffer.wrap(bytes, start, size));
        tail = new Buffer(256);
    }

    private void write(ByteBuffer bytes) {
        try {
            FileChannel channel = file != null
                    ? file
                    : FileChannel.open(
                            Files.createTempFile("offprint", null),
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            StandardOpenOption.DELETE_ON_CLOSE);
            file = channel;
            while (bytes.hasRemaining()) {
                written += channel.write(bytes, written);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A place between two records, for {@link #truncate}. */
    public long size() {
        return written + tail.size();
    }

    public void truncate(long size) {
        tail.truncate((int) Math.max(0, size - written));
        written = Math.min(written, size);
    }

    /** Gives the records in their order, each in an array of its own. */
    public void read(Consumer<byte[]> records) {
        for (long at = 0; at < written; ) {
            byte[] record = stored(at + Integer.BYTES, Buffer.intAt(stored(at, Integer.BYTES), 0));
            at += (long) Integer.BYTES + record.length;
            records.accept(record);
        }
        for (int at = 0; at < tail.size(); ) {
            int start = at + Integer.BYTES;
            at = start + Buffer.intAt(tail.array(), at);
            records.accept(Arrays.copyOfRange(tail.array(), start, at));
        }
    }

    private byte[] stored(long at, int size) {
        ByteBuffer bytes = ByteBuffer.allocate(size);
        try {
            while (bytes.hasRemaining()) {
                if (requireNonNull(file).read(bytes, at + bytes.position()) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
        return bytes.array();
    }

    private static ReplicationException failure(IOException cause) {
        return new ReplicationException(
                ReplicationException.Kind.UNREACHABLE,
                "can't use a temporary file (" + cause
                        + "); make room, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER",
                cause);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }
}

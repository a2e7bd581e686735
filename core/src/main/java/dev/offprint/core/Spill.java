package dev.offprint.core;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.model.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records that wait in memory and, past a megabyte, in a file with no name. For one thread at a time. */
public final class Spill implements AutoCloseable {
    private static final int MOST_IN_MEMORY = 1 << 20;
    /** The JDK copies through native memory of the size that it is given, and keeps that. */
    private static final int MOST_AT_ONCE = 1 << 20;

    private final Path folder;
    private final Function<IOException, ReplicationException> wording;
    private final Buffer tail = new Buffer(256);
    private @Nullable FileChannel file;
    private long written;

    /** In the JVM's temporary folder. */
    public Spill() {
        this(
                Folders.TEMPORARY,
                cause -> new ReplicationException(
                        ReplicationException.Kind.UNREACHABLE,
                        "can't use a temporary file (" + cause
                                + "); make room, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER",
                        cause));
    }

    public Spill(Path folder, Function<IOException, ReplicationException> wording) {
        this.folder = folder;
        this.wording = wording;
    }

    public void add(byte[] bytes, int start, int size) {
        tail.putInt(size);
        if (tail.size() + size <= MOST_IN_MEMORY) {
            tail.put(bytes, start, size);
        } else {
            write(tail.array(), 0, tail.size());
            write(bytes, start, size);
            tail.truncate(0);
        }
    }

    private void write(byte[] bytes, int start, int size) {
        try {
            FileChannel channel = file != null ? file : Folders.openScratch(folder);
            file = channel;
            for (int done = 0; done < size; ) {
                done += channel.write(
                        ByteBuffer.wrap(bytes, start + done, Math.min(size - done, MOST_AT_ONCE)), written + done);
            }
            written += size;
        } catch (IOException e) {
            throw wording.apply(e);
        }
    }

    /** The place of the next record that is added. */
    public long size() {
        return written + tail.size();
    }

    /** Forgets the records from a place on. */
    public void truncate(long place) {
        tail.truncate((int) Math.max(0, place - written));
        written = Math.min(written, place);
    }

    /** The record at a place, in an array of its own. */
    public byte[] recordAt(long place) {
        return bytes(place + Integer.BYTES, Buffer.intAt(bytes(place, Integer.BYTES), 0));
    }

    /** The place that follows the record at another. */
    public static long after(long place, byte[] record) {
        return place + Integer.BYTES + record.length;
    }

    /** Gives all the records in their order. */
    public void read(Consumer<byte[]> records) {
        for (long place = 0; place < size(); ) {
            byte[] record = recordAt(place);
            place = after(place, record);
            records.accept(record);
        }
    }

    private byte[] bytes(long at, int size) {
        if (at >= written) {
            return Arrays.copyOfRange(tail.array(), (int) (at - written), (int) (at - written) + size);
        }
        byte[] bytes = new byte[size];
        try {
            for (int done = 0, count; done < size; done += count) {
                count = requireNonNull(file)
                        .read(ByteBuffer.wrap(bytes, done, Math.min(size - done, MOST_AT_ONCE)), at + done);
                if (count < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw wording.apply(e);
        }
        return bytes;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw wording.apply(e);
        }
    }
}

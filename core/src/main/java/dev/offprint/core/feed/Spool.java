package dev.offprint.core.feed;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One table's rows in a file with no name, which several readers follow at their own pace while it is written. */
final class Spool implements AutoCloseable {
    private static final int CHUNK = 256 << 10;
    private static final long WAKE_MILLIS = 200;

    /** The disk can't take the rows. */
    static final class Unwritable extends RuntimeException {
        Unwritable(IOException cause) {
            super(cause);
        }
    }

    private final FileChannel file;
    private final Lifetime lifetime;
    private long written;
    private boolean complete;
    private @Nullable RuntimeException failure;

    /** Starts the reading on a thread of its own. */
    Spool(Path folder, BiConsumer<Consumer<Row>, Lifetime> reading, Lifetime parent) {
        try {
            file = Folders.openScratch(folder);
        } catch (IOException e) {
            throw new Unwritable(e);
        }
        lifetime = parent.child();
        lifetime.onEnd(this::release);
        var unused = Threads.start("spool", () -> fill(reading)).whenComplete((result, thrown) -> end(thrown));
    }

    /** The file holds chunks: a size, and then whole rows. */
    private void fill(BiConsumer<Consumer<Row>, Lifetime> reading) {
        Buffer chunk = new Buffer(CHUNK).putInt(0);
        reading.accept(
                row -> {
                    if (chunk.put(row).size() >= CHUNK) {
                        write(chunk);
                    }
                },
                lifetime);
        write(chunk);
    }

    private void write(Buffer chunk) {
        chunk.setInt(0, chunk.size() - 4);
        try {
            for (ByteBuffer bytes = ByteBuffer.wrap(chunk.array(), 0, chunk.size()); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
        } catch (IOException e) {
            throw new Unwritable(e);
        }
        synchronized (this) {
            written += chunk.size();
            notifyAll();
        }
        chunk.truncate(4);
    }

    private synchronized void end(@Nullable Throwable thrown) {
        complete = true;
        failure = thrown == null
                ? null
                : thrown.getCause() instanceof Unwritable full ? full : ReplicationException.of(thrown);
        notifyAll();
    }

    void read(Consumer<Row> rows, Lifetime reader) {
        try {
            for (long at = 0; await(at, reader); ) {
                byte[] chunk = bytes(at + 4, Buffer.intAt(bytes(at, 4), 0));
                for (int offset = 0; offset < chunk.length; ) {
                    Row row = Row.at(chunk, offset);
                    rows.accept(row);
                    offset += row.length();
                }
                at += 4L + chunk.length;
            }
        } catch (IOException e) {
            throw new Unwritable(e);
        } catch (InterruptedException e) {
            throw ReplicationException.stop("interrupted", e);
        }
    }

    private synchronized boolean await(long at, Lifetime reader) throws InterruptedException {
        while (written <= at && !complete) {
            reader.check();
            wait(WAKE_MILLIS);
        }
        if (failure != null) {
            throw failure;
        }
        return written > at;
    }

    private byte[] bytes(long at, int size) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(size);
        while (bytes.hasRemaining()) {
            if (file.read(bytes, at + bytes.position()) < 0) {
                throw new EOFException();
            }
        }
        return bytes.array();
    }

    private void release() {
        try {
            file.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Spool.class).debug("closing a spool", e);
        }
    }

    @Override
    public void close() {
        lifetime.close();
    }
}

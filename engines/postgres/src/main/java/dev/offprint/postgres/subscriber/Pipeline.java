package dev.offprint.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import dev.offprint.postgres.connect.Line;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Sends a session's writes one after another without waiting for their answers. The server so works while the next
 * rows are made ready, and a group of transactions costs one round trip or two, however many statements it takes.
 * Any use of the driver waits for them first, and fails if one of them has.
 */
final class Pipeline {
    /** For a statement that fails by itself if its outcome is wrong, so that a commit can follow it at once. */
    static final LongConsumer UNCOUNTED = count -> {};

    /** A socket takes this much whether or not the server reads. */
    private static final int CHUNK = 32 << 10;

    private static final int MOST_PREPARED = 2048;
    private static final Command BEGIN = new Command("begin");
    private static final Command COMMIT = new Command("commit");

    private final Line line;
    private final Buffer out = new Buffer(3 * CHUNK);
    private final Buffer rows = new Buffer(0);
    private final Map<Command, byte[]> prepared = new LinkedHashMap<>(16, 0.75f, true);
    /** After a failure the server passes over all that follows, so it may not have these. */
    private final List<Command> unconfirmed = new ArrayList<>();

    private final List<byte[]> obsolete = new ArrayList<>();
    private final Queue<LongConsumer> checks = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable ReplicationException> failure = new AtomicReference<>();
    private final Runnable reading;
    private @Nullable CompletableFuture<Void> answers;
    private long names;
    private boolean open;
    private boolean counts;
    private boolean copying;

    Pipeline(Line line) {
        this.line = line;
        Consumer<ByteBuffer> taking = this::take;
        Consumer<ReplicationException> failing = this::fail;
        reading = () -> line.readAnswers(taking, failing);
        line.sql().beforeUse(this::flush);
    }

    /** @param check takes the number of rows that the statement touched, perhaps on another thread, and fails if that is wrong */
    @SuppressWarnings("ReferenceEquality")
    void add(Command command, List<Command.Value> values, LongConsumer check) {
        if (!open) {
            open = true;
            if (!line.isInTransaction()) {
                add(BEGIN, List.of(), UNCOUNTED);
            }
        }
        byte[] name = prepare(command);
        counts |= check != UNCOUNTED;
        checks.add(check);
        int size = name.length + 9;
        for (int i = 0; i < values.size(); i++) {
            size = Math.addExact(size, 4 + Math.max(0, values.get(i).size()));
        }
        // No name for the portal, and one format for all values.
        begin('B', size)
                .put(0)
                .put(name, 0, name.length)
                .putShort(1)
                .putShort(1)
                .putShort(values.size());
        boolean parted = false;
        for (int i = 0; i < values.size(); i++) {
            Command.Value value = values.get(i);
            out.putInt(Math.max(Row.NULL, value.size()));
            parted |= put(value.bytes(), value.start(), Math.max(0, value.size()));
        }
        out.putShort(0);
        begin('E', 5).put(0).putInt(0);
        if (parted || out.size() >= CHUNK) {
            send();
        }
    }

    private byte[] prepare(Command command) {
        byte[] name = prepared.get(command);
        if (name == null) {
            if (prepared.size() == MOST_PREPARED) {
                forget(prepared.keySet().iterator().next());
            }
            obsolete.forEach(old -> begin('C', 1 + old.length).put('S').put(old, 0, old.length));
            obsolete.clear();
            name = ("offprint_" + names++ + "\0").getBytes(UTF_8);
            byte[] definition = command.definition();
            begin('P', name.length + definition.length)
                    .put(name, 0, name.length)
                    .put(definition, 0, definition.length);
            prepared.put(command, name);
            unconfirmed.add(command);
        }
        return name;
    }

    private void forget(Command command) {
        Optional.ofNullable(prepared.remove(command)).ifPresent(obsolete::add);
    }

    /** Empty room in which a COPY gathers its rows. Each uses the same, since a group may hold one for every table. */
    Buffer roomForRows() {
        rows.truncate(0);
        return rows;
    }

    /** Nothing but {@link #copy} may follow until {@link #endCopy}. */
    void beginCopy(Command command, LongConsumer check) {
        add(command, List.of(), check);
        copying = true;
    }

    void copy(byte[] bytes, int offset, int length) {
        begin('d', length);
        if (put(bytes, offset, length) || out.size() >= CHUNK) {
            send();
        }
    }

    void endCopy() {
        begin('c', 0);
        copying = false;
    }

    private Buffer begin(char tag, int size) {
        return out.put(tag).putInt(4 + size);
    }

    /** Returns whether a part of the message has been sent, which the rest must then follow. */
    private boolean put(byte[] bytes, int offset, int length) {
        if (out.size() + (long) length <= 2 * CHUNK) {
            out.put(bytes, offset, length);
            return false;
        }
        listen();
        write(out.array(), 0, out.size());
        out.truncate(0);
        write(bytes, offset, length);
        return true;
    }

    /** Lets the server begin on what is held back. */
    void send() {
        if (out.size() > 0) {
            listen();
            write(out.array(), 0, out.size());
            out.truncate(0);
        }
        if (failure.get() != null) {
            abandon();
            settle();
        }
    }

    /** A server whose answers nobody reads would stop reading too. */
    private void listen() {
        if (answers == null) {
            line.link().expectAnswer(false);
            answers = Threads.start("answers", reading);
        }
    }

    private void write(byte[] bytes, int offset, int length) {
        try {
            line.write(bytes, offset, length);
        } catch (ReplicationException lost) {
            // The server's last words say more.
            Optional.ofNullable(answers).ifPresent(Threads::awaitEnd);
            fail(lost);
        }
    }

    /** Waits for all that was added, and fails with the first thing that went wrong. */
    void flush() {
        if (open) {
            if (copying) {
                fail(ReplicationException.stop("a load was left unfinished"));
                abandon();
            }
            settle();
        }
    }

    void commit() {
        if (open && !counts) {
            add(COMMIT, List.of(), UNCOUNTED);
        }
        line.sql().commit();
    }

    void rollback() {
        if (open) {
            abandon();
            try {
                settle();
            } catch (ReplicationException undone) {
                LoggerFactory.getLogger(Pipeline.class).debug("a write failed as it was rolled back", undone);
            }
        }
        line.sql().rollback();
    }

    /** Drops what is held back, and fails a COPY if the server is in one. */
    private void abandon() {
        out.truncate(0);
        begin('f', 1).put(0);
        forgetUnconfirmed();
    }

    private void forgetUnconfirmed() {
        unconfirmed.forEach(this::forget);
        unconfirmed.clear();
    }

    private void settle() {
        begin('S', 0);
        write(out.array(), 0, out.size());
        out.truncate(0);
        line.link().expectAnswer(true);
        CompletableFuture<Void> aside = answers;
        answers = null;
        open = false;
        counts = false;
        copying = false;
        if (aside == null) {
            reading.run();
        } else {
            aside.join();
        }
        checks.clear();
        ReplicationException first = failure.getAndSet(null);
        if (first != null) {
            forgetUnconfirmed();
            throw first;
        }
        unconfirmed.clear();
    }

    private void take(ByteBuffer answer) {
        if (line.frames().tag() == 'C') {
            // A statement's tag ends with its count of rows, and a zero byte.
            long count = 0;
            long weight = 1;
            for (int at = answer.limit() - 2; Character.isDigit(answer.get(at)); at--, weight *= 10) {
                count += weight * (answer.get(at) - '0');
            }
            try {
                checks.remove().accept(count);
            } catch (ReplicationException e) {
                fail(e);
            }
        }
    }

    private void fail(ReplicationException cause) {
        failure.compareAndSet(null, cause);
    }
}

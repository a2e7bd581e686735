package dev.offprint.postgres.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.LogSink;
import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Transaction;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.codec.Encodings;
import dev.offprint.postgres.codec.Times;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Frames;
import dev.offprint.postgres.connect.Line;
import dev.offprint.postgres.connect.Link;
import dev.offprint.postgres.connect.PostgresUrl;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replication connection that streams a slot, and tells the server how far the store is durable. */
final class LogStream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogStream.class);

    /** A transaction that is sent this long after its commit is part of a backlog. */
    private static final long BEHIND_MICROS = 50_000;

    // With a small window the server's messages gather in its own socket, instead of each waking the reader, which
    // makes sending cheaper for it. It would limit the speed of a link whose round trip is any longer.
    private static final int NEAR_WINDOW = 128 << 10;
    private static final Duration NEAR = Duration.ofNanos(200_000);
    private static final Duration BEHIND_PAUSE = Duration.ofMillis(15);
    private static final Duration PROMPT_REPLY = Duration.ofMillis(100);
    private static final Duration ROUTINE_REPLY = Duration.ofSeconds(1);
    private static final int PINGS_PER_SILENCE = 6;

    /** A tag, two places and a time come before each message of the log. */
    private static final int DATA_HEAD = 25;

    /** On its way to a subscriber, a row is in memory several times. */
    private static final long LARGEST_MESSAGE = Runtime.getRuntime().maxMemory() / 7;

    private final Server server;
    private final Lifetime lifetime;
    private final Lifetime connection = new Lifetime();
    private final Sql sql;
    private final Link link;
    private final Frames frames;
    private final Duration silence;
    private final Duration pingAfter;
    private final Duration patience;
    private long confirmed;
    private long repliedAt = System.nanoTime();
    private long heardAt;
    private boolean behind;

    LogStream(Server server, Lifetime lifetime) {
        this.server = server;
        this.lifetime = lifetime;
        silence = PostgresUrl.parse(server).silence();
        pingAfter = silence.dividedBy(PINGS_PER_SILENCE);
        try (Lifetime.Registration ignored = lifetime.onEnd(connection::close)) {
            Line replication = Connections.openReplication(server, connection);
            sql = replication.sql();
            link = replication.link();
            // A server that is busy decoding answers only every half of its own time-out.
            long timeout = sql.number("select setting from pg_settings where name = 'wal_sender_timeout'");
            patience = timeout == 0 ? Duration.ZERO : Duration.ofMillis(Math.max(timeout, silence.toMillis()));
            frames = replication.frames();
            if (replication.answersWithin(NEAR)) {
                link.setReceiveBufferSize(NEAR_WINDOW);
            }

        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e instanceof RuntimeException known ? known : lost(e.toString(), e);
        }
    }

    void start(String slot, Encoding encoding) {
        try (Lifetime.Registration ignored = lifetime.onEnd(connection::close)) {
            frames.write(Frames.query(
                    "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%1$s', messages 'true', binary '%s')"
                            .formatted(slot, encoding.equals(Encodings.BINARY))));
            while (frames.tag() != 'W') {
                if (frames.next() == null && !frames.fill(silence)) {
                    throw new SocketTimeoutException("it didn't start to send its log");
                }
            }
            heardAt = System.nanoTime();
        } catch (SQLException e) {
            throw sql.failure(e);
        } catch (IOException e) {
            throw lost(e.toString(), e);
        }
    }

    /** Returns only when the lifetime ends. */
    void read(PgOutput output, LogSink sink) {
        // Ending the input wakes this thread, and leaves it the way out to confirm what is durable.
        try (Lifetime.Registration ignored = lifetime.onEnd(this::endInput)) {
            while (!lifetime.hasEnded()) {
                for (ByteBuffer message = frames.next(); message != null; message = frames.next()) {
                    accept(message, output, sink);
                }
                if (frames.awaitedSize() > LARGEST_MESSAGE && frames.awaited().remaining() > 2 * DATA_HEAD) {
                    throw tooLarge(output);
                }
                await(sink);
            }
        } catch (SQLException e) {
            throw sql.failure(e);
        } catch (IOException e) {
            if (!lifetime.hasEnded()) {
                throw lost(e.toString(), e);
            }
        }
        sink.idle();
        try {
            reply(sink, false);
        } catch (IOException e) {
            LOG.debug("the last confirmation didn't get through; the next reading drops the repeats", e);
        }
    }

    private ReplicationException tooLarge(PgOutput output) {
        ByteBuffer beginning = frames.awaited();
        return ReplicationException.stop(
                ("%s on publisher \"%s\" takes %d MB in the log, too much for a heap of %d MB. Nothing is lost: start again"
                                + " with eight times as much, as in JAVA_OPTS=-Xmx%dm, and raise `max_value_size` if need be")
                        .formatted(
                                output.describe(beginning.position(beginning.position() + DATA_HEAD)),
                                server,
                                frames.awaitedSize() >> 20,
                                Runtime.getRuntime().maxMemory() >> 20,
                                (frames.awaitedSize() >> 17) + 64));
    }

    private void accept(ByteBuffer in, PgOutput output, LogSink sink) throws IOException {
        if (frames.tag() == 'c' || frames.tag() == 'C') {
            throw lost("it ended the stream of its log", null);
        } else if (frames.tag() != 'd') {
            return;
        }
        int at = in.position();
        if (in.array()[at] == 'w') {
            long sentMicros = Buffer.longAt(in.array(), at + DATA_HEAD - Long.BYTES);
            output.accept(in.position(at + DATA_HEAD));
            behind = sentMicros - output.committedMicros() > BEHIND_MICROS;
            return;
        }
        // A keepalive: how far the server has sent, its time, and whether it wants an answer now.
        if (!output.inTransaction()) {
            sink.progress(in.getLong(at + 1));
        }
        if (in.get(at + 17) != 0) {
            sink.idle();
            reply(sink, false);
        }
    }

    /** Reads more. If none is waiting, what there is gets passed on first. */
    private void await(LogSink sink) throws IOException {
        Duration respite = ROUTINE_REPLY;
        // A reader that takes each message of a backlog at once makes the server pay for waking it every time.
        if (!frames.hasInput() && !(behind && lifetime.sleep(BEHIND_PAUSE) && frames.hasInput())) {
            behind = false;
            respite = sink.lull().orElse(respite);
        }
        long now = System.nanoTime();
        if (now - repliedAt > replyEvery(sink).toNanos()) {
            reply(sink, now - heardAt > pingAfter.toNanos());
        }
        if (frames.fill(respite.compareTo(replyEvery(sink)) < 0 ? respite : replyEvery(sink))) {
            heardAt = System.nanoTime();
        } else if (!patience.isZero()
                && now - heardAt > patience.plus(pingAfter).toNanos()) {
            throw lost("it has been silent for " + patience.toSeconds() + " seconds", null);
        }
    }

    private Duration replyEvery(LogSink sink) {
        return sink.durable() == confirmed ? ROUTINE_REPLY : PROMPT_REPLY;
    }

    private void reply(LogSink sink, boolean wantsAnswer) throws IOException {
        confirmed = sink.durable();
        repliedAt = System.nanoTime();
        // Written, flushed and applied are all the same to a store.
        frames.write(Frames.of(
                'd',
                new Buffer(34)
                        .put('r')
                        .putLong(confirmed)
                        .putLong(confirmed)
                        .putLong(confirmed)
                        .putLong(Transaction.nowMicros() - Times.EPOCH_MICROS)
                        .put(wantsAnswer ? 1 : 0)));
    }

    private void endInput() {
        try {
            link.shutdownInput();
        } catch (IOException e) {
            connection.close();
        }
    }

    private ReplicationException lost(String how, @Nullable Throwable cause) {
        return new ReplicationException(
                ReplicationException.Kind.UNREACHABLE, "lost server \"" + server + "\": " + how, cause);
    }

    @Override
    public void close() {
        sql.close();
        connection.close();
    }
}

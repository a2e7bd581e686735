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
import dev.offprint.postgres.connect.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replication connection that streams a slot, and tells the server how far the store is durable. */
final class LogStream implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogStream.class);

    /** A transaction that is sent this long after its commit is part of a backlog. */
    private static final long BEHIND_MICROS = 50_000;

    private static final Duration BEHIND_PAUSE = Duration.ofMillis(15);
    private static final Duration PROMPT_REPLY = Duration.ofMillis(100);
    private static final Duration ROUTINE_REPLY = Duration.ofSeconds(1);
    private static final Duration PING_AFTER = Duration.ofSeconds(10);
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(60);
    private static final int MESSAGES_PER_LOOK_AT_THE_CLOCK = 256;

    private final Server server;
    private final Lifetime lifetime;
    private final Lifetime connection = new Lifetime();
    private final Sql sql;
    private final Link link;
    private final CopyDual copy;
    private final Duration patience;
    private long confirmed;
    private long repliedAt = System.nanoTime();
    private long heardAt = System.nanoTime();
    private boolean behind;

    LogStream(Server server, String slot, Encoding encoding, Lifetime lifetime) {
        this.server = server;
        this.lifetime = lifetime;
        try (Lifetime.Registration ignored = lifetime.onEnd(connection::close)) {
            Connections.Replication replication = Connections.openReplication(server, connection);
            sql = replication.sql();
            link = replication.link();
            // A server that is busy decoding answers only every half of its own time-out.
            long timeout = sql.number("select setting from pg_settings where name = 'wal_sender_timeout'");
            patience = timeout == 0 ? Duration.ZERO : Duration.ofMillis(Math.max(timeout, LEAST_PATIENCE.toMillis()));
            Connections.limitSilence(sql, patience);
            copy = start(
                    "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%1$s', messages 'true', binary '%s')"
                            .formatted(slot, encoding.equals(Encodings.BINARY)));
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private CopyDual start(String command) {
        try {
            return Connections.driver(sql).getCopyAPI().copyDual(command);
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    /** Returns only when the lifetime ends. */
    void read(PgOutput output, LogSink sink) {
        // Ending the input wakes this thread, and leaves it the way out to confirm what is durable.
        try (Lifetime.Registration ignored = lifetime.onEnd(this::endInput)) {
            for (int count = 1; !lifetime.hasEnded(); count++) {
                byte[] message = copy.readFromCopy(false);
                if (message == null && (link.hasInput() || rest(sink))) {
                    message = copy.readFromCopy(true);
                }
                if (message != null) {
                    accept(ByteBuffer.wrap(message), output, sink);
                } else if (!copy.isActive()) {
                    throw lost("the server ended the stream of its log", null);
                }
                if (count % MESSAGES_PER_LOOK_AT_THE_CLOCK == 0) {
                    replyIfDue(sink);
                }
            }
        } catch (SQLException e) {
            if (!lifetime.hasEnded()) {
                throw sql.failure(e);
            }
        } catch (IOException e) {
            if (!lifetime.hasEnded()) {
                throw lost(e.toString(), e);
            }
        }
        try {
            reply(sink, false);
        } catch (SQLException e) {
            LOG.debug("the last confirmation didn't get through; the next reading drops the repeats", e);
        }
    }

    private void accept(ByteBuffer in, PgOutput output, LogSink sink) throws SQLException {
        if (in.get() == 'w') {
            in.getLong();
            in.getLong();
            long sentMicros = in.getLong();
            output.accept(in);
            behind = sentMicros - output.committedMicros() > BEHIND_MICROS;
            return;
        }
        long sent = in.getLong();
        in.getLong();
        if (!output.inTransaction()) {
            sink.progress(sent);
        }
        if (in.get() != 0) {
            sink.idle();
            reply(sink, false);
        }
    }

    /** Nothing is waiting: stores what there is and waits. Returns whether more has come. */
    private boolean rest(LogSink sink) throws IOException, SQLException {
        // A reader that takes each message of a backlog at once makes the server pay for waking it every time.
        if (behind && lifetime.sleep(BEHIND_PAUSE) && link.hasInput()) {
            return true;
        }
        behind = false;
        heardAt = System.nanoTime();
        while (!lifetime.hasEnded() && copy.isActive()) {
            sink.idle();
            replyIfDue(sink);
            if (link.awaitInput(sink.durable() == confirmed ? ROUTINE_REPLY : PROMPT_REPLY)) {
                return true;
            }
            if (!patience.isZero()
                    && System.nanoTime() - heardAt > patience.plus(PING_AFTER).toNanos()) {
                throw lost("it has been silent for " + patience.toSeconds() + " seconds", null);
            }
        }
        return false;
    }

    private void replyIfDue(LogSink sink) throws SQLException {
        long now = System.nanoTime();
        if (now - repliedAt > (sink.durable() == confirmed ? ROUTINE_REPLY : PROMPT_REPLY).toNanos()) {
            reply(sink, !behind && now - heardAt > PING_AFTER.toNanos());
        }
    }

    private void reply(LogSink sink, boolean wantsAnswer) throws SQLException {
        confirmed = sink.durable();
        repliedAt = System.nanoTime();
        Buffer status = new Buffer(34)
                .put('r')
                .putLong(confirmed)
                .putLong(confirmed)
                .putLong(confirmed)
                .putLong(Transaction.nowMicros() - Times.EPOCH_MICROS)
                .put(wantsAnswer ? 1 : 0);
        copy.writeToCopy(status.array(), 0, status.size());
        copy.flushCopy();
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

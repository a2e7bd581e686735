package dev.offprint.broker;

import dev.offprint.broker.plan.BrokerQueue;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.apply.Doorbell;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.OwnSchema;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Calls a queue's procedure while messages wait. One idle reader at a time watches the queue, and goes to work when
 * more groups have messages than readers are busy; so an idle queue has one connection.
 */
final class Activator {
    private static final Duration QUICKEST_LOOK = Duration.ofMillis(2);
    private static final Duration SLOWEST_LOOK = Duration.ofMillis(100);
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);
    private static final Logger LOG = LoggerFactory.getLogger(Activator.class);

    /** {@code heads} changes whenever a message is received, and {@code oldest} is the id of the next. */
    private record Waiting(int groups, String heads, long oldest) {}

    private record Routine(String verb, String name, String owner, boolean trusted, String caller) {}

    private final BrokerQueue queue;
    private final BrokerQueue.Activation activation;
    private final ReentrantLock watch = new ReentrantLock();
    private final AtomicInteger busy = new AtomicInteger();
    private final Doorbell bell = new Doorbell();

    Activator(BrokerQueue queue, BrokerQueue.Activation activation) {
        this.queue = queue;
        this.activation = activation;
    }

    BrokerQueue queue() {
        return queue;
    }

    int readers() {
        return activation.readers();
    }

    /** Says that messages may have come. */
    void ring() {
        bell.ring();
    }

    /** Fails unless the procedure can be called. */
    void check(Lifetime lifetime) {
        try (Sql sql = connect(lifetime)) {
            var unused = find(sql, activation.procedure());
        }
    }

    /** Is one reader, until the lifetime ends or the connection fails. */
    void serve(Lifetime lifetime, Runnable well) {
        Reader reader = null;
        while (true) {
            Waiting before;
            try {
                watch.lockInterruptibly();
            } catch (InterruptedException e) {
                throw ReplicationException.stop("interrupted", e);
            }
            try {
                reader = reader == null ? new Reader(lifetime) : reader;
                well.run();
                before = awaitWork(reader, lifetime);
                busy.incrementAndGet();
            } finally {
                watch.unlock();
            }
            try {
                reader.call(before);
            } finally {
                busy.decrementAndGet();
                bell.ring();
            }
        }
    }

    private Waiting awaitWork(Reader reader, Lifetime lifetime) {
        for (long since = System.nanoTime(); ; lifetime.check()) {
            Waiting waiting = reader.look();
            if (waiting.groups() > busy.get()) {
                return waiting;
            }
            bell.await(Duration.ofNanos(Math.max(
                    QUICKEST_LOOK.toNanos(), Math.min(SLOWEST_LOOK.toNanos(), (System.nanoTime() - since) / 10))));
        }
    }

    /** Calls the procedure for the messages that wait now, as long as that gets anywhere. Returns whether it was called. */
    boolean drain(Lifetime lifetime) {
        Reader reader = new Reader(lifetime);
        long last = reader.sql.number(
                "select coalesce(pg_catalog.pg_sequence_last_value('offprint.broker_message_id_seq'), 0)");
        int vain = 0;
        boolean called = false;
        for (Waiting waiting = reader.look();
                waiting.groups() > 0 && waiting.oldest() <= last;
                waiting = reader.look()) {
            called = true;
            vain = reader.call(waiting) ? 0 : vain + 1;
            // The call after the last rollback is the one that parks.
            if (vain > queue.rollbacks() + 1) {
                if (reader.failure != null) {
                    throw ReplicationException.stop(reader.failure);
                }
                break;
            }
        }
        return called;
    }

    private Sql connect(Lifetime lifetime) {
        Sql sql = Connections.openOnOwnPath(queue.server(), lifetime);
        // The procedure is the user's, and gets the settings of its role and database.
        return Connections.configured(
                sql, () -> sql.execute("reset all; set client_min_messages = error; " + OwnSchema.REQUIRE_TRUST));
    }

    /** Whoever owns the procedure can undo a SET ROLE in it, so they must have Offprint's rights already. */
    private Routine find(Sql sql, String name) {
        Routine routine = sql.first(
                        """
                select case prokind when 'p' then 'call' else 'select' end, pg_catalog.format('%I.%I', nspname, proname),
                       pg_catalog.pg_get_userbyid(proowner), pg_catalog.pg_has_role(proowner, current_user, 'member'), current_user
                from pg_catalog.pg_proc p join pg_catalog.pg_namespace n on n.oid = pronamespace
                where p.oid = pg_catalog.to_regprocedure(? || '()')""",
                        row -> new Routine(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getBoolean(4),
                                row.getString(5)),
                        name)
                .orElseThrow(() -> new ReplicationException(
                        ReplicationException.Kind.WAITING,
                        "server \"%s\" has no procedure or function %s(), which is to read queue \"%s\"; create it, with no parameters"
                                .formatted(queue.server(), activation.procedure(), queue.name()),
                        null));
        if (!routine.trusted()) {
            throw ReplicationException.stop(
                    "%s() on server \"%s\" isn't called, since its owner \"%s\" would gain the rights of role \"%s\"; read it, and then: ALTER ROUTINE %1$s() OWNER TO %s;"
                            .formatted(
                                    routine.name(),
                                    queue.server(),
                                    routine.owner(),
                                    routine.caller(),
                                    Sql.quote(routine.caller())));
        }
        return routine;
    }

    /** One connection, which ends with its lifetime. */
    private final class Reader {
        private final Lifetime lifetime;
        private final Sql sql;
        /** With its schema, since a call may change the search path. */
        private final String name;

        private Duration rest = Duration.ZERO;
        private @Nullable String failure;

        Reader(Lifetime lifetime) {
            this.lifetime = lifetime;
            sql = connect(lifetime);
            name = find(sql, activation.procedure()).name();
        }

        Waiting look() {
            return sql.first(
                            "select * from offprint.broker_waiting(?, ?)",
                            row -> new Waiting(row.getInt(1), row.getString(2), row.getLong(3)),
                            queue.name(),
                            activation.readers())
                    .orElseThrow();
        }

        /** Returns whether the queue has moved. If not, it first rests, longer each time. */
        boolean call(Waiting before) {
            // It may have been made anew since the last call.
            Routine routine = find(sql, name);
            String last = failure;
            failure = null;
            Optional<String> role = Optional.ofNullable(activation.role());
            role.ifPresent(as -> sql.execute("set role " + Sql.quote(as)));
            try {
                sql.execute(routine.verb() + " " + name + "()");
            } catch (ReplicationException e) {
                if (e.kind() == ReplicationException.Kind.UNREACHABLE) {
                    throw e;
                }
                failure = activation.procedure() + " failed: " + e.message();
                LOG.atLevel(failure.equals(last) ? Level.DEBUG : Level.WARN).log("queue {}: {}", queue.name(), failure);
            }
            role.ifPresent(as -> sql.execute("reset role"));
            boolean moved = !look().heads().equals(before.heads());
            rest = moved && failure == null
                    ? Duration.ZERO
                    : Collections.min(List.of(LONGEST_REST, rest.multipliedBy(2).plusMillis(failure == null ? 1 : 25)));
            lifetime.sleep(rest);
            return moved;
        }
    }
}

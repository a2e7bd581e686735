package dev.offprint.postgres.publisher;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one connection for short statements on a publisher, shared by threads in turn and opened again when lost. */
final class Control implements AutoCloseable {
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    // Whoever queues behind a lock that Offprint waits for waits this long at most. A marker must be flushed to be
    // read, but needn't wait for a standby.
    private static final String SETTINGS = "set lock_timeout = '200ms'; set synchronous_commit = local";

    private final Server server;
    private final Lifetime lifetime;
    private @Nullable Sql sql;

    Control(Server server, Lifetime lifetime) {
        this.server = server;
        this.lifetime = lifetime.child();
    }

    /** The work must be safe to repeat, since a connection that was lost while idle shows only when it is used. */
    synchronized <T> T get(Function<Sql, T> work) {
        boolean fresh = sql == null;
        Sql current = sql == null ? connect() : sql;
        try {
            return work.apply(current);
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.UNREACHABLE) {
                throw e;
            }
            sql = null;
            current.close();
            if (fresh) {
                throw e;
            }
            return get(work);
        }
    }

    void run(Consumer<Sql> work) {
        get(sql -> {
            work.accept(sql);
            return true;
        });
    }

    private Sql connect() {
        Sql opened = Connections.open(server, lifetime);
        sql = Connections.configured(opened, () -> {
            opened.execute(SETTINGS);
            Connections.limitSilence(opened, LONGEST_SILENCE);
        });
        return opened;
    }

    @Override
    public synchronized void close() {
        if (sql != null) {
            sql.close();
            sql = null;
        }
        lifetime.close();
    }
}

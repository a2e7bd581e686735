package dev.offprint.jdbc;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one connection for short statements on a publisher, shared by threads in turn and opened again when lost. */
public final class Control implements AutoCloseable {
    private final Function<Lifetime, Sql> opening;
    private final Lifetime lifetime;
    private @Nullable Sql sql;

    public Control(Function<Lifetime, Sql> opening, Lifetime lifetime) {
        this.opening = opening;
        this.lifetime = lifetime.child();
    }

    /** The work must be safe to repeat, since a connection that was lost while idle shows only when it is used. */
    public synchronized <T> T get(Function<Sql, T> work) {
        boolean fresh = sql == null;
        Sql current = sql == null ? opening.apply(lifetime) : sql;
        sql = current;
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

    public void run(Consumer<Sql> work) {
        get(sql -> {
            work.accept(sql);
            return true;
        });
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

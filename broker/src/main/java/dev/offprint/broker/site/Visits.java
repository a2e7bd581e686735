package dev.offprint.broker.site;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** The transactions that this process holds for applications. Safe for any thread. */
public final class Visits implements AutoCloseable {
    private static final int MOST_OPEN = 32;
    private static final int MOST_SPARE = 4;

    private record Key(String login, String id) {}

    private record Open(Server server, Visit visit) {}

    private final Lifetime lifetime = new Lifetime();
    private final Semaphore room = new Semaphore(MOST_OPEN);
    private final Map<Key, Open> open = new ConcurrentHashMap<>();
    private final Map<Server, BlockingQueue<Sql>> spare = new ConcurrentHashMap<>();

    /** Returns an id that serves only this login. */
    public String begin(String login, Server server, Duration lease) {
        open.values().stream().map(Open::visit).filter(Visit::hasLapsed).forEach(Visit::abandon);
        if (!room.tryAcquire()) {
            throw ReplicationException.busy(
                    MOST_OPEN + " transactions are open through the API; try again when one has ended");
        }
        Key key = new Key(login, UUID.randomUUID().toString());
        try {
            open.put(key, new Open(server, new Visit(connect(server), lease, () -> forget(key))));
        } catch (RuntimeException e) {
            room.release();
            throw e;
        }
        return key.id();
    }

    public Optional<Server> server(String login, String id) {
        return Optional.ofNullable(open.get(new Key(login, id))).map(Open::server);
    }

    public Visit get(String login, String id) {
        return find(new Key(login, id)).visit();
    }

    public void commit(String login, String id) {
        finish(new Key(login, id), "commit");
    }

    public void rollback(String login, String id) {
        finish(new Key(login, id), "rollback");
    }

    private void finish(Key key, String verb) {
        Open found = find(key);
        Sql sql = found.visit().finish(verb);
        forget(key);
        if (!spare(found.server()).offer(sql)) {
            sql.close();
        }
    }

    private Open find(Key key) {
        Open found = open.get(key);
        if (found != null && found.visit().hasLapsed()) {
            found.visit().abandon();
        } else if (found != null) {
            return found;
        }
        throw ReplicationException.stop(
                "that transaction isn't open: it has ended, failed or outstayed its lease, or the distributor was restarted");
    }

    private void forget(Key key) {
        if (open.remove(key) != null) {
            room.release();
        }
    }

    private Sql connect(Server server) {
        for (Sql sql = spare(server).poll(); sql != null; sql = spare(server).poll()) {
            if (sql.call(connection -> connection.isValid(1))) {
                return sql;
            }
            sql.close();
        }
        return SiteSessions.openInstalled(server, lifetime);
    }

    private BlockingQueue<Sql> spare(Server server) {
        return spare.computeIfAbsent(server, first -> new ArrayBlockingQueue<>(MOST_SPARE));
    }

    @Override
    public void close() {
        lifetime.close();
    }
}

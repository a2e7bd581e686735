package dev.offprint.mysql.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.mysql.connect.MysqlUrl;
import dev.offprint.mysql.connect.Sessions;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/** Keeps writers out of some tables, from a session of its own. It waits only a moment, since they would queue behind it. */
final class TableLocks implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMillis(200);

    private final Sql sql;

    TableLocks(Server server, Control control, Collection<Name> tables, Lifetime lifetime) {
        sql = Sessions.open(server, lifetime).setUp(session -> {
            long id = session.number("select connection_id()");
            try (Lifetime waiting = new Lifetime()) {
                CompletableFuture<Void> alarm = Threads.start("lock time-out", () -> {
                    // Opening many tables takes time too, and holds nobody up.
                    while (waiting.sleep(PATIENCE)) {
                        control.run(other -> other.strings(
                                        "select id from information_schema.processlist where id = ? and state like 'Waiting for%'",
                                        id)
                                .forEach(stuck -> other.execute("kill query " + id)));
                    }
                });
                session.execute(tables.stream()
                        .map(table -> Sessions.quote(table) + " read")
                        .collect(joining(", ", "lock tables ", "")));
                waiting.close();
                Threads.awaitEnd(alarm);
            } catch (ReplicationException e) {
                if (Sessions.isDenial(e)) {
                    throw ReplicationException.stop(
                            e.message() + ". Remedy: GRANT LOCK TABLES ON "
                                    + Sessions.quote(MysqlUrl.parse(server).database()) + ".* TO that user;",
                            e);
                }
                throw e.kind() == ReplicationException.Kind.BUSY
                        ? ReplicationException.busy(
                                "the snapshot waits for transactions on publisher \"" + server + "\" to end")
                        : e;
            }
            return session;
        });
    }

    @Override
    public void close() {
        sql.close();
    }
}

package dev.offprint.broker.site;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.PostgresEngine;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.OwnSchema;
import java.time.Duration;

/** Opens the broker's connections. */
public final class SiteSessions {
    /** A message is deleted on one server because another has it, so neither commit may be lost. */
    private static final String DURABLE =
            "do $$ begin if pg_catalog.current_setting('synchronous_commit') = 'off' then set synchronous_commit = 'local'; end if; end $$";

    private static final String SETTINGS = "set lock_timeout = '1s'; " + DURABLE;

    private SiteSessions() {}

    /** For the distributor's own work, which gives way to a lock, and takes a long silence for a lost server. */
    public static Sql open(Server server, Lifetime lifetime) {
        return open(server, SETTINGS + "; " + OwnSchema.REQUIRE_TRUST, lifetime);
    }

    /** For {@link Installer#remove} alone, which passes over a schema that can't be trusted. */
    public static Sql openToRemove(Server server, Lifetime lifetime) {
        return open(server, SETTINGS, lifetime);
    }

    private static Sql open(Server server, String settings, Lifetime lifetime) {
        Sql sql = Connections.openWith(server, settings, lifetime);
        return Connections.configured(sql, () -> Connections.limitSilence(sql, Duration.ofMinutes(5)));
    }

    public static boolean isPostgres(Server server) {
        return Engines.of(server) instanceof PostgresEngine;
    }

    static boolean hasBroker(Sql sql) {
        return OwnSchema.has(sql, "broker_site");
    }

    /** Fails unless the server has the broker. */
    static Sql openInstalled(Server server, Lifetime lifetime) {
        Sql sql = open(server, lifetime);
        return Connections.configured(sql, () -> {
            if (!hasBroker(sql)) {
                throw ReplicationException.stop("server \"" + server + "\" has no queues yet; run `offprint sync`");
            }
        });
    }
}

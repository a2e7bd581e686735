package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.local.Installation;
import dev.offprint.postgres.local.LocalPostgres;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;

/** A PostgreSQL of version 17 or later. */
final class PostgresSite extends ServerSite<PostgresDb> implements Site.Primary {
    private final LocalPostgres server;

    PostgresSite(Installation installation) {
        this(PostgresDb.ownServer(
                installation,
                "shared_buffers = 32MB",
                "min_wal_size = 32MB",
                "max_wal_size = 64MB",
                "wal_sender_timeout = 2s",
                "wal_init_zero = off",
                "wal_receiver_status_interval = 1s"));
    }

    private PostgresSite(LocalPostgres server) {
        super(new PostgresDb(server), server.port(), "?silence_timeout=1&connect_timeout=2");
        this.server = server;
    }

    @Override
    public ProcessHandle process() {
        return server.process().orElseThrow();
    }

    @Override
    public void killAndRestart() {
        restartWith(() -> {});
    }

    private void restartWith(Runnable whileDown) {
        PostgresDb.kill(server);
        whileDown.run();
        Rig.eventually(server::start);
    }

    @Override
    public Runnable backup() {
        Path image = image("backup");
        return () -> restartWith(() -> Shell.replace(server.data(), image));
    }

    private Path image(String name) {
        Path image = Shell.image(process(), server.data(), name);
        Shell.run("rm", image.resolve("postmaster.pid"));
        return image;
    }

    @Override
    public void purge() {
        db.run("alter system set max_slot_wal_keep_size = 0", "select pg_reload_conf()");
        Rig.eventually(() -> {
            db.run("select pg_switch_wal()", "checkpoint");
            assertThat(db.rows("select wal_status from pg_replication_slots where not temporary"))
                    .containsExactly("lost");
        });
        db.run("alter system reset max_slot_wal_keep_size", "select pg_reload_conf()");
    }

    @Override
    public Runnable standby(boolean prepared) {
        Standby standby = new Standby(prepared);
        return () -> restartWith(standby::takeOver);
    }

    @Override
    public void close() {
        link.close();
        Path standby = server.data().resolveSibling("standby");
        if (Files.exists(standby.resolve("postmaster.pid"))) {
            server.run("pg_ctl", "stop", "--mode=immediate", "--pgdata=" + standby);
        }
        server.close();
    }

    /** It streams from the primary. If it is prepared, it keeps copies of the slots, and log readers wait for it. */
    private final class Standby {
        private final Path data;

        Standby(boolean prepared) {
            db.run("select pg_create_physical_replication_slot('standby', true)");
            data = image("standby");
            Shell.run("find", data.resolve("pg_replslot"), "-mindepth", 1, "-delete");
            Shell.run("touch", data.resolve("standby.signal"));
            int port = Sites.freePort();
            server.run(
                    "pg_ctl",
                    "start",
                    "--wait",
                    "--pgdata=" + data,
                    "--log=" + data.resolveSibling("standby.log"),
                    "-o",
                    "-p %d -c hot_standby_feedback=on -c sync_replication_slots=%s -c primary_slot_name=standby -c primary_conninfo='%s'"
                            .formatted(port, prepared, db.url()));
            if (prepared) {
                db.run("alter system set synchronized_standby_slots = 'standby'", "select pg_reload_conf()");
                awaitSlots(port);
            }
        }

        /** A copy is of use only once the primary's slot has passed the oldest transaction that the standby knows. */
        private void awaitSlots(int port) {
            try (Sql sql = Connections.open(new Server("standby", urlAt(port), null, data), new Lifetime())) {
                Rig.eventually(() -> {
                    db.run("select pg_log_standby_snapshot()");
                    assertThat(sql.strings("select slot_name from pg_replication_slots where synced and not temporary"))
                            .containsExactlyElementsOf(
                                    db.rows("select slot_name from pg_replication_slots where failover"));
                });
            }
        }

        void takeOver() {
            server.run("pg_ctl", "promote", "--wait", "--pgdata=" + data);
            server.run("pg_ctl", "stop", "--mode=fast", "--pgdata=" + data);
            Shell.replace(server.data(), data);
        }
    }
}

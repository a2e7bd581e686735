package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.mysql.local.LocalMysql;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.Rig;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A MariaDB that is followed by GTIDs. */
final class MariadbSite extends ServerSite<MysqlDb> implements Site.Primary {
    private static final AtomicInteger SERVER_IDS = new AtomicInteger(1000);

    private final LocalMysql server;
    private @Nullable LocalMysql replica;

    MariadbSite() {
        this(create());
    }

    private MariadbSite(LocalMysql server) {
        super(new MysqlDb(server), server.port(), "?silence_timeout=1&connectTimeout=2000");
        this.server = server;
    }

    private static LocalMysql create() {
        return MysqlDb.ownServer("--local-infile=ON", "--innodb-buffer-pool-size=64M", "--relay-log=relay");
    }

    @Override
    public ProcessHandle process() {
        return server.process().orElseThrow();
    }

    @Override
    public void killAndRestart() {
        server.kill();
        server.start();
    }

    @Override
    public Runnable backup() {
        Path image = Shell.image(process(), server.data(), "backup");
        return () -> restartFrom(image);
    }

    private void restartFrom(Path image, String... settings) {
        server.kill();
        Shell.replace(server.data(), image);
        server.start(settings);
    }

    @Override
    public void purge() {
        db.run("flush binary logs");
        String newest = db.value("show master status").split("\\|", -1)[0];
        Rig.eventually(() -> {
            db.run("flush engine logs", "purge binary logs to '" + newest + "'");
            assertThat(db.rows("show binary logs")).hasSize(1);
        });
    }

    /** One that isn't prepared has stopped following, and so lacks commits that Offprint has read. */
    @Override
    public Runnable standby(boolean prepared) {
        String id = "--server-id=" + SERVER_IDS.incrementAndGet();
        Path image = Shell.image(process(), server.data(), "standby");
        if (!prepared) {
            return () -> restartFrom(image, id);
        }
        LocalMysql standby = replica == null ? create() : replica;
        replica = standby;
        standby.kill();
        Shell.replace(standby.data(), image);
        standby.start(id);
        MysqlDb following = new MysqlDb(standby, db.name());
        following.run(
                "set global gtid_slave_pos = @@gtid_binlog_pos",
                "change master to master_host = '127.0.0.1', master_port = %d, master_user = 'admin', master_password = '%s', master_use_gtid = slave_pos"
                        .formatted(server.port(), server.password()),
                "start replica");
        return () -> {
            // The replica has all that Offprint does, as semi-synchronous replication or a switchover would see to.
            link.setDown(true);
            String last = db.value("select @@gtid_binlog_pos");
            assertThat(following.value("select master_gtid_wait('" + last + "', 60)"))
                    .isEqualTo("0");
            server.kill();
            following.run("stop replica", "reset replica all");
            standby.stop();
            restartFrom(standby.data(), id);
            link.setDown(false);
        };
    }

    @Override
    public void close() {
        link.close();
        Optional.ofNullable(replica).ifPresent(LocalMysql::close);
        server.close();
    }
}

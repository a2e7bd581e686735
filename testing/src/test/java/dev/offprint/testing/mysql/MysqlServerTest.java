package dev.offprint.testing.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Folders;
import dev.offprint.mysql.local.LocalMysql;
import dev.offprint.testing.Bank;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server of the test's own is misconfigured, purged, killed, restored and failed over. */
class MysqlServerTest extends Scenario<MysqlDb, SqliteDb> {
    private static final LocalMysql SERVER = MysqlDb.ownServer();

    MysqlServerTest() {
        super(() -> new MysqlDb(SERVER), SqliteDb::new);
    }

    @AfterAll
    static void removeServer() {
        SERVER.close();
    }

    private void begin() {
        change("create table t (id int primary key)", "insert into t values (1)");
    }

    @Test
    void checkNamesEachSettingAndPrivilegeAndItsScriptMendsThem() {
        publisher.run(
                "create table parent (id int primary key)",
                "create table t (id int primary key, foreign key (id) references parent (id) on delete cascade)",
                "insert into parent values (1)",
                "insert into t values (1)",
                "create user reader@'127.0.0.1' identified by 'p@ss'",
                "grant select, lock tables on " + publisher.name() + ".* to reader@'127.0.0.1'",
                "set global binlog_format = 'MIXED', global binlog_row_image = 'MINIMAL', global binlog_row_metadata = 'MINIMAL'");
        rig.server("pub", "mysql://reader:p%40ss@127.0.0.1:" + SERVER.port() + "/" + publisher.name());
        String report = rig.offprint("check").out();
        publisher.run(rig.offprint("check", "--sql")
                .succeeded()
                .out()
                .replace("PERSIST", "GLOBAL")
                .replaceAll("--.*", ""));
        assertThat(report)
                .contains(
                        "binlog_format is MIXED",
                        "binlog_row_image is MINIMAL",
                        "binlog_row_metadata is MINIMAL",
                        "REPLICATION SLAVE",
                        "GRANT PROCESS");
        rig.sync();
        change("delete from parent");
        assertThat(subscriber.table("t")).isEmpty();

        publisher.run(
                "set global binlog_row_metadata = 'MINIMAL'",
                "insert into parent values (2)",
                "set global binlog_row_metadata = 'FULL'");
        rig.offprint("sync").failed("binlog_row_metadata wasn't FULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?position=file"})
    void aPurgeStopsOnlyIfItTookWhatWasUnread(String position) {
        rig.server("pub", publisher.url() + position);
        begin();
        change("insert into t values (2)", "flush binary logs");
        purge();
        change("insert into t values (3)");
        publisher.run("insert into t values (4)", "flush binary logs");
        purge();
        rig.offprint("sync").failed("was purged", "reinitialize");
        assertThat(subscriber.table("t")).containsExactly("1", "2", "3");
        rig.reinitialize("s");
        change();
        change("insert into t values (5)");
        assertSame("t");
    }

    private void purge() {
        Rig.eventually(() -> {
            List<String> files = publisher.rows("show binary logs");
            publisher.run(
                    "flush engine logs",
                    "purge binary logs to '" + files.get(files.size() - 1).split("\\|", -1)[0] + "'");
            assertThat(publisher.rows("show binary logs")).hasSize(1);
        });
    }

    @Test
    void transfersBalanceThroughKillsOfPublisherAndSubscriber() {
        LocalMysql second = own(MysqlDb.ownServer("--innodb-flush-log-at-trx-commit=1"));
        MysqlDb copy = new MysqlDb(second);
        rig.server("sub", copy.url());
        try (Bank bank = new Bank(publisher).startWriting(1).startWriting(2).startReading(copy)) {
            rig.run();
            for (LocalMysql victim : List.of(SERVER, second, SERVER)) {
                bank.awaitArrivals();
                victim.kill();
                victim.start();
            }
            bank.awaitArrivals();
        }
        rig.await();
        assertSame(copy, Bank.tables());
    }

    @Test
    void aRestoredPublisherIsNoticedThoughItHasWrittenOn() throws Exception {
        begin();
        Path backup = SERVER.data().resolveSibling("backup");
        SERVER.stop();
        assertThat(new ProcessBuilder("cp", "-a", SERVER.data().toString(), backup.toString())
                        .start()
                        .waitFor())
                .isZero();
        SERVER.start();
        change("insert into t values (2)");
        SERVER.stop();
        Folders.delete(SERVER.data());
        Files.move(backup, SERVER.data());
        SERVER.start();
        publisher.run("set timestamp = unix_timestamp() + 2; insert into t values (3); insert into t values (4)");
        rig.offprint("sync").failed("restored from a backup", "reinitialize");
        assertThat(subscriber.table("t")).containsExactly("1", "2");
    }

    @Test
    void itGoesOnByGtidAtAReplicaThatTakesOver() {
        LocalMysql first = own(MysqlDb.ownServer());
        LocalMysql second = own(MysqlDb.ownServer());
        String source = MysqlDb.isMariaDb()
                ? "change master to master_host = '127.0.0.1', master_port = %d, master_user = 'admin', master_password = '%s', master_use_gtid = slave_pos"
                : "change replication source to source_host = '127.0.0.1', source_port = %d, source_user = 'admin', source_password = '%s', source_auto_position = 1, get_source_public_key = 1";
        MysqlDb primary = new MysqlDb(first);
        MysqlDb replica = new MysqlDb(second, primary.name());
        primary.run("create table t (n int)", "insert into t values (1)");
        rig.server("pub", primary.url()).sync();
        primary.run("set timestamp = unix_timestamp() - 100; insert into t values (2)");
        rig.sync();
        primary.run("insert into t values (3)");
        new MysqlDb(second, "mysql").run(source.formatted(first.port(), first.password()), "start replica");
        Rig.eventually(() -> assertThat(replica.table("t")).hasSize(3));
        first.kill();
        replica.run("stop replica", "insert into t values (4)");

        rig.server("pub", replica.url()).sync();
        assertThat(subscriber.table("t")).containsExactly("1", "2", "3", "4");

        publisher.run("create table t (n int)");
        rig.server("pub", publisher.url()).offprint("sync").failed("reinitialize");
    }
}

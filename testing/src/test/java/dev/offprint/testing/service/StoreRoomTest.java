package dev.offprint.testing.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.jdbc.Sql;
import dev.offprint.service.Status;
import dev.offprint.testing.Messages;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The store can't eat the disk, and can be copied. */
class StoreRoomTest extends Scenario<PostgresDb, PostgresDb> {
    private int rows;

    StoreRoomTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
        publisher.run("create table t (id int primary key, noise bytea)");
    }

    /** One transaction that doesn't compress. */
    private void write(int kilobytes) {
        publisher.run(
                "insert into t select n, (select string_agg(sha512((n * 16 + i)::text::bytea), '') from generate_series(1, 16) i) from generate_series(%d, %d) n"
                        .formatted(rows + 1, rows + kilobytes));
        rows += kilobytes;
    }

    private void assertArrived() {
        String sum = "select count(*), md5(string_agg(noise, '' order by id)) from t";
        assertThat(subscriber.value(sum)).isEqualTo(publisher.value(sum));
    }

    private long storeBytes() {
        try (DistributionStore store = EmbeddedStore.open(rig.data())) {
            return store.usage().bytes();
        }
    }

    @Test
    void atItsLimitTheLogReaderWaitsAndAlertsAndNothingIsLost() {
        rig.set("store", Map.of("max_size", "4MB"))
                .set("alerts", Map.of("room", Map.of("on", "disk", "above", "99%", "for", 0)))
                .sync();
        rig.offprint("pause", "s").succeeded();
        IntStream.range(0, 20).forEach(i -> write(500));
        Rig.Running run = rig.run();
        Rig.eventually(
                () -> assertThat(rig.offprint("alerts").out()).contains("`max_size` of 4.0 MB", "nothing is lost"));
        assertThat(storeBytes()).isLessThan(6 << 20);

        // What is kept only for `retention` makes way.
        rig.offprint("resume", "s").succeeded();
        rig.await();
        assertArrived();

        write(7000);
        Rig.eventually(() -> assertThat(rig.status("s").error()).contains("Its next transaction alone"));
        rig.set("store", Map.of("max_size", "40MB")).await();
        assertArrived();
        Rig.eventually(() -> assertThat(rig.offprint("alerts").out()).doesNotContain("max_size"));

        // A new table's snapshot lies beyond more log than the store can hold.
        run.stop();
        rig.server("lines", "jsonl:lines")
                .subscription("events", "p", "lines")
                .option("events", "sync", "none")
                .sync();
        IntStream.range(0, 16).forEach(i -> write(500));
        publisher.run("create table added (id int primary key); insert into added values (1)");
        rig.set("store", Map.of("max_size", "4MB")).sync();
        assertArrived();
        assertSame("added");
    }

    @Test
    void aBatchOfTheBinaryLogThatFindsNoRoomIsReadAgain() {
        MysqlDb maria = own(MysqlDb.publisher());
        maria.run("create table noise (id int primary key, body blob)");
        rig.server("pub", maria.url()).set("store", Map.of("max_size", "4MB")).sync();
        rig.offprint("pause", "s").succeeded();
        Random random = new Random(1);
        try (Sql sql = maria.connect()) {
            for (int id = 0; id < 200; id++) {
                byte[] body = new byte[50_000];
                random.nextBytes(body);
                sql.update("insert into noise values (?, ?)", id, body);
            }
        }
        try (Messages messages = new Messages()) {
            rig.run();
            Rig.eventually(() -> assertThat(messages.containing("`max_size`")).isNotEmpty());
        }

        rig.offprint("resume", "s").succeeded();
        rig.await();
        assertThat(subscriber.value("select count(*) from noise")).isEqualTo("200");
    }

    @Test
    void theLogOfASqlitePublisherThatWaitsDoesNotBecomeOneTransaction() {
        SqliteDb lite = own(new SqliteDb());
        lite.run("create table t (id integer primary key, noise blob)");
        rig.server("pub", lite.url())
                .serverOption("pub", "read", "on-demand")
                .set("store", Map.of("max_size", "4MB"))
                .option("s", "existing", "drop")
                .sync();
        Served served = new Served(rig, Clock.systemUTC());
        for (int i = 0; i < 3; i++) {
            lite.run(
                    "insert into t (noise) with recursive n (i) as (select 1 union all select i + 1 from n where i < 2000) select randomblob(1000) from n");
            served.lookAtPublishers();
        }
        rig.offprint("tasks", "run", "read:pub", "--wait").succeeded();
        rig.await();
        assertThat(subscriber.value("select count(*) from t")).isEqualTo("6000");
    }

    @Test
    void aSubscriberThatIsAwayTooLongExpiresAndTheOthersGoOn() {
        SqliteDb other = own(new SqliteDb());
        rig.also("other", other).set("retention", 0).sync();
        rig.offprint("pause", "s").succeeded();
        write(2000);
        rig.set("store", Map.of("expire_after", "1s")).run();
        Rig.eventually(() -> assertThat(rig.status("s").error()).contains("expired", "offprint reinitialize s"));
        Rig.eventually(() -> assertThat(storeBytes()).isLessThan(1 << 20));
        rig.offprint("resume", "s").failed("expired");
        rig.await("other");
        assertThat(other.value("select count(*) from t")).isEqualTo("2000");

        rig.set("store", Map.of()).reinitialize("s");
        write(1);
        rig.await();
        assertArrived();
    }

    @Test
    void aBackupTakenWhileItRunsHasTheBacklogAndTheCatalog() throws IOException {
        Files.createDirectory(rig.data());
        rig.sync();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(rig.data())))
                .isEqualTo("rwx------");
        rig.offprint("pause", "s").succeeded();
        rig.typing("a long password\r\n", "user", "add", "Ann").succeeded();
        write(10);
        Rig.Running run = rig.run();
        Rig.eventually(() -> assertThat(rig.status("s").backlog().changes()).isEqualTo(10));
        Path copy = rig.file().resolveSibling("it's a copy");
        rig.offprint("backup", copy.toString()).succeeded();
        assertThat(rig.offprint("backup", copy.toString()).err()).contains("isn't empty");
        run.stop();

        rig.set("data", copy.toString());
        assertThat(rig.offprint("user", "list").out()).containsPattern("ann +admin");
        assertThat(rig.status("s"))
                .matches(status -> status.state() == Status.State.PAUSED
                        && status.backlog().changes() == 10);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy.resolve("store.db"))))
                .isEqualTo("rw-------");
    }
}

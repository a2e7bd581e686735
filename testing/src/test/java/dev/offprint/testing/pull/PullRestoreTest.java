package dev.offprint.testing.pull;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Folders;
import dev.offprint.testing.Bank;
import dev.offprint.testing.Served;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A puller is ahead of its distributor's store only if that was put back to an earlier time. */
class PullRestoreTest extends PullScenario<SqliteDb, SqliteDb> {
    PullRestoreTest() {
        super(SqliteDb::publisher, SqliteDb::new);
    }

    @Test
    void aPullerThatIsAheadStopsThoughTheLogHasGrownPastIt() throws IOException {
        publisher.run("create table t (id int primary key)");
        serve();
        puller.sync();
        Path backup = rig.file().resolveSibling("backup");
        rig.offprint("backup", backup.toString()).succeeded();
        Runnable database = publisher.backup();
        pull("insert into t values (1)");

        served.close();
        database.run();
        Folders.delete(rig.data());
        Files.move(backup, rig.data());
        publisher.run("insert into t select 2 union select 3 union select 4");
        rig.offprint("tasks", "run", "read:pub").succeeded();
        served = Served.listening(rig);
        relay = own(new Relay(served.listener().address().getPort()));
        use(token).offprint("sync").failed("store is older", "reinitialize");
        assertThat(subscriber.table("t")).containsExactly("1");

        puller.reinitialize("s");
        puller.sync();
        pull("insert into t values (5)");
        assertSame("t");
    }

    @Test
    void aReloadUnderLoadDoesNotLookLikeARestore() {
        try (Bank bank = new Bank(publisher).startWriting(1)) {
            serve();
            puller.run();
            puller.await();
            bank.startReading(subscriber).awaitArrivals();
            for (boolean unicode : List.of(false, true, false, true)) {
                rig.set(
                        "servers",
                        Map.of(
                                "pub",
                                Map.of("url", publisher.url(), "unicode", unicode),
                                "branch",
                                Map.of("pull", true)));
                reload();
                bank.awaitArrivals();
            }
        }
        puller.await();
        assertSame(Bank.tables());
    }
}

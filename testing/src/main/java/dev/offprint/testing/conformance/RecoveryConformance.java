package dev.offprint.testing.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.model.Position;
import dev.offprint.service.Status;
import dev.offprint.service.config.ConfigurationFile;
import dev.offprint.testing.Bank;
import dev.offprint.testing.Db;
import dev.offprint.testing.Pair;
import dev.offprint.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** After something was lost, replication goes on exactly or stops and says what. */
public interface RecoveryConformance extends Pair {
    private void begin() {
        change("create table t (id int primary key)", "insert into t values (1)");
    }

    @Test
    default void aRestoredSubscriberReplaysFromTheStore() {
        begin();
        Runnable restore = subscriber().backup();
        change("insert into t values (2)", "delete from t where id = 1");
        rig().run();
        rig().await();
        restore.run();
        rig().await();
        assertThat(subscriber().table("t")).containsExactly("2");
    }

    @Test
    default void aSubscriberRestoredPastRetentionStops() {
        rig().set("retention", "0");
        begin();
        Runnable restore = subscriber().backup();
        change("insert into t values (2)");
        restore.run();
        publisher().run("insert into t values (3)");
        rig().offprint("sync").failed("restore from a backup", "reinitialize s");
        assertThat(subscriber().table("t")).containsExactly("1");
        rig().reinitialize("s");
        rig().sync();
        assertSame("t");
    }

    @Test
    default void theStoreKeepsWhatAnySubscriberLacks() {
        Db other = anotherSubscriber();
        rig().set("retention", "0").also("other", other);
        begin();
        rig().offprint("pause", "s").succeeded();
        change("insert into t values (2)");
        change("insert into t values (3), (4)");
        assertThat(rig().status("s").backlog()).isEqualTo(new Status.Backlog(2, 3));
        assertThat(subscriber().table("t")).containsExactly("1");
        rig().offprint("resume", "s").succeeded();
        rig().sync();
        assertSame("t");
        assertSame(other, "t");
    }

    @Test
    default void aLostStoreStopsAndReinitializeTakesOver() {
        begin();
        int objects = publisher().offprintObjects().size();
        Folders.delete(rig().data());
        publisher().run("insert into t values (2)");
        rig().offprint("sync").failed("store was lost", "reinitialize s");
        assertThat(subscriber().table("t")).containsExactly("1");
        rig().reinitialize("s");
        change("insert into t values (3)");
        change("insert into t values (4)");
        assertSame("t");
        assertThat(publisher().offprintObjects()).hasSize(objects);
    }

    @Test
    default void anOlderStoreStopsUnlessThePublisherStillHasTheLog() throws IOException {
        begin();
        Path older = Files.copy(rig().data().resolve("store.db"), rig().file().resolveSibling("older.db"));
        change("insert into t values (2)");
        Files.copy(older, rig().data().resolve("store.db"), StandardCopyOption.REPLACE_EXISTING);
        publisher().run("insert into t values (3)");
        if (publisher().has(Db.Ability.RELEASES_LOG)) {
            rig().offprint("sync").failed("store is older", "reinitialize");
            assertThat(subscriber().table("t")).containsExactly("1", "2");
            rig().reinitialize("s");
        }
        rig().sync();
        assertSame("t");
    }

    @Test
    default void aPositionMovesOnlyFromWhereItIs() {
        begin();
        Configuration configuration = ConfigurationFile.read(rig().file());
        Server server = configuration.subscription("s").server();
        try (Subscriber session = Engines.subscriber(server, new Lifetime())) {
            Copy copy = session.ledger().copies().get(0);
            Position position = session.ledger().position(copy.agent()).orElseThrow();
            assertThatThrownBy(() -> {
                        session.move(copy.agent(), position.place() - 1, position.place() + 1, List.of());
                        session.clear(copy, Share.ALL);
                        session.commit();
                    })
                    .hasMessageContaining("another process");
            session.rollback();
            assertThat(session.ledger().position(copy.agent())).contains(position);
        }
        assertSame("t");
    }

    @Test
    default void transfersBalanceThroughKillsOfTheDistributor() {
        Random random = new Random(7);
        try (Bank bank = new Bank(publisher()).startWriting(4).startWriting(5).startReading(subscriber())) {
            for (int kill = 0; kill < 4; kill++) {
                Process distributor = rig().spawn(List.of(), "run");
                int starts = kill + 1;
                Rig.eventually(() -> assertThat(rig().log().lines().filter(line -> line.contains(" from the store ")))
                        .hasSize(starts));
                // The first kills fall somewhere in the set-up and the snapshot.
                if (kill >= 2) {
                    bank.awaitArrivals();
                }
                bank.awaitTransfers(kill < 2 ? 100 + 150 * kill + random.nextInt(100) : random.nextInt(50));
                distributor.destroyForcibly().onExit().join();
            }
        }
        rig().sync();
        assertSame(Bank.tables());
    }

    @Test
    default void dropRemovesAllButTheTables() {
        change("create table t (id int primary key)", "create table keyless (n int)", "insert into t values (1)");
        rig().offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher().offprintObjects()).isEmpty();
        assertThat(subscriber().offprintObjects()).isEmpty();
        assertSame("t", "keyless");
    }
}

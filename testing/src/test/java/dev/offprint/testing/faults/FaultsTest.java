package dev.offprint.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.testing.Db;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.SqliteDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The campaign's short form. {@code ./run-faults} has the whole grid. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class FaultsTest {
    private static final long SEED = 1;
    private static Lane.Plan plan;

    @BeforeAll
    static void unpack() throws Exception {
        plan = new Lane.Plan(new Sites(), 1000, Path.of("target", "faults"));
    }

    @AfterAll
    static void delete() {
        plan.sites().close();
    }

    private static List<Outcome> run(Cell... cells) {
        List<Outcome> outcomes = new ArrayList<>();
        Lane.run(plan, List.of(cells), () -> false, outcomes::add);
        return outcomes;
    }

    private static ProcessHandle senderToStandby(Db db) {
        return ProcessHandle.of(Long.parseLong(
                        db.value("select active_pid from pg_replication_slots where slot_name = 'standby'")))
                .orElseThrow();
    }

    @Test
    void everyPhaseOutlastsAFault() {
        Route route = Route.parse("postgres:sqlite");

        List<Outcome> outcomes = run(
                new Cell(SEED, route, Fault.CUT_PUBLISHER, Phase.SET_UP),
                new Cell(SEED, route, Fault.SILENT_PUBLISHER, Phase.SNAPSHOT),
                new Cell(SEED, route, Fault.KILL_DISTRIBUTOR, Phase.HAND_OVER),
                new Cell(SEED, route, Fault.KILL_PUBLISHER, Phase.HUGE_TRANSACTION),
                new Cell(SEED, route, Fault.RESTORED_SUBSCRIBER, Phase.SCHEMA_CHANGE),
                new Cell(SEED, route, Fault.FREEZE_DISTRIBUTOR, Phase.REPAIR),
                new Cell(SEED, route, Fault.PURGED_LOG, Phase.CLEANUP),
                new Cell(SEED, route, Fault.UNPREPARED_FAILOVER, Phase.STREAMING));

        assertThat(outcomes).noneMatch(Outcome::hasFailed).hasSize(8);
    }

    @Test
    void aPositionThatIsNotCommittedWithItsRowsIsCaught() {
        assertThat(run(new Cell(SEED, Route.parse("sqlite:sqlite"), Fault.POSITION_BEHIND, Phase.STREAMING)))
                .singleElement()
                .asString()
                .contains("failed", "--seed 1", "the reader saw what the publisher never had");
    }

    @Test
    void aFailoverGoesOnThoughASnapshotWasAheadOfTheStandby() {
        try (Site.Primary primary = (Site.Primary) plan.sites().open(Product.POSTGRES);
                SqliteDb copy = new SqliteDb();
                Rig rig = new Rig(primary.db(), copy);
                Messages messages = new Messages()) {
            Db db = primary.db();
            db.run("create table t (id int primary key)", "insert into t values (1)");
            rig.run();
            rig.await();
            Runnable failover = primary.standby(true);

            Shell.frozen(senderToStandby(db), () -> {
                db.run("insert into t select generate_series(100, 1000)");
                rig.reinitialize("s");
                Rig.eventually(() -> assertThat(messages.containing("a snapshot waits for the standbys"))
                        .isNotEmpty());
                failover.run();
            });
            db.run("insert into t values (2)");

            Rig.eventually(() -> assertThat(copy.table("t")).containsExactly("1", "2"));
        }
    }

    @Test
    void aRewriteIsNoticedThoughAFailoverHasLostItsMarker() {
        try (Site.Primary primary = (Site.Primary) plan.sites().open(Product.POSTGRES);
                SqliteDb copy = new SqliteDb();
                Rig rig = new Rig(primary.db(), copy)) {
            Db db = primary.db();
            db.run("create table t (id int primary key, n int)", "insert into t values (1, 1)");
            Rig.Running first = rig.run();
            rig.await();
            Runnable failover = primary.standby(true);
            first.stop();
            db.run("set event_triggers = off; alter table t alter n type bigint using n * 2");
            db.rows("select evtname from pg_event_trigger where evtname like 'offprint_note%'")
                    .forEach(trigger -> db.run("drop event trigger " + trigger));
            Rig.eventually(() -> assertThat(
                            db.value("select flush_lsn >= pg_current_wal_flush_lsn() from pg_stat_replication"))
                    .isEqualTo("t"));
            Shell.frozen(senderToStandby(db), () -> {
                rig.run();
                try (DistributionStore store = EmbeddedStore.open(rig.data())) {
                    Rig.eventually(() -> assertThat(store.catalog().documents("publisher/"))
                            .anyMatch(document -> document.body().contains("\"token\"")));
                }
                failover.run();
            });

            Rig.eventually(() -> assertThat(copy.table("t")).containsExactly("1|2"));
        }
    }

    @Test
    void aSnapshotForEventsWaitsUntilItsFolderCanBeWritten() throws IOException {
        try (SqliteDb db = SqliteDb.publisher();
                Rig rig = new Rig(db, db).server("sub", "jsonl:lines");
                Messages messages = new Messages()) {
            db.run("create table t (id int primary key); insert into t values (1)");
            Path obstacle = Files.createFile(Files.createDirectory(rig.data()).resolve("snapshots"));
            rig.run();
            Rig.eventually(() -> assertThat(messages.containing("can't keep the rows of table t"))
                    .isNotEmpty());

            Files.delete(obstacle);
            rig.await();

            assertThat(rig.file().resolveSibling("lines/s-000001.jsonl"))
                    .content()
                    .containsOnlyOnce("\"after\":{\"id\":1}");
        }
    }

    @Test
    void eventsStartAgainPastADamagedRecord() {
        try (SqliteDb db = SqliteDb.publisher();
                Rig rig = new Rig(db, db).server("sub", "jsonl:lines")) {
            db.run("create table t (id int primary key)");
            rig.sync();
            db.run("insert into t values (1)");
            rig.offprint("tasks", "run", "read:pub").succeeded();
            try (StoreFile store = new StoreFile(rig.data())) {
                store.damage(new Random(SEED));
            }
            rig.offprint("sync").failed("has a damaged record", "offprint reinitialize");

            rig.reinitialize("s");
            rig.sync();

            assertThat(rig.file().resolveSibling("lines/s-000001.jsonl"))
                    .content()
                    .contains("\"op\":\"t\"", "\"after\":{\"id\":1}");
        }
    }

    @Test
    void aSnapshotWhoseSessionHasEndedIsTriedAgain() {
        try (PostgresDb db = PostgresDb.publisher();
                Lifetime lifetime = new Lifetime()) {
            db.run("create table t (id int primary key)");
            Server server = new Server("pub", db.url(), null, Path.of(""));
            Publisher publisher = Engines.publisher(server, lifetime);
            Snapshot snapshot = publisher.detachedSnapshot(List.of(new Name("public", "t")), lifetime);
            db.endSessions();

            assertThatThrownBy(() -> snapshot.read(snapshot.tables().get(0), row -> {}, lifetime))
                    .hasMessageContaining("the session that held the snapshot has ended")
                    .matches(thrown -> ReplicationException.of(thrown).isTransient());
        }
    }
}

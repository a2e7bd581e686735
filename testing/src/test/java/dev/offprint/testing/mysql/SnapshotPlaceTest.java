package dev.offprint.testing.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Threads;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Capture;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Snapshot;
import dev.offprint.core.model.Name;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.jdbc.Sql;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A snapshot has just the commits up to its place, though the log has a commit before the tables show it. */
class SnapshotPlaceTest extends Scenario<MysqlDb, SqliteDb> {
    private static final List<Name> TABLES = List.of(Name.of("t"));

    private final Lifetime lifetime = own(new Lifetime());
    private final Capture capture;

    SnapshotPlaceTest() {
        super(MysqlDb::publisher, SqliteDb::new);
        publisher.run("create table t (id int primary key)");
        DistributionStore store = EmbeddedStore.open(rig.data());
        lifetime.onEnd(store::close);
        capture = Engines.publisher(new Server("pub", publisher.url(), null, Path.of("")), lifetime)
                .capture(store.id(), store.catalog());
        capture.widen(List.of(new Demand(TABLES.get(0), null, false)));
    }

    private long rows(Snapshot snapshot) {
        AtomicLong rows = new AtomicLong();
        snapshot.read(snapshot.tables().get(0), row -> rows.incrementAndGet(), lifetime);
        return rows.get();
    }

    /** The writer inserts a row and deletes it in turn, and each of its transactions takes two places. */
    @Test
    void amongXaCommits() {
        long start = capture.mark();
        Sql writer = own(publisher.connect());
        AtomicBoolean writes = new AtomicBoolean(true);
        CompletableFuture<Void> load = Threads.start("writer", () -> {
            for (boolean inserts = true; writes.get(); inserts = !inserts) {
                String change = inserts ? "insert into t values (1)" : "delete from t";
                List.of("xa start 'x'", change, "xa end 'x'", "xa prepare 'x'", "xa commit 'x'")
                        .forEach(writer::execute);
            }
        });
        try {
            for (int taken = 0; taken < 100; ) {
                try (Snapshot snapshot = capture.snapshot(TABLES, lifetime)) {
                    assertThat(rows(snapshot)).isEqualTo((snapshot.place() - start) / 2 % 2);
                    taken++;
                } catch (ReplicationException e) {
                    assertThat(e.kind()).isEqualTo(ReplicationException.Kind.BUSY);
                }
            }
        } finally {
            writes.set(false);
            load.join();
        }
    }

    @Test
    void afterACommitThatWaitsForAReplica() {
        // MySQL has this in a plug-in, and there the snapshot's lock waits.
        String setting = MysqlDb.isMariaDb()
                ? "set global rpl_semi_sync_master_wait_point = 'AFTER_SYNC', global rpl_semi_sync_master_timeout = 700, global rpl_semi_sync_master_enabled = %d"
                : "do %d";
        long before = capture.mark();
        publisher.run(setting.formatted(1));
        CompletableFuture<Void> commit = Threads.start("writer", () -> publisher.run("insert into t values (1)"));
        try {
            Rig.eventually(() -> assertThat(capture.mark()).isGreaterThan(before));
            try (Snapshot snapshot = capture.snapshot(TABLES, lifetime)) {
                assertThat(rows(snapshot)).isOne();
            }
        } finally {
            commit.join();
            publisher.run(setting.formatted(0));
        }
    }
}

package dev.offprint.testing.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.postgres.local.Installation;
import dev.offprint.postgres.local.LocalPostgres;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** A commit that waits for a synchronous standby is in the log, and no session sees it yet. */
class HiddenCommitTest extends Scenario<PostgresDb, SqliteDb> {
    private static final LocalPostgres SERVER = PostgresDb.ownServer(
            Installation.find(), "synchronous_standby_names = 'absent'", "synchronous_commit = local");
    private static final String WAITING = " from pg_stat_activity where wait_event = 'SyncRep'";
    private static final String NEW_PARTITION =
            "create table t2 partition of t for values from (10) to (20); insert into t values (11), (2)";

    private final Messages messages = own(new Messages());

    HiddenCommitTest() {
        super(() -> new PostgresDb(SERVER), SqliteDb::new);
    }

    @AfterAll
    static void stop() {
        SERVER.close();
    }

    private void whileHidden(String script, Runnable work) {
        CompletableFuture<Void> commit =
                CompletableFuture.runAsync(() -> publisher.run("set synchronous_commit = on; " + script));
        Rig.eventually(() -> assertThat(publisher.rows("select pid" + WAITING)).isNotEmpty());
        try {
            work.run();
        } finally {
            publisher.run("select pg_cancel_backend(pid)" + WAITING);
            commit.join();
        }
    }

    private void createPartitioned() {
        publisher.run(
                "create table t (id int primary key) partition by range (id)",
                "create table t1 partition of t for values from (0) to (10)",
                "create table other (id int primary key)");
        rig.sync();
    }

    /** Returns once the log is read past all that is in it. */
    private void readPast() {
        rig.run();
        String past = "select confirmed_flush_lsn >= '%s' from pg_replication_slots where slot_name = '%s'"
                .formatted(publisher.value("select pg_current_wal_flush_lsn()"), publisher.slot());
        Rig.eventually(() -> assertThat(publisher.value(past)).isEqualTo("t"));
    }

    @Test
    void anAlterationIsNotUndoneByTheOneBeforeIt() {
        publisher.run("create table t (id int primary key, v text)", "insert into t values (1, 'a')");
        rig.sync();
        publisher.run("alter table t add n int default 5");
        whileHidden("alter table t drop v", () -> {
            rig.run();
            Rig.eventually(
                    () -> assertThat(messages.containing("drop column v")).isNotEmpty());
        });
        publisher.run("insert into t values (2, 6)");
        rig.await();
        assertThat(subscriber.table("t")).containsExactly("1|5", "2|6");
        assertThat(messages.containing("copying table t again")).isEmpty();
    }

    @Test
    void theRowsOfAPartitionThatStaysHiddenArriveByANewCopy() {
        createPartitioned();
        whileHidden(NEW_PARTITION, this::readPast);
        rig.await();
        assertThat(subscriber.table("t")).containsExactlyInAnyOrder("2", "11");
    }

    @Test
    void aNewPartitionIsKnownThoughItsTablesDescriptionMustWait() {
        createPartitioned();
        publisher.run(NEW_PARTITION, "alter table t add n int default 5");
        whileHidden("create index on other (id)", this::readPast);
        rig.await();
        assertThat(subscriber.table("t")).containsExactlyInAnyOrder("2|5", "11|5");
        assertThat(messages.containing("copying table t again")).isEmpty();
    }
}

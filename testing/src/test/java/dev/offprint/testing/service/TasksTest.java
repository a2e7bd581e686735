package dev.offprint.testing.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.offprint.core.Json;
import dev.offprint.service.Status;
import dev.offprint.service.operations.Operation;
import dev.offprint.service.operations.Scheduling;
import dev.offprint.service.tasks.Board;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.Served;
import dev.offprint.testing.SetClock;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The agents' work and the user's own, on schedules. */
class TasksTest extends Scenario<PostgresDb, PostgresDb> {
    TasksTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    private List<Board.OfRun> history(String of) {
        return Json.read(
                rig.offprint("history", of, "--json").succeeded().out(), new TypeReference<List<Board.OfRun>>() {});
    }

    private void awaitRuns(String task, String... runs) {
        Rig.eventually(() -> assertThat(history(task))
                .map(run -> run.outcome().word() + " " + run.rows())
                .containsExactly(runs));
    }

    private static void awaitPlans(Served served, long count) {
        Rig.eventually(() -> assertThat(served.call(Scheduling.TASKS, new Operation.Nothing()).stream()
                        .filter(task -> task.next() != null)
                        .count())
                .isEqualTo(count));
    }

    @Test
    void theLogIsReadAlwaysDistributedEveryTenMinutesAndSynchronizedAtMidnight() throws IOException {
        publisher.run("create table orders (id int primary key); insert into orders values (1), (2)");
        SetClock clock = new SetClock("2026-06-01T23:45:00-04:00[America/New_York]");
        Served served = new Served(rig.example("7-schedule.yaml", publisher, subscriber), clock);
        awaitPlans(served, 3);
        Rig.eventually(() -> assertThat(rig.status("reporting").state()).isEqualTo(Status.State.WAITING));

        clock.advance(Duration.ofMinutes(10));
        awaitRuns("distribute:reporting", "succeeded 0");
        assertThat(subscriber.hasTable("orders")).isFalse();

        clock.advance(Duration.ofMinutes(5));
        awaitRuns("snapshot:reporting", "succeeded 2");
        Rig.eventually(() -> assertSame("orders"));

        publisher.run("insert into orders values (3)", "insert into orders values (4), (5)");
        Rig.eventually(
                () -> assertThat(rig.status("reporting").backlog().changes()).isEqualTo(3));
        rig.offprint("wait", "--timeout", "1s").failed("in time");
        assertThat(subscriber.table("orders")).hasSize(2);
        clock.advance(Duration.ofMinutes(5));
        awaitRuns("distribute:reporting", "succeeded 3", "succeeded 0");
        assertSame("orders");
        assertThat(rig.offprint("tasks").succeeded().out()).containsPattern("read:shop +continuous +running");

        served.close();
        publisher.run("delete from orders where id = 1");
        clock.advance(Duration.ofDays(3));
        awaitPlans(new Served(rig, clock), 3);
        awaitRuns("snapshot:reporting", "succeeded 0", "succeeded 2");
        awaitRuns("analyze-reports", "succeeded 0");
        rig.offprint("validate").succeeded();
        assertThat(history("distribute:reporting")).hasSize(3);
    }

    @Test
    void theLogIsReadAndTheStoreCleanedOnlyInTheirTurn() {
        publisher.run("create table t (id int primary key)");
        SetClock clock = new SetClock("2026-06-01T12:00:00Z");
        rig.serverOption("pub", "read", "1h")
                .set("retention", "0")
                .set("store", Map.of("cleanup", "on-demand"))
                .option("s", "validate", "0 0 * * *")
                .sync();
        awaitPlans(new Served(rig, clock), 2);
        publisher.run("insert into t values (1), (2)");
        rig.offprint("wait", "--timeout", "1s").failed("in time");
        assertThat(publisher.rows("select 1 from pg_replication_slots where active and database = current_database()"))
                .isEmpty();

        clock.advance(Duration.ofHours(1));
        awaitRuns("read:pub", "succeeded 2", "succeeded 0");
        Rig.eventually(() -> assertSame("t"));
        Rig.eventually(() ->
                assertThat(rig.offprint("browse", "s", "--from", "0/0").out()).contains("delivered"));
        rig.offprint("tasks", "run", "cleanup", "--wait").succeeded();
        awaitRuns("cleanup", "succeeded 2");

        publisher.run("insert into t values (3)");
        subscriber.run("delete from t where id = 1");
        clock.advance(Duration.ofHours(11));
        awaitRuns("validate:s", "failed 3");
        assertThat(history("validate:s").get(0).error()).isEqualTo("table t differs in 1 of its rows");
    }

    @Test
    void aReadingOutlastsAnEditOfItsServer() {
        publisher.run("create table t (id int primary key, noise text)");
        rig.serverOption("pub", "read", "on-demand")
                .set("store", Map.of("max_size", "4MB"))
                .sync();
        rig.offprint("pause", "s").succeeded();
        publisher.run(
                "insert into t select n, (select string_agg(md5((n * 99 + i)::text), '') from generate_series(1, 32) i) from generate_series(1, 8000) n");
        rig.run();
        rig.offprint("tasks", "run", "read:pub").succeeded();
        Rig.eventually(() -> assertThat(rig.status("s").error()).contains("max_size"));

        rig.serverOption("pub", "unicode", true).set("store", Map.of());
        rig.offprint("tasks", "run", "read:pub", "--wait").succeeded();
        assertThat(rig.status("s").backlog().changes()).isEqualTo(8000);
    }

    @Test
    void aUsersStatementsAreRunCountedAndCancelledAndOldBackupsGo() throws IOException {
        publisher.run("create table t (id int primary key)");
        rig.set(
                "tasks",
                Map.of(
                        "fill",
                                Map.of(
                                        "server",
                                        "pub",
                                        "sql",
                                        "insert into t values (1), (2); delete from t where id = 1"),
                        "slow", Map.of("server", "pub", "sql", "insert into t values (9); select pg_sleep(300)"),
                        "copy", Map.of("backup", "backups", "keep", 1)));
        assertThat(rig.offprint("tasks", "run", "fill").succeeded().out()).contains("3 rows");
        rig.run();
        rig.offprint("tasks", "run", "fill", "--wait").failed("duplicate key");
        awaitRuns("fill", "failed 0", "succeeded 3");

        String sleepers =
                "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()";
        rig.offprint("tasks", "run", "slow").succeeded();
        Rig.eventually(() -> assertThat(publisher.rows(sleepers)).hasSize(1));
        assertThat(rig.offprint("tasks", "--queue").out()).containsPattern("slow +on-demand +running");
        rig.offprint("tasks", "cancel", "slow").succeeded();
        awaitRuns("slow", "cancelled 0");
        Rig.eventually(() -> assertThat(publisher.rows(sleepers)).isEmpty());
        rig.offprint("tasks", "cancel", "distribute:s").failed("offprint pause s");
        rig.await();
        assertThat(subscriber.table("t")).containsExactly("2");

        rig.offprint("tasks", "run", "copy", "--wait").succeeded();
        rig.offprint("tasks", "run", "copy", "--wait").succeeded();
        assertThat(rig.file().resolveSibling("backups").toFile().list()).hasSize(1);
    }

    @Test
    void aBackupDeletesNoneOfAnotherTaskNorOneThatWasRestored() throws IOException {
        publisher.run("create table t (id int primary key)");
        rig.set("tasks", Map.of("one", Map.of("backup", "backups", "keep", 1), "all", Map.of("backup", "backups")));
        rig.sync();
        File folder = rig.file().resolveSibling("backups").toFile();
        rig.offprint("tasks", "run", "one").succeeded();
        File restored = folder.listFiles()[0];
        rig.set("data", restored.toString()).sync();
        for (String task : List.of("all", "all", "one", "one")) {
            rig.offprint("tasks", "run", task).succeeded();
        }
        assertThat(folder.listFiles()).contains(restored).hasSize(4);
    }
}

package dev.offprint.testing.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.service.Status;
import dev.offprint.testing.Bank;
import dev.offprint.testing.Db;
import dev.offprint.testing.Pair;
import dev.offprint.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a subscription's tables get their first rows, and the settings of a snapshot. */
public interface SynchronizationConformance extends Pair {
    private void createTable() {
        publisher()
                .run(
                        "create table t (id int primary key, note text)",
                        "create index by_note on t (note)",
                        "insert into t values (1, 'it''s; \\.\r\n'), (2, null)");
    }

    private Path folder() {
        return rig().data().resolve("snapshots/s");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aManualSnapshotIsCarriedLoadedAndDeclaredDone(boolean withTheEnginesClient) throws Exception {
        createTable();
        publisher().run("create table live (id int primary key)");
        rig().articles("t")
                .option("s", "sync", "manual")
                .publication("q", "pub", "live")
                .subscription("sibling", "q", "sub");
        if (!subscriber().has(Db.Ability.TAKES_FILES)) {
            rig().offprint("sync").failed("writes no snapshot files");
            return;
        }
        assertThat(rig().offprint("sync").succeeded().out()).contains("offprint snapshot done s");
        change("insert into t values (3, 'later')", "delete from t where id = 2", "insert into live values (1)");
        assertThat(rig().status("s"))
                .matches(status -> status.state() == Status.State.WAITING
                        && String.valueOf(status.error()).contains("snapshot load s"));
        assertThat(rig().status("sibling").state()).isEqualTo(Status.State.WAITING);
        assertThat(subscriber().hasTable("t")).isFalse();
        assertThat(subscriber().table("live")).isEmpty();
        assertThat(folder().resolve("manifest.json")).content().contains("sha256", "position");
        rig().offprint("snapshot", "done", "s").failed("hasn't been given the data files");

        Path carried = Files.move(folder(), rig().file().resolveSibling("carried"));
        if (withTheEnginesClient) {
            subscriber().runWithClient(carried);
        } else {
            rig().offprint("snapshot", "load", "s", "--folder", carried.toString())
                    .succeeded();
        }
        rig().run();
        rig().offprint("snapshot", "done", "s").succeeded();
        rig().await();
        assertSame("t", "live");
    }

    @Test
    default void aManualSnapshotsFilesRunOnlyOnce() throws Exception {
        publisher().run("create table heap (n int)", "insert into heap values (1)");
        subscriber().run("create table heap (n int)");
        rig().option("s", "sync", "manual");
        if (!isTaken(Db.Ability.TAKES_FILES, "writes no snapshot files")) {
            return;
        }
        rig().sync();
        subscriber().runWithClient(folder());
        rig().offprint("snapshot", "done", "s").succeeded();
        assertThatThrownBy(() -> subscriber().runWithClient(folder())).hasMessageContaining("loaded already");
        assertSame("heap");
    }

    @Test
    default void aManualSnapshotThatWasLoadedAndNotDeclaredDoneIsReplaced() {
        createTable();
        rig().option("s", "sync", "manual");
        if (!isTaken(Db.Ability.TAKES_FILES, "writes no snapshot files")) {
            return;
        }
        rig().sync();
        rig().offprint("snapshot", "load", "s").succeeded();
        rig().reinitialize("s");
        change("insert into t values (3, '')");
        rig().offprint("snapshot", "load", "s").succeeded();
        rig().offprint("snapshot", "done", "s").succeeded();
        assertSame("t");
    }

    @Test
    default void aManualSnapshotIsWrittenAnewIfAnArticleChangesBeforeItIsLoaded() {
        createTable();
        publisher().run("create table other (id int primary key)", "insert into other values (1), (2)");
        rig().articles("t", "other").option("s", "sync", "manual");
        if (!isTaken(Db.Ability.TAKES_FILES, "writes no snapshot files")) {
            return;
        }
        rig().sync();
        rig().articles("t", Map.of("table", "other", "where", "id > 1")).sync();
        rig().offprint("snapshot", "load", "s").succeeded();
        change("insert into t values (3, '')");
        rig().option("s", "sync", "none").offprint("sync").failed("has missed changes");
        rig().option("s", "sync", "automatic").sync();
        assertSame("t");
        assertThat(subscriber().table("other")).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"automatic", "refresh"})
    default void thePublishersSqlAndTheRowsArriveTogetherOrNotAtAll(String sync) {
        createTable();
        publisher().run("create table audit (step text primary key)", "insert into audit values ('after')");
        subscriber().run("create table t (id int primary key, note text)", "insert into t values (2, 'own')");
        rig().articles("t")
                .option("s", "sync", sync)
                .option("s", "existing", "keep")
                .option(
                        "s",
                        "snapshot",
                        Map.of(
                                "publisher",
                                Map.of(
                                        "before",
                                        "insert into audit values ('before')",
                                        "after",
                                        "insert into audit values ('after')")));
        rig().offprint("sync").failed("SQL on the publisher");
        publisher().run("delete from audit");
        rig().offprint("sync").failed("filling table");
        assertThat(publisher().table("audit")).isEmpty();
        subscriber().run("delete from t");
        rig().sync();
        assertSame("t");
        assertThat(publisher().table("audit")).containsExactly("after", "before");
    }

    @Test
    default void aDamagedManualSnapshotLoadsNothingAndReinitializeWritesAnother() throws IOException {
        createTable();
        rig().option("s", "sync", "manual");
        if (!isTaken(Db.Ability.TAKES_FILES, "writes no snapshot files")) {
            return;
        }
        rig().sync();
        Files.writeString(folder().resolve("2-indexes.sql"), "-- ", StandardOpenOption.APPEND);
        rig().offprint("snapshot", "load", "s").failed("2-indexes.sql", "checksum");
        assertThat(subscriber().hasTable("t")).isFalse();
        for (int id = 3; id <= 4; id++) {
            rig().reinitialize("s");
            change("insert into t values (" + id + ", '')");
            rig().offprint("snapshot", "load", "s").succeeded();
            rig().offprint("snapshot", "done", "s").succeeded();
            change("update t set note = 'n" + id + "' where id = 1");
            assertSame("t");
        }
    }

    @Test
    default void noneChecksTheColumnsAndSendsOnlyLaterChanges() {
        createTable();
        rig().option("s", "sync", "none").offprint("sync").failed("doesn't exist");
        subscriber().run("create table t (id int primary key)", "insert into t values (1), (2)");
        rig().offprint("sync").failed("lacks the column note");
        subscriber().run("alter table t add note text");
        rig().sync();
        change("update t set note = 'changed' where id = 2", "insert into t values (3, 'new')");
        assertThat(subscriber().table("t")).containsExactly("1|NULL", "2|changed", "3|new");
    }

    @Test
    default void aRefreshReadsNoLogTakesViewsAndShowsOnlyWholeStates() {
        try (Bank bank = new Bank(publisher()).startWriting(6).startReading(subscriber())) {
            publisher().run("create view rich as select id from account where balance > 90");
            rig().articles("*", "rich").option("s", "sync", "refresh").sync();
            rig().option("s", "schedule", "* * * * * *").run();
            bank.awaitArrivals();
        }
        rig().offprint("refresh", "s").succeeded();
        assertSame(Bank.tables());
        assertSame("rich");
        assertThat(rig().status("s").refreshed()).isNotNull();
        assertThat(publisher().offprintObjects()).isEmpty();
    }

    @Test
    default void aFailedRefreshLeavesTheOldRowsAndRollsBackThePublishersSql() {
        createTable();
        Map<String, Object> hooks = new HashMap<>(Map.of(
                "before",
                "insert into t select max(id) + 1, 'before' from t",
                "after",
                "insert into t values (0, 'after')"));
        rig().option("s", "sync", "refresh")
                .option("s", "snapshot", Map.of("publisher", hooks, "max_value_size", "20"));
        rig().offprint("refresh", "s").succeeded();
        assertThat(subscriber().rows("select id from t order by 1")).containsExactly("1", "2", "3");
        assertThat(publisher().rows("select id from t order by 1")).containsExactly("0", "1", "2", "3");

        publisher().run("update t set note = '" + "x".repeat(21) + "' where id = 2");
        rig().offprint("sync").failed("max_value_size");
        assertThat(subscriber().rows("select id from t order by 1")).containsExactly("1", "2", "3");
        assertThat(publisher().table("t")).hasSize(4);

        hooks.put("rollback", false);
        rig().offprint("sync").failed("max_value_size");
        assertThat(publisher().table("t")).hasSize(5);
    }

    @Test
    default void aScheduledSnapshotWaitsWhileTheRestFlow() {
        createTable();
        publisher().run("create table live (id int primary key)");
        rig().articles("live")
                .publication("q", "pub", "t")
                .subscription("later", "q", "sub")
                .option("later", "schedule", "0 0 29 2 *");
        Rig.Running run = rig().run();
        rig().await("s");
        publisher().run("insert into live values (1)");
        rig().await("s");
        assertSame("live");
        assertThat(rig().status("later"))
                .matches(status -> status.state() == Status.State.WAITING
                        && String.valueOf(status.error()).contains("0 0 29 2 *"));
        assertThat(subscriber().hasTable("t")).isFalse();
        run.stop();
        rig().option("later", "schedule", "*/2 * * * * *").run();
        rig().await();
        assertSame("t");
    }

    @ParameterizedTest
    @CsvSource({"0, single, bulk", "7, separate, bulk", "1000, single, inserts"})
    default void everyWayOfLoadingGivesTheSameRows(int commitRows, String threads, String load) {
        publisher()
                .run(
                        "create table t (id int primary key, note text)",
                        "insert into t values "
                                + IntStream.range(0, 2100)
                                        .mapToObj(id -> "(" + id + ", 'n" + id + "')")
                                        .collect(joining(", ")));
        rig().option(
                        "s",
                        "snapshot",
                        Map.of(
                                "commit_rows",
                                commitRows,
                                "threads",
                                threads,
                                "load",
                                load,
                                "buffer",
                                "2KB",
                                "timeout",
                                "60s",
                                "rate",
                                "10MB/s",
                                "subscriber",
                                Map.of(
                                        "before",
                                        subscriber()
                                                .translate("create table audit (n int); insert into audit values (-1)"),
                                        "after",
                                        subscriber().translate("insert into audit select count(*) from t"))));
        rig().sync();
        assertSame("t");
        assertThat(subscriber().table("audit")).containsExactly("-1", "2100");
    }

    @Test
    default void aTableWhoseLoadWasInterruptedBetweenCommitsStartsAgain() {
        publisher()
                .run(
                        "create table t (id int, note text)",
                        "insert into t values (1, ''), (2, ''), (3, ''), (4, 'too long')");
        rig().option("s", "snapshot", Map.of("commit_rows", 1, "threads", "single", "max_value_size", "5"))
                .offprint("sync")
                .failed("max_value_size");
        assertThat(subscriber().hasTable("t")).isFalse();
        rig().option("s", "snapshot", Map.of()).sync();
        assertSame("t");
    }
}

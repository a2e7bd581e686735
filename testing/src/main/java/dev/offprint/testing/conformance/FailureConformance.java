package dev.offprint.testing.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Db;
import dev.offprint.testing.Pair;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What becomes of a transaction that fails at the subscriber. */
public interface FailureConformance extends Pair {
    private void drift() {
        change("create table t (id int primary key, note varchar(20))", "insert into t values (1, 'a'), (2, 'b')");
        subscriber().run("delete from t where id = 1", "insert into t values (5, 'own')");
    }

    @Test
    default void skipPassesOverExactlyTheFailedTransactionAndRecordsIt() {
        drift();
        // Each is synced, since not every log shows where a transaction ends.
        change("insert into t values (3, 'before')");
        publisher().run("begin; insert into t values (4, 'lost'); update t set note = 'z' where id = 1; commit");
        rig().offprint("sync").failed("command 2", "table t", "id = 1", "offprint skip");
        publisher().run("insert into t values (6, 'after')");
        assertThat(rig().offprint("browse", "s").succeeded().out())
                .contains(", failed", "VALUES (4, 'lost')")
                .doesNotContain("before");
        assertThat(rig().offprint("skip", "s").code()).as("without --yes").isNotZero();
        rig().offprint("skip", "s", "--yes").succeeded();
        rig().offprint("skip", "s", "--yes").failed("nothing to skip");
        rig().sync();

        assertThat(subscriber().table("t")).containsExactly("2|b", "3|before", "5|own", "6|after");
        assertThat(rig().status("s").skippedTransactions()).isEqualTo(1);
        assertThat(rig().offprint("browse", "s", "--left-out").succeeded().out())
                .contains("skipped", "VALUES (4, 'lost')", "note = 'z'");
    }

    @Test
    default void anUpdateThatIsPassedOverLeavesItsRowInATableWithoutAKey() {
        rig().option("s", "pass_over", List.of("duplicate-key"));
        change("create table t (n int, m int)", "insert into t values (1, 0), (2, 0), (3, 0)");
        subscriber().run("create unique index own on t (n)");

        publisher().run("begin; update t set n = 2 where n = 1; update t set m = 1 where n = 3; commit");
        if (!subscriber().has(Db.Ability.OUTLASTS_DUPLICATES)) {
            rig().offprint("sync").failed("command 1", "table t");
            return;
        }
        rig().sync();

        assertThat(subscriber().table("t")).containsExactly("1|0", "2|0", "3|1");
        assertThat(rig().status("s").passedOverCommands()).isOne();
    }

    @Test
    default void onlyTheChosenConflictsArePassedOverAndEachIsKept() {
        drift();
        rig().option("s", "pass_over", List.of("missing-row"));
        publisher()
                .run(
                        "begin; insert into t values (3, 'c'); update t set note = 'z' where id = 1; insert into t values (5, 'theirs'); delete from t where id = 1; update t set note = 'y' where id = 2; commit");
        rig().offprint("sync").failed("command 3", "id = 5");
        assertThat(rig().status("s").passedOverCommands()).isZero();
        rig().option("s", "pass_over", List.of("missing-row", "duplicate-key")).sync();

        assertThat(subscriber().table("t")).containsExactly("2|y", "3|c", "5|own");
        assertThat(rig().status("s").passedOverCommands()).isEqualTo(3);
        assertThat(rig().offprint("status").out()).contains("commands passed over: 3");
        assertThat(rig().offprint("browse", "s", "--left-out").succeeded().out())
                .contains(
                        "2, missing-row */ UPDATE",
                        "3, duplicate-key */ INSERT INTO t (id, note) VALUES (5, 'theirs')",
                        "4, missing-row */ DELETE");
    }
}

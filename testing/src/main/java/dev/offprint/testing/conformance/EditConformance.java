package dev.offprint.testing.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.service.Status;
import dev.offprint.testing.Messages;
import dev.offprint.testing.Pair;
import dev.offprint.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Editing or reinitializing one article loses no change, and spares the rows and tables beside it. */
public interface EditConformance extends Pair {
    private static Map<String, Object> filtered(String where) {
        return Map.of("table", "t", "where", where);
    }

    private void createTables() {
        publisher()
                .run(
                        "create table t (id int primary key, n int)",
                        "create table other (id int primary key, n int)",
                        "insert into t values (1, 50)",
                        "insert into other values (1, 50)");
    }

    @Test
    default void anArticleThatIsVouchedForLosesNothingToAnEdit() {
        createTables();
        subscriber()
                .run(
                        "create table t (id int primary key, n int)",
                        "create table other (id int primary key, n int)",
                        "insert into t values (1, 50)");
        rig().articles(filtered("n > 0")).option("s", "sync", "none").sync();
        publisher().run("insert into t values (2, 2)", "update t set n = 7 where id = 1");
        rig().articles(filtered("n > 1")).sync();
        change("insert into t values (3, 1), (4, 4)");
        assertThat(subscriber().table("t")).containsExactly("1|7", "2|2", "4|4");

        rig().articles("other").sync();
        rig().articles("other", filtered("n > 1"))
                .offprint("sync")
                .failed("missed changes", "reinitialize s --article");
        rig().offprint("reinitialize", "s", "--article", "t", "--yes").succeeded();
        change();
        change("delete from t where id = 2");
        assertThat(subscriber().table("t")).containsExactly("1|7", "4|4");
    }

    @Test
    default void anArticleGoesOnUntilItsNewCopyAppears() {
        createTables();
        rig().sync();
        rig().offprint("reinitialize", "s", "--article", "t", "--yes").succeeded();
        rig().option("s", "schedule", "0 0 29 2 *").run();
        publisher().run("begin; update other set n = 40; update t set n = 60; commit");
        Rig.eventually(() -> assertSame("other"));
        assertSame("t");
    }

    @Test
    default void anArticleThatCannotGoOnIsCopiedAtOnce() {
        createTables();
        rig().sync();
        subscriber().run("delete from t");
        publisher().run("begin; update other set n = 40; update t set n = 60; commit");
        rig().offprint("reinitialize", "s", "--article", "t", "--yes").succeeded();
        rig().option("s", "schedule", "0 0 29 2 *").run();
        Rig.eventually(() -> assertSame("other"));
        Rig.eventually(() -> assertSame("t"));
    }

    @Test
    default void changingAFilterThatFailsMendsIt() {
        createTables();
        rig().articles(filtered("n * 100000000000000000 > 1")).sync();
        publisher().run("insert into t values (2, -1000)");
        rig().offprint("sync").failed("out of its type's range");
        rig().articles(filtered("n < 60")).sync();
        assertSame("t");
    }

    @Test
    default void aNewSubscriptionThatIsRefusedStopsNoOther() {
        createTables();
        subscriber().run("create table other (id int primary key, n int)", "insert into other values (9, 9)");
        rig().articles("t").sync();
        publisher().run("insert into t values (2, 2)");
        rig().publication("q", "pub", "other")
                .subscription("new", "q", "sub")
                .offprint("sync")
                .failed("already holds rows");
        assertSame("t");
        assertThat(rig().status("new").state()).isEqualTo(Status.State.STOPPED);
        assertThat(rig().status("s").error()).isNull();
    }

    @Test
    default void aTableWithRowsOfItsOwnIsUsedAsItIs() {
        createTables();
        rig().articles(Map.of("table", "t", "columns", List.of("id"), "where", "id < 5"))
                .sync();
        subscriber().run("insert into t values (9)");
        publisher().run("create index by_id on t (id)");
        rig().reinitialize("s");
        rig().sync();
        rig().articles(filtered("id < 5")).offprint("sync").failed("lacks the column n");
        subscriber().run("alter table t add n int");
        rig().sync();
        assertThat(subscriber().table("t")).containsExactly("1|50", "9|NULL");
    }

    @Test
    default void aFilterThatStrippingBlursRemovesNoRowUnasked() {
        rig().articles(Map.of("table", "t", "where", "region = 'w'", "blanks", "strip"));
        change("create table t (id int primary key, region text)", "insert into t values (1, 'w')");
        subscriber().run("insert into t values (9, 'own')");
        rig().reinitialize("s");
        rig().offprint("sync").failed("tells them from");
        assertThat(subscriber().table("t")).containsExactly("1|w", "9|own");
    }

    @Test
    default void reinitializeAsksWhereTheSubscriberLacksTheFiltersColumn() {
        createTables();
        rig().articles(Map.of("table", "t", "columns", List.of("id"), "where", "n > 0"))
                .sync();
        subscriber().run("insert into t values (9)");
        rig().reinitialize("s");
        rig().offprint("sync").failed("tells them from", "existing: truncate");
        assertThat(subscriber().table("t")).containsExactly("1", "9");
        rig().option("s", "existing", "truncate").sync();
        assertThat(subscriber().table("t")).containsExactly("1");
    }

    @Test
    default void anEditedRefreshRunsAtOnce() {
        createTables();
        rig().articles("t").option("s", "sync", "refresh").sync();
        rig().articles(filtered("n < 0"), "other").run();
        rig().await();
        assertSame("other");
        assertThat(subscriber().table("t")).isEmpty();
    }

    @Test
    default void anExclusionThatMatchesNothingIsSaidBeforeATableIsCopied() {
        createTables();
        rig().articles("t").sync();
        try (Messages messages = new Messages()) {
            rig().articles(Map.of("table", "*", "exclude", List.of("others"))).sync();
            assertThat(messages.containing("matches none")).hasSize(1);
        }
    }
}

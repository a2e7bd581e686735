package dev.offprint.testing.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.core.Lifetime;
import dev.offprint.testing.Bank;
import dev.offprint.testing.Db;
import dev.offprint.testing.Messages;
import dev.offprint.testing.Pair;
import dev.offprint.testing.Rig;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables arrive as they were at one moment, and nothing of the user's is destroyed. */
public interface SnapshotConformance extends Pair {
    @Test
    default void writesDuringASnapshotArriveOnceAndALaterSubscriberDisturbsNobody() {
        Db later = anotherSubscriber();
        try (Bank bank = new Bank(publisher()).startWriting(1).startWriting(2).startReading(subscriber())) {
            bank.awaitTransfers(50);
            rig().sync();
            bank.startReading(later).awaitTransfers(50);
            rig().also("later", later).run();
            bank.awaitArrivals();
            rig().reinitialize("s");
            rig().await();
            bank.awaitArrivals();
        }
        rig().await();
        assertSame(Bank.tables());
        assertSame(later, Bank.tables());
    }

    @Test
    default void aNewArticleAppearsInStepWithTheLiveOnes() {
        try (Bank bank = new Bank(publisher()).startWriting(3).startReading(subscriber())) {
            rig().articles("account").sync();
            bank.awaitTransfers(50);
            rig().articles("account", "vault", "transfer").run();
            bank.awaitArrivals();
        }
        rig().await();
        assertSame(Bank.tables());
    }

    @Test
    default void anInterruptedSnapshotKeepsItsFinishedTablesOutOfSight() {
        // The limit fails the smallest table, which is loaded last.
        rig().set("max_value_size", "100");
        String[] tables = {"a", "b", "c", "d", "e"};
        for (String table : tables) {
            publisher()
                    .run(
                            "create table " + table + " (id int primary key, n int)",
                            "insert into " + table + " values "
                                    + IntStream.range(0, 500)
                                            .mapToObj(id -> "(" + id + ", 0)")
                                            .collect(joining(", ")));
        }
        publisher().run("create table last (body text)", "insert into last values ('" + "x".repeat(101) + "')");
        rig().offprint("sync").failed("last");
        assertThat(tables).noneMatch(subscriber()::hasTable);
        Stream.of(tables)
                .forEach(table -> publisher()
                        .run(
                                "update " + table + " set n = 1 where id < 10",
                                "delete from " + table + " where id = 20"));

        try (Messages messages = new Messages()) {
            rig().set("max_value_size", "1MB").sync();
            assertThat(messages.containing("copied"))
                    .contains("s: copied last, 1 row")
                    .hasSizeLessThan(tables.length + 1);
        }
        assertSame(tables);
        assertSame("last");
    }

    @Test
    default void aTableThatHoldsRowsIsRefusedBeforeThePublisherIsTouched() {
        publisher().run("create table heirloom (id int primary key)", "insert into heirloom values (1)");
        subscriber().run("create table heirloom (id int primary key)", "insert into heirloom values (2)");
        rig().offprint("sync").failed("heirloom", "already holds rows", "existing");
        rig().reinitialize("s");
        rig().offprint("sync").failed("already holds rows");
        assertThat(subscriber().table("heirloom")).containsExactly("2");
        assertThat(publisher().offprintObjects()).isEmpty();
        assertThat(subscriber().offprintObjects()).isEmpty();
    }

    @Test
    default void anEmptyTableIsUsedAsItIs() {
        subscriber()
                .run("create table contact (name text, origin varchar(10) default 'copied', id bigint primary key)");
        change(
                "create table contact (id int primary key, name text)",
                "insert into contact values (1, 'ash'), (2, 'birch')");
        subscriber().run("update contact set origin = 'noted'");
        change(
                "update contact set id = 3 where id = 1",
                "delete from contact where id = 2",
                "insert into contact values (2, 'beech')");
        assertThat(subscriber().table("contact")).containsExactly("ash|noted|3", "beech|copied|2");
    }

    @Test
    default void aTableThatLacksAColumnIsRefused() {
        publisher().run("create table contact (id int primary key, name text)");
        subscriber().run("create table contact (id int primary key)");
        rig().offprint("sync").failed("contact", "lacks the column name");
    }

    @ParameterizedTest
    @CsvSource({"keep, 1 2", "truncate, 1", "delete, 1", "drop, 1"})
    default void existingSaysWhatHappensToRows(String existing, String left) {
        subscriber().run("create table t (id int primary key)", "insert into t values (2)");
        rig().option("s", "existing", existing);
        change("create table t (id int primary key)", "insert into t values (1)");
        assertThat(subscriber().table("t")).containsExactly(left.split(" ", -1));
    }

    @Test
    default void rowsThatWereKeptSurviveATruncateAndANewCopy() {
        subscriber().run("create table t (id int primary key)", "insert into t values (2)");
        rig().option("s", "existing", "keep");
        change("create table t (id int primary key)", "insert into t values (1)");
        publisher().run("truncate t");
        if (!publisher().has(Db.Ability.LOGS_TRUNCATE)) {
            rig().sync();
            assertThat(subscriber().table("t")).containsExactly("2");
            return;
        }
        rig().offprint("sync").failed("truncated", "existing: keep");
        rig().reinitialize("s");
        rig().offprint("sync").failed("rows of its own");
        assertThat(subscriber().table("t")).containsExactly("1", "2");
        rig().option("s", "existing", "truncate").sync();
        assertThat(subscriber().table("t")).isEmpty();
    }

    @Test
    default void aNewCopyKeepsTheSubscribersViewsAndIndexes() {
        change("create table t (id int primary key, n int)", "insert into t values (1, 1), (2, 2)");
        subscriber()
                .run(
                        "create view total as select sum(n) as n from t",
                        "create unique index own_index on t (n)",
                        "update t set n = 50 where id = 1",
                        "insert into t values (9, 9)");
        rig().reinitialize("s");
        rig().sync();
        assertThat(subscriber().value("select * from total")).isEqualTo("3");
        assertThatThrownBy(() -> subscriber().run("insert into t values (3, 2)"))
                .hasMessageFindingMatch("(?i)unique|duplicate");
    }

    @Test
    default void anArticleThatLeftTheFileKeepsItsRowsAndIsCopiedAgainOnReturn() {
        change(
                "create table a (id int primary key)",
                "create table b (id int primary key)",
                "insert into b values (1)");
        rig().articles("a");
        change("insert into a values (1)", "insert into b values (2)");
        assertThat(subscriber().table("b")).containsExactly("1");
        rig().articles("a", "c").offprint("sync").failed("\"c\"", "matches no table");
        rig().articles("a", "B").sync();
        assertSame("a", "b");
    }

    @Test
    default void copyLeavesOnlyTheTables() {
        publisher()
                .run(
                        "create table t (id int primary key)",
                        "create table keyless (n int)",
                        "insert into t values (1)",
                        "insert into keyless values (2), (2)");
        assertThat(Rig.execute(
                                new Lifetime(),
                                "copy",
                                publisher().url(),
                                subscriber().url())
                        .succeeded()
                        .out())
                .contains("copied 2 tables");
        assertSame("t", "keyless");
        assertThat(publisher().offprintObjects()).isEmpty();
        assertThat(subscriber().offprintObjects()).isEmpty();
        Rig.execute(new Lifetime(), "copy", publisher().url(), subscriber().url())
                .failed("already holds rows");
    }
}

package dev.offprint.testing.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.offprint.testing.Db;
import dev.offprint.testing.Pair;
import dev.offprint.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An article is some rows and columns of a table, the same by snapshot as by log. */
public interface ArticleConformance extends Pair {
    private static Map<String, Object> article(String table, Object... more) {
        Map<String, Object> article = new HashMap<>(Map.of("table", table));
        for (int i = 0; i < more.length; i += 2) {
            article.put((String) more[i], more[i + 1]);
        }
        return article;
    }

    private void createShops() {
        publisher()
                .run(
                        "create table shop (id int primary key, region text, secret text)",
                        "insert into shop values (1, 'west', 'a'), (2, 'east', 'b'), (3, null, 'c')");
    }

    @ParameterizedTest
    @ValueSource(longs = {4, 5})
    default void filteredTablesFollowRandomHistories(long seed) {
        Map<String, String> filters = Map.of(
                "plain",
                "n % 2 = 0 or id > 8",
                "pair",
                "a < 6",
                "ticket",
                "seat between 2 and 7",
                "heap",
                "n is null or mark like 'm1%'");
        rig().articles(filters.entrySet().stream()
                .map(each -> article(each.getKey(), "where", each.getValue()))
                .toArray());
        publisher().run(History.SCHEMA.toArray(String[]::new));
        History history = new History(seed);
        for (int transactions : new int[] {50, 200, 10, 60}) {
            change(Stream.generate(history::transaction).limit(transactions).toArray(String[]::new));
            filters.forEach((table, filter) ->
                    assertThat(subscriber().table(table)).isEqualTo(publisher().table(table + " where " + filter)));
        }
    }

    @Test
    default void aFilterMayUseAColumnThatIsNotPublished() {
        createShops();
        rig().articles(
                        article("shop", "columns", List.of("ID", "secret"), "where", "region = 'west'", "as", "west"),
                        article("shop", "where", "region <> 'west'", "as", "rest"))
                .sync();
        change("update shop set region = 'east' where id = 1", "update shop set region = 'west', id = 4 where id = 3");
        assertThat(subscriber().table("west")).containsExactly("4|c");
        assertThat(subscriber().table("rest")).containsExactly("1|east|a", "2|east|b");
    }

    @Test
    default void columnsThatNoArticleNeedsNeverReachTheStore() throws IOException {
        createShops();
        publisher().run("create table gone (id int primary key, note text)");
        rig().articles(article("shop", "columns", List.of("id"), "where", "region like 'w%'"), "gone")
                .sync();
        rig().articles(article("shop", "columns", List.of("id"), "where", "region like 'w%'"))
                .sync();
        change(
                "insert into shop values (4, 'wanted-text', 'hidden-text')",
                "insert into gone values (1, 'hidden-text')");
        assertThat(new String(Files.readAllBytes(rig().data().resolve("store.db")), UTF_8).contains("wanted-text"))
                .isTrue();
        assertThat(new String(Files.readAllBytes(rig().data().resolve("store.db")), UTF_8).contains("hidden-text"))
                .isFalse();
    }

    @Test
    default void checkNamesWhatIsWrongWithAnArticle() {
        createShops();
        rig().articles(
                        article("shop", "columns", List.of("region")),
                        article("shop", "as", "a", "columns", List.of("id", "regoin")),
                        article("shop", "as", "b", "where", "random() > 0.5"));
        Rig.Result check = rig().offprint("check");
        assertThat(check.code()).isEqualTo(1);
        assertThat(check.out()).contains("must hold its key", "add id", "no column regoin", "no function random");
        rig().offprint("sync").failed("must hold its key");
        assertThat(publisher().offprintObjects()).isEmpty();
    }

    @Test
    default void aFilterThatFailsOnARowStopsByItsKey() {
        rig().articles(article("t", "where", "n * 100000000000000000 > 1"));
        change("create table t (id int primary key, n int)", "insert into t values (1, 1)");
        publisher().run("insert into t values (2, 1000)");
        rig().offprint("sync").failed("out of its type's range", "id = 2");
    }

    @Test
    default void aPatternExcludesAndASubscriptionTakesSome() {
        Db few = anotherSubscriber();
        rig().articles(article("*", "exclude", List.of("b")), article("b", "as", "renamed"))
                .also("few", few)
                .option("few", "articles", List.of("a", "renamed"));
        change("create table a (id int)", "create table b (id int)", "create table c (id int)");
        assertThat(Stream.of("a", "b", "c", "renamed").filter(subscriber()::hasTable))
                .containsExactly("a", "c", "renamed");
        assertThat(Stream.of("a", "b", "c", "renamed").filter(few::hasTable)).containsExactly("a", "renamed");
        rig().option("few", "articles", List.of("d")).offprint("sync").failed("\"d\"", "doesn't have");
    }

    @Test
    default void oneTableCannotReceiveAnArticleTwice() {
        createShops();
        rig().subscription("again", "p", "sub").offprint("sync").failed("would both arrive");
        rig().without("again").articles("shop", "shop").offprint("sync").failed("listed twice");
        rig().articles("shop").sync();
        rig().subscription("third", "p", "sub")
                .option("third", "agent", "independent")
                .option("third", "existing", "keep")
                .offprint("sync")
                .failed("can't twice");
        assertSame("shop");
    }

    @Test
    default void blanksAreStrippedOrPaddedAlikeInSnapshotAndLog() {
        rig().articles(
                        article("t", "blanks", "strip", "as", "stripped"),
                        article("t", "blanks", "pad", "as", "padded"));
        change(
                "create table t (id int primary key, fixed char(4), loose varchar(4))",
                "insert into t values (1, ' é', 'b '), (2, null, '')");
        change("insert into t select id + 2, fixed, loose from t");
        assertThat(subscriber().rows("select id, fixed, loose from stripped order by 1"))
                .containsExactly("1| é|b", "2|NULL|", "3| é|b", "4|NULL|");
        // Engines differ in whether a column of fixed length shows its padding.
        assertThat(subscriber().rows("select id, loose from padded order by 1"))
                .isEqualTo(
                        publisher().has(Db.Ability.LIMITS_LENGTHS)
                                ? List.of("1|b   ", "2|    ", "3|b   ", "4|    ")
                                : List.of("1|b ", "2|", "3|b ", "4|"));
        assertThat(subscriber().rows("select fixed from padded where id in (1, 3)"))
                .allMatch(fixed -> fixed.stripTrailing().equals(" é"))
                .hasSize(2);
    }

    @Test
    default void aChangedArticleIsCopiedAloneWhileTheRestFlow() {
        createShops();
        publisher().run("create table other (id int primary key)");
        rig().articles("other", article("shop", "columns", List.of("id", "region"), "where", "region = 'west'"))
                .sync();
        subscriber().run("insert into other values (99)");
        publisher().run("insert into other values (1)", "insert into shop values (4, 'west', 'd'), (5, 'east', 'e')");

        rig().articles("other", article("shop", "columns", List.of("id", "region"), "where", "region = 'east'"))
                .sync();
        assertThat(subscriber().table("shop")).containsExactly("2|east", "5|east");
        rig().articles("other", article("shop", "where", "region = 'east'")).sync();
        change("update shop set secret = 'z' where id = 2");

        assertThat(subscriber().table("shop")).containsExactly("2|east|z", "5|east|e");
        assertThat(subscriber().table("other")).containsExactly("1", "99");
    }

    @Test
    default void aRemovedArticleIsLeftOverUntilItIsDropped() {
        change("create table a (id int primary key)", "create table b (id int)", "insert into b values (1)");
        assertThat(rig().offprint("drop", "s", "--article", "b", "--yes").code())
                .isEqualTo(2);
        rig().articles("a").sync();
        assertThat(rig().status("s").leftOver()).containsExactly("b");
        assertThat(rig().offprint("status").out()).contains("left over");
        rig().offprint("drop", "s", "--article", "b", "--yes").succeeded();
        change("insert into a values (1)", "update b set id = 2");
        assertThat(rig().status("s").leftOver()).isEmpty();
        assertThat(subscriber().table("b")).containsExactly("1");
        assertSame("a");
    }

    @Test
    default void aTransactionThatSpansPublicationsArrivesWholeUnlessTheAgentsAreParted() {
        Db parted = anotherSubscriber();
        rig().articles("a")
                .publication("q", "pub", "b")
                .subscription("t", "q", "sub")
                .also("parted", parted)
                .subscription("apart", "q", "parted")
                .option("apart", "agent", "independent");
        change("create table a (id int primary key)", "create table b (id int primary key)");
        Stream.of(subscriber(), parted).forEach(each -> each.run("insert into b values (1)"));
        publisher().run("begin; insert into a values (1); insert into b values (1); commit");
        rig().offprint("sync").failed("\"s\"", "\"t\"", "\"apart\"");
        assertThat(subscriber().table("a")).isEmpty();
        assertSame(parted, "a");
    }

    @Test
    default void deleteTruncateAndReinitializeStayInsideTheFilter() {
        createShops();
        publisher().run("create table other (id int primary key)");
        subscriber()
                .run(
                        "create table shop (id int primary key, region text, secret text)",
                        "insert into shop values (7, 'west', 'stale'), (8, 'local', 'own'), (9, null, 'own')");
        rig().articles("other", article("shop", "where", "substr(region, 1, 4) = 'west'"))
                .option("s", "existing", "delete")
                .sync();
        assertThat(subscriber().table("shop")).containsExactly("1|west|a", "8|local|own", "9|NULL|own");

        subscriber().run("update shop set secret = 'spoiled' where id = 1", "insert into other values (99)");
        rig().offprint("reinitialize", "s", "--article", "shop", "--yes").succeeded();
        rig().sync();
        assertThat(subscriber().table("shop")).containsExactly("1|west|a", "8|local|own", "9|NULL|own");
        assertThat(subscriber().table("other")).containsExactly("99");

        change("truncate shop");
        assertThat(subscriber().table("shop")).containsExactly("8|local|own", "9|NULL|own");
    }

    @Test
    default void deleteIsRefusedWhereTheSubscriberLacksTheFiltersColumn() {
        createShops();
        subscriber().run("create table shop (id int primary key)", "insert into shop values (8)");
        rig().articles(article("shop", "columns", List.of("id"), "where", "region = 'west'"))
                .option("s", "existing", "delete")
                .offprint("sync")
                .failed("no filter on its columns");
        assertThat(subscriber().table("shop")).containsExactly("8");
    }

    @Test
    default void protectedRowsRefuseUsersAndOwnRowsStayWritable() {
        createShops();
        publisher().run("create table whole (id int primary key)");
        rig().articles("whole", article("shop", "where", "region like 'we_t'")).option("s", "protect", true);
        if (!isTaken(Db.Ability.PROTECTS, "can't protect rows")) {
            return;
        }
        rig().sync();
        for (String write : List.of(
                "insert into whole values (1)",
                "insert into shop values (9, 'west', '')",
                "update shop set region = 'local'",
                "delete from shop")) {
            assertThatThrownBy(() -> subscriber().run(write)).hasMessageContaining("protected");
        }
        subscriber()
                .run(
                        "insert into shop values (8, 'WEST', 'own'), (9, null, 'own')",
                        "update shop set secret = 'mine' where id = 8",
                        "delete from shop where id = 9");
        assertThatThrownBy(() -> subscriber().run("update shop set region = 'west' where id = 8"))
                .hasMessageContaining("protected");
        change("update shop set secret = 'z'", "insert into whole values (2)");
        rig().reinitialize("s");
        rig().sync();
        assertThat(subscriber().table("shop")).containsExactly("1|west|z", "8|WEST|mine");
        assertThatThrownBy(() -> subscriber().run("delete from whole")).hasMessageContaining("protected");

        rig().option("s", "protect", false).sync();
        subscriber().run("insert into whole values (3)");
        rig().option("s", "protect", true).sync();
        rig().offprint("drop", "s", "--yes").succeeded();
        subscriber().run("delete from whole");
        assertThat(subscriber().offprintObjects()).isEmpty();
    }
}

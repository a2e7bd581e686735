package dev.offprint.testing.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.jdbc.Sql;
import dev.offprint.testing.Db;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.ProgressHandler;

/** SQLite's triggers log all that happens to a table. */
class SqlitePublisherTest extends Scenario<SqliteDb, SqliteDb> {
    SqlitePublisherTest() {
        super(SqliteDb::publisher, SqliteDb::new);
    }

    private void assertSameValues(String... tables) {
        for (String table : tables) {
            String query = "select "
                    + String.join(
                            " || ',' || ",
                            publisher.rows("select 'quote(' || name || ')' from pragma_table_xinfo('" + table + "')"))
                    + " from " + table + " order by 1";
            assertThat(subscriber.rows(query)).as(table).isEqualTo(publisher.rows(query));
        }
    }

    @Test
    void afterAStopThePublishersFileAloneHasEveryRow() {
        publisher.run("create table t (id integer primary key)");
        try (Rig.Running ignored = rig.run()) {
            rig.await();
            publisher.run("insert into t values (1)");
            rig.await();
        }
        assertThat(Path.of(publisher.file() + "-wal")).doesNotExist();
    }

    @Test
    void afterAStopTheSubscribersFileAloneHasEveryRow() throws Exception {
        Server server = new Server("copy", "sqlite:copy.db", null, rig.file().resolveSibling(""));
        Lifetime lifetime = new Lifetime();
        try (Subscriber session = Engines.subscriber(server, lifetime)) {
            session.run("create table t (id integer); insert into t values (1)");
            session.commit();
            lifetime.close();
        }
        Path alone = Files.copy(rig.file().resolveSibling("copy.db"), rig.file().resolveSibling("alone.db"));
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + alone);
                Statement sql = connection.createStatement();
                ResultSet rows = sql.executeQuery("select id from t")) {
            assertThat(rows.next()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, off", "2, on", "3, off"})
    void conflictClausesAndCascadesLoseNothing(long seed, String recursive) {
        String[] tables = {"plain", "clustered", "folded", "heap", "child"};
        change(
                "create table plain (id integer primary key, a unique, b not null default 3, c, unique (b, c))",
                "create table clustered (id text collate nocase, a unique, b, c, primary key (id)) without rowid",
                "create table folded (id int primary key not null, a, b, c, twice as (b * 2))",
                "create unique index by_sum on folded (abs(a - 4) desc, b collate nocase) where c > 2",
                "create table heap (id, a unique on conflict replace, b, c)",
                "create table child (id integer primary key, a references plain on delete cascade on update cascade, b references plain (a) on delete set null, c)",
                "create trigger stamp after insert on plain begin update plain set c = c + 100 where id = new.id and c = 1; end");
        Random random = new Random(seed);
        Supplier<String> value = () -> random.nextInt(9) == 0 ? "null" : Integer.toString(random.nextInt(8));
        Messages messages = own(new Messages());
        try (Sql sql = publisher.connect()) {
            sql.execute("pragma foreign_keys = on");
            sql.execute("pragma synchronous = off");
            sql.execute("pragma recursive_triggers = " + recursive);
            for (int step = 1; step <= 2400; step++) {
                String table = tables[random.nextInt(tables.length)];
                String or = List.of("", "or replace", "or replace", "or ignore", "or fail")
                        .get(random.nextInt(5));
                String id = table.equals("clustered")
                        ? "'" + "aAbBcCdD".charAt(random.nextInt(8)) + "'"
                        : Integer.toString(random.nextInt(8));
                String row = "into %s (id, a, b, c) values (%s, %s, %s, %s)"
                        .formatted(table, id, value.get(), value.get(), value.get());
                try {
                    sql.execute(
                            switch (random.nextInt(8)) {
                                case 0, 1, 2 -> "insert " + or + " " + row;
                                case 3 -> "insert " + row + " on conflict do update set c = " + value.get();
                                case 4 ->
                                    "update %s %s set a = %s, b = %s where c >= %s"
                                            .formatted(or, table, value.get(), value.get(), value.get());
                                case 5 -> "update %s %s set id = %s where a = %s".formatted(or, table, id, value.get());
                                case 6 ->
                                    "update %s %s set c = %s where b < %s"
                                            .formatted(or, table, value.get(), value.get());
                                default -> "delete from %s where c = %s".formatted(table, value.get());
                            });
                } catch (ReplicationException refused) {
                    assertThat(refused).hasMessageContaining("CONSTRAINT");
                }
                if (step % 400 == 0) {
                    rig.sync();
                    assertSameValues(tables);
                }
            }
        }
        assertThat(messages.containing("again")).isEmpty();
    }

    @Test
    void randomValuesKeepTheirStorageClassInEveryKindOfColumn() {
        publisher.run(
                "create table t (i integer, r real, n decimal(30, 10), t varchar(2), b blob, d datetime, u, s string)",
                "create table s (a any) strict");
        Random random = new Random(4);
        List<Supplier<Object>> values = List.of(
                random::nextLong,
                () -> Double.longBitsToDouble(random.nextLong()),
                () -> "00" + random.nextInt(9),
                () -> "a\0é🌍 ",
                () -> new byte[random.nextInt(3)],
                () -> "2024-03-10T02:30",
                () -> Double.POSITIVE_INFINITY,
                () -> 2.5,
                () -> null);
        for (int round = 0; round < 2; round++) {
            try (Sql sql = publisher.connect()) {
                sql.execute("begin");
                for (int row = 0; row < 200; row++) {
                    sql.update(
                            "insert into t values (?, ?, ?, ?, ?, ?, ?, ?)",
                            Stream.generate(() -> values.get(random.nextInt(values.size()))
                                            .get())
                                    .limit(8)
                                    .toArray());
                    sql.update(
                            "insert into s values (?)",
                            values.get(random.nextInt(values.size())).get());
                }
                sql.execute("commit");
            }
            rig.sync();
        }
        change("delete from t where rowid % 3 = 0", "delete from s where rowid % 3 = 0");
        assertSameValues("t", "s");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "integer | 'a dozen' | a dozen",
                "integer | 2.5 | 2.5",
                "datetime | 1700000000 | 1700000000",
                "boolean | 2 | 2",
                "date | '2023-02-31' | 2023-02-31"
            })
    void aValueOfAnotherTypeStopsAStricterSubscriberByName(String type, String literal, String text) {
        Db strict = own(PostgresDb.subscriber());
        rig.server("sub", strict.url());
        change("create table stock (id integer primary key, amount " + type + ")");
        publisher.run("insert into stock values (7, " + literal + ")");
        rig.offprint("sync").failed("column amount of table stock", "id = 7");
        rig.articles(Map.of("table", "stock", "types", Map.of("amount", "text")))
                .sync();
        assertThat(strict.table("stock")).containsExactly("7|" + text);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        create table t (id integer primary key, code unique, parent references t (code) on update cascade); insert into t values (1, 'a', 'a'), (2, 'b', 'a') | update t set code = 'c' where id = 1
        create table t (id integer primary key, boss references t on update cascade); insert into t values (1, 1), (2, 1) | update t set id = 10 where id = 1
        create table t (id integer primary key, v, n); insert into t values (1, 'a', 0) | create temp trigger x after update of v on main.t begin update t set n = n + 1; end; update t set v = 'b'
        create table t (v, n); insert into t values ('a', 0); create trigger x before update of v on t begin update t set n = n + 1; end | update t set v = 'b'
        create table t (id integer primary key, e collate nocase unique); insert into t values (1, 'a'); create trigger x before insert on t when new.id < 9 begin insert into t values (9, 'z'); end | replace into t values (2, 'A')
        create table t (id integer primary key, e); insert into t values (1, 'a') | create unique index u on t (e); replace into t values (2, 'a'); drop index u
        create table t (id integer primary key, d); create unique index u on t (json_extract(d, '$.k')) where json_valid(d); insert into t values (1, '[]'), (2, 'plain') | insert into t values (3, 'plain'); update t set d = 'x' where id = 2
        create table t (id integer primary key, e not null default (lower('A')) unique, f not null default word unique); insert into t values (1, 'a', 1), (3, 'b', 'word') | replace into t values (2, null, null)
        create table t (id integer primary key, up references t on delete set null); insert into t select 1, null union select 2, 1 union select 3, 1 | delete from t where id = 1""")
    void writesInsideWritesAndOddIndexesLoseNothing(String setUp, String write) {
        change(setUp);
        change("pragma foreign_keys = on; " + write);
        assertSameValues("t");
    }

    @Test
    void aTimeWithAnOffsetIsNeverShiftedIntoAWallClockTime() {
        Db strict = own(PostgresDb.subscriber());
        publisher.run(
                "create table t (id integer primary key, at datetime, doc text)",
                "insert into t values (1, '2024-01-01 01:00:00+02:00', '{\"a\": 1, \"a\": 2}')");
        rig.server("sub", strict.url()).offprint("sync").failed("column at of table t");
        rig.articles(Map.of("table", "t", "types", Map.of("at", "timestamptz", "doc", "money")))
                .offprint("sync")
                .failed("money could change");
        rig.articles(Map.of("table", "t", "types", Map.of("at", "timestamptz", "doc", "jsonb")))
                .offprint("sync")
                .failed("column doc of table t");
        rig.articles(Map.of("table", "t", "types", Map.of("at", "timestamptz"))).sync();
        assertThat(strict.value("select at from t")).isEqualTo("2023-12-31 23:00:00+00");
    }

    @Test
    void aPrimaryKeyThatGetsNullsStopsBeingOne() {
        change(
                "create table t (id text primary key, n int)",
                "create table other (n int)",
                "insert into t values ('a', 1)");
        change("insert into t values (null, 2), (null, 3)", "insert into other values (1)");
        change("update t set n = 4 where n = 3");
        assertSame("t", "other");
    }

    @Test
    void aNewUniqueIndexOrTriggerLosesNothing() {
        change("create table t (id integer primary key, a, n)", "insert into t values (1, 'x', 0)");
        change("create unique index by_a on t (a)", "replace into t values (2, 'x', 0)");
        assertSame("t");
        change(
                "create trigger count after insert on t begin update t set n = n + 1 where id = new.id; end",
                "insert into t values (3, 'y', 0)");
        change("replace into t values (4, 'y', 7)");
        change("drop index by_a");
        change("insert into t values (5, 'y', 0)");
        assertSame("t");
    }

    @Test
    void theLogIsEmptiedAndDropPutsTheFileBack() {
        change("create table t (id integer primary key, note)");
        change("insert into t select 1, 'private' union select 2, 'private'");
        String log = publisher.value("select name from sqlite_schema where name like 'offprint%log'");
        assertThat(publisher.table(log)).hasSize(1).noneMatch(entry -> entry.contains("private"));
        rig.offprint("drop", "--all", "--yes").succeeded();
        assertThat(publisher.value("pragma journal_mode")).isEqualTo("delete");
    }

    @Test
    void aRestoredFileIsNoticedThoughItHasWrittenOn() {
        change("create table t (id integer primary key)");
        Runnable restore = publisher.backup();
        change("insert into t values (1)");
        restore.run();
        publisher.run("insert into t values (2), (3)");
        rig.offprint("sync").failed("restored from a backup", "reinitialize");
        rig.reinitialize("s");
        change();
        assertSame("t");
    }

    @Test
    void twoFilesCanFollowEachOther() {
        String table = "create table t (id integer primary key, n int)";
        publisher.run(table);
        subscriber.run(table);
        rig.publication("back", "sub", "t")
                .subscription("r", "back", "pub")
                .option("s", "sync", "none")
                .option("r", "sync", "none")
                .sync();
        subscriber.run("insert into t values (2, 0)");
        change("insert into t values (1, 0)");
        change("update t set n = n + 1");
        change();
        assertThat(subscriber.table("t")).containsExactly("1|1", "2|1");
        assertSame("t");
    }

    @Test
    void filtersMeanWhatTheyMeanToSqlite() {
        publisher.run(
                "create table t (id integer primary key, n int, price decimal(8, 2), word text, day datetime, flag boolean)");
        List<String> filters = List.of(
                "word like 'we_t%'",
                "10 / n > 2 or n % 0 = 1",
                "price >= 0.3",
                "day >= '2024-03-10'",
                "flag = 1 and n",
                "upper(substr(word, 2, 2)) = 'ÉS' or not flag");
        rig.articles(IntStream.range(0, filters.size())
                        .mapToObj(i -> Map.of("table", "t", "as", "f" + i, "where", filters.get(i)))
                        .toArray())
                .sync();
        change(
                "insert into t values (1, 0, 0.1 + 0.2, 'WEST', '2024-03-10 00:00', 1), (2, 3, 0.29, 'wést', '2024-03-09T23:00', 1), (3, 4, 1, 'west ', null, 0)");
        IntStream.range(0, filters.size())
                .forEach(i -> assertThat(subscriber.table("f" + i))
                        .as(filters.get(i))
                        .isNotEmpty()
                        .isEqualTo(publisher.table("t where " + filters.get(i))));
    }

    @Test
    void aMissingFileIsNotCreated() {
        Path missing = publisher.file().resolveSibling("typo.db");
        rig.server("pub", "sqlite:" + missing).offprint("sync").failed("there is no file");
        assertThat(missing).doesNotExist();
    }

    @Test
    void aWriteToATableWithUniqueIndexesDoesNotReadAllOfIt() throws SQLException {
        int rows = 5000;
        change(
                "create table t (id int primary key, code text collate nocase unique, n int)",
                "create unique index some on t (n) where n > 0",
                "insert into t with recursive s (i) as (select 1 union all select i + 1 from s where i < " + rows
                        + ") select i, i, i from s");
        AtomicInteger steps = new AtomicInteger();
        try (Sql sql = publisher.connect()) {
            ProgressHandler.setHandler(sql.connection(), 1, new ProgressHandler() {
                @Override
                protected int progress() {
                    steps.incrementAndGet();
                    return 0;
                }
            });
            publisher.run(sql, "update t set n = 0 where id = 1; insert into t values (0, 'new', 1)");
        }
        assertThat(steps).hasValueBetween(1, rows);
    }
}

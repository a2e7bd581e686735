package dev.offprint.testing.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import dev.offprint.testing.Messages;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest extends Scenario<PostgresDb, PostgresDb> {
    private final SqliteDb lite = own(new SqliteDb());

    TypesTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
    }

    @Test
    void theSamplesHoldEveryBuiltInType() {
        publisher.run(Samples.DEFINITIONS);
        String sampled = Stream.of(Samples.PRINTED, Samples.CONVERTED, Samples.TEXTUAL)
                .flatMap(samples -> samples.keySet().stream())
                .map(type -> Quoting.literal(type) + "::regtype")
                .collect(joining(", "));
        // What is left has no input function: only the server itself makes such values.
        assertThat(publisher.rows(
                        "select typname from pg_type where typnamespace = 'pg_catalog'::regnamespace and typtype in ('b', 'r', 'm')"
                                + " and typarray <> 0 and oid not in (" + sampled + ")"))
                .containsExactly("gtsvector");
    }

    /** Each table is keyed or not, and gets its rows by snapshot, by single inserts, in bulk, by update and by delete. */
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void everyTypeArrivesBitForBitAndTheSameBySnapshotAsByLog(boolean asText, boolean inOrder) {
        Map<String, Map<String, List<String>>> tables =
                new TreeMap<>(Map.of("printed", Samples.PRINTED, "converted", Samples.CONVERTED));
        if (asText) {
            tables.put("textual", Samples.TEXTUAL);
        }
        publisher.run(Samples.DEFINITIONS);
        tables.forEach((table, samples) -> publisher.run(
                Samples.table(
                        table, samples, type -> !type.endsWith("vector") && (asText || !type.startsWith("float"))),
                "create table " + table + "_keyless as table " + table,
                "alter table " + table + " add primary key (id)"));
        rig.also("lite", lite).sync();
        List<String> all = tables.keySet().stream()
                .flatMap(table -> Stream.of(table, table + "_keyless"))
                .toList();
        Map<String, List<String>> bySnapshot = all.stream().collect(toMap(table -> table, this::liteRows));
        if (inOrder) {
            all.forEach(subscriber::watch);
            all.forEach(lite::watch);
        }

        for (String step : List.of(
                "update %1$s set id = id + 100",
                "insert into %1$s select (t #= kinds.hstore('id', (id + 100 * n)::text)).* from %1$s t, generate_series(1, 6) n",
                "update %1$s set id = id",
                "delete from %1$s where id > 200",
                "update %1$s set id = id - 100 where id = 101",
                "update %1$s set id = id - 100 where id > 100")) {
            all.forEach(table -> publisher.run("set search_path = public, kinds", step.formatted(table)));
            try (Messages messages = new Messages()) {
                rig.offprint("sync", "--verbose").succeeded();
                assertThat(messages.containing("again, in order")).isEmpty();
            }
            assertSame(all.toArray(String[]::new));
        }

        all.forEach(table -> assertThat(liteRows(table)).as(table).isEqualTo(bySnapshot.get(table)));
        assertThat(lite.table("printed")).isEqualTo(publisher.table("printed"));
        assertThat(subscriber.rows(declarations())).isEqualTo(publisher.rows(declarations()));
    }

    private static String declarations() {
        return "select attrelid::regclass::text, attname, format_type(atttypid, atttypmod), attnotnull from pg_attribute join pg_class c on c.oid = attrelid"
                + " where relnamespace = 'public'::regnamespace and relkind in ('r', 'c') and attnum > 0 order by 1, attnum";
    }

    private List<String> liteRows(String table) {
        String columns = lite.rows("select name from pragma_table_info('" + table + "')").stream()
                .map(column -> "quote(" + Sql.quote(column) + ")")
                .collect(joining(", "));
        return lite.rows("select " + columns + " from " + table + " order by id");
    }

    @Test
    void sqliteGetsFormsThatItsOwnFunctionsUnderstand() {
        rig.also("lite", lite);
        change(
                "create table t (id int, yes bool, price numeric(8, 2), exact numeric, single float4, wide float8, day date, at timestamptz, bytes bytea)",
                "insert into t values (1, true, 10.50, 1.50, 0.1, '-0', '0044-03-15 BC', '2024-01-01 05:00:00.25+05', '\\x00ff'),"
                        + " (2, false, 9, 'NaN', 'NaN', '-Infinity', 'infinity', '10000-01-01 00:00+00', '')");
        assertThat(
                        lite.rows(
                                "select yes, quote(price), quote(exact), quote(single), atan2(wide, -1) < 0, day, at, quote(bytes) from t order by price"))
                .containsExactly(
                        "0|9|'NaN'|'NaN'|1|Infinity|+10000-01-01 00:00:00+00:00|X''",
                        "1|10.5|'1.50'|0.1|1|-0043-03-15|2024-01-01 00:00:00.25+00:00|X'00FF'");
    }

    @Test
    void rowsWithoutAKeyAreToldApartByEveryBit() {
        rig.also("lite", lite);
        change("create table t (exact numeric, wide float8)", "insert into t values (1.0, 0), (1.00, 0), (1.0, '-0')");
        change("delete from t where exact::text = '1.00'", "delete from t where wide::text = '-0'");
        assertThat(subscriber.table("t")).containsExactly("1.0|0");
        assertThat(lite.rows("select exact, atan2(wide, -1) > 0 from t")).containsExactly("1.0|1");
    }

    @Test
    void keysThatAreEqualButSpelledDifferentlyChange() {
        change(
                "create extension citext; create type mood as enum ('a'); create domain feeling as mood",
                "create table t (amount numeric, name citext, feels feeling, n int, primary key (amount, name, feels))",
                "insert into t values (1.0, 'Ash', 'a', 0)");
        change("update t set amount = 1.00", "update t set name = 'ASH'");
        change("update t set n = 1");
        assertThat(subscriber.table("t")).containsExactly("1.00|ASH|a|1");
    }

    @Test
    void aTablesRowTypeCanBeAColumns() {
        change(
                "create table address (city text, zip int)",
                "create table person (id int primary key, home address)",
                "insert into person values (1, ('Oslo', 1))");
        change("insert into person values (2, ('Bern', null))", "update person set home.zip = 7 where id = 1");
        assertSame("person");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            numeric      | numeric(6,2)  | 1.5                 | 1.505
            numeric      | int           | 7                   | 7.5
            bigint       | smallint      | 7                   | 70000
            text         | varchar(3)    | abc                 | 'abc  '
            timestamp    | timestamp(0)  | 2024-01-01 00:00:00 | 2024-01-01 00:00:00.5
            float8       | float4        | 0.5                 | 0.30000000000000004
            bigint       | float8        | 7                   | 9007199254740993""")
    void aNarrowerColumnTakesWhatItHoldsAndStopsAtTheRest(String from, String to, String fits, String doesNot) {
        subscriber.run("create table t (id int primary key, narrow " + to + ")");
        change("create table t (id int primary key, narrow " + from + ")", "insert into t values (1, '" + fits + "')");
        publisher.run("insert into t values (2, '" + fits + "')", "insert into t values (3, '" + doesNot + "')");
        rig.offprint("sync").failed("id = 3", "table t");
        assertThat(subscriber.rows("select id from t where narrow = '" + fits + "' order by 1"))
                .containsExactly("1", "2");
    }

    @Test
    void aColumnThatWouldChangeValuesIsRefused() {
        publisher.run("create table t (at timestamptz)");
        subscriber.run("create table t (at timestamp)");
        rig.offprint("sync").failed("column at", "timestamp without time zone");
    }

    @Test
    void aSqliteColumnThatWouldTurnTextIntoANumberStops() {
        lite.run("create table t (id integer primary key, code string)");
        rig.without("s").also("lite", lite);
        change("create table t (id int primary key, code text)", "insert into t values (1, 'a7')");
        publisher.run("insert into t values (2, '007')");
        rig.offprint("sync").failed("column code", "id = 2");
        assertThat(lite.table("t")).containsExactly("1|a7");
    }

    @Test
    void aTypeThatNeedsTextCanJoinWhileTheLogIsRead() {
        change("create table t (id int primary key)");
        rig.run();
        rig.await();
        publisher.run("insert into t values (1)", "create table grants (id int primary key, acl aclitem[])");
        rig.await();
        publisher.run(
                "insert into t values (2)",
                "insert into grants values (1, '{postgres=r/postgres}')",
                "update t set id = 3 where id = 1");
        rig.await();
        assertSame("t", "grants");
    }

    @Test
    void blanksThatPaddingWouldHideStop() {
        subscriber.run("create table t (id int primary key, code char(5))");
        change("create table t (id int primary key, code text)", "insert into t values (1, 'a')");
        publisher.run("insert into t values (2, 'a ')");
        rig.offprint("sync").failed("column code", "id = 2");
    }
}

package dev.offprint.testing.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.testing.Db;
import dev.offprint.testing.MysqlDb;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Scenario;
import dev.offprint.testing.SqliteDb;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshot and log agree on every type, and with the server's own text. */
class MysqlTypesTest extends Scenario<MysqlDb, MysqlDb> {
    private static final String LOOSE = "set sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+05:30'; ";

    private final Random random = new Random(5);
    private final Map<String, Supplier<String>> types = new LinkedHashMap<>();

    MysqlTypesTest() {
        super(MysqlDb::publisher, MysqlDb::subscriber);
    }

    private String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String number(int bits) {
        return any("", "-") + new BigInteger(random.nextBoolean() ? bits : 1 + random.nextInt(bits), random);
    }

    private String bytes(int longest) {
        return "x'"
                + Stream.generate(() -> any("00", "20", "5c", "0a", "09", "ff", "41"))
                        .limit(random.nextInt(longest + 1))
                        .collect(joining())
                + "'";
    }

    private String day() {
        return any(
                "0000-00-00",
                "2023-02-31",
                "1987-00-15",
                "1582-10-10",
                "2024-03-10",
                "%04d-%02d-%02d".formatted(1 + random.nextInt(9998), 1 + random.nextInt(12), 1 + random.nextInt(28)));
    }

    private String clock(int hours) {
        return "%02d:%02d:%02d.%s"
                .formatted(
                        random.nextBoolean() ? 0 : random.nextInt(hours),
                        random.nextInt(60),
                        random.nextInt(59),
                        any("0", "000001", "5", "%06d".formatted(random.nextInt(1_000_000))));
    }

    private String json(int depth) {
        return switch (random.nextInt(depth == 0 ? 5 : 8)) {
            case 0 -> "cast('" + number(62) + "' as signed)";
            case 1 -> "%se%d".formatted(any("1", "-1.5", "1.2345678901234567", "0"), random.nextInt(44) - 22);
            case 2 -> any("null", "true", "18446744073709551615", "70000", "-7");
            case 3 -> any("'é\\n\"\\\\🌍\\Z/'", "''", "repeat('x', 70000)");
            case 4 ->
                any(
                        "1.5",
                        "date '2024-01-02'",
                        "time '-10:00:01.5'",
                        "timestamp '2024-01-02 03:04:05.25'",
                        MysqlDb.isMariaDb() ? "0" : "x'00ff'");
            case 5 -> "json_object('key', " + json(depth - 1) + ", 'é', " + json(depth - 1) + ")";
            default ->
                Stream.generate(() -> json(depth - 1))
                        .limit(random.nextInt(4))
                        .collect(joining(", ", "json_array(", ")"));
        };
    }

    private void defineTypes() {
        Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64).entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(integer -> {
                    types.put(integer.getKey(), () -> number(integer.getValue()));
                    types.put(integer.getKey() + " zerofill", () -> number(integer.getValue()));
                });
        Stream.of(1, 7, 17, 64)
                .forEach(bits ->
                        types.put("bit(" + bits + ")", () -> number(bits).replace("-", "")));
        types.put("year", () -> any("0", "1901", "2155", "2000"));
        Stream.of("1,0", "9,9", "10,1", "18,9", "65,30", "30,0")
                .forEach(size ->
                        types.put("decimal(" + size + ")", () -> "'" + number(120) + "e-" + random.nextInt(40) + "'"));
        types.put("decimal(8,2) zerofill", () -> number(20) + "/100");
        Stream.of("float", "double", "float(7,3)", "double(10,2)", "double(30,5)")
                .forEach(type -> types.put(type, () -> number(60) + "e" + (random.nextInt(50) - 35)));
        types.put("double(9,2)", () -> any("1.14", "-1.14", "9.99"));
        types.put("enum('ok','😎')", () -> any("1", "2"));
        types.put("date", () -> "'" + day() + "'");
        IntStream.rangeClosed(0, 6).forEach(digits -> {
            types.put("time(" + digits + ")", () -> "'" + any("", "-") + clock(839) + "'");
            types.put("datetime(" + digits + ")", () -> "'" + day() + " " + clock(24) + "'");
            types.put(
                    "timestamp(" + digits + ")",
                    () -> any("0", "'" + (1971 + random.nextInt(66)) + "-03-10 " + clock(24) + "'"));
        });
        Stream.of(
                        "char(3)",
                        "char(100)",
                        "varchar(10)",
                        "varchar(300) character set latin1",
                        "char(9) character set utf32",
                        "tinytext",
                        "mediumtext character set utf16")
                .forEach(type -> types.put(type, () -> any("''", "' é '", "'\\0\\\\N\\t'", "'€œ'", "'NULL'")));
        Stream.of("binary(4)", "varbinary(9)", "blob", "longblob").forEach(type -> types.put(type, () -> bytes(4)));
        types.put(
                "enum('2','1','né','a''b\\\\','x,y') character set latin1", () -> Integer.toString(random.nextInt(6)));
        types.put(
                IntStream.range(0, 64).mapToObj(i -> "'m" + i + "'").collect(joining(",", "set(", ")")),
                () -> number(63).replace("-", ""));
        types.put("json", () -> "json_array(" + json(3) + ")");
        types.put("geometry", () -> any("point(1.5, -2)", "st_geomfromtext('linestring(0 0, 1 1)', 4326)"));
        if (MysqlDb.isMariaDb()) {
            types.put(
                    "uuid",
                    () -> "'"
                            + any(
                                    new UUID(
                                                    (random.nextLong() & ~0xe000L) | 0x1000L,
                                                    random.nextLong() | Long.MIN_VALUE)
                                            .toString(),
                                    "01000000-0000-4000-8000-000000000000")
                            + "'");
            types.put("year(2)", () -> any("1970", "2069", "2000"));
            types.put("inet4", () -> any("'10.0.0.0'", "'255.1.2.3'"));
            types.put(
                    "inet6",
                    () -> any(
                            "'::'",
                            "'::1'",
                            "'::ffff:1.2.3.4'",
                            "'::1.2.3.4'",
                            "'1:0:2:3:4:5:6:0'",
                            "'2001:db8::'",
                            "'1:2:3:4:5:6:7:8'"));
            types.put("varchar(400) compressed", () -> any("''", "'short'", "repeat('é', 400)"));
            types.put("blob compressed", () -> any("''", bytes(4), "repeat('x', 9000)"));
        }
    }

    private String columns(BiFunction<String, String, String> text) {
        List<String> declared = List.copyOf(types.keySet());
        return IntStream.range(0, declared.size())
                .mapToObj(i -> text.apply("c" + i, declared.get(i)))
                .collect(joining(", "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ON", "OFF"})
    void randomValuesOfEveryTypeArriveAlikeBySnapshotAndLog(String bulkLoading) {
        defineTypes();
        Db lite = own(new SqliteDb());
        rig.also("lite", lite);
        subscriber.run("set global local_infile = " + bulkLoading);
        own(() -> subscriber.run("set global local_infile = ON"));
        publisher.run(
                "create table keyed (id int primary key, " + columns((name, type) -> name + " " + type + " null") + ")",
                "create table loose like keyed",
                "alter table loose drop primary key");
        for (int id = 0; id < 70; id++) {
            publisher.run(LOOSE
                    + types.values().stream()
                            .map(value -> random.nextInt(10) == 0 ? "null" : value.get())
                            .collect(joining(", ", "insert ignore into keyed values (" + id + ", ", ")")));
        }
        change(LOOSE + "insert into loose select * from keyed");
        change(LOOSE + "insert into keyed select id + 100, " + columns((name, type) -> name)
                + " from keyed; insert into loose select * from keyed where id >= 100");
        assertThat(lite.rows("select count(*) from (select distinct id % 100, " + columns((name, type) -> name)
                        + " from keyed)"))
                .containsExactly("70");

        // Sets of rows and then single ones. Without a key, the log's rows must find the snapshot's by all their
        // values.
        change(LOOSE + "update keyed k join loose l on l.id = k.id + 1 set "
                + columns((name, type) -> "k." + name + " = l." + name) + "; delete from loose where id % 4 = 0");
        for (int id = 1; id < 24; id += 4) {
            change(LOOSE
                    + "delete from loose where id = %1$d; update loose set id = -id where id = %1$d + 1; delete from keyed where id = %1$d; insert into keyed select * from loose where id = -%1$d - 1"
                            .formatted(id));
        }
        for (String table : List.of("keyed", "loose")) {
            String query = "select id, "
                    + columns((name, type) -> type.matches("(float|double).*")
                            ? "concat(" + name + " + 0e0 + 0e0)"
                            : "hex(concat(" + name + "))")
                    + " from " + table + " order by id";
            assertThat(subscriber.rows(query)).isEqualTo(publisher.rows(query));
        }
        String texts = columns((name, type) ->
                type.matches("json|inet.|uuid|enum.*|set.*|date|time\\(0\\)|.*(char|text).*") ? name : "1");
        assertThat(lite.rows("select id, " + texts + " from keyed order by id"))
                .isEqualTo(publisher.rows(
                        "select id, " + texts.replaceAll("c\\d+", "cast($0 as char)") + " from keyed order by id"));
    }

    @Test
    void everyCharacterSetMeansWhatItMeansToTheServer() {
        Db lite = own(new SqliteDb());
        rig.also("lite", lite);
        List<String> charsets = publisher.rows(
                "select character_set_name from information_schema.character_sets where character_set_name <> 'binary' order by 1");
        String sample = "\uFEFFaZ~\\\\{é€œőЖאاΩก語表ｶ한丂ა🌍Ա";
        String values = charsets.stream()
                .map(charset -> "convert('" + sample + "' using " + charset + ")")
                .collect(joining(", "));
        change(
                LOOSE
                        + charsets.stream()
                                .map(charset -> "`" + charset + "` text character set " + charset)
                                .collect(joining(", ", "create table t (id int primary key, ", ")")),
                LOOSE + "insert into t values (1, " + values + ")");
        change(LOOSE + "insert into t values (2, " + values + ")");
        String query = "select "
                + charsets.stream()
                        .map(charset -> "hex(convert(`" + charset + "` using utf8mb4))")
                        .collect(joining(", "))
                + " from t";
        assertThat(subscriber.rows(query)).isEqualTo(publisher.rows(query));
        assertThat(lite.rows(query.replaceAll("convert\\((\\S+) using utf8mb4\\)", "$1")))
                .isEqualTo(publisher.rows(query));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "date | '0000-00-00' | text | 0000-00-00",
                "text | 'a\\0' | bytes | \\x6100",
                "text character set cp1250 | x'81' | bytes | \\xff81"
            })
    void whatPostgresCannotHoldStopsByName(String type, String literal, String override, String arrives) {
        Db strict = own(PostgresDb.subscriber());
        rig.server("sub", strict.url());
        change("create table parcel (id int primary key, label " + type + ")");
        publisher.run(LOOSE + "insert into parcel values (9, " + literal + ")");
        rig.offprint("sync").failed("column label of table parcel", "id = 9", "label: " + override);
        rig.articles(Map.of("table", "parcel", "types", Map.of("label", override)))
                .sync();
        assertThat(strict.table("parcel")).containsExactly("9|" + arrives);
    }

    @Test
    void aValueOf64MegabytesArrives() throws InterruptedException {
        publisher.run(
                "create table t (id int primary key, n int, body longblob)",
                "insert into t values (1, 0, repeat('\\\\\\tab', 16 * 1024 * 1024))");
        assertThat(rig.spawn(List.of("-Xmx1g"), "sync").waitFor() + rig.log()).startsWith("0");
        publisher.run("insert into t select 2, 0, reverse(body) from t", "update t set n = 1 where id = 1");
        assertThat(rig.spawn(List.of("-Xmx128m"), "sync").waitFor() + rig.log())
                .startsWith("1")
                .contains("a row of table t", "JAVA_OPTS");
        assertThat(rig.spawn(List.of("-Xmx1g"), "sync").waitFor() + rig.log()).startsWith("0");
        // One in a table that isn't published needs no room.
        publisher.run("create table other as select * from t where id = 1", "insert into t values (3, 3, '')");
        assertThat(rig.articles("t").spawn(List.of("-Xmx128m"), "sync").waitFor() + rig.log())
                .startsWith("0");
        assertThat(subscriber.rows("select id, n, sha2(body, 256) from t"))
                .isEqualTo(publisher.rows("select id, n, sha2(body, 256) from t"));
    }

    @Test
    void filtersMeanWhatTheyMeanToTheServerOrAreRefused() {
        publisher.run(
                "create table t (id int primary key, n tinyint, f float, padded varchar(9) collate utf8mb4_bin, loose varchar(9) collate utf8mb4_general_ci, day date, e enum('b', 'a'))");
        List<String> filters = List.of(
                "padded = 'west'",
                "cast(loose as binary) = 'west'",
                "n * 1000 > 100000 or n % 0 = 0",
                "f > 0.1",
                "day < '2000-01-01'",
                "`n` and e in ('a')",
                "n = true",
                "padded like 'west'");
        rig.articles(IntStream.range(0, filters.size())
                        .mapToObj(i -> Map.of("table", "t", "as", "f" + i, "where", filters.get(i)))
                        .toArray())
                .sync();
        change(
                LOOSE
                        + "insert into t values (1, 127, 0.1, 'west ', 'WEST', '0000-00-00', 'a'), (2, 1, 0.05, 'west', 'west', '2024-01-01', 'b'), (3, 0, null, 'WEST', 'west ', '1999-02-31', 'a')");
        IntStream.range(0, filters.size())
                .forEach(i -> assertThat(subscriber.rows("select id from f" + i))
                        .as(filters.get(i))
                        .isNotEmpty()
                        .isEqualTo(publisher.rows("select id from t where " + filters.get(i))));
        for (String refused : List.of(
                "loose = 'west'",
                "n / 2 > 0",
                "padded || 'x' = 'a'",
                "length(padded) = 4",
                "e > 'a'",
                "padded = 'a\\n'",
                "day + 1 > '2000-01-01'")) {
            rig.articles(Map.of("table", "t", "where", refused))
                    .offprint("sync")
                    .failed("filter of table t can't be used");
        }
    }
}

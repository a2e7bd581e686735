package dev.offprint.testing.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.offprint.core.Json;
import dev.offprint.core.Lifetime;
import dev.offprint.jdbc.Sql;
import dev.offprint.testing.Db;
import dev.offprint.testing.PostgresDb;
import dev.offprint.testing.Rig;
import dev.offprint.testing.Scenario;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random values of every kind go from PostgreSQL to another engine, by snapshot and by log, and are copied back from there. */
class RoundTripTest extends Scenario<PostgresDb, PostgresDb> {
    private static final int ROWS = 120;

    private final Random random = new Random(11);
    private final Map<String, Supplier<String>> types = new LinkedHashMap<>();

    RoundTripTest() {
        super(PostgresDb::publisher, PostgresDb::subscriber);
        types.put("boolean", () -> Boolean.toString(random.nextBoolean()));
        types.put("smallint", () -> Long.toString(extreme(Short.SIZE)));
        types.put("integer", () -> Long.toString(extreme(Integer.SIZE)));
        types.put("bigint", () -> Long.toString(extreme(Long.SIZE)));
        types.put("numeric(12,2)", () -> decimal(39, 2));
        types.put("numeric(30,10)", () -> decimal(99, 10));
        types.put("numeric(80,40)", () -> decimal(260, 40));
        types.put("numeric(5,-2)", () -> decimal(16, -2));
        types.put("numeric", () -> decimal(40, random.nextInt(12)));
        types.put(
                "real", () -> Float.toString((float) (random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30))));
        types.put(
                "double precision",
                () -> Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(580) - 290)));
        types.put("text", () -> text(random.nextInt(20) == 0 ? 40_000 : 30));
        types.put("varchar(8)", () -> text(8));
        types.put("char(5)", () -> text(5));
        types.put("bytea", () -> "\\x" + HexFormat.of().formatHex(bytes()));
        types.put("date", () -> day().toString());
        types.put("time", () -> clock().toString());
        types.put("timestamp", () -> day().atTime(clock()).toString());
        types.put("timestamp(2)", () -> day().atTime(clock()).toString());
        types.put("timestamptz", () -> day().atTime(clock()) + "+05:45");
        types.put("interval", () -> random.nextInt(30) - 15 + " months " + random.nextInt(99_999) + " seconds");
        types.put("uuid", () -> new UUID(random.nextLong(), random.nextLong()).toString());
        types.put("jsonb", () -> Json.write(Map.of("n", new BigDecimal(decimal(99, 10)), "s", text(9))));
        types.put("integer[]", () -> "{" + random.nextInt() + ",NULL}");
        types.put("mood", () -> List.of("sad", "Sad", "1", "").get(random.nextInt(4)));
    }

    private long extreme(int bits) {
        return List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, random.nextLong(), random.nextLong())
                        .get(random.nextInt(5))
                >> (Long.SIZE - bits);
    }

    private String decimal(int bits, int scale) {
        return (random.nextBoolean() ? "-" : "")
                + new BigDecimal(new BigInteger(1 + random.nextInt(bits), random), scale).toPlainString();
    }

    private String text(int longest) {
        int[] alphabet = "aA é߷語🌍\\'\"\t\r\n%_?N0".codePoints().toArray();
        int[] characters = random.ints(random.nextInt(longest + 1), 0, alphabet.length)
                .map(i -> alphabet[i])
                .toArray();
        return new String(characters, 0, characters.length);
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(20) == 0 ? 70_000 : random.nextInt(9)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Among them one that this JVM's zone lacks an hour of. */
    private LocalDate day() {
        return random.nextInt(6) == 0
                ? LocalDate.of(2024, 3, 10)
                : LocalDate.of(2, 1, 1).plusDays(random.nextInt(3_650_000));
    }

    private LocalTime clock() {
        return random.nextInt(4) == 0
                ? LocalTime.of(2, 30)
                : LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
    }

    private String each(BiFunction<Integer, String, String> text) {
        List<String> names = List.copyOf(types.keySet());
        return IntStream.range(0, names.size())
                .mapToObj(i -> text.apply(i, names.get(i)))
                .collect(joining(", "));
    }

    private void insert(int from, int to) {
        try (Sql sql = publisher.connect()) {
            for (int id = from; id < to; id++) {
                sql.update(
                        "insert into keyed values (" + id + ", " + each((i, type) -> "?::text::" + type) + ")",
                        types.values().stream()
                                .map(value -> random.nextInt(12) == 0 ? null : value.get())
                                .toArray());
            }
            sql.execute("insert into loose select * from keyed where id >= " + from);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "sqlite", "duckdb", "h2", "derby", "hsqldb"})
    void valuesComeBackAsTheyWere(String engine) {
        Db between = own(Subscribers.of(engine));
        rig.server("sub", between.url());
        publisher.run(
                "create type mood as enum ('sad', 'Sad', '1', '')",
                "create table keyed (id int primary key, " + each((i, type) -> "c" + i + " " + type) + ")",
                "create table loose (like keyed)");
        insert(0, ROWS);
        rig.sync();
        insert(ROWS, 2 * ROWS);
        rig.sync();
        // A set of rows and then single ones, which without a key are found by all their values.
        change(
                "update keyed k set (" + each((i, type) -> "c" + i) + ") = (select " + each((i, type) -> "c" + i)
                        + " from loose where id = k.id + 1) where id % 3 = 0",
                "delete from loose where id % 4 = 1");
        insert(2 * ROWS, 2 * ROWS + 2);
        change(
                "delete from loose where id in (2, 202)",
                "update keyed set (c11, c14, c17) = (c11 || 'x', c14 || 'x', null) where id = 7");

        Rig.execute(
                        new Lifetime(),
                        "copy",
                        engine.equals("duckdb") ? "jdbc:" + between.url() : between.url(),
                        subscriber.url())
                .succeeded();
        subscriber.run("create type mood as enum ('sad', 'Sad', '1', '')");
        for (String table : List.of("keyed", "loose")) {
            List<String> names = List.copyOf(types.keySet());
            for (int i = 0; i < names.size(); i++) {
                String value = "c" + i + "::text::" + names.get(i);
                String query = "select id, " + (names.get(i).equals("numeric") ? "trim_scale(" + value + ")" : value)
                        + " from " + table + " order by id";
                assertThat(subscriber.rows(query)).as(query).isEqualTo(publisher.rows(query));
            }
        }
    }
}

package dev.offprint.testing.conformance;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Random transactions on few keys, so that changes meet: tables with one key, a composite key, a second key and none. */
final class History {
    static final List<String> SCHEMA = List.of(
            "create table plain (id int primary key, n int, body text)",
            "create table pair (note text, b varchar(10) not null, a int not null, primary key (a, b))",
            "create table ticket (id int primary key, seat int not null unique)",
            "create table heap (mark varchar(10), n int)");

    static final String[] TABLES = {"plain", "pair", "ticket", "heap"};

    private static final int KEYS = 12;

    private final Random random;

    History(long seed) {
        random = new Random(seed);
    }

    String transaction() {
        return Stream.generate(this::statement)
                .limit(1 + random.nextInt(6))
                .collect(joining("; ", "begin; ", random.nextInt(10) == 0 ? "; rollback" : "; commit"));
    }

    private String statement() {
        int one = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        String statement = switch (random.nextInt(17)) {
            case 0, 1 ->
                "insert into plain select %1$d, %2$d, " + body()
                        + " where not exists (select 1 from plain where id = %1$d)";
            case 2 -> "update plain set n = %2$d where id <= %1$d";
            case 3 -> "update plain set body = " + body() + " where id = %1$d";
            case 4 -> "update plain set id = %2$d where id = %1$d and not exists (select 1 from plain where id = %2$d)";
            case 5 -> random.nextInt(30) == 0 ? "truncate plain" : "delete from plain where id = %1$d";
            case 6 ->
                "insert into pair select null, 'k%2$d', %1$d where not exists (select 1 from pair where a = %1$d and b = 'k%2$d')";
            case 7 -> "update pair set note = 'n%2$d' where a = %1$d";
            case 8 -> "update pair set a = %2$d where a = %1$d and not exists (select 1 from pair where a = %2$d)";
            case 9 -> "delete from pair where b = 'k%1$d' and a < %2$d";
            case 10 ->
                "insert into ticket select %1$d, %2$d where not exists (select 1 from ticket where id = %1$d or seat = %2$d)";
            case 11 ->
                "update ticket set seat = %2$d where id = %1$d and not exists (select 1 from ticket where seat = %2$d)";
            case 12 -> "delete from ticket where seat = %1$d";
            case 13, 14 ->
                "insert into heap values ('m%1$d', nullif(%2$d, 0)), ('m%1$d', nullif(%2$d, 0)), (null, %2$d)";
            case 15 -> "update heap set n = %2$d where mark = 'm%1$d' or n = %1$d";
            default -> "delete from heap where n = %1$d or mark = 'm%2$d'";
        };
        return statement.formatted(one, other);
    }

    /** Some too large and too random to stay in their row, so that an update can leave them out of the log. */
    private String body() {
        byte[] bytes = new byte[random.nextBoolean() ? random.nextInt(3) : 4000];
        random.nextBytes(bytes);
        return random.nextInt(8) == 0 ? "null" : "'" + HexFormat.of().formatHex(bytes) + "'";
    }
}

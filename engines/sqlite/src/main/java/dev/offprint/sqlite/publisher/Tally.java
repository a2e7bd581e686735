package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.jdbc.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * A table's count of rows, and checksums of its last columns. The log keeps them up to date, so they show what no trigger
 * saw: rows that REPLACE removed under a new index, and a column that was dropped and added again.
 */
record Tally(long rows, List<Sum> sums) {
    /** A column with more values than this has no checksum, since a row that wasn't written is likely to vouch for it. */
    private static final int MOST_SUMMED = 20_000;

    /** Of the values of a column that aren't its blank. */
    record Sum(int slot, Blank blank, long filled, long hash) {
        Sum cleared() {
            return new Sum(slot, blank, 0, 0);
        }
    }

    static Tally of(Sql sql, Schema schema) {
        String table = Sql.quote(schema.name());
        Set<String> fixed = schema.fixed();
        List<Sum> sums = new ArrayList<>();
        // A column is added at the end, so one that has stayed vouches for all before it.
        for (int slot = schema.attributes().size() - 1; slot >= 0; slot--) {
            Schema.Attribute column = schema.attributes().get(slot);
            if (fixed.contains(column.name())) {
                break;
            }
            if (column.generation() == null) {
                Blank blank = Blank.of(sql, column).orElse(Blank.NULL);
                if (sql.exists("select 1 from %s where %s limit 1 offset %d"
                        .formatted(table, blank.differs(schema.quoted(slot)), MOST_SUMMED))) {
                    break;
                }
                sums.add(new Sum(slot, blank, 0, 0));
            }
        }
        return new Tally(
                sql.number("select count(*) from " + table),
                add(sql, sums, salt(schema), schema::quoted, "1", table + " where 1"));
    }

    /** The slots that tie a value to its row. */
    static List<Integer> salt(Schema schema) {
        List<Integer> key = schema.primaryKey().stream().map(schema::slot).toList();
        return key.isEmpty() ? List.of(0) : key;
    }

    Optional<Sum> sum(int slot) {
        return sums.stream().filter(sum -> sum.slot() == slot).findFirst();
    }

    /** After some entries of its table, given as the log and a condition. */
    Tally after(Sql sql, Schema schema, String entries) {
        String sign = "iif(op in ('I', 'U'), 1, -1)";
        List<Sum> added = add(sql, sums, salt(schema), LogTable::slot, sign, entries);
        return new Tally(
                rows + sql.number("select coalesce(sum(" + sign + "), 0) from " + entries),
                added.stream().takeWhile(sum -> sum.filled() <= MOST_SUMMED).toList());
    }

    /**
     * Adds rows to sums.
     *
     * @param values the SQL for each slot
     * @param from a table and a condition
     */
    static List<Sum> add(
            Sql sql, List<Sum> sums, List<Integer> salt, IntFunction<String> values, String sign, String from) {
        if (sums.isEmpty()) {
            return sums;
        }
        IntFunction<String> typed = slot -> "typeof(%s) || ifnull(%1$s, '')".formatted(values.apply(slot));
        Function<Sum, String> filled = sum -> sum.blank().differs(values.apply(sum.slot()));
        long[] counts = sums.stream().mapToLong(Sum::filled).toArray();
        long[] hashes = sums.stream().mapToLong(Sum::hash).toArray();
        sql.each(
                "select %s, %s, %s from %s and (%s)"
                        .formatted(
                                sign,
                                salt.stream().map(typed::apply).collect(joining(" || ")),
                                sums.stream()
                                        .map(sum -> "iif(%s, %s, null)"
                                                .formatted(filled.apply(sum), typed.apply(sum.slot())))
                                        .collect(joining(", ")),
                                from,
                                sums.stream().map(filled).collect(joining(" or "))),
                statement -> {},
                row -> {
                    long weight = row.getLong(1);
                    long owner = crc(row.getBytes(2)) << Integer.SIZE;
                    for (int i = 0; i < counts.length; i++) {
                        byte[] value = row.getBytes(3 + i);
                        if (value != null) {
                            counts[i] += weight;
                            // Scrambled, or two values could trade rows unseen.
                            hashes[i] += weight * new SplittableRandom(owner | crc(value)).nextLong();
                        }
                    }
                    return true;
                });
        return IntStream.range(0, sums.size())
                .mapToObj(i -> new Sum(sums.get(i).slot(), sums.get(i).blank(), counts[i], hashes[i]))
                .toList();
    }

    private static long crc(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }
}

package dev.offprint.sqlite.publisher;

import static java.util.stream.Collectors.joining;

import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A store's log in the publisher's file. An entry's number is its place, and its random nonce tells it from one that a
 * restored file would write under the same number. The last entry that was read always stays, so no number is used twice.
 *
 * <pre>
 * I, D   a row that was inserted or deleted
 * O, U   the old and the new row of an update
 * R, E   the start, with its route, and the end of a transaction that Offprint applied
 * A      the {@link Notice} in v0
 * S      the table named in v0 is stale, for the cause in v1
 * M      nothing
 * </pre>
 */
public record LogTable(String prefix) {
    private static final String PATTERN = "offprint_[0-9a-f]*_log";
    private static final int LEAST_SLOTS = 2;
    private static final int TRIMMED_AT_ONCE = 5000;

    static String prefix(String storeId) {
        return "offprint_" + storeId + "_";
    }

    /** The logs of every store that reads this file. */
    public static List<LogTable> all(Sql sql) {
        return sql
                .strings("select name from sqlite_schema where type = 'table' and name glob '" + PATTERN + "'")
                .stream()
                .filter(name -> name.matches("\\w+"))
                .map(name -> new LogTable(name.substring(0, name.length() - "log".length())))
                .toList();
    }

    static String slot(int number) {
        return "v" + number;
    }

    String name() {
        return prefix + "log";
    }

    /** The rows that statements under way may change; see {@link Triggers}. */
    String held() {
        return prefix + "held";
    }

    boolean exists(Sql sql) {
        return SqliteFile.hasTable(sql, name());
    }

    /** The statements that give it room for rows of so many columns. */
    List<String> widening(Sql sql, int columns) {
        List<String> statements = new ArrayList<>();
        int slots = exists(sql)
                ? (int) sql.number("select count(*) from pragma_table_info(?) where name glob 'v*'", name())
                : 0;
        if (slots == 0) {
            slots = Math.max(LEAST_SLOTS, columns);
            String all = IntStream.range(0, slots).mapToObj(LogTable::slot).collect(joining(", "));
            statements.add(
                    "CREATE TABLE %s (seq integer primary key, nonce default (random()), at default (julianday('now')), source, op, lacks, %s)"
                            .formatted(name(), all));
            statements.add("CREATE TABLE %s (source, uses, collides, at, row, %s)".formatted(held(), all));
        }
        for (int i = slots; i < columns; i++) {
            statements.add("ALTER TABLE " + name() + " ADD " + slot(i));
            statements.add("ALTER TABLE " + held() + " ADD " + slot(i));
        }
        return statements;
    }

    long end(Sql sql) {
        return sql.number("select coalesce(max(seq), 0) from " + name());
    }

    Optional<String> nonce(Sql sql, long place) {
        return sql.strings("select nonce from " + name() + " where seq = ?", place).stream()
                .findFirst();
    }

    void note(Sql sql, char op, String first, String second) {
        sql.update("insert into " + name() + " (op, v0, v1) values (?, ?, ?)", String.valueOf(op), first, second);
    }

    /** Says that the entries up to {@link #endRoute} have passed these servers. */
    public void beginRoute(Sql sql, List<String> route) {
        // A place at which what precedes can commit, outside the route.
        note(sql, 'M', "", "");
        note(sql, 'R', String.join("\n", route), "");
    }

    public void endRoute(Sql sql) {
        note(sql, 'E', "", "");
    }

    /** A place, or the end of the routed transaction that begins right after it. */
    long pastRoute(Sql sql, long place) {
        return sql.exists("select 1 from " + name() + " where seq = ? and op = 'R'", place + 1)
                ? sql.number("select min(seq) from " + name() + " where seq > ? and op = 'E'", place)
                : place;
    }

    /** Deletes some of what was read, in a transaction short enough for the file's own writers. Returns whether all has gone. */
    boolean trim(Sql sql, long read) {
        long until = Math.min(read, sql.number("select min(seq) from " + name()) + TRIMMED_AT_ONCE);
        sql.execute("begin immediate");
        sql.update("delete from " + name() + " where seq < ?", until);
        sql.update("delete from " + held());
        sql.update(
                "replace into %1$s (seq, nonce, op) select seq, nonce, 'M' from %1$s where seq = ?".formatted(name()),
                until);
        sql.execute("commit");
        return until == read;
    }
}

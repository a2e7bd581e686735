package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toSet;

import dev.offprint.jdbc.Sql;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The transactions whose work a look at the catalog can see. The log gives a commit before other sessions see it: for a moment,
 * or until a synchronous standby has it.
 *
 * @param next the first number after all that have ended
 * @param running those before it that haven't
 */
record Sight(long next, Set<Integer> running) {
    static final Sight NONE = new Sight(0, Set.of());

    private static final Pattern SEPARATOR = Pattern.compile("[:,]");

    static Sight take(Sql sql) {
        List<Long> numbers = SEPARATOR
                .splitAsStream(sql.string("select pg_current_snapshot()::text"))
                .map(Long::valueOf)
                .toList();
        return new Sight(
                numbers.get(1), numbers.stream().skip(2).map(Long::intValue).collect(toSet()));
    }

    /** The log's numbers wrap around. */
    boolean shows(int transaction) {
        return next != 0 && transaction - (int) next < 0 && !running.contains(transaction);
    }

    /** Whether a transaction has made or altered a table, and others can't see that yet. */
    static boolean hidesSchemaChange(Sql sql, int transaction) {
        return !take(sql).shows(transaction) && sql.exists("""
                select from pg_locks own join pg_locks other using (virtualtransaction)
                where own.transactionid::text = ? and own.mode = 'ExclusiveLock' and other.mode = 'AccessExclusiveLock'""", Integer.toUnsignedString(transaction));
    }
}

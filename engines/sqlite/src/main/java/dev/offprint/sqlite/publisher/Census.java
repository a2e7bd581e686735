package dev.offprint.sqlite.publisher;

import dev.offprint.core.store.Shelf;
import dev.offprint.jdbc.Sql;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Checks the log against the tables' counts of rows whenever the file's schema has changed. A unique index may have come
 * and gone since the last look, and REPLACE then removed rows that no trigger saw. Safe for any thread.
 */
final class Census {
    /** How many rows each source had at a place, and the version of the schema that was last checked. */
    record Counts(long place, long version, Map<Long, Long> rows) {}

    private final LogTable log;
    private final Shelf<Counts> shelf;

    Census(LogTable log, Shelf<Counts> shelf) {
        this.log = log;
        this.shelf = shelf;
    }

    private Counts counts() {
        return shelf.get("").orElse(new Counts(0, -1, Map.of()));
    }

    private Map<Long, Long> growth(Sql sql, long after, long through) {
        Map<Long, Long> growth = new HashMap<>();
        sql.list(
                "select source, sum(op = 'I') - sum(op = 'D') from " + log.name()
                        + " where seq > ? and seq <= ? and source is not null group by 1",
                row -> growth.put(row.getLong(1), row.getLong(2)),
                after,
                through);
        return growth;
    }

    /** Takes in the entries that are about to be deleted. */
    synchronized void advance(Sql sql, long through) {
        Counts counts = counts();
        if (through > counts.place()) {
            Map<Long, Long> rows = new HashMap<>(counts.rows());
            growth(sql, counts.place(), through)
                    .forEach((source, more) -> rows.computeIfPresent(source, (same, before) -> before + more));
            shelf.put("", new Counts(through, counts.version(), rows));
        }
    }

    /** Reports each table whose count isn't what the log makes it, and counts those that it doesn't know yet. */
    synchronized void check(Sql sql, Map<String, Long> sources, Consumer<String> stale) {
        Counts counts = counts();
        sql.execute("begin");
        long version = sql.number("pragma schema_version");
        if (log.exists(sql)
                && (version != counts.version() || !counts.rows().keySet().containsAll(sources.values()))) {
            Map<Long, Long> growth = growth(sql, counts.place(), Long.MAX_VALUE);
            Map<Long, Long> rows = new HashMap<>();
            sources.forEach((table, source) -> {
                if (sql.exists("select 1 from sqlite_schema where type = 'table' and name = ?", table)) {
                    long before =
                            sql.number("select count(*) from " + Sql.quote(table)) - growth.getOrDefault(source, 0L);
                    if (before != counts.rows().getOrDefault(source, before)) {
                        stale.accept(table);
                    }
                    rows.put(source, before);
                }
            });
            shelf.put("", new Counts(counts.place(), version, rows));
        }
        sql.execute("commit");
    }

    synchronized void forget() {
        shelf.remove("");
    }
}

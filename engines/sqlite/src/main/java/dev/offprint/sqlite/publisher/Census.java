package dev.offprint.sqlite.publisher;

import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.SqliteFile;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** What is known of the captured tables, in the store's catalog. Its user guards it against other threads. */
final class Census {
    /** The log has no index, which its writers would pay for. For more tables than this, a temporary one is made. */
    private static final int MOST_SCANS = 8;

    /** A captured table. Its tally is taken soon after its triggers were made. */
    record Entry(long source, @Nullable Tally tally) {}

    /**
     * The tables by their names.
     *
     * @param place up to which the tallies go. Every entry so far was written under the tables' descriptions
     * @param version that of the file's schema when it last matched them
     */
    record State(long place, long version, Map<String, Entry> tables) {
        static final State EMPTY = new State(0, -1, Map.of());

        State with(Map<String, Entry> others) {
            return new State(place, version, others);
        }

        State at(long other) {
            return new State(place, other, tables);
        }
    }

    /** The store and the file can't commit together, so a proposed state holds if the log has this nonce at its place. */
    record Page(State state, @Nullable State proposed, String nonce) {}

    private final LogTable log;
    private final Shelf<Page> pages;

    /** What the entries of each source hold. It outlives a change to the table, for the entries from before. */
    private final Shelf<Schema> sources;

    Census(LogTable log, Catalog notes) {
        this.log = log;
        pages = notes.shelf("census", Page.class);
        sources = notes.shelf("source/", Schema.class);
    }

    Optional<Schema> schema(long source) {
        return sources.get(Long.toString(source));
    }

    Entry enter(Schema schema) {
        sources.put(Long.toString(schema.source()), schema);
        return new Entry(schema.source(), null);
    }

    State state(Sql sql) {
        Page page = pages.get("").orElse(null);
        if (page == null || !log.exists(sql)) {
            return State.EMPTY;
        }
        State proposed = page.proposed();
        return proposed != null && log.nonce(sql, proposed.place()).equals(Optional.of(page.nonce()))
                ? proposed
                : page.state();
    }

    void put(State state) {
        pages.put("", new Page(state, null, ""));
    }

    /** Commits the file's transaction, and with it a state. */
    void commit(Sql sql, State before, State after) {
        log.note(sql, 'M', "", "");
        State next = advance(sql, after, log.end(sql)).at(SqliteFile.schemaVersion(sql));
        pages.put("", new Page(before, next, log.nonce(sql, next.place()).orElseThrow()));
        sql.execute("commit");
        put(next);
    }

    /** Takes entries into the tallies. */
    State advance(Sql sql, State state, long through) {
        if (through <= state.place()) {
            return state;
        }
        Set<Long> written = Set.copyOf(sql.list(
                "select distinct source from " + log.name() + " where seq > ? and seq <= ? and source is not null",
                row -> row.getLong(1),
                state.place(),
                through));
        if (written.size() <= MOST_SCANS) {
            return tallied(
                    sql, state, through, written, source -> new Window(log, source, state.place(), through).entries());
        }
        sql.execute("create temp table offprint_places (source, seq, primary key (source, seq)) without rowid");
        try {
            sql.update(
                    "insert into temp.offprint_places select source, seq from " + log.name()
                            + " where seq > ? and seq <= ? and source is not null",
                    state.place(),
                    through);
            return tallied(
                    sql,
                    state,
                    through,
                    written,
                    source -> log.name() + " where seq in (select seq from temp.offprint_places where source = "
                            + source + ")");
        } finally {
            sql.execute("drop table if exists temp.offprint_places");
        }
    }

    private State tallied(Sql sql, State state, long through, Set<Long> written, LongFunction<String> entries) {
        Map<String, Entry> tables = new TreeMap<>(state.tables());
        tables.replaceAll((name, entry) -> {
            Tally tally = entry.tally();
            long source = entry.source();
            return tally == null || !written.contains(source)
                    ? entry
                    : new Entry(source, tally.after(sql, schema(source).orElseThrow(), entries.apply(source)));
        });
        return new State(through, state.version(), tables);
    }

    void forget() {
        pages.remove("");
        sources.all().keySet().forEach(sources::remove);
    }
}

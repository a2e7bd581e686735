package dev.offprint.postgres.publisher;

import dev.offprint.core.Ids;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** A {@link Marker}'s life: it is put into the log, met by the log reader, and forgotten once the log is released past it. */
final class Markers {
    static final String PREFIX = "offprint.marker";

    private final Control control;
    private final WatchedTables tables;

    Markers(Control control, WatchedTables tables) {
        this.control = control;
        this.tables = tables;
    }

    static long emit(Sql sql, String token) {
        return Slots.place(sql.string("select pg_logical_emit_message(true, ?, ?::text)", PREFIX, token));
    }

    /** The message counts only once the result is saved. After a crash before that, the difference is found again. */
    static Watched mark(Sql sql, Watched table, Marker.Difference difference) {
        return table.marked(put(sql, difference, table.relation().attributes()));
    }

    private static Marker put(Sql sql, Marker.Difference difference, List<Relation.Attribute> before) {
        String token = Ids.random();
        long place = emit(sql, token);
        long end = Slots.place(sql.string("select pg_current_wal_insert_lsn()"));
        return new Marker(token, place, end, timeline(sql), false, difference, before);
    }

    private static String timeline(Sql sql) {
        return sql.string("select left(pg_walfile_name(pg_current_wal_insert_lsn()), 8)");
    }

    /** For the log reader, as it meets a token. */
    Optional<Change> meet(String token) {
        synchronized (tables) {
            for (Watched table : tables.all()) {
                for (Marker marker : table.markers()) {
                    if (marker.token().equals(token)) {
                        takeAsGiven(table, marker::equals);
                        return Optional.of(marker.change(table.relation().name()));
                    }
                }
            }
            return Optional.empty();
        }
    }

    /** A log that begins at a place has no markers from before it, and its snapshots need none. */
    void startAt(long place) {
        synchronized (tables) {
            tables.all().forEach(table -> takeAsGiven(table, marker -> marker.place() < place));
        }
    }

    private void takeAsGiven(Watched table, Predicate<Marker> which) {
        if (table.markers().stream().anyMatch(which)) {
            tables.save(table.withMarkers(marker -> which.test(marker) ? marker.asGiven() : marker));
        }
    }

    /** Forgets the markers that the log won't give again, and replaces those that it has lost, since no look would find theirs again. */
    void settle(LongSupplier releasedUpTo) {
        synchronized (tables) {
            List<Watched> marked = tables.all().stream()
                    .filter(table -> !table.markers().isEmpty())
                    .toList();
            if (marked.isEmpty()) {
                return;
            }
            long released = releasedUpTo.getAsLong();
            String timeline = control.get(Markers::timeline);
            Predicate<Marker> missing = marker -> marker.isMissing(released, timeline);
            for (Watched table : marked) {
                if (table.markers().stream().anyMatch(missing)) {
                    tables.save(control.get(
                            sql -> table.withMarkers(marker -> missing.test(marker) ? again(sql, marker) : marker)));
                } else if (table.markers().stream().allMatch(marker -> marker.end() <= released)) {
                    if (table.isRetired()) {
                        tables.forget(table);
                    } else {
                        tables.save(table.unmarked());
                    }
                }
            }
        }
    }

    /** Rows and later descriptions may have passed meanwhile, so a description can't be followed in place any more. */
    private static Marker again(Sql sql, Marker missing) {
        return put(
                sql,
                missing.difference() instanceof Marker.Described
                        ? new Marker.Lost("it was altered just before a failover")
                        : missing.difference(),
                missing.before());
    }

    /** Whether the log reader has yet to meet one. */
    boolean anyIsAhead() {
        synchronized (tables) {
            return tables.all().stream()
                    .flatMap(table -> table.markers().stream())
                    .anyMatch(marker -> !marker.given());
        }
    }

    /** Whether one after a place would have one of these tables copied again. */
    boolean hasLossAfter(long place, Collection<Name> names) {
        synchronized (tables) {
            return tables.all().stream()
                    .filter(table -> table.loss(place).isPresent() || (table.isRetired() && table.retiredAt() > place))
                    .anyMatch(table -> names.contains(table.relation().name()));
        }
    }
}

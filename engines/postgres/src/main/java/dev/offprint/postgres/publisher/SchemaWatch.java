package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.Ids;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.Shelf;
import dev.offprint.jdbc.Control;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Descriptions;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.Relations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices what the log doesn't show. {@code pgoutput} describes a table only before its next row, and says nothing of a
 * rewrite, an attached partition or a dropped table. So the captured tables are compared with what the catalog said last,
 * and each difference is put into the log as a {@link Marker}, which reaches the subscriptions in order with the rows.
 *
 * <p>A marker comes later than its change. Where the {@link Describer} has said the same at the right place, it only confirms
 * that, and mends what two statements that ran side by side have left out of each other's descriptions.
 */
final class SchemaWatch {
    static final String MARKER_PREFIX = "offprint.marker";

    private static final Duration JUST_DONE = Duration.ofSeconds(1);

    private final Control control;
    private final Function<Sql, String> publication;
    private final Shelf<Watched> shelf;
    private final Map<String, Watched> tables = new LinkedHashMap<>();
    private final Map<Long, Set<String>> byMember = new HashMap<>();
    private final Map<String, Long> lookedAt = new HashMap<>();

    /** The tables whose enums may get labels with nothing in the log to say so. */
    private final Set<String> labelled = ConcurrentHashMap.newKeySet();

    private long allLookedAt;
    private Instant lastLook = Instant.EPOCH;
    private long labelsLookedAt;
    private String lastLabels = "";
    private String lastSnapshot = "";
    private final AtomicLong version = new AtomicLong();
    private List<Demand> unfit = List.of();

    SchemaWatch(Control control, Function<Sql, String> publication, Catalog notes) {
        this.control = control;
        this.publication = publication;
        shelf = notes.shelf("table/", Watched.class);
        shelf.all().values().forEach(this::remember);
    }

    static long emit(Sql sql, String token) {
        return Slots.place(sql.string("select pg_logical_emit_message(true, ?, ?::text)", MARKER_PREFIX, token));
    }

    /** Changes whenever what is known of a table does. */
    long version() {
        return version.get();
    }

    synchronized void add(Collection<Demand> demands) {
        lookAtAll();
        control.run(sql -> {
            String state = Describer.state(sql);
            List<Wanted> all = Wanted.of(sql, demands, publication.apply(sql));
            Map<Name, Table> described = Descriptions.of(
                            sql, all.stream().map(Wanted::relation).toList())
                    .stream()
                    .collect(toMap(Table::name, table -> table));
            for (Wanted wanted : all) {
                Relation relation = wanted.relation();
                Table description = described.get(relation.name());
                if (description == null) {
                    throw ReplicationException.busy(
                            "table " + relation.name() + " was dropped or renamed as its capture began");
                }
                Watched fresh = new Watched(
                        relation, description, stateFor(relation, state), wanted.oldRows(), List.of(), List.of());
                Watched known = tables.get(fresh.key());
                if (known == null || known.isRetired()) {
                    save(fresh);
                } else if (!isCovered(known.relation()) || (wanted.oldRows() && !known.oldRows())) {
                    Watched covered = isCovered(known.relation())
                            ? known
                            : known.seenAs(relation, description, fresh.describer());
                    save(wanted.oldRows() ? covered.withOldRows() : covered);
                }
            }
        });
    }

    /** A partition isn't described, since altering its root would then describe them all. */
    private static String stateFor(Relation relation, String state) {
        return relation.partition() ? "" : state;
    }

    /** Whether a look would find a difference, or has found one that the reader hasn't met. It changes nothing. */
    synchronized boolean differs() {
        if (tables.values().stream().flatMap(table -> table.markers().stream()).anyMatch(marker -> !marker.given())) {
            return true;
        }
        List<Relation> known = tables.values().stream()
                .filter(table -> !table.isRetired())
                .map(Watched::relation)
                .toList();
        return control.get(sql -> {
            Map<Long, Relation> current = current(sql, known.stream());
            return known.stream().anyMatch(old -> {
                Relation now = current.get(old.oid());
                return now == null
                        || !now.isDefinedLike(old)
                        || new RelationDiff(sql, old, now).loss(false).isPresent();
            });
        });
    }

    private Map<Long, Relation> current(Sql sql, Stream<Relation> known) {
        return Relations.read(sql, known.map(Relation::oid).toList(), publication.apply(sql)).stream()
                .collect(toMap(Relation::oid, relation -> relation));
    }

    synchronized void keepOnly(Collection<Name> names) {
        Set<Name> kept = new HashSet<>(names);
        List.copyOf(tables.values()).stream()
                .filter(table -> !kept.contains(table.relation().name()))
                .forEach(this::forget);
    }

    /** A log that begins at a place has no markers from before it, and its snapshots need none. */
    synchronized void startAt(long place) {
        takeAsGiven(marker -> marker.place() < place);
    }

    private void takeAsGiven(Predicate<Marker> which) {
        List.copyOf(tables.values()).stream()
                .filter(table -> table.markers().stream().anyMatch(which))
                .forEach(table -> save(table.withMarkers(marker -> which.test(marker) ? marker.asGiven() : marker)));
    }

    /** Forgets the markers that the log won't give again, and replaces those that it has lost, since no look would find theirs again. */
    synchronized void settle(ToLongFunction<Sql> slot) {
        if (tables.values().stream().allMatch(table -> table.markers().isEmpty())) {
            return;
        }
        long released = control.get(slot::applyAsLong);
        String timeline = control.get(SchemaWatch::timeline);
        Predicate<Marker> missing = marker -> marker.isMissing(released, timeline);
        for (Watched table : List.copyOf(tables.values())) {
            if (table.markers().stream().anyMatch(missing)) {
                save(control.get(
                        sql -> table.withMarkers(marker -> missing.test(marker) ? again(sql, marker) : marker)));
            } else if (!table.markers().isEmpty()
                    && table.markers().stream().allMatch(marker -> marker.end() <= released)) {
                if (table.isRetired()) {
                    forget(table);
                } else {
                    save(table.unmarked());
                }
            }
        }
    }

    /** Returns the tables that lack a replica identity, or have a partition that the publication doesn't cover. */
    synchronized List<Demand> lookAtAll() {
        control.run(sql -> {
            long place = now(sql);
            // No transaction has ended since the last look, so the catalog is the same.
            String snapshot = sql.string("select pg_current_snapshot()::text");
            if (!snapshot.equals(lastSnapshot)) {
                unfit = look(sql, List.copyOf(tables.values()));
                lastSnapshot = snapshot;
            }
            allLookedAt = place;
        });
        lastLook = Instant.now();
        return unfit;
    }

    /** Spares a backlog a look for each table. A commit that is newer than the last look has one taken in any case. */
    synchronized void lookUnlessJustDone() {
        if (Duration.between(lastLook, Instant.now()).abs().compareTo(JUST_DONE) > 0) {
            lookAtAll();
        }
    }

    /** Looks again at the tables with enums that nothing describes, if any label has changed by this commit. */
    void lookAtLabels(long commit) {
        if (labelled.isEmpty()) {
            return;
        }
        synchronized (this) {
            if (commit >= Math.max(allLookedAt, labelsLookedAt)) {
                control.run(sql -> {
                    long place = now(sql);
                    String labels =
                            sql.string("select count(*) || ' ' || coalesce(sum(xmin::text::int8), 0) from pg_enum");
                    if (!labels.equals(lastLabels)) {
                        look(sql, labelled.stream().map(tables::get).toList());
                    }
                    lastLabels = labels;
                    labelsLookedAt = place;
                });
            }
        }
    }

    /** The tables that something is or holds rows of, looked at no earlier than the commit that the log is giving. */
    synchronized List<Watched> tablesOf(long member, long commit) {
        if (commit >= allLookedAt) {
            List<Watched> known = tablesOf(member);
            if (known.isEmpty()) {
                lookAtAll();
            } else if (known.stream().anyMatch(table -> commit >= lookedAt.getOrDefault(table.key(), 0L))) {
                control.run(sql -> {
                    long place = now(sql);
                    look(sql, known);
                    known.forEach(table -> lookedAt.put(table.key(), place));
                });
            }
        }
        return tablesOf(member);
    }

    synchronized List<Watched> tablesOf(long member) {
        return byMember.getOrDefault(member, Set.of()).stream()
                .flatMap(key -> Stream.ofNullable(tables.get(key)))
                .toList();
    }

    /** For the log reader, as it meets a token. */
    synchronized Optional<Change> marked(String token) {
        takeAsGiven(marker -> marker.token().equals(token));
        return tables.values().stream()
                .flatMap(table -> table.markers().stream()
                        .filter(each -> each.token().equals(token))
                        .map(each -> each.change(table.relation().name())))
                .findFirst();
    }

    /** Whether a marker after a place would have one of these tables copied again. */
    synchronized boolean hasLossAfter(long place, Collection<Name> names) {
        return tables.values().stream()
                .filter(table -> table.loss(place).isPresent() || (table.isRetired() && table.retiredAt() > place))
                .anyMatch(table -> names.contains(table.relation().name()));
    }

    synchronized Stream<Type> types() {
        return List.copyOf(tables.values()).stream()
                .flatMap(table -> table.attributes().stream())
                .map(Relation.Attribute::type);
    }

    private static long now(Sql sql) {
        return Slots.place(sql.string("select pg_current_wal_flush_lsn()"));
    }

    private static String timeline(Sql sql) {
        return sql.string("select left(pg_walfile_name(pg_current_wal_insert_lsn()), 8)");
    }

    private List<Demand> look(Sql sql, List<Watched> watched) {
        List<Watched> active =
                watched.stream().filter(table -> !table.isRetired()).toList();
        String stateBefore = Describer.state(sql);
        Map<Long, Relation> current = current(sql, active.stream().map(Watched::relation));
        String state = Describer.state(sql).equals(stateBefore) ? stateBefore : "";
        List<Demand> needSetUp = new ArrayList<>();
        for (Watched table : active) {
            Relation now = current.get(table.relation().oid());
            if (now == null || !now.name().equals(table.relation().name())) {
                save(table.marked(mark(
                        sql,
                        new Marker.Gone(now == null ? null : now.name()),
                        table.relation().attributes())));
                continue;
            }
            if (!table.relation().equals(now) || !table.describer().equals(stateFor(now, state))) {
                compare(sql, table, now, stateFor(now, state));
            }
            if (!(isCovered(now)
                    && now.leaves().stream().allMatch(Relation.Leaf::listed)
                    && new Wanted(now, table.oldRows()).unidentified().isEmpty())) {
                needSetUp.add(new Demand(now.name(), null, table.oldRows()));
            }
        }
        return needSetUp;
    }

    private static boolean isCovered(Relation relation) {
        return relation.leaves().stream().noneMatch(leaf -> leaf.memberships().isEmpty());
    }

    private void compare(Sql sql, Watched table, Relation now, String state) {
        boolean described = !state.isEmpty() && state.equals(table.describer());
        RelationDiff diff = new RelationDiff(sql, table.relation(), now);
        Optional<Marker.Lost> loss = diff.loss(described).map(Marker.Lost::new);
        if (loss.isEmpty() && !isCovered(now)) {
            // A new partition counts only once the publication covers it, and must still be empty then.
            return;
        }
        Marker.Described altered = null;
        try {
            altered = now.isDefinedLike(table.relation()) ? null : diff.alteration(table.description(), described);
        } catch (ReplicationException e) {
            // Describing waits for a table that is locked, and the notices have said it all.
            if (e.kind() != ReplicationException.Kind.BUSY || !described || loss.isPresent()) {
                throw e;
            }
            return;
        }
        Table description =
                altered == null ? table.description() : altered.alteration().after();
        Marker.Difference difference = loss.isPresent() ? loss.get() : altered;
        Watched marked = difference == null
                ? table
                : table.marked(mark(sql, difference, table.relation().attributes()));
        // A description must not follow the notice of a later one in the log.
        Relation since =
                loss.isEmpty() && altered != null ? current(sql, Stream.of(now)).get(now.oid()) : now;
        if (since != null && since.isDefinedLike(now)) {
            save(marked.seenAs(now, description, state));
        } else if (!described) {
            throw ReplicationException.busy("table " + now.name() + " is being altered");
        }
    }

    /** The marker comes first: after a crash before it is saved, the difference is only found again. */
    private static Marker mark(Sql sql, Marker.Difference difference, List<Relation.Attribute> before) {
        String token = Ids.random();
        long place = emit(sql, token);
        return new Marker(
                token,
                place,
                Slots.place(sql.string("select pg_current_wal_insert_lsn()")),
                timeline(sql),
                false,
                difference,
                before);
    }

    /** Rows and later descriptions may have passed meanwhile, so a description can't be followed in place any more. */
    private static Marker again(Sql sql, Marker missing) {
        return mark(
                sql,
                missing.difference() instanceof Marker.Described
                        ? new Marker.Lost("it was altered just before a failover")
                        : missing.difference(),
                missing.before());
    }

    private void save(Watched table) {
        shelf.put(table.key(), table);
        remember(table);
    }

    private void remember(Watched table) {
        String key = table.key();
        unindex(key, tables.put(key, table));
        table.members()
                .forEach(member -> byMember.computeIfAbsent(member, none -> new LinkedHashSet<>())
                        .add(key));
        if (table.describer().isEmpty()
                && !table.isRetired()
                && table.relation().attributes().stream()
                        .map(Relation.Attribute::type)
                        .anyMatch(SchemaWatch::hasLabels)) {
            labelled.add(key);
        }
    }

    private static boolean hasLabels(Type type) {
        return type instanceof Type.Enumeration || type.parts().stream().anyMatch(SchemaWatch::hasLabels);
    }

    private void forget(Watched table) {
        String key = table.key();
        shelf.remove(key);
        unindex(key, tables.remove(key));
    }

    private void unindex(String key, @Nullable Watched old) {
        version.incrementAndGet();
        labelled.remove(key);
        if (old != null) {
            old.members()
                    .forEach(member ->
                            byMember.getOrDefault(member, new HashSet<>()).remove(key));
        }
    }
}

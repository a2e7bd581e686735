package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.store.Catalog;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Notices what the log doesn't show. {@code pgoutput} describes a table only before its next row, and says nothing of a
 * rewrite, an attached partition or a dropped table. So the captured tables are compared with what the catalog said last,
 * and each difference is put into the log as a {@link Marker}, which reaches the subscriptions in order with the rows.
 *
 * <p>A marker comes later than its change. Where the {@link Describer} has said the same at the right place, it only confirms
 * that, and mends what two statements that ran side by side have left out of each other's descriptions.
 */
final class SchemaWatch {
    private static final Duration JUST_DONE = Duration.ofSeconds(1);

    /** Of 10 ms each. The wait has an end, since the commit may itself be waiting for Offprint, as its synchronous standby. */
    private static final int WAITS_FOR_A_COMMIT = 100;

    private static final Marker.Lost UNSEEN_PARTITION =
            new Marker.Lost("a partition may have got rows before its making could be seen");

    private final Control control;
    private final Function<Sql, String> publication;
    private final WatchedTables tables;
    private final Markers markers;

    /** Of the tables that were looked at since all were. */
    private final Map<String, Sight> sights = new HashMap<>();

    private Sight sightOfAll = Sight.NONE;
    private Sight sightOfLabels = Sight.NONE;
    private Instant lastLook = Instant.EPOCH;
    private String lastLabels = "";
    private int givenUpOn;
    private List<Demand> unfit = List.of();

    SchemaWatch(Control control, Function<Sql, String> publication, Catalog notes) {
        this.control = control;
        this.publication = publication;
        tables = new WatchedTables(notes);
        markers = new Markers(control, tables);
    }

    Markers markers() {
        return markers;
    }

    /** Changes whenever what is known of a table does. */
    long version() {
        return tables.version();
    }

    void add(Collection<Demand> demands) {
        synchronized (tables) {
            lookAtAll();
            control.run(sql -> add(sql, demands));
        }
    }

    private void add(Sql sql, Collection<Demand> demands) {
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
            Watched known = tables.get(fresh.key()).orElse(null);
            if (known == null || known.isRetired()) {
                tables.save(fresh);
            } else if (!isCovered(known.relation()) || (wanted.oldRows() && !known.oldRows())) {
                Watched covered =
                        isCovered(known.relation()) ? known : known.seenAs(relation, description, fresh.describer());
                tables.save(wanted.oldRows() ? covered.withOldRows() : covered);
            }
        }
    }

    /** A partition isn't described, since altering its root would then describe them all. */
    private static String stateFor(Relation relation, String state) {
        return relation.partition() ? "" : state;
    }

    /** Whether a look would find a difference, or has found one that the reader hasn't met. It changes nothing. */
    boolean differs() {
        synchronized (tables) {
            List<Relation> known = tables.all().stream()
                    .filter(table -> !table.isRetired())
                    .map(Watched::relation)
                    .toList();
            return markers.anyIsAhead()
                    || control.get(sql -> {
                        Map<Long, Relation> current = current(sql, known.stream());
                        return known.stream().anyMatch(old -> {
                            Relation now = current.get(old.oid());
                            return now == null
                                    || !now.isDefinedLike(old)
                                    || new RelationDiff(sql, old, now)
                                            .loss(false)
                                            .isPresent();
                        });
                    });
        }
    }

    private Map<Long, Relation> current(Sql sql, Stream<Relation> known) {
        return Relations.read(sql, known.map(Relation::oid).toList(), publication.apply(sql)).stream()
                .collect(toMap(Relation::oid, relation -> relation));
    }

    void keepOnly(Collection<Name> names) {
        Set<Name> kept = new HashSet<>(names);
        synchronized (tables) {
            tables.all().stream()
                    .filter(table -> !kept.contains(table.relation().name()))
                    .forEach(tables::forget);
        }
    }

    /** Returns the tables that lack a replica identity, or have a partition that the publication doesn't cover. */
    List<Demand> lookAtAll() {
        synchronized (tables) {
            control.run(sql -> {
                Sight sight = Sight.take(sql);
                // Unless a transaction has ended since the last look, the catalog is the same.
                if (!sight.equals(sightOfAll)) {
                    unfit = look(sql, tables.all());
                    sightOfAll = sight;
                }
            });
            sights.clear();
            sightOfLabels = Sight.NONE;
            lastLook = Instant.now();
            return unfit;
        }
    }

    /** Spares a backlog a look for each table. A commit that the last look couldn't see has one taken in any case. */
    void lookUnlessJustDone() {
        synchronized (tables) {
            if (Duration.between(lastLook, Instant.now()).abs().compareTo(JUST_DONE) > 0) {
                lookAtAll();
            }
        }
    }

    /** Looks again at the tables with enums that nothing describes, if any label has changed by this transaction's commit. */
    void lookAtLabels(int transaction) {
        if (!tables.anyIsLabelled()) {
            return;
        }
        synchronized (tables) {
            if (!sightOfAll.shows(transaction) && !sightOfLabels.shows(transaction)) {
                control.run(sql -> {
                    Sight sight = Sight.take(sql);
                    String labels =
                            sql.string("select count(*) || ' ' || coalesce(sum(xmin::text::int8), 0) from pg_enum");
                    if (!labels.equals(lastLabels)) {
                        look(sql, tables.labelled());
                    }
                    lastLabels = labels;
                    sightOfLabels = sight;
                });
            }
        }
    }

    /** The tables that something is or holds rows of, looked at no earlier than the transaction that the log is giving. */
    List<Watched> tablesOf(long member, int transaction) {
        synchronized (tables) {
            List<Watched> known = tables.of(member);
            if (sightOfAll.shows(transaction)) {
                return known;
            } else if (known.isEmpty()) {
                awaitSchemaChange(transaction);
                lookAtAll();
                if (transaction == givenUpOn && tables.of(member).isEmpty()) {
                    doubtPartitions();
                }
            } else if (!known.stream()
                    .allMatch(table ->
                            sights.getOrDefault(table.key(), Sight.NONE).shows(transaction))) {
                awaitSchemaChange(transaction);
                control.run(sql -> {
                    Sight sight = Sight.take(sql);
                    look(sql, tables.of(member));
                    known.forEach(table -> sights.put(table.key(), sight));
                });
            }
            return tables.of(member);
        }
    }

    List<Watched> tablesOf(long member) {
        synchronized (tables) {
            return tables.of(member);
        }
    }

    private void awaitSchemaChange(int transaction) {
        control.run(sql -> {
            for (int waits = 0; transaction != givenUpOn && Sight.hidesSchemaChange(sql, transaction); waits++) {
                sql.execute("select pg_sleep(0.01)");
                if (waits == WAITS_FOR_A_COMMIT) {
                    givenUpOn = transaction;
                }
            }
        });
    }

    /** Rows of an unknown table are passed over, and a later look would take a new partition's rows to have been in the log. */
    private void doubtPartitions() {
        for (Watched table : tables.all()) {
            if (table.relation().partitioned()
                    && !table.isRetired()
                    && table.markers().stream()
                            .allMatch(marker ->
                                    marker.given() || !marker.difference().equals(UNSEEN_PARTITION))) {
                tables.save(control.get(sql -> Markers.mark(sql, table, UNSEEN_PARTITION)));
            }
        }
    }

    Stream<Type> types() {
        synchronized (tables) {
            return tables.all().stream()
                    .flatMap(table -> table.attributes().stream())
                    .map(Relation.Attribute::type);
        }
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
                tables.save(Markers.mark(sql, table, new Marker.Gone(now == null ? null : now.name())));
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
        boolean altered = !now.isDefinedLike(table.relation());
        if (loss.isPresent()) {
            Table description = altered
                    ? diff.alteration(table.description(), described)
                            .alteration()
                            .after()
                    : table.description();
            tables.save(Markers.mark(sql, table, loss.get()).seenAs(now, description, state));
        } else if (isCovered(now)) {
            // Otherwise a new partition counts only once the publication covers it, and must still be empty then.
            try {
                tables.save(
                        altered
                                ? describe(sql, table, diff, described, state)
                                : table.seenAs(now, table.description(), state));
            } catch (ReplicationException e) {
                if (e.kind() != ReplicationException.Kind.BUSY || !described) {
                    throw e;
                }
                // The notices have said it all, so the description can wait. A new partition's rows can't.
                if (!now.leaves().equals(table.relation().leaves())) {
                    tables.save(table.seenAs(table.relation().heldBy(now.leaves()), table.description(), state));
                }
            }
        }
    }

    /** A description must not follow the notice of a later one in the log, which may be there before the catalog shows it. */
    private Watched describe(Sql sql, Watched table, RelationDiff diff, boolean described, String state) {
        Relation now = diff.now();
        BooleanSupplier noticed = () -> described && Describer.isAtWork(sql);
        if (!noticed.getAsBoolean()) {
            Marker.Described altered = diff.alteration(table.description(), described);
            Watched marked = Markers.mark(sql, table, altered);
            if (!noticed.getAsBoolean()
                    && current(sql, Stream.of(now)).values().stream().anyMatch(now::isDefinedLike)) {
                return marked.seenAs(now, altered.alteration().after(), state);
            }
        }
        throw ReplicationException.busy("table " + now.name() + " is being altered");
    }
}

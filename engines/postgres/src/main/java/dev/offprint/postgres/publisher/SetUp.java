package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.toMap;

import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The steps that are still needed to capture some tables. A table gets its replica identity before it enters the
 * publication, since in the other order the application's updates would fail in between.
 *
 * <p>Partitions are published under their own names, because through their root the log leaves out a TRUNCATE of one.
 */
final class SetUp {
    /** Who runs the steps. */
    enum Runner {
        OFFPRINT,
        /** A superuser, on behalf of Offprint's role. */
        DBA
    }

    private final Sql sql;

    /** Offprint's own making, so it needs no quotes. */
    private final String publication;

    private final Runner runner;
    private final String role;
    /** Goes before each use of the schema, since a DBA's client may go on after a step that failed. */
    private final String requireTrust;

    private final boolean guarded;
    private final boolean logIsRead;
    private final Set<Long> published;
    private final List<Step> steps = new ArrayList<>();
    private boolean hasRecords;

    private SetUp(Sql sql, String publication, Runner runner) {
        this.sql = sql;
        this.publication = publication;
        this.runner = runner;
        String user = sql.string("select current_user");
        role = Sql.quote(user);
        requireTrust = runner == Runner.DBA ? OwnSchema.requireTrustFor(user) : OwnSchema.REQUIRE_TRUST;
        hasRecords = Guard.hasRecords(sql);
        logIsRead = Slots.exists(sql, publication);
        published = Set.copyOf(sql.list(
                "select prrelid::int8 from pg_publication_rel join pg_publication p on p.oid = prpubid where pubname = ?",
                row -> row.getLong(1),
                publication));
        guarded = guard();
        publication();
    }

    static List<Step> plan(Sql sql, String publication, List<Wanted> tables, Runner runner) {
        SetUp plan = new SetUp(sql, publication, runner);
        Set<Long> identified = new HashSet<>(withColumnLists(sql, tables).keySet());
        for (Wanted wanted : tables) {
            Relation relation = wanted.relation();
            wanted.unidentified().stream()
                    .filter(leaf -> wanted.takesDefaultIdentity(leaf) || identified.add(leaf.oid()))
                    .forEach(leaf -> plan.identity(
                            leaf.name(), leaf.oid(), wanted.takesDefaultIdentity(leaf) ? "DEFAULT" : "FULL"));
            if (wanted.oldRows()
                    && relation.partitioned()
                    && !relation.identity().equals("f")) {
                // This tells the event trigger what a new partition needs.
                plan.identity(relation.name(), relation.oid(), "FULL");
            }
            plan.publish(relation);
        }
        return plan.steps;
    }

    /** The leaves that another publication gives a column list, which a full identity would make unwritable, and its name. */
    static Map<Long, String> withColumnLists(Sql sql, List<Wanted> tables) {
        return sql
                .list(
                        """
                        select leaf, min(pubname) from unnest(?::int8[]::oid[]) leaf, pg_publication_rel r join pg_publication p on p.oid = prpubid
                        where prrelid = any(array(select relid::oid from pg_partition_ancestors(leaf)) || leaf)
                          and to_jsonb(r)->>'prattrs' is not null and (pubupdate or pubdelete) group by 1""",
                        row -> Map.entry(row.getLong(1), row.getString(2)),
                        Relations.array(tables.stream()
                                .flatMap(wanted -> wanted.unidentified().stream()
                                        .filter(leaf -> !wanted.takesDefaultIdentity(leaf)))
                                .map(Relation.Leaf::oid)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private boolean guard() {
        boolean installed = Guard.isInstalled(sql);
        boolean possible =
                runner == Runner.DBA || sql.exists("select from pg_roles where rolname = current_user and rolsuper");
        if (possible && !installed) {
            inOwnSchema("create the event trigger that keeps a table writable when it loses its key", Guard.CREATE, 0);
        }
        if (possible && !Describer.isWhole(sql)) {
            inOwnSchema(
                    "create the event triggers that describe schema changes in the log",
                    Describer.create(runner == Runner.DBA ? role : null),
                    0);
        }
        return installed || possible;
    }

    private void inOwnSchema(String purpose, List<String> statements, long owned) {
        records();
        steps.add(new Step(
                purpose,
                Stream.concat(Stream.of(requireTrust), statements.stream()).toList(),
                owned));
    }

    private void records() {
        if (hasRecords) {
            return;
        }
        List<String> statements = new ArrayList<>();
        if (!sql.exists("select from pg_namespace where nspname = 'offprint'")) {
            // The publisher may be a subscriber too, whose agent creates the schema at the same moment.
            statements.add(Quoting.LOCK_DEFINITIONS);
            statements.add("CREATE SCHEMA IF NOT EXISTS offprint");
        }
        statements.add(requireTrust);
        statements.add(Guard.CREATE_RECORDS);
        if (runner == Runner.DBA) {
            statements.add("GRANT USAGE ON SCHEMA offprint TO " + role);
            statements.add("GRANT SELECT, INSERT, DELETE ON " + Guard.RECORDS + " TO " + role);
        }
        steps.add(new Step(
                "create the table " + Guard.RECORDS + ", from which `offprint drop` puts identities back",
                statements,
                0));
        hasRecords = true;
    }

    private void publication() {
        // From 18 on, a full identity makes updates fail unless generated columns are published too.
        String options = "(publish = 'insert, update, delete, truncate', publish_via_partition_root = false"
                + (Connections.version(sql) >= 18 ? ", publish_generated_columns = stored)" : ")");
        if (!sql.exists("select from pg_publication where pubname = ?", publication)) {
            List<String> statements =
                    new ArrayList<>(List.of("CREATE PUBLICATION " + publication + " WITH " + options));
            if (runner == Runner.DBA) {
                statements.add("ALTER PUBLICATION " + publication + " OWNER TO " + role);
            }
            steps.add(new Step("create the publication " + publication, statements, 0));
        } else if (!isIntact(sql, publication)) {
            steps.add(new Step(
                    "reset the options of the publication " + publication,
                    "ALTER PUBLICATION " + publication + " SET " + options));
        }
    }

    /** Whether the publication exists, and publishes every kind of change as Offprint reads it. */
    static boolean isIntact(Sql sql, String publication) {
        return sql.exists(
                "select from pg_publication where pubname = ? and pubinsert and pubupdate and pubdelete and pubtruncate and not pubviaroot",
                publication);
    }

    private void identity(Name name, long oid, String identity) {
        String table = Quoting.qualified(name);
        String record = """
                INSERT INTO %s SELECT c.oid, relreplident, (SELECT x.relname FROM pg_catalog.pg_index
                  JOIN pg_catalog.pg_class x ON x.oid = indexrelid WHERE indrelid = c.oid AND indisreplident)
                FROM pg_catalog.pg_class c WHERE c.oid = %s::regclass ON CONFLICT DO NOTHING""".formatted(Guard.RECORDS, Quoting.literal(table));
        inOwnSchema(
                "set REPLICA IDENTITY %s on table %s, so that its updates and deletes can be logged"
                        .formatted(identity, name),
                List.of(record, "ALTER TABLE ONLY " + table + " REPLICA IDENTITY " + identity),
                oid);
    }

    private void publish(Relation relation) {
        List<Relation.Leaf> uncovered = relation.leaves().stream()
                .filter(leaf -> leaf.logged() && leaf.memberships().isEmpty())
                .toList();
        boolean keyed =
                relation.leaves().stream().allMatch(leaf -> !leaf.primaryKey().isEmpty())
                        && !relation.key().isEmpty();
        boolean byRoot = !relation.partitioned() || guarded || keyed;
        // Without the event trigger, a keyless partition would be published through its root before it has an identity.
        if (byRoot && (relation.leaves().isEmpty() || !uncovered.isEmpty()) && !published.contains(relation.oid())) {
            add(relation.name(), relation.only(), relation.oid(), logIsRead);
        }
        // A partition with an entry of its own can't be made unlogged, which would hide its changes.
        relation.leaves().stream()
                .filter(leaf -> relation.partitioned()
                        && leaf.logged()
                        && (!leaf.listed() || (!byRoot && leaf.memberships().isEmpty())))
                .forEach(leaf -> add(
                        leaf.name(),
                        "only " + Quoting.qualified(leaf.name()),
                        leaf.oid(),
                        logIsRead && !byRoot && leaf.memberships().isEmpty()));
    }

    private void add(Name name, String table, long oid, boolean locks) {
        List<String> statements = new ArrayList<>();
        if (locks) {
            // A transaction that wrote to the table before and goes on after can make the decoder cache that the table
            // isn't published, and drop later changes. Not every minor version has mended that.
            statements.add("LOCK TABLE " + table + " IN SHARE ROW EXCLUSIVE MODE");
        }
        statements.add("ALTER PUBLICATION " + publication + " ADD TABLE " + table);
        steps.add(new Step("add table " + name + " to the publication", statements, oid));
    }
}

package dev.offprint.postgres.publisher;

import dev.offprint.core.model.Name;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.connect.Connections;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
    private final boolean guarded;
    private final boolean logIsRead;
    private final List<Step> steps = new ArrayList<>();
    private boolean hasRecords;

    private SetUp(Sql sql, String publication, Runner runner) {
        this.sql = sql;
        this.publication = publication;
        this.runner = runner;
        role = Sql.quote(sql.string("select current_user"));
        hasRecords = Guard.hasRecords(sql);
        logIsRead = Slots.exists(sql, publication);
        guarded = guard();
        publication();
    }

    static List<Step> plan(Sql sql, String publication, List<Relation> relations, Runner runner) {
        SetUp plan = new SetUp(sql, publication, runner);
        Set<Long> identified = new HashSet<>();
        for (Relation relation : relations) {
            relation.leaves().stream()
                    .filter(leaf -> leaf.logged() && !leaf.identifies(relation.key()) && identified.add(leaf.oid()))
                    .forEach(leaf -> plan.identity(leaf, relation.key()));
            plan.publish(relation);
        }
        return plan.steps;
    }

    private boolean guard() {
        if (Guard.isInstalled(sql)) {
            return true;
        }
        boolean possible =
                runner == Runner.DBA || sql.exists("select from pg_roles where rolname = current_user and rolsuper");
        if (possible) {
            records();
            steps.add(new Step(
                    "create the event trigger that keeps a table writable when it loses its key", Guard.CREATE, 0));
        }
        return possible;
    }

    private void records() {
        if (hasRecords) {
            return;
        }
        List<String> statements = new ArrayList<>();
        if (!sql.exists("select from pg_namespace where nspname = 'offprint'")) {
            statements.add("CREATE SCHEMA offprint");
        }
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

    private void identity(Relation.Leaf leaf, List<String> key) {
        records();
        String table = Quoting.qualified(leaf.name());
        String identity = !key.isEmpty() && leaf.primaryKey().containsAll(key) ? "DEFAULT" : "FULL";
        String record = """
                INSERT INTO %s SELECT c.oid, relreplident, (SELECT x.relname FROM pg_catalog.pg_index
                  JOIN pg_catalog.pg_class x ON x.oid = indexrelid WHERE indrelid = c.oid AND indisreplident)
                FROM pg_catalog.pg_class c WHERE c.oid = %s::regclass ON CONFLICT DO NOTHING""".formatted(Guard.RECORDS, Quoting.literal(table));
        steps.add(new Step(
                "set REPLICA IDENTITY %s on table %s, so that its updates and deletes can be logged"
                        .formatted(identity, leaf.name()),
                List.of(record, "ALTER TABLE ONLY " + table + " REPLICA IDENTITY " + identity),
                leaf.oid()));
    }

    private void publish(Relation relation) {
        List<Relation.Leaf> uncovered = relation.leaves().stream()
                .filter(leaf -> leaf.logged() && leaf.memberships().isEmpty())
                .toList();
        boolean keyed =
                relation.leaves().stream().allMatch(leaf -> !leaf.primaryKey().isEmpty())
                        && !relation.key().isEmpty();
        if (!relation.partitioned() || guarded || keyed) {
            boolean needed = relation.leaves().isEmpty() ? !isPublished(relation) : !uncovered.isEmpty();
            if (needed) {
                add(relation.name(), relation.only(), relation.oid());
            }
        } else {
            // Through the root, a new partition would be published before it has an identity.
            uncovered.forEach(leaf -> add(leaf.name(), "only " + Quoting.qualified(leaf.name()), leaf.oid()));
        }
    }

    private boolean isPublished(Relation relation) {
        return sql.exists(
                "select from pg_publication_rel join pg_publication p on p.oid = prpubid where pubname = ? and prrelid = ?::int8::oid",
                publication,
                relation.oid());
    }

    private void add(Name name, String table, long oid) {
        List<String> statements = new ArrayList<>();
        if (logIsRead) {
            // A transaction that wrote to the table before and goes on after can make the decoder cache that the table
            // isn't published, and drop later changes. Not every minor version has mended that.
            statements.add("LOCK TABLE " + table + " IN SHARE ROW EXCLUSIVE MODE");
        }
        statements.add("ALTER PUBLICATION " + publication + " ADD TABLE " + table);
        steps.add(new Step("add table " + name + " to the publication", statements, oid));
    }
}

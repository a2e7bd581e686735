package dev.offprint.postgres.publisher;

import static java.util.stream.Collectors.joining;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Takes off a publisher what {@link SetUp} put there. */
final class TearDown {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    // An identity stays while another publication would make the table's updates fail without it.
    private static final String RESTORABLE = """
            select relation::oid as oid, relation::text as name, identity, relreplident,
              (select quote_ident(x.relname) from pg_index join pg_class x on x.oid = indexrelid
               where indrelid = c.oid and x.relname = index_name) as index_name,
              coalesce(theirs, false) and not exists (select from pg_index join pg_class x on x.oid = indexrelid
                where indrelid = c.oid and indimmediate and (identity = 'd' and indisprimary or identity = 'i' and x.relname = index_name)) as needed
            from offprint.replica_identity left join pg_class c on c.oid = relation
            left join pg_namespace n on n.oid = relnamespace
            left join (select schemaname, tablename, bool_or(starts_with(pubname, 'offprint_')) as ours,
                         bool_or(pubupdate or pubdelete) as theirs
                       from pg_publication_tables join pg_publication using (pubname) group by 1, 2) published
              on (schemaname, tablename) = (nspname, relname)
            where ours is not true and not exists (select from pg_publication_rel join pg_publication p on p.oid = prpubid
              where prrelid = relation and starts_with(pubname, 'offprint_'))""";

    private final Sql sql;
    private final Server server;
    private final List<Step> denied = new ArrayList<>();

    TearDown(Sql sql, Server server) {
        this.sql = sql;
        this.server = server;
    }

    /** Takes out of the publication whatever covers none of the kept tables. */
    void narrow(String publication, List<Relation> kept) {
        long[] needed = Relations.array(kept.stream()
                .flatMap(relation -> relation.leaves().stream())
                .flatMap(leaf -> leaf.memberships().stream()));
        List<String> tables = sql.strings(
                """
                select prrelid::regclass::text from pg_publication_rel r join pg_publication p on p.oid = prpubid
                where pubname = ? and r.oid <> all(?::int8[]::oid[]) and prrelid <> all(?::int8[]::oid[])""", publication, needed, Relations.array(kept.stream().map(Relation::oid)));
        for (String table : tables) {
            run(new Step(
                    "take " + table + " out of the publication",
                    "ALTER PUBLICATION " + Sql.quote(publication) + " DROP TABLE ONLY " + table));
        }
        finish();
    }

    void remove(List<String> publications) {
        OwnSchema.warnIfLeft(sql);
        publications.forEach(
                name -> run(new Step("drop the publication " + name, "DROP PUBLICATION IF EXISTS " + Sql.quote(name))));
        finish();
    }

    private void finish() {
        if (denied.isEmpty() && Guard.hasRecords(sql)) {
            sql.list(RESTORABLE, TearDown::restoration).forEach(this::run);
        }
        if (!sql.exists("select from pg_publication where starts_with(pubname, 'offprint_')")) {
            if (Describer.isInstalled(sql)) {
                run(new Step("drop the event triggers that describe schema changes", Describer.drop(), 0));
            }
            if (Guard.isInstalled(sql)) {
                run(new Step("drop the event trigger", Guard.DROP, 0));
            }
            if (Guard.hasRecords(sql)) {
                run(new Step("drop " + Guard.RECORDS, "DROP TABLE " + Guard.RECORDS, Quoting.DROP_OWN_SCHEMA));
            }
        }
        if (!denied.isEmpty()) {
            throw ReplicationException.stop(
                    "the role lacks the privileges to finish on server \"%s\". Have a DBA run:\n%s"
                            .formatted(server, denied.stream().map(Step::script).collect(joining("\n"))));
        }
    }

    private static Step restoration(ResultSet row) throws SQLException {
        String table = row.getString("name");
        String index = row.getString("index_name");
        String identity = switch (row.getString("identity")) {
            case "d" -> "DEFAULT";
            case "i" -> index == null ? "NOTHING" : "USING INDEX " + index;
            default -> "NOTHING";
        };
        List<String> statements = new ArrayList<>(
                List.of("DELETE FROM " + Guard.RECORDS + " WHERE relation::oid = " + row.getLong("oid")));
        if (row.getString("relreplident") != null && !row.getBoolean("needed")) {
            statements.add("ALTER TABLE ONLY " + table + " REPLICA IDENTITY " + identity);
        }
        return new Step("put back the replica identity of " + table, statements, 0);
    }

    private void run(Step step) {
        if (!denied.isEmpty()) {
            denied.add(step);
            return;
        }
        try {
            Failsafe.with(RetryPolicy.builder()
                            .handleIf(
                                    thrown -> ReplicationException.of(thrown).kind() == ReplicationException.Kind.BUSY)
                            .withDelay(Duration.ofMillis(500))
                            .withMaxAttempts(-1)
                            .withMaxDuration(PATIENCE)
                            .build())
                    .run(() -> step.run(sql));
        } catch (ReplicationException e) {
            if (!Sql.stateOf(e).equals("42501")) {
                throw e;
            }
            denied.add(step);
        }
    }
}

package dev.offprint.postgres.publisher;

import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Finding;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.catalog.Relation;
import dev.offprint.postgres.catalog.Relations;
import dev.offprint.postgres.connect.OwnSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings and privileges that publishing needs, each with the statement that provides it. */
final class Prerequisites {
    private static final String SERVER = """
            select quote_ident(current_user) as role, quote_ident(current_database()) as database,
              current_setting('wal_level') as wal_level, pg_is_in_recovery() as standby,
              current_setting('max_slot_wal_keep_size') = '-1' as unlimited,
              current_setting('synchronized_standby_slots', true) = '' and exists (select from pg_replication_slots where slot_type = 'physical') as outruns,
              current_setting('max_replication_slots')::int as slots,
              (select count(*) from pg_replication_slots where slot_name <> ? and not temporary) as slots_used,
              current_setting('max_wal_senders')::int as senders,
              rolsuper or rolreplication or exists (select from pg_roles managed
                where managed.rolname = 'rds_replication' and pg_has_role(managed.oid, 'member')) as replicates,
              has_database_privilege(current_database(), 'create') or exists (select from pg_publication where pubname = ?) as creates,
              (%s) as schema_problem
            from pg_roles where rolname = current_user""".formatted(OwnSchema.PROBLEM);

    private static final String READABLE = """
            select c.oid::regclass::text, quote_ident(nspname), quote_ident(current_user),
              has_schema_privilege(n.oid, 'usage'), has_table_privilege(c.oid, 'select'), row_security_active(c.oid)
            from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any(?::int8[]::oid[]) order by 1""";

    /** The log reader's, and one that each snapshot takes for a moment. */
    private static final int NEEDED = 2;

    private Prerequisites() {}

    static List<Finding> forCapturing(Server server, Sql sql, String slot, List<Wanted> tables, List<Step> steps) {
        List<Relation> relations = tables.stream().map(Wanted::relation).toList();
        List<Finding> findings =
                new ArrayList<>(sql.first(SERVER, row -> ofServer("publisher \"" + server + "\"", row), slot, slot)
                        .orElseThrow());
        findings.addAll(forReading(server, sql, relations));
        findings.addAll(sql.list(
                """
                select oid::regclass::text, relowner::regrole::text, quote_ident(current_user) from pg_class
                where oid = any(?::int8[]::oid[]) and not pg_has_role(relowner, 'usage') order by 1""",
                row -> Finding.problem(
                        "role %s on publisher \"%s\" doesn't own table %s, so it can't publish it"
                                .formatted(row.getString(3), server, row.getString(1)),
                        "have a DBA run what `offprint check --sql` prints, or: GRANT %s TO %s;"
                                .formatted(row.getString(2), row.getString(3))),
                Relations.array(steps.stream().map(Step::owned))));
        Map<Long, String> listed = SetUp.withColumnLists(sql, tables);
        for (Wanted wanted : tables) {
            Relation relation = wanted.relation();
            relation.leaves().stream()
                    .flatMap(leaf -> Stream.ofNullable(listed.get(leaf.oid())))
                    .findFirst()
                    .ifPresent(other -> findings.add(Finding.problem(
                            "table %s needs whole rows logged, which would make its updates fail, since the publication %s gives it a column list"
                                    .formatted(relation.name(), other),
                            "take the column list out of that publication, or the filter out of the article")));
            boolean logsWholeRows =
                    relation.leaves().stream().anyMatch(leaf -> leaf.identity().equals("f"))
                            || !wanted.unidentified().stream().allMatch(wanted::takesDefaultIdentity);
            if (logsWholeRows
                    && relation.attributes().stream()
                            .anyMatch(attribute -> attribute.generated().equals("v"))) {
                findings.add(Finding.problem(
                        "table %s has a virtual generated column and needs whole rows logged, so publishing it would make its updates fail"
                                .formatted(relation.name()),
                        "give it a primary key and REPLICA IDENTITY DEFAULT, or leave it out"));
            }
        }
        return findings;
    }

    private static List<Finding> ofServer(String publisher, ResultSet row) throws SQLException {
        List<Finding> findings = new ArrayList<>();
        String role = row.getString("role");
        String restart = "; then restart the server";
        if (row.getBoolean("standby")) {
            findings.add(Finding.problem(publisher + " is a standby", "point its URL at the primary"));
        }
        if (!row.getString("wal_level").equals("logical")) {
            findings.add(Finding.problem(
                    publisher + " has wal_level = " + row.getString("wal_level"),
                    "ALTER SYSTEM SET wal_level = logical" + restart));
        }
        int slots = row.getInt("slots_used") + NEEDED;
        if (row.getInt("slots") < slots) {
            findings.add(Finding.problem(
                    publisher
                            + " has too few free replication slots: Offprint keeps one, and a snapshot takes another for a moment",
                    "ALTER SYSTEM SET max_replication_slots = " + Math.max(slots, 10) + restart));
        }
        if (row.getInt("senders") < NEEDED) {
            findings.add(Finding.problem(
                    publisher + " allows too few replication connections",
                    "ALTER SYSTEM SET max_wal_senders = 10" + restart));
        }
        if (!row.getBoolean("replicates")) {
            findings.add(Finding.problem(
                    "role " + role + " may not read the log of " + publisher, "ALTER ROLE " + role + " REPLICATION;"));
        }
        if (!row.getBoolean("creates")) {
            findings.add(Finding.problem(
                    "role " + role + " may not create a publication on " + publisher,
                    "have a DBA run what `offprint check --sql` prints, or: GRANT CREATE ON DATABASE "
                            + row.getString("database") + " TO " + role + ";"));
        }
        if (row.getString("schema_problem") != null) {
            findings.add(Finding.problem(publisher + ": " + row.getString("schema_problem"), null));
        }
        if (row.getBoolean("outruns")) {
            findings.add(
                    Finding.warning(
                            publisher
                                    + " may send changes that its standbys lack; after a failover, subscriptions then need reinitializing",
                            "name their physical slots in synchronized_standby_slots, and give them sync_replication_slots = on"));
        }
        if (row.getBoolean("unlimited")) {
            findings.add(Finding.warning(
                    publisher
                            + " keeps its log with no limit while the distributor is down, until its disk is full; past a limit, subscriptions need reinitializing instead",
                    "ALTER SYSTEM SET max_slot_wal_keep_size = '50GB'; SELECT pg_reload_conf();"));
        }
        return findings;
    }

    static List<Finding> forReading(Server server, Sql sql, List<Relation> relations) {
        return sql
                .list(
                        READABLE,
                        row -> ofTable(server, row),
                        Relations.array(relations.stream().map(Relation::oid)))
                .stream()
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    private static List<Finding> ofTable(Server server, ResultSet row) throws SQLException {
        String table = row.getString(1);
        String role = row.getString(3);
        String who = "role %s on publisher \"%s\"".formatted(role, server);
        List<Finding> findings = new ArrayList<>();
        if (!row.getBoolean(4)) {
            findings.add(Finding.problem(
                    who + " may not use schema " + row.getString(2),
                    "GRANT USAGE ON SCHEMA " + row.getString(2) + " TO " + role + ";"));
        }
        if (!row.getBoolean(5)) {
            findings.add(Finding.problem(
                    who + " may not read table " + table, "GRANT SELECT ON " + table + " TO " + role + ";"));
        }
        if (row.getBoolean(6)) {
            findings.add(Finding.problem(
                    "row-level security hides rows of table " + table + " from " + who,
                    "ALTER ROLE " + role + " BYPASSRLS;"));
        }
        return findings;
    }
}

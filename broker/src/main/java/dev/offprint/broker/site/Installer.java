package dev.offprint.broker.site;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.offprint.broker.plan.BrokerQueue;
import dev.offprint.broker.plan.Plan;
import dev.offprint.core.Ids;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.StoredFormat;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Finding;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.OwnSchema;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Brings the broker of one database into line with the plan, in one transaction. */
public record Installer(Plan plan, Server server, Sql sql) {
    private static final StoredFormat FORMAT = new StoredFormat("the broker in the schema offprint", 1);

    private record Installed(String server, String routines, String settings) {}

    /** What stands in the way, and what {@link #install} would change. */
    public List<Finding> check() {
        List<Finding> findings = new ArrayList<>(obstacles().all(this::installedAs));
        if (findings.isEmpty()) {
            Installed found = installed().orElse(null);
            String queues =
                    plan.queuesOn(server).stream().map(BrokerQueue::name).collect(joining(", "));
            if (found == null) {
                findings.add(Finding.change(
                        "create the broker's tables and functions in the schema offprint, with the queues " + queues));
            } else if (!found.equals(wanted())) {
                findings.add(
                        Finding.change("bring the broker's functions, queues, services and privileges up to date"));
            }
        }
        return findings;
    }

    public void install() {
        if (!obstacles().missingRights().isEmpty() || !installed().equals(Optional.of(wanted()))) {
            inTransaction(sql, () -> {
                Finding.refuseProblems(obstacles().all(this::installedAs));
                Installed found = installed().orElse(null);
                Installed wanted = wanted();
                if (found == null) {
                    if (sql.string("select to_regnamespace('offprint') is null").equals("t")) {
                        sql.execute("create schema offprint");
                    }
                    sql.execute(OwnSchema.REQUIRE_TRUST);
                    sql.execute(SiteSql.TABLES);
                }
                sql.execute(settings());
                if (found == null || !found.routines().equals(wanted.routines())) {
                    sql.execute(SiteSql.FUNCTIONS);
                }
                grant();
                String[] destinations = plan.destinations(server).toArray(String[]::new);
                sql.update(
                        """
                        delete from offprint.broker_route where destination <> all (?::text[]);
                        insert into offprint.broker_route select unnest(?::text[]) on conflict do nothing;
                        delete from offprint.broker_site;
                        insert into offprint.broker_site values (?, ?, ?, ?)""",
                        destinations,
                        destinations,
                        server.name(),
                        wanted.routines(),
                        wanted.settings(),
                        FORMAT.version());
            });
        }
    }

    /** Fails, and changes nothing, where something of the user's depends on the broker. */
    public static void remove(Sql sql) {
        inTransaction(sql, () -> {
            if (!SiteSessions.hasBroker(sql)) {
                OwnSchema.warnIfLeft(sql);
                return;
            }
            FORMAT.refuseNewer(sql.number("select max(format) from offprint.broker_site"));
            Map<String, List<String>> names =
                    sql.list(SiteSql.OBJECTS, row -> Map.entry(row.getString("kind"), row.getString("name"))).stream()
                            .collect(groupingBy(
                                    Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
            for (String kind : List.of("view", "function", "table", "sequence", "type")) {
                // A table's own sequences have gone with it.
                sql.execute("drop " + kind + " if exists " + String.join(", ", requireNonNull(names.get(kind))));
            }
            sql.execute(Quoting.DROP_OWN_SCHEMA);
        });
    }

    private static void inTransaction(Sql sql, Runnable work) {
        sql.execute("begin");
        try {
            sql.execute(Quoting.LOCK_DEFINITIONS);
            work.run();
        } catch (ReplicationException e) {
            if (e.kind() != ReplicationException.Kind.UNREACHABLE) {
                sql.execute("rollback");
            }
            throw e;
        }
        sql.execute("commit");
    }

    private Obstacles obstacles() {
        return new Obstacles(plan, server, sql);
    }

    private Optional<String> installedAs() {
        return installed().map(Installed::server);
    }

    private String settings() {
        return SiteSettings.of(plan, server, sql.string("select current_user")).function();
    }

    private Installed wanted() {
        // A role that was dropped and made again has lost its grants.
        String roles = sql.string(
                "select array(select oid from pg_roles where rolname = any (?::text[]) order by 1)::text",
                (Object) plan.rolesOn(server).toArray(String[]::new));
        return new Installed(
                server.name(),
                Ids.of(SiteSql.FUNCTIONS),
                Ids.of(settings(), plan.destinations(server).toString(), roles));
    }

    private Optional<Installed> installed() {
        return SiteSessions.hasBroker(sql)
                ? sql.first("select * from offprint.broker_site", row -> {
                    FORMAT.refuseNewer(row.getInt("format"));
                    return new Installed(row.getString(1), row.getString(2), row.getString(3));
                })
                : Optional.empty();
    }

    /** Default privileges may have opened what was created, and a role may have left the plan. */
    private void grant() {
        sql.strings("""
                select distinct format('revoke all on %%s %%s from %%s cascade', replace(kind, 'view', 'table'), name,
                                       case grantee when 0 then 'public' else grantee::regrole::text end)
                from (%s) o, aclexplode(acl) where grantee <> owner""".formatted(SiteSql.OBJECTS)).forEach(sql::execute);
        if (!plan.rolesOn(server).isEmpty()) {
            String to = " to " + Sql.quoteAll(plan.rolesOn(server));
            sql.execute("grant usage on schema offprint" + to);
            sql.strings(
                            "select case kind when 'view' then 'select on ' else 'execute on function ' end || name from (%s) o where offered"
                                    .formatted(SiteSql.OBJECTS))
                    .forEach(privilege -> sql.execute("grant " + privilege + to));
        }
    }
}

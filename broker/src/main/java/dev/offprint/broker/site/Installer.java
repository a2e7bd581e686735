package dev.offprint.broker.site;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.offprint.broker.plan.BrokerQueue;
import dev.offprint.broker.plan.BrokerService;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings the broker of one database into line with the plan, in one transaction. */
public record Installer(Plan plan, Server server, Sql sql) {
    private static final StoredFormat FORMAT = new StoredFormat("the broker in the schema offprint", 1);

    private record Installed(String server, String routines, String settings) {}

    /** What stands in the way, and what {@link #install} would change. */
    public List<Finding> check() {
        List<Finding> findings = new ArrayList<>(obstacles());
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
        if (!foreignRights().isEmpty() || !installed().equals(Optional.of(wanted()))) {
            inTransaction(sql, () -> {
                Finding.refuseProblems(obstacles());
                Installed found = installed().orElse(null);
                if (found == null) {
                    if (sql.string("select to_regnamespace('offprint') is null").equals("t")) {
                        sql.execute("create schema offprint");
                    }
                    sql.execute(OwnSchema.REQUIRE_TRUST);
                    sql.execute(SiteSql.TABLES);
                }
                sql.execute(settings());
                if (found == null || !found.routines().equals(wanted().routines())) {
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
                        wanted().routines(),
                        wanted().settings(),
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

    private String settings() {
        return SiteSettings.of(plan, server, sql.string("select current_user")).function();
    }

    private Installed wanted() {
        // A role that was dropped and made again has lost its grants.
        String roles = sql.string(
                "select array(select oid from pg_roles where rolname = any (?::text[]) order by 1)::text", roles());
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

    private Object roles() {
        return plan.rolesOn(server).toArray(String[]::new);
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

    private List<Finding> foreignRights() {
        return sql
                .list(
                        """
                select quote_ident(current_user), coalesce(
                  (select format('GRANT %I TO %I;', pg_get_userbyid(relowner), current_user) from pg_class
                   where relnamespace = n and relname = 'broker_site' and not pg_has_role(relowner, 'usage')),
                  case when n is null and not has_database_privilege(current_database(), 'create')
                       then format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
                       when not (has_schema_privilege(n, 'create') and has_schema_privilege(n, 'usage'))
                       then format('GRANT USAGE, CREATE ON SCHEMA offprint TO %I;', current_user) end, '')
                from to_regnamespace('offprint') n""",
                        row -> Finding.problem(
                                "role " + row.getString(1) + " may not install the broker on server \"" + server + "\"",
                                row.getString(2)))
                .stream()
                .filter(finding -> !"".equals(finding.remedy()))
                .toList();
    }

    private List<Finding> obstacles() {
        List<Finding> findings = new ArrayList<>(foreignRights());
        if (!findings.isEmpty()) {
            return findings;
        }
        findings.addAll(sql.list(
                "select name, quote_ident(name) from unnest(?::text[]) name where not exists (select from pg_roles where rolname = name)",
                row -> Finding.problem(
                        "server \"%s\" has no role \"%s\", which the broker names".formatted(server, row.getString(1)),
                        "correct `senders` and `receivers`, or: CREATE ROLE " + row.getString(2) + ";"),
                roles()));
        findings.addAll(closedRoles());
        if (!SiteSessions.hasBroker(sql)) {
            findings.addAll(squatters());
        }
        installed().ifPresent(found -> {
            if (!found.server().equals(server.name())) {
                findings.add(Finding.problem(
                        "the database of server \"%s\" has the queues of server \"%s\", and other servers know it by that name"
                                .formatted(server, found.server()),
                        "give a database one name in `broker.queues`; if it was renamed or copied, run there: UPDATE offprint.broker_site SET server = "
                                + Quoting.literal(server.name()) + ";"));
            }
            findings.addAll(stranded());
        });
        return findings;
    }

    /** Those that an activation is to run as, and Offprint's role can't become. */
    private List<Finding> closedRoles() {
        Object wanted = plan.queuesOn(server).stream()
                .flatMap(queue -> Stream.ofNullable(queue.activation()))
                .flatMap(activation -> Stream.ofNullable(activation.role()))
                .toArray(String[]::new);
        return sql.list(
                "select quote_ident(rolname), quote_ident(current_user) from pg_roles where rolname = any (?::text[]) and not pg_has_role(oid, 'member')",
                row -> Finding.problem(
                        "role %s can't run an activation procedure as role %s on server \"%s\""
                                .formatted(row.getString(2), row.getString(1), server),
                        "GRANT %s TO %s;".formatted(row.getString(1), row.getString(2))),
                wanted);
    }

    /** The broker's functions run with Offprint's rights, and these roles could replace what they call. */
    private List<Finding> squatters() {
        return sql.list(
                """
                select kind, name, owner::regrole::text, quote_ident(current_user) from (
                  select 'schema' as kind, 'offprint' as name, nspowner as owner from pg_namespace where nspname = 'offprint'
                  union all select kind, name, owner from (%s) o) owned
                where not pg_has_role(owner, current_user, 'member')""".formatted(SiteSql.OBJECTS),
                row -> Finding.problem(
                        "role %s owns the %s %s on server \"%s\", and would gain the rights of role %s through the broker's functions"
                                .formatted(
                                        row.getString(3), row.getString(1), row.getString(2), server, row.getString(4)),
                        "see what it holds, and then: ALTER %s %s OWNER TO %s;"
                                .formatted(
                                        row.getString(1).toUpperCase(Locale.ROOT),
                                        row.getString(2),
                                        row.getString(4))));
    }

    /** So that a typing error leaves no conversation where nobody can receive from it. */
    private List<Finding> stranded() {
        List<Finding> findings = new ArrayList<>();
        // A dialog within the database knows its target's queue before the first message opens that side.
        String conversations = """
                select service, queue, count(*) from (
                  select service, queue from offprint.broker_endpoint union all
                  select far_service collate "C", far_queue from offprint.broker_endpoint
                  where side = 'initiator' and sent = 0 and far_server is null) sides
                group by 1, 2 order by 1, 2""";
        sql.list(conversations, row -> {
            BrokerService service = plan.services().get(row.getString(1));
            if (service == null
                    || !service.queue().server().equals(server)
                    || !service.queue().name().equals(row.getString(2))) {
                findings.add(Finding.problem(
                        "service \"%s\" has %d conversations in queue \"%s\" on server \"%s\", and the configuration no longer has it there"
                                .formatted(row.getString(1), row.getLong(3), row.getString(2), server),
                        "put it back, or end them first: SELECT offprint.end_conversation(handle) FROM offprint.conversations WHERE service = %1$s OR (far_service = %1$s AND sent = 0);"
                                .formatted(Quoting.literal(row.getString(1)))));
            }
            return true;
        });
        return findings;
    }
}

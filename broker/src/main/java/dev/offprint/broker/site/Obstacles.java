package dev.offprint.broker.site;

import dev.offprint.broker.plan.BrokerService;
import dev.offprint.broker.plan.Plan;
import dev.offprint.core.config.Server;
import dev.offprint.core.engine.Finding;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What keeps a plan from being installed in one database, each with its remedy. It changes nothing. */
record Obstacles(Plan plan, Server server, Sql sql) {
    List<Finding> missingRights() {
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

    /** The server that the installed broker takes itself for is asked only of a role that may read it. */
    List<Finding> all(Supplier<Optional<String>> installedAs) {
        List<Finding> findings = new ArrayList<>(missingRights());
        if (!findings.isEmpty()) {
            return findings;
        }
        findings.addAll(sql.list(
                "select name, quote_ident(name) from unnest(?::text[]) name where not exists (select from pg_roles where rolname = name)",
                row -> Finding.problem(
                        "server \"%s\" has no role \"%s\", which the broker names".formatted(server, row.getString(1)),
                        "correct `senders` and `receivers`, or: CREATE ROLE " + row.getString(2) + ";"),
                (Object) plan.rolesOn(server).toArray(String[]::new)));
        findings.addAll(closedRoles());
        installedAs
                .get()
                .ifPresentOrElse(
                        name -> {
                            if (!name.equals(server.name())) {
                                findings.add(Finding.problem(
                                        "the database of server \"%s\" has the queues of server \"%s\", and other servers know it by that name"
                                                .formatted(server, name),
                                        "give a database one name in `broker.queues`; if it was renamed or copied, run there: UPDATE offprint.broker_site SET server = "
                                                + Quoting.literal(server.name()) + ";"));
                            }
                            findings.addAll(stranded());
                        },
                        () -> findings.addAll(squatters()));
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
        record Held(String service, String queue, long conversations) {}
        // A dialog within the database knows its target's queue before the first message opens that side.
        String conversations = """
                select service, queue, count(*) from (
                  select service, queue from offprint.broker_endpoint union all
                  select far_service collate "C", far_queue from offprint.broker_endpoint
                  where side = 'initiator' and sent = 0 and far_server is null) sides
                group by 1, 2 order by 1, 2""";
        return sql.list(conversations, row -> new Held(row.getString(1), row.getString(2), row.getLong(3))).stream()
                .filter(held -> !isPlanned(held.service(), held.queue()))
                .map(held -> Finding.problem(
                        "service \"%s\" has %d conversations in queue \"%s\" on server \"%s\", and the configuration no longer has it there"
                                .formatted(held.service(), held.conversations(), held.queue(), server),
                        "put it back, or end them first: SELECT offprint.end_conversation(handle) FROM offprint.conversations WHERE service = %1$s OR (far_service = %1$s AND sent = 0);"
                                .formatted(Quoting.literal(held.service()))))
                .toList();
    }

    private boolean isPlanned(String service, String queue) {
        BrokerService planned = plan.services().get(service);
        return planned != null
                && planned.queue().server().equals(server)
                && planned.queue().name().equals(queue);
    }
}

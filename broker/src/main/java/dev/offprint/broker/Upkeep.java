package dev.offprint.broker;

import static java.util.stream.Collectors.toMap;

import dev.offprint.broker.plan.Plan;
import dev.offprint.broker.plan.Route;
import dev.offprint.broker.site.Installer;
import dev.offprint.broker.site.SiteSessions;
import dev.offprint.broker.transport.Courier;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Server;
import dev.offprint.core.feed.Source;
import dev.offprint.core.feed.Tenant;
import dev.offprint.jdbc.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Installs, tidies and removes the broker of each server. */
record Upkeep(Plan plan, Tenant.Host host, BrokerNotes notes) {
    /** The configured servers that have the broker, and no longer a queue. Their messages stay until a drop. */
    List<Server> leftOver() {
        return notes.sites().names().stream()
                .flatMap(
                        name -> Stream.ofNullable(host.configuration().servers().get(name)))
                .filter(server -> !plan.servers().contains(server))
                .toList();
    }

    void install(Server server, Sql sql) {
        // First, so that a drop knows of all that a crash may leave.
        List<String> all = Stream.concat(notes.destinations(server.name()).stream(), plan.destinations(server).stream())
                .distinct()
                .toList();
        notes.sites().put(server.name(), new BrokerNotes.Destinations(all));
        new Installer(plan, server, sql).install();
    }

    /** Stops keeping a server's log for all but these destinations. That loses nothing, since its outbox has their messages. */
    void narrow(Server server, List<String> kept) {
        List<String> known = notes.destinations(server.name());
        if (!kept.containsAll(known)) {
            Source source = host.sources().apply(server);
            known.stream()
                    .filter(to -> !kept.contains(to))
                    .forEach(to -> source.forgetAgent(Route.agent(server.name(), to)));
            if (kept.isEmpty()) {
                source.unclaim(Courier.CLAIM, Set.of());
            }
            notes.sites().put(server.name(), new BrokerNotes.Destinations(kept));
        }
    }

    void tidy(Server server, Sql sql) {
        Map<String, Long> parked = sql
                .list(
                        "select queue, count(*) from offprint.broker_parked() group by 1",
                        row -> Map.entry(row.getString(1), row.getLong(2)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        plan.queuesOn(server).forEach(queue -> notes.parked().put(queue.name(), parked.getOrDefault(queue.name(), 0L)));
        try {
            sql.execute("select offprint.broker_tidy()");
        } catch (ReplicationException e) {
            // An application's open transaction holds an endpoint, and the next turn will do.
            if (e.kind() != ReplicationException.Kind.BUSY) {
                throw e;
            }
        }
    }

    void dropStrays(Sql sql) {
        sql.execute("select offprint.broker_drop_strays()");
    }

    List<String> drop(boolean force) {
        List<String> lines = new ArrayList<>();
        boolean failed = false;
        for (String name : Stream.concat(plan.servers().stream().map(Server::name), notes.sites().names().stream())
                .distinct()
                .toList()) {
            try {
                drop(host.configuration().server(name), force);
                lines.add("removed the queues of server \"" + name + "\", with their messages");
            } catch (ReplicationException e) {
                if (!force) {
                    failed = true;
                    lines.add("broker: " + e.message()
                            + "\nMend that and drop again, or add --force to leave that server as it is");
                    continue;
                }
                lines.add("left server \"" + name + "\" as it is: " + e.message());
            }
            notes.sites().remove(name);
        }
        notes.parked().names().forEach(notes.parked()::remove);
        notes.forgetTroubles();
        if (failed) {
            throw ReplicationException.stop(String.join("\n", lines));
        }
        return lines;
    }

    private void drop(Server server, boolean force) {
        try (Sql sql = SiteSessions.openToRemove(server, host.lifetime())) {
            narrow(server, List.of());
            Installer.remove(sql);
        } finally {
            if (force && !notes.destinations(server.name()).isEmpty()) {
                host.sources().apply(server).forgetClaim(Courier.CLAIM, Set.of());
            }
        }
    }
}

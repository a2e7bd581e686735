package dev.offprint.service;

import static java.util.Objects.requireNonNull;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.Worker;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registration;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.SnapshotAgent;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.embedded.EmbeddedStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Tests connections, settings and privileges, and says what {@code sync} would change. It changes no server. */
public final class Check {
    /** What was found on each server, in the configuration's order. */
    public record Report(boolean ok, List<OfServer> servers) {}

    public record OfServer(String server, List<Finding> findings) {}

    private final Configuration configuration;
    private final DistributionStore store;
    private final Lifetime lifetime;
    private final Map<String, Set<Finding>> findings = new LinkedHashMap<>();

    private Check(Configuration configuration, DistributionStore store, Lifetime lifetime) {
        this.configuration = configuration;
        this.store = store;
        this.lifetime = lifetime;
        configuration.servers().keySet().forEach(name -> findings.put(name, new LinkedHashSet<>()));
    }

    /** Creates the store if there is none, since the names of what goes on a publisher come from it. */
    public static Report run(Configuration configuration, Lifetime lifetime) {
        try (DistributionStore store = EmbeddedStore.open(configuration.data())) {
            Check check = new Check(configuration, store, lifetime);
            configuration.servers().values().forEach(check::server);
            List<OfServer> servers = check.findings.entrySet().stream()
                    .map(entry -> new OfServer(
                            entry.getKey(),
                            entry.getValue().stream()
                                    .sorted(Comparator.comparing(Finding::severity))
                                    .toList()))
                    .toList();
            return new Report(
                    servers.stream()
                            .flatMap(each -> each.findings().stream())
                            .noneMatch(each -> each.severity() == Finding.Severity.PROBLEM),
                    servers);
        }
    }

    /** The set-up of each publisher, by its name, as statements for a DBA. */
    public static Map<String, List<String>> scripts(Configuration configuration, Lifetime lifetime) {
        Map<String, List<String>> scripts = new LinkedHashMap<>();
        try (DistributionStore store = EmbeddedStore.open(configuration.data())) {
            Check check = new Check(configuration, store, lifetime);
            for (Server server : configuration.servers().values()) {
                if (!check.publications(server).isEmpty()) {
                    try (Source source = check.source(server)) {
                        List<Finding> found = new ArrayList<>();
                        Set<Name> tables = check.tables(server, source, found);
                        Finding.refuseProblems(found);
                        scripts.put(server.name(), source.capture().script(tables));
                    }
                }
            }
        }
        return scripts;
    }

    private void server(Server server) {
        if (!publications(server).isEmpty()) {
            on(server, found -> publisher(server, found));
        } else if (Engines.of(server) instanceof Engine.Subscribing engine) {
            on(server, found -> engine.subscriber(server, lifetime).close());
        }
    }

    private void publisher(Server server, List<Finding> found) {
        try (Source source = source(server)) {
            found.addAll(source.capture().check(tables(server, source, found)));
            configuration.agents().forEach((agent, subscriptions) -> {
                Subscription first = subscriptions.get(0);
                if (first.publication().server().equals(server)) {
                    on(
                            first.server(),
                            there -> subscriber(new AgentId(store.id(), agent), subscriptions, source, there));
                }
            });
            if (source.isCaptured()) {
                source.verify();
            }
        }
    }

    private Set<Name> tables(Server server, Source source, List<Finding> found) {
        Set<Name> tables = new LinkedHashSet<>();
        for (Publication publication : publications(server)) {
            Inventory.Resolution resolution = source.inventory().resolve(publication);
            found.addAll(resolution.findings());
            if (configuration.subscriptions().values().stream()
                    .anyMatch(each -> each.publication().equals(publication))) {
                tables.addAll(resolution.tables());
            }
        }
        return tables;
    }

    private void subscriber(AgentId agent, List<Subscription> subscriptions, Source source, List<Finding> found) {
        Server server = subscriptions.get(0).server();
        Registry registry = Registry.in(store.catalog());
        subscriptions.forEach(each -> registry.conflict(each)
                .ifPresent(why -> found.add(Finding.problem("subscription \"" + each.name() + "\": " + why, null))));
        try (Subscriber subscriber = Engines.subscribing(server).subscriber(server, lifetime)) {
            Holdings holdings = new Holdings(agent, subscriber);
            List<Finding> naming = new ArrayList<>();
            List<Article> missing = holdings.articles(subscriptions, source.inventory(), naming).stream()
                    .filter(article -> holdings.live(article).isEmpty()
                            && registry.mode(article.subscription()) != Registration.Mode.DROPPED)
                    .toList();
            subscriptions.forEach(each -> naming.removeAll(
                    source.inventory().resolve(each.publication()).findings()));
            found.addAll(naming);
            List<Table> tables = source.describe(
                    missing.stream().map(Article::table).distinct().toList());
            SnapshotAgent.plan(holdings, missing, tables, new Position(source.identity(), "", 0), found)
                    .forEach(copy -> found.add(Finding.change(describe(copy))));
            if (!holdings.live().isEmpty()) {
                subscriber
                        .ledger()
                        .position(agent)
                        .flatMap(source::gapAfter)
                        .ifPresent(gap -> found.add(Finding.problem(
                                gap,
                                "offprint reinitialize "
                                        + holdings.live().get(0).subscription())));
            } else if (!missing.isEmpty()) {
                found.add(Finding.change("keep the position, and what was copied, in two tables of Offprint's own"));
            }
        }
    }

    private static String describe(Copy copy) {
        String action = switch (copy.placement()) {
            case CREATE -> "create table %s and copy";
            case RECREATE -> "DROP table %s, create it anew and copy";
            case ADD -> "add to table %s";
            case REPLACE -> "REPLACE the rows of table %s with";
            case RESHAPE -> "alter table %s and REPLACE its rows with";
        };
        return action.formatted(copy.destination()) + " the rows of "
                + copy.table().name();
    }

    private List<Publication> publications(Server server) {
        return configuration.publications().values().stream()
                .filter(each -> each.server().equals(server))
                .toList();
    }

    private Source source(Server server) {
        return new Source(server, store, configuration.retention(), Worker.Patience.BRIEF, lifetime);
    }

    private void on(Server server, Consumer<List<Finding>> work) {
        List<Finding> found = new ArrayList<>();
        try {
            work.accept(found);
        } catch (ReplicationException e) {
            lifetime.check();
            found.add(Finding.problem(
                    e.message(),
                    e.kind() == ReplicationException.Kind.UNREACHABLE
                            ? "check that the server is up, and its `url` and `password`"
                            : null));
        }
        requireNonNull(findings.get(server.name())).addAll(found);
    }
}

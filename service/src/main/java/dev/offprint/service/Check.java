package dev.offprint.service;

import static java.util.Objects.requireNonNull;

import dev.offprint.broker.Broker;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Publication;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Registry;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Engine;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.events.Wishes;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Premises;
import dev.offprint.core.feed.Source;
import dev.offprint.core.feed.Tenant;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.service.pull.serve.PullerEngine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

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

    /** Of the wanted servers, and the publishers of the subscriptions. It creates the store if there is none, since the names of what goes on a publisher come from it. */
    public static Report run(Configuration configuration, Predicate<Server> wanted, Lifetime lifetime) {
        try (DistributionStore store = configuration.home().open()) {
            Check check = new Check(configuration, store, lifetime);
            Predicate<Server> checked =
                    wanted.or(server -> !check.subscriptions(server).isEmpty());
            configuration.servers().values().stream().filter(checked).forEach(check::server);
            Broker.of(configuration)
                    .ifPresent(broker -> configuration.servers().values().stream()
                            .filter(wanted)
                            .forEach(server -> check.on(
                                    server,
                                    found -> found.addAll(broker.check(
                                            server, new Tenant.Host(configuration, store, check::source, lifetime))))));
            List<OfServer> servers = check.findings.entrySet().stream()
                    .filter(entry -> checked.test(configuration.server(entry.getKey())))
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
        try (DistributionStore store = configuration.home().open()) {
            Check check = new Check(configuration, store, lifetime);
            for (Server server : configuration.servers().values()) {
                if (check.readsLog(server)) {
                    try (Source source = check.source(server)) {
                        List<Finding> found = new ArrayList<>();
                        List<Demand> demands = check.demands(server, source, found);
                        Finding.refuseProblems(found);
                        scripts.put(server.name(), source.capture().script(demands));
                    }
                }
            }
        }
        return scripts;
    }

    private void server(Server server) {
        if (!subscriptions(server).isEmpty() || readsLog(server)) {
            on(server, found -> publisher(server, found));
        } else if (Engines.of(server) instanceof Engine.Subscribing engine) {
            on(server, found -> engine.subscriber(server, lifetime).close());
        }
    }

    private void publisher(Server server, List<Finding> found) {
        try (Source source = source(server)) {
            List<Demand> demands = demands(server, source, found);
            Set<Finding> ofArticles = Set.copyOf(found);
            if (readsLog(server)) {
                found.addAll(source.capture().check(demands));
            }
            // The tables of a server that republishes come with the first sync.
            if (configuration.subscriptions().values().stream()
                            .anyMatch(
                                    each -> each.deliversRows() && each.server().equals(server))
                    && !source.isCaptured()) {
                found.replaceAll(finding -> finding.message().contains("matches no table")
                        ? Finding.warning(finding.message() + " yet", null)
                        : finding);
            }
            for (List<Subscription> subscriptions : configuration.agents().values()) {
                Subscription first = subscriptions.get(0);
                if (first.publisher().equals(server)) {
                    on(first.server(), there -> agent(subscriptions, source, ofArticles, there));
                }
            }
            source.verify();
        }
    }

    /** What the server's subscriptions need of its log, and what pullers would. */
    private List<Demand> demands(Server server, Source source, List<Finding> found) {
        List<Demand> demands = new ArrayList<>();
        for (Subscription subscription : subscriptions(server)) {
            Inventory.Resolution resolution = source.inventory().resolve(subscription);
            List<Cut> cuts = cuts(resolution, source, found);
            if (subscription.isRefresh()) {
                found.addAll(source.publisher().checkReading(Cuts.tables(resolution.articles())));
            } else {
                cuts.forEach(cut -> demands.add(Wishes.demand(cut, subscription.deliver())));
            }
        }
        for (Publication publication : offered(server)) {
            // A puller may only refresh, so what the log can't give is no problem here.
            cuts(source.inventory().resolve(publication, true), source, found);
            Inventory.Resolution logged = source.inventory().resolve(publication, false);
            logged.findings().stream()
                    .filter(finding -> !found.contains(finding))
                    .forEach(finding -> found.add(Finding.warning(finding.message(), finding.remedy())));
            cuts(logged, source, new ArrayList<>()).forEach(cut -> demands.add(cut.demand()));
        }
        return demands;
    }

    private static List<Cut> cuts(Inventory.Resolution resolution, Source source, List<Finding> found) {
        found.addAll(resolution.findings());
        return Cuts.of(resolution.articles(), source::describe, found);
    }

    private boolean readsLog(Server publisher) {
        return !offered(publisher).isEmpty()
                || subscriptions(publisher).stream().anyMatch(each -> !each.isRefresh());
    }

    /** The publications that only a puller can be meant to take. */
    private List<Publication> offered(Server publisher) {
        return configuration.servers().values().stream().noneMatch(PullerEngine::is)
                        || !Engines.of(publisher).takesUrls()
                ? List.of()
                : configuration.publications().values().stream()
                        .filter(publication -> publication.server().equals(publisher)
                                && subscriptions(publisher).stream()
                                        .noneMatch(each -> each.publication().equals(publication)))
                        .toList();
    }

    /** What stands in the way of the subscriptions of one agent, at their server. */
    private void agent(List<Subscription> subscriptions, Source source, Set<Finding> ofArticles, List<Finding> found) {
        Subscription first = subscriptions.get(0);
        Registry registry = Registry.in(store.catalog());
        first.distribution().warning().ifPresent(warning -> found.add(Finding.warning(warning, null)));
        subscriptions.forEach(each -> registry.conflict(each)
                .ifPresent(why -> found.add(Finding.problem("subscription \"" + each.name() + "\": " + why, null))));
        if (first.deliversRows()) {
            CopyCheck.add(subscriptions, store, source, lifetime, found);
            // What is wrong with the articles themselves is the publisher's, and said there.
            found.removeAll(ofArticles);
        } else {
            found.addAll(SinkCheck.of(first, store, source, lifetime));
        }
    }

    private List<Subscription> subscriptions(Server publisher) {
        return configuration.subscriptions().values().stream()
                .filter(each -> each.publisher().equals(publisher))
                .toList();
    }

    private Source source(Server server) {
        return new Source(server, Premises.brief(store, configuration), lifetime);
    }

    private void on(Server server, Consumer<List<Finding>> work) {
        List<Finding> found = new ArrayList<>();
        try {
            work.accept(found);
        } catch (ReplicationException e) {
            lifetime.check();
            found.add(problem(e));
        }
        requireNonNull(findings.get(server.name())).addAll(found);
    }

    /** A failure to ask a server. */
    public static Finding problem(ReplicationException failure) {
        return Finding.problem(
                failure.message(),
                failure.kind() == ReplicationException.Kind.UNREACHABLE
                        ? "check that the server is up, and its `url` and `password`"
                        : null);
    }
}

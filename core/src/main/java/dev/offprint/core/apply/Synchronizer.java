package dev.offprint.core.apply;

import static java.util.stream.Collectors.toSet;

import dev.offprint.core.Lifetime;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.SnapshotReader;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.ManualSnapshot;
import dev.offprint.core.snapshot.Planner;
import dev.offprint.core.snapshot.Reveal;
import dev.offprint.core.snapshot.SnapshotAgent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gets an agent's missing articles their rows, each subscription in its own way and at its own time. */
final class Synchronizer {
    private final DistributionAgent agent;
    private final Assignment assignment;
    private final Feed feed;
    private final Subscriber subscriber;

    Synchronizer(DistributionAgent agent, Feed feed, Subscriber subscriber) {
        this.agent = agent;
        this.assignment = agent.assignment;
        this.feed = feed;
        this.subscriber = subscriber;
    }

    /** The subscriptions whose snapshots wait for their turn. */
    Set<String> deferred(Roster roster) {
        return assignment.subscriptions().stream()
                .filter(subscription -> subscription.defersSnapshots() && !assignment.onDemand() && !roster.isTorn())
                .map(Subscription::name)
                .filter(name -> !roster.isComplete(name) && !agent.maySnapshot(name) && !roster.hasAside(name))
                .collect(toSet());
    }

    /** Missing articles that one snapshot can serve now; empty if there are none. */
    List<Article> next(Roster roster, Set<String> excepted) {
        List<Article> due = roster.missing().stream()
                .filter(article -> !excepted.contains(article.subscription().name()))
                .toList();
        // Those that are adopted go last, since the live tables may not pass them before they are.
        return due.stream()
                .map(Article::subscription)
                .min(Comparator.comparing(Subscription::sync))
                .map(first -> due.stream()
                        .filter(article -> goTogether(first, article.subscription()))
                        .toList())
                .orElse(List.of());
    }

    private static boolean goTogether(Subscription one, Subscription other) {
        return one.equals(other)
                || (one.sync() == Subscription.Sync.AUTOMATIC
                        && other.sync() == one.sync()
                        && one.snapshot().isLike(other.snapshot()));
    }

    /** Whether the live tables can go on while the work runs on another thread. */
    boolean runsAside(List<Article> articles) {
        return articles.get(0).subscription().sync() == Subscription.Sync.AUTOMATIC
                && subscriber.destinations().parallelism() > 1;
    }

    /** Refuses what can't be done, before the publisher keeps any log for it. */
    SnapshotReader.Order prepare(Roster roster, List<Article> articles) {
        List<Subscription> subscriptions =
                articles.stream().map(Article::subscription).distinct().toList();
        Subscription subscription = subscriptions.get(0);
        if (subscription.sync() == Subscription.Sync.AUTOMATIC) {
            subscriptions.stream()
                    .filter(each -> !roster.hasAside(each.name()))
                    .forEach(each -> Reveal.before(subscriber, each));
        }
        List<Table> tables =
                feed.describe(articles.stream().map(Article::table).distinct().toList());
        Recopying recopying = new Recopying(assignment, feed, subscriber);
        for (Article article : articles) {
            roster.holdings()
                    .stale(article)
                    .ifPresent(stale -> tables.stream()
                            .filter(table -> table.name().equals(article.table()))
                            .forEach(table -> recopying.meet(stale, table)));
        }
        List<Finding> findings = new ArrayList<>();
        Planner planner =
                new Planner(new Holdings(assignment.id(), subscriber), new Position(feed.identity(), "", 0), findings);
        planner.refuseSelf(articles, feed.instance());
        List<Copy> planned = planner.plan(articles, tables);
        Finding.refuseProblems(findings);
        subscriber.rollback();
        subscriptions.forEach(each -> feed.claim(
                each.name(),
                Stream.concat(
                                roster.demands(each).stream(),
                                planned.stream()
                                        .filter(copy -> copy.subscription().equals(each.name()))
                                        .map(copy -> copy.cut().demand()))
                        .toList()));
        return new SnapshotReader.Order(
                planned.stream().map(copy -> copy.cut().demand()).toList(),
                subscription.snapshot(),
                subscription.defersSnapshots() && !assignment.onDemand());
    }

    /**
     * Stages, exports or adopts the articles, and returns their snapshot, which is open until the lifetime ends.
     *
     * @param drain brings the live tables to a position
     */
    SnapshotReader take(
            List<Article> articles, SnapshotReader.Order order, Consumer<Position> drain, Lifetime lifetime) {
        SnapshotReader snapshot = feed.snapshot(assignment.id().name(), order, lifetime);
        try {
            Subscription subscription = articles.get(0).subscription();
            if (subscription.sync() == Subscription.Sync.AUTOMATIC) {
                SnapshotAgent.stage(assignment.id(), articles, snapshot, assignment.activity(), lifetime);
                snapshot.conclude();
            } else if (subscription.sync() == Subscription.Sync.MANUAL) {
                ManualSnapshot.write(
                        new Holdings(assignment.id(), subscriber), articles, snapshot, assignment.activity(), lifetime);
            } else {
                adopt(articles, snapshot, drain);
            }
        } catch (RuntimeException | Error e) {
            snapshot.close();
            throw e;
        }
        lifetime.onEnd(snapshot::close);
        return snapshot;
    }

    private void adopt(List<Article> articles, SnapshotReader snapshot, Consumer<Position> drain) {
        Holdings holdings = new Holdings(assignment.id(), subscriber);
        List<Copy> copies = SnapshotAgent.plan(holdings, articles, snapshot);
        if (articles.stream().anyMatch(article -> holdings.live(article).isPresent())) {
            // Nothing is copied, so an edited article's earlier changes can only arrive by its old definition.
            drain.accept(snapshot.position());
        }
        snapshot.conclude();
        subscriber.ledger().install();
        ManualSnapshot.adopt(holdings, copies, articles.get(0).subscription());
    }
}

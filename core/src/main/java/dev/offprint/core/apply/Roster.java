package dev.offprint.core.apply;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Demand;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.Planner;
import dev.offprint.core.snapshot.Reveal;
import dev.offprint.core.snapshot.SnapshotAgent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An agent's articles, sorted by what they need next.
 *
 * @param inventory what the publisher had when they were sorted; null if it couldn't be asked
 * @param live the copies that changes flow to, those that a new definition is about to replace included
 * @param aside the copies that are staged or exported
 * @param missing the articles that need a snapshot
 * @param warnings about the lists of articles
 */
record Roster(
        @Nullable Inventory inventory,
        Holdings holdings,
        List<Copy> live,
        List<Copy> aside,
        List<Article> missing,
        List<Finding> warnings) {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    /** Sorts the articles, and brings the subscriber's ledger in line with the configuration. */
    static Roster settle(Assignment assignment, Feed feed, Subscriber subscriber) {
        Holdings holdings = new Holdings(assignment.id(), subscriber);
        Inventory inventory;
        try {
            inventory = feed.inventory();
        } catch (ReplicationException e) {
            // What the store already has can go on to tables that are plainly still wanted.
            Set<String> names =
                    assignment.subscriptions().stream().map(Subscription::name).collect(toSet());
            if (!e.isTransient()
                    || holdings.live().isEmpty()
                    || !holdings.aside().isEmpty()
                    || !holdings.live().stream().allMatch(copy -> names.contains(copy.subscription()))) {
                throw e;
            }
            return new Roster(null, holdings, holdings.live(), List.of(), List.of(), List.of());
        }
        List<Finding> findings = new ArrayList<>();
        List<Article> articles = holdings.articles(assignment.subscriptions(), inventory, findings);
        Finding.refuseProblems(findings);
        if (abandonOutdated(articles, holdings, subscriber)) {
            return settle(assignment, feed, subscriber);
        }
        Roster roster =
                new Roster(inventory, holdings, new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), findings);
        articles.forEach(article -> roster.sort(article, feed, subscriber));
        roster.retireTheRest(subscriber);
        // Discarding a manual snapshot may have changed what the subscriber holds.
        return holdings.aside().size() == roster.aside().size() ? roster : settle(assignment, feed, subscriber);
    }

    /** The log of a pulled article has the changes of its newest edition alone. Returns whether a copy is of another. */
    private static boolean abandonOutdated(List<Article> articles, Holdings holdings, Subscriber subscriber) {
        List<Copy> outdated = articles.stream()
                .flatMap(article -> holdings
                        .live(article)
                        .filter(copy -> copy.cut().definition().edition()
                                != article.definition().edition())
                        .map(copy -> article.subscription().sync() == Subscription.Sync.NONE
                                ? copy.in(Copy.State.ABANDONED)
                                : copy.cut().definition().isLike(article.definition())
                                        ? copy.stale()
                                        : copy.againFrom(Copy.State.ABANDONED))
                        .stream())
                .toList();
        if (!outdated.isEmpty()) {
            outdated.forEach(subscriber.ledger()::put);
            subscriber.commit();
        }
        return !outdated.isEmpty();
    }

    /** Whether the live tables must stand still, because one that belongs with them can't move until it is copied again. */
    boolean isTorn() {
        return !live.isEmpty()
                && due().stream()
                        .flatMap(destination -> holdings.previous(destination).stream())
                        .anyMatch(copy -> copy.state() == Copy.State.ABANDONED && copy.again());
    }

    /** The destinations that wait for a snapshot, or for its rows to appear. */
    private Set<Name> due() {
        return Stream.concat(
                        aside.stream().map(Copy::destination), missing.stream().map(Article::destination))
                .collect(toSet());
    }

    /** The live copies that a snapshot is about to replace. */
    List<Copy> superseded(Assignment assignment) {
        Set<Name> due = due();
        return live.stream()
                .filter(copy ->
                        due.contains(copy.destination()) && assignment.of(copy).sync() != Subscription.Sync.NONE)
                .toList();
    }

    /** The tables of live copies that the publisher no longer has. */
    List<Name> vanished() {
        Set<Name> present = Stream.ofNullable(inventory)
                .flatMap(known -> known.candidates().stream())
                .map(Publisher.Candidate::name)
                .collect(toSet());
        return live.stream()
                .map(copy -> copy.table().name())
                .filter(table -> !present.contains(table))
                .toList();
    }

    List<Copy> aside(Copy.State state) {
        return aside.stream().filter(copy -> copy.state() == state).toList();
    }

    boolean hasAside(String subscription) {
        return aside.stream().anyMatch(copy -> copy.subscription().equals(subscription));
    }

    boolean isComplete(String subscription) {
        return !hasAside(subscription)
                && missing.stream()
                        .noneMatch(article -> article.subscription().name().equals(subscription));
    }

    /** What a subscription's copies need of the log. */
    List<Demand> demands(Subscription subscription) {
        return Stream.concat(live.stream(), aside.stream())
                .filter(copy -> copy.subscription().equals(subscription.name()))
                .map(copy -> copy.cut().demand())
                .toList();
    }

    /** For each subscription, the tables that it once filled and no longer wants. */
    Map<String, List<Name>> leftOver() {
        Set<Name> wanted = Stream.concat(live.stream().map(Copy::destination), due().stream())
                .collect(toSet());
        return holdings.held().stream()
                .filter(copy -> !wanted.contains(copy.destination()))
                .collect(groupingBy(Copy::subscription, Collectors.mapping(Copy::destination, Collectors.toList())));
    }

    private void sort(Article article, Feed feed, Subscriber subscriber) {
        Copy current = holdings.live(article).orElse(null);
        if (current != null) {
            // The subscription may have been renamed, which doesn't make its tables any less current.
            Copy copy = Reveal.guard(
                    holdings,
                    current.ownedBy(current.agent(), article.subscription().name()),
                    article.subscription());
            if (!copy.equals(current)) {
                subscriber.ledger().put(copy);
            }
            live.add(copy);
        }
        if (current == null || !article.isCopiedBy(current)) {
            holdings.aside(article)
                    .filter(copy -> feed.gapAfter(copy.position()).isEmpty()
                            && feed.covers(copy.table().name(), copy.position().place())
                            && isStillPlanned(article, copy))
                    .ifPresentOrElse(aside::add, () -> missing.add(article));
        }
    }

    private boolean isStillPlanned(Article article, Copy copy) {
        if (copy.state() != Copy.State.STAGED) {
            return copy.state() == Copy.State.EXPORTED
                    && copy.subscription().equals(article.subscription().name())
                    && article.subscription().sync() == Subscription.Sync.MANUAL;
        }
        List<Finding> findings = new ArrayList<>();
        Copy planned = new Planner(holdings, copy.position(), findings)
                .plan(article, copy.cut().source());
        // The publisher's SQL was rolled back with the session that staged it.
        return findings.stream().noneMatch(Finding::isProblem)
                && planned.equals(copy)
                && article.subscription().sync() == Subscription.Sync.AUTOMATIC
                && !article.subscription().snapshot().bindsPublisher();
    }

    /** A table that left the configuration misses changes from now on, and must never be taken for current again. */
    private void retireTheRest(Subscriber subscriber) {
        Set<Name> wanted = live.stream().map(Copy::destination).collect(toSet());
        for (Copy copy : holdings.live()) {
            if (!wanted.contains(copy.destination())) {
                LOG.info(
                        "{}: table {} is no longer an article, and keeps its rows",
                        copy.subscription(),
                        copy.destination());
                subscriber.ledger().put(copy.in(Copy.State.ABANDONED));
            }
        }
        subscriber.commit();
        Set<String> kept = aside.stream().map(Copy::id).collect(toSet());
        List<Copy> unwanted = holdings.aside().stream()
                .filter(copy -> !kept.contains(copy.id()))
                .toList();
        Set<String> unloadable = unloadable(unwanted, subscriber);
        SnapshotAgent.discard(
                subscriber,
                Stream.concat(
                                unwanted.stream(),
                                aside(Copy.State.EXPORTED).stream()
                                        .filter(copy -> unloadable.contains(copy.subscription())))
                        .toList());
    }

    /** A manual snapshot is loaded whole, so one whose table is given up before then must be written anew. */
    private static Set<String> unloadable(List<Copy> unwanted, Subscriber subscriber) {
        Set<String> subscriptions = unwanted.stream()
                .filter(copy -> copy.state() == Copy.State.EXPORTED
                        && !subscriber.ledger().takeReceipt(copy))
                .map(Copy::subscription)
                .collect(toSet());
        subscriber.rollback();
        return subscriptions;
    }
}

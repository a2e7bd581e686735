package dev.offprint.core.apply;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.snapshot.Article;
import dev.offprint.core.snapshot.Holdings;
import dev.offprint.core.snapshot.SnapshotAgent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An agent's articles, sorted by what they need next.
 *
 * @param inventory what the publisher had when they were sorted; null if it couldn't be asked
 * @param live the copies that changes flow to
 * @param staged the copies that are loaded aside
 * @param missing the articles that need a snapshot
 */
record Roster(
        @Nullable Inventory inventory, Holdings holdings, List<Copy> live, List<Copy> staged, List<Article> missing) {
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
                    || !holdings.live().stream().allMatch(copy -> names.contains(copy.subscription()))) {
                throw e;
            }
            return new Roster(null, holdings, holdings.live(), List.of(), List.of());
        }
        List<Finding> findings = new ArrayList<>();
        List<Article> articles = holdings.articles(assignment.subscriptions(), inventory, findings);
        Finding.refuseProblems(findings);
        Roster roster = new Roster(inventory, holdings, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        articles.forEach(article -> roster.sort(article, feed, subscriber));
        if (!roster.missing.isEmpty()) {
            roster.refuseBeforeCapturing(feed);
            findings.forEach(finding -> LOG.warn("{}", finding.text()));
        }
        roster.retireTheRest(subscriber);
        articles.stream()
                .collect(groupingBy(
                        article -> article.subscription().name(),
                        Collectors.mapping(Article::table, Collectors.toList())))
                .forEach(feed::claim);
        return roster;
    }

    boolean isComplete() {
        return staged.isEmpty() && missing.isEmpty();
    }

    private void sort(Article article, Feed feed, Subscriber subscriber) {
        String subscription = article.subscription().name();
        Optional<Copy> current = holdings.live(article);
        if (current.isPresent()) {
            // The subscription may have been renamed, which doesn't make its tables any less current.
            Copy copy = current.get().ownedBy(current.get().agent(), subscription);
            if (!copy.equals(current.get())) {
                subscriber.ledger().put(copy);
            }
            live.add(copy);
            return;
        }
        holdings.staged(article)
                .filter(copy -> feed.gapAfter(copy.position()).isEmpty() && isStillPlanned(article, copy))
                .ifPresentOrElse(staged::add, () -> missing.add(article));
    }

    private boolean isStillPlanned(Article article, Copy copy) {
        List<Finding> findings = new ArrayList<>();
        Copy planned = holdings.plan(article, copy.table(), copy.position(), findings);
        Finding.refuseProblems(findings);
        return planned.equals(copy);
    }

    /** A subscription that is refused must not leave the publisher keeping log for it. */
    private void refuseBeforeCapturing(Feed feed) {
        List<Finding> findings = new ArrayList<>();
        SnapshotAgent.plan(
                holdings, missing, feed.describe(missingTables()), new Position(feed.identity(), "", 0), findings);
        Finding.refuseProblems(findings);
    }

    List<Name> missingTables() {
        return missing.stream().map(Article::table).distinct().toList();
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
        Set<Copy> kept = new HashSet<>(staged);
        SnapshotAgent.discard(
                subscriber,
                holdings.staged().stream().filter(copy -> !kept.contains(copy)).toList());
    }
}

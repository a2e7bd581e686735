package dev.offprint.core.snapshot;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Existing;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Share;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.schema.Evolution;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides how a snapshot would fill each destination, and refuses what would destroy rows that aren't the article's. */
public final class Planner {
    private final Holdings holdings;
    private final Destinations destinations;
    private final Position position;
    private final List<Finding> findings;

    /** It adds to the findings what stands in the way. */
    public Planner(Holdings holdings, Position position, List<Finding> findings) {
        this.holdings = holdings;
        this.destinations = holdings.subscriber().destinations();
        this.position = position;
        this.findings = findings;
    }

    /** Stops at a subscriber that is the publisher itself, where `existing` could destroy what is published. */
    public void refuseSelf(List<Article> articles, String publisherInstance) {
        if (holdings.subscriber().instance().equals(publisherInstance)) {
            Set<Name> published = articles.stream()
                    .map(article -> destinations.nameFor(article.table()))
                    .collect(toSet());
            articles.stream()
                    .filter(article -> published.contains(article.destination()))
                    .findFirst()
                    .ifPresent(article -> findings.add(Finding.problem(
                            "subscription \"%s\" would copy tables onto themselves: its publisher and its subscriber are one database"
                                    .formatted(article.subscription().name()),
                            "give the subscriber a database of its own, or the articles other names with `as`")));
        }
    }

    public List<Copy> plan(List<Article> articles, List<Table> tables) {
        Map<Name, Table> described = tables.stream().collect(toMap(Table::name, table -> table));
        List<Copy> copies = new ArrayList<>();
        for (Article article : articles) {
            Table table = described.get(article.table());
            if (table == null) {
                throw ReplicationException.busy("table " + article.table() + " was dropped as its snapshot began");
            }
            copies.add(plan(article, table));
        }
        return copies;
    }

    public Copy plan(Article article, Table table) {
        int known = findings.size();
        Cut cut = holdings.stale(article)
                .map(stale -> Evolution.across(
                                stale.cut()
                                        .inEdition(article.definition().edition())
                                        .fresh(),
                                table,
                                article.subscription().ddl())
                        .after())
                .orElseGet(() -> Cut.of(table, article.definition(), article.arrival(), findings));
        Subscription subscription = article.subscription();
        Existing existing = subscription.existing();
        boolean vouched = subscription.sync() == Subscription.Sync.NONE;
        Destinations.State state = destinations.state(article.destination());
        Copy previous = holdings.previous(article.destination()).orElse(null);
        Copy.Placement placement = vouched ? Copy.Placement.ADD : placement(article, cut, state, previous);
        Copy copy = new Copy(
                holdings.agent(),
                subscription.name(),
                cut,
                article.destination(),
                position,
                Copy.State.STAGED,
                placement,
                placement.createsTable() || (previous != null && previous.created()),
                existing == Existing.KEEP
                        || (existing == Existing.DELETE && article.definition().where() != null)
                        || (previous != null
                                && previous.shared()
                                && state == Destinations.State.HOLDS_ROWS
                                && existing != Existing.TRUNCATE
                                && existing != Existing.DROP),
                false,
                false);
        findings.addAll(destinations.check(subscription));
        if (findings.size() == known) {
            obstacle(article, copy, state, previous)
                    .ifPresentOrElse(findings::add, () -> findings.addAll(destinations.check(copy)));
        }
        return copy;
    }

    private Copy.Placement placement(Article article, Cut cut, Destinations.State state, @Nullable Copy previous) {
        Existing existing = article.subscription().existing();
        if (state == Destinations.State.ABSENT) {
            return Copy.Placement.CREATE;
        }
        if (previous == null) {
            return existing == Existing.DROP
                    ? Copy.Placement.RECREATE
                    : existing == Existing.FAIL || existing == Existing.KEEP
                            ? Copy.Placement.ADD
                            : Copy.Placement.REPLACE;
        }
        boolean alone = holdings.foreign(article.destination()).isEmpty();
        Optional<Share> ours = holdings.share(previous, existing);
        if (previous.created()
                && alone
                && !previous.table().equals(cut.table())
                && (ours.isPresent() || state == Destinations.State.EMPTY)
                && (state == Destinations.State.EMPTY
                        || (existing != Existing.KEEP && !holdings.hasOtherRows(previous)))
                // The files would drop the table, which may get rows of its own before they are run.
                && (article.subscription().sync() != Subscription.Sync.MANUAL || ours.equals(Optional.of(Share.ALL)))) {
            return Copy.Placement.RESHAPE;
        }
        if (existing == Existing.DROP && !previous.created() && ours.equals(Optional.of(Share.ALL))) {
            return Copy.Placement.RECREATE;
        }
        return ours.isPresent() ? Copy.Placement.REPLACE : Copy.Placement.ADD;
    }

    /** Reinitializing must stay inside the filter, which takes the filter's columns, unless the user lets all rows go. */
    private static boolean wouldPassItsFilter(Copy previous, Article article) {
        Existing existing = article.subscription().existing();
        return previous.again()
                && !previous.cut().drift().pending()
                && previous.cut().definition().equals(article.definition())
                && previous.cut().definition().where() != null
                && previous.cut().subscribersFilter().isEmpty()
                && existing != Existing.TRUNCATE
                && existing != Existing.DROP;
    }

    private Optional<Finding> obstacle(Article article, Copy copy, Destinations.State state, @Nullable Copy previous) {
        Subscription subscription = article.subscription();
        String name = subscription.name();
        Existing existing = subscription.existing();
        String table = "table %s on server \"%s\"".formatted(article.destination(), subscription.server());
        boolean vouched = subscription.sync() == Subscription.Sync.NONE;
        Copy orphan = holdings.orphan(article, position.publisher()).orElse(null);
        Copy other =
                holdings.foreign(article.destination()).stream().findFirst().orElse(null);
        boolean filtered = copy.cut().subscribersFilter().isPresent();
        Finding problem = null;
        if (orphan != null && orphan.agent().store().equals(copy.agent().store())) {
            problem = Finding.problem(
                    "%s already receives this article through subscription \"%s\", and can't twice"
                            .formatted(table, orphan.subscription()),
                    "leave it out, or if that subscription is gone, run `offprint reinitialize %s` to take the table over"
                            .formatted(name));
        } else if (orphan != null) {
            problem = Finding.problem(
                    "%s was filled from the store %s, as subscription \"%s\", and this store (%s) doesn't know how far: that store was lost, or belongs to another distributor"
                            .formatted(
                                    table,
                                    orphan.agent().store(),
                                    orphan.subscription(),
                                    copy.agent().store()),
                    "put that store back in the `data` folder, or run `offprint reinitialize %s` to take the tables over and copy them again"
                            .formatted(name));
        } else if (vouched
                && previous != null
                && previous.state() == Copy.State.ABANDONED
                && (!previous.again() || previous.cut().drift().pending())) {
            problem = Finding.problem(
                    table + " has missed changes, and `sync: none` copies nothing",
                    "bring it up to date and run `offprint reinitialize %s --article %s`, or use `sync: automatic`"
                            .formatted(name, article.arrival()));
        } else if (vouched) {
            problem = state == Destinations.State.ABSENT
                    ? Finding.problem(
                            table + " doesn't exist, and `sync: none` creates nothing",
                            "create and fill it, or use `sync: automatic`")
                    : null;
        } else if (previous == null
                && other != null
                && !(existing == Existing.KEEP || (existing == Existing.DELETE && filtered))) {
            problem = Finding.problem(
                    "%s is also filled by subscription \"%s\"".formatted(table, other.subscription()),
                    "to share it, set `existing` of subscription \"%s\" to keep, or to delete with a filter on published columns"
                            .formatted(name));
        } else if (state == Destinations.State.HOLDS_ROWS && previous == null && existing == Existing.FAIL) {
            problem = Finding.problem(
                    table + " already holds rows",
                    "empty it, or set `existing` of subscription \"%s\" to keep, truncate, delete or drop"
                            .formatted(name));
        } else if (state == Destinations.State.HOLDS_ROWS
                && (previous != null
                        ? holdings.share(previous, existing).isEmpty() || wouldPassItsFilter(previous, article)
                        : existing == Existing.DELETE && copy.shared() && !filtered)) {
            problem = Finding.problem(
                    table
                            + " may hold rows of its own or of another subscription, and no filter on its columns tells them from the rows that a new copy replaces",
                    "empty it, or set `existing: truncate` on subscription \"%s\" if it is the only one and all rows may go"
                            .formatted(name));
        }
        if (problem == null && state == Destinations.State.HOLDS_ROWS) {
            problem = holdings.replaced(copy, existing)
                    .flatMap(share -> holdings.rival(copy.destination(), share))
                    .map(rival -> Finding.problem(
                            "%s holds rows that may be those of subscription \"%s\", and no filter tells them from the rows that a new copy replaces"
                                    .formatted(table, rival),
                            "give the two articles filters that no row passes both of"))
                    .orElse(null);
        }
        if (problem == null
                && subscription.protect()
                && holdings.share(copy, existing).isEmpty()) {
            problem = Finding.problem(
                    table + " may hold rows of its own, and no filter on its columns tells which rows to protect",
                    "publish the columns of the article's filter, or turn `protect` off");
        }
        return Optional.ofNullable(problem);
    }
}

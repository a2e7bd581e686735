package dev.offprint.core.apply;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Reshaping;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Alteration;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.schema.Evolution;
import dev.offprint.core.schema.Steps;
import dev.offprint.core.snapshot.Holdings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the publisher's schema changes at one subscriber.
 *
 * <p>A change that keeps the rows' values is made in place, in the transaction that holds the rows around it. Any other ends in a {@link Recopy}.
 */
record SchemaChanges(Assignment assignment, Feed feed, Subscriber subscriber) {
    static final String NAME_TAKEN = "another table has taken its name";

    private static final Logger LOG = LoggerFactory.getLogger(SchemaChanges.class);

    /**
     * What became of a copy.
     *
     * @param needsCommit whether the transaction must commit before it goes on
     */
    record Followed(Copy copy, boolean needsCommit) {}

    /** In the subscriber's open transaction. With {@code skipped}, the user alters the subscriber. */
    Followed follow(Copy copy, Change.OfSchema change, long place, boolean skipped) {
        if (change instanceof Change.Altered altered) {
            return alter(copy, altered.alteration(), place, skipped);
        }
        feed.look();
        if (copy.isAside() || isPublishable(change.table())) {
            throw new Recopy(List.of(copy), NAME_TAKEN);
        }
        Reshaping renaming =
                skipped ? null : renaming(copy, (Change.Dropped) change).orElse(null);
        Reshaping.Plan plan = renaming == null
                ? null
                : subscriber.destinations().reshape(renaming).orElse(null);
        if (renaming == null || plan == null) {
            LOG.info(
                    "{}: table {} is gone from the publisher, and its copy keeps its last rows",
                    copy.subscription(),
                    change.table());
            subscriber.ledger().put(copy.in(Copy.State.ABANDONED));
            return new Followed(copy.in(Copy.State.ABANDONED), false);
        }
        awaitApproval(copy, place);
        subscriber.destinations().unguard(copy);
        subscriber.ledger().remove(copy);
        return run(renaming, plan);
    }

    private Followed alter(Copy copy, Alteration alteration, long place, boolean skipped) {
        Evolution evolution = evolve(copy, alteration);
        Reshaping reshaping = reshaping(copy, evolution);
        if (evolution.stale() == null && reshaping.after().equals(copy)) {
            return new Followed(copy, false);
        }
        if (copy.isAside()) {
            throw new Recopy(List.of(copy), "it was altered after its snapshot");
        }
        if (!skipped && !reshaping.steps().isEmpty()) {
            if (evolution.tradesNames() && isFilledByOthers(copy)) {
                throw ReplicationException.stop(
                        "columns of table %s have traded names, and another subscription fills it too, which may have done the same. Rename them by hand, and run `offprint skip`"
                                .formatted(copy.destination()));
            }
            awaitApproval(copy, place);
        }
        if (evolution.stale() != null) {
            throw new Recopy(List.of(copy), evolution.stale());
        }
        if (skipped || reshaping.steps().isEmpty()) {
            subscriber.ledger().put(reshaping.after());
            return new Followed(reshaping.after(), false);
        }
        return run(
                reshaping,
                subscriber
                        .destinations()
                        .reshape(reshaping)
                        .orElseThrow(() ->
                                new Recopy(List.of(copy), "the subscriber can't " + words(reshaping) + " in place")));
    }

    private Followed run(Reshaping reshaping, Reshaping.Plan plan) {
        LOG.info(
                "{}: table {}: {}",
                reshaping.before().subscription(),
                reshaping.before().destination(),
                words(reshaping));
        subscriber.ledger().put(reshaping.after());
        plan.run();
        return new Followed(reshaping.after(), plan.needsCommit());
    }

    private static String words(Reshaping reshaping) {
        return reshaping.steps().stream().map(Reshaping.Step::words).collect(joining(", "));
    }

    Ddl rules(Copy copy) {
        return assignment.of(copy).ddl();
    }

    Evolution evolve(Copy copy, Alteration alteration) {
        Evolution evolution = Evolution.of(copy.cut(), alteration, rules(copy));
        boolean fills = evolution.fills().values().stream().anyMatch(fill -> !fill.isNull());
        return evolution.stale() == null && fills && isShared(copy)
                ? evolution.staleSince("a column was added with a value that only the article's rows get")
                : evolution;
    }

    Reshaping reshaping(Copy copy, Evolution evolution) {
        boolean differs = !evolution.before().table().equals(evolution.after().table())
                || evolution.formerNames().size() < copy.table().columns().size();
        return new Reshaping(
                copy,
                copy.recut(evolution.after()),
                evolution.stale() != null && isRebuilt(copy)
                        ? Steps.ofRebuilding(evolution, rules(copy))
                        : Steps.of(evolution, rules(copy), differs && isShared(copy)));
    }

    /** Whether a new copy of its rows comes with the table's new definition. */
    boolean isRebuilt(Copy copy) {
        return copy.created() && rules(copy).modifies() && !isShared(copy);
    }

    boolean isShared(Copy copy) {
        return copy.shared() || isFilledByOthers(copy);
    }

    private boolean isFilledByOthers(Copy copy) {
        return !new Holdings(copy.agent(), subscriber)
                .foreign(copy.destination())
                .isEmpty();
    }

    /** Whether the publisher has a table of this name that can be published. */
    boolean isPublishable(Name table) {
        return feed.inventory()
                .candidate(table)
                .filter(same -> same.obstacle() == null)
                .isPresent();
    }

    /** A table that is an article under its new name too takes its grants and indexes along. Its rows aren't in the log under that name. */
    private Optional<Reshaping> renaming(Copy copy, Change.Dropped dropped) {
        Subscription subscription = assignment.of(copy);
        if (dropped.renamedTo() == null
                || !subscription.ddl().modifies()
                || subscription.sync() != Subscription.Sync.AUTOMATIC
                || isShared(copy)
                || !copy.cut().arrival().equals(dropped.table())) {
            return Optional.empty();
        }
        Holdings holdings = new Holdings(copy.agent(), subscriber);
        return holdings.articles(List.of(subscription), feed.inventory(), new ArrayList<>()).stream()
                .filter(article -> article.table().equals(dropped.renamedTo())
                        && article.arrival().equals(article.table())
                        && article.definition().equals(copy.cut().definition())
                        && holdings.previous(article.destination()).isEmpty()
                        && holdings.aside(article).isEmpty()
                        && subscriber.destinations().state(article.destination()) == Destinations.State.ABSENT)
                .findFirst()
                .map(article -> new Reshaping(
                        copy.guarded(false),
                        copy.guarded(false)
                                .recut(copy.cut().renamed(article.table()))
                                .movedTo(article.destination())
                                .stale(),
                        List.of(new Reshaping.RenameTable(article.destination()))));
    }

    /** The user decides on all that one transaction does to the schema, and so sees it all. */
    private void awaitApproval(Copy copy, long place) {
        Position transaction = copy.position().at(place);
        if (rules(copy).mode() != Ddl.Mode.ON_DEMAND || assignment.journal().approved(transaction) >= place) {
            return;
        }
        // What this transaction has altered so far is shown too.
        subscriber.rollback();
        Upcoming upcoming = new Upcoming(feed, subscriber, copy.agent(), place - 1, place);
        List<String> statements = new ArrayList<>();
        for (Copy live : new Holdings(copy.agent(), subscriber).live()) {
            Copy each = live;
            for (Change change : upcoming.of(live, place)) {
                if (change instanceof Change.OfSchema schema && rules(live).mode() == Ddl.Mode.ON_DEMAND) {
                    each = preview(each, schema, statements);
                }
            }
        }
        throw new Unapproved(new Journal.Pending(copy.subscription(), transaction, statements));
    }

    private Copy preview(Copy copy, Change.OfSchema change, List<String> statements) {
        Evolution evolution = change instanceof Change.Altered altered ? evolve(copy, altered.alteration()) : null;
        Reshaping reshaping =
                evolution == null ? renaming(copy, (Change.Dropped) change).orElse(null) : reshaping(copy, evolution);
        if (reshaping == null) {
            return copy;
        }
        statements.addAll(describe(reshaping, evolution == null ? null : evolution.stale()));
        return reshaping.after();
    }

    List<String> describe(Reshaping reshaping, @Nullable String stale) {
        Name table = reshaping.before().destination();
        Optional<Reshaping.Plan> plan = stale != null || reshaping.steps().isEmpty()
                ? Optional.empty()
                : subscriber.destinations().reshape(reshaping);
        if (plan.isPresent() && !plan.get().statements().isEmpty()) {
            return plan.get().statements().stream()
                    .map(statement -> statement + ";")
                    .toList();
        }
        return Stream.concat(
                        reshaping.steps().stream()
                                .map(step -> "-- table " + table + ": " + step.words()
                                        + (plan.isPresent() ? ", which needs no statement" : "")),
                        plan.isPresent() || (stale == null && reshaping.steps().isEmpty())
                                ? Stream.empty()
                                : Stream.of("-- table " + table + ": copy its rows again"
                                        + (stale == null ? "" : ", since " + stale)))
                .toList();
    }
}

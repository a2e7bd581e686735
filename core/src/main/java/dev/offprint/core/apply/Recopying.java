package dev.offprint.core.apply;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.engine.Reshaping;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Table;
import dev.offprint.core.schema.Evolution;
import dev.offprint.core.schema.Steps;
import dev.offprint.core.snapshot.Holdings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies copies that can't follow the log for their next snapshot. Each is abandoned where it stands, and the live tables
 * wait with it. Its cut is brought forward by the subscription's rules for schema changes, which a snapshot alone would pass over.
 */
final class Recopying {
    private static final Logger LOG = LoggerFactory.getLogger(Recopying.class);

    private final Assignment assignment;
    private final Feed feed;
    private final Subscriber subscriber;
    private final SchemaChanges changes;

    Recopying(Assignment assignment, Feed feed, Subscriber subscriber) {
        this.assignment = assignment;
        this.feed = feed;
        this.subscriber = subscriber;
        changes = new SchemaChanges(assignment, feed, subscriber);
    }

    /** Returns whether a staged copy is among them, which then couldn't catch up with the live ones. */
    boolean begin(Recopy stale) {
        subscriber.rollback();
        feed.look();
        Holdings holdings = new Holdings(assignment.id(), subscriber);
        List<Copy> live = stale.copies().stream()
                .filter(copy -> !copy.isAside())
                .flatMap(copy -> holdings.previous(copy.destination()).stream())
                .toList();
        live.forEach(copy -> refuse(copy, String.valueOf(stale.getMessage())));
        stale.copies().forEach(copy -> announce(copy, String.valueOf(stale.getMessage())));
        if (!live.isEmpty()) {
            abandonAll(live, holdings.live());
        }
        return stale.copies().stream().anyMatch(Copy::isAside);
    }

    private void refuse(Copy copy, String cause) {
        Name table = copy.table().name();
        feed.inventory().candidate(table).map(Publisher.Candidate::obstacle).ifPresent(obstacle -> {
            throw ReplicationException.stop("table %s can't follow the log, since %s, and can't be published again. %s"
                    .formatted(table, cause, obstacle.text()));
        });
        if (assignment.of(copy).sync() != Subscription.Sync.AUTOMATIC) {
            throw ReplicationException.stop(
                    "table %s can't follow the log, since %s. Bring it up to date, and run `offprint reinitialize %s --article %s`"
                            .formatted(
                                    table,
                                    cause,
                                    copy.subscription(),
                                    copy.destination().name()));
        }
    }

    /** Those that the store shows to be next go too, or each would have all before it copied once more. */
    private void abandonAll(List<Copy> stale, List<Copy> all) {
        Position position = subscriber
                .ledger()
                .position(assignment.id())
                .orElse(stale.get(0).position());
        long head = feed.head();
        Upcoming upcoming = new Upcoming(feed, subscriber, assignment.id(), position.place(), head);
        Function<Copy, List<Change>> ahead = copy -> upcoming.of(
                copy,
                changes.rules(copy).mode() == Ddl.Mode.ON_DEMAND
                        ? assignment.journal().approved(position)
                        : head);
        stale.forEach(copy -> abandon(copy, ahead.apply(copy)));
        for (Copy copy : all) {
            if (!stale.contains(copy)) {
                foresee(copy, ahead.apply(copy)).ifPresent(cause -> {
                    announce(copy, cause);
                    abandon(copy, ahead.apply(copy));
                });
            }
        }
    }

    /** Why a live copy is going to be copied again. Whatever would stop it instead is left to do so at its place. */
    private Optional<String> foresee(Copy live, List<Change> ahead) {
        if (ahead.isEmpty()
                || assignment.of(live).sync() != Subscription.Sync.AUTOMATIC
                || !changes.isPublishable(live.table().name())) {
            return Optional.empty();
        }
        Copy copy = live;
        for (Change change : ahead) {
            if (change instanceof Change.Stale stale) {
                return Optional.of(stale.cause());
            } else if (change instanceof Change.Dropped) {
                return Optional.of(SchemaChanges.NAME_TAKEN);
            }
            if (!(change instanceof Change.Altered altered)) {
                break;
            }
            try {
                Evolution evolution = changes.evolve(copy, altered.alteration());
                if (evolution.stale() != null) {
                    return Optional.of(evolution.stale());
                }
                copy = copy.recut(evolution.after());
            } catch (ReplicationException stop) {
                break;
            }
        }
        return Optional.empty();
    }

    private static void announce(Copy copy, String cause) {
        LOG.info(
                "{}: copying table {} again, since {}",
                copy.subscription(),
                copy.table().name(),
                cause);
    }

    /** Abandons a live copy that can't follow the log, and commits. */
    private void abandon(Copy live, List<Change> upcoming) {
        List<Evolution> ahead = new ArrayList<>();
        Cut cut = live.cut();
        // The snapshot comes after these too, and only the log says what they did.
        for (Change change : upcoming) {
            if (change instanceof Change.Dropped) {
                break;
            } else if (change instanceof Change.Altered altered) {
                Evolution evolution = Evolution.of(cut, altered.alteration(), changes.rules(live));
                ahead.add(evolution);
                cut = evolution.after();
            }
        }
        refuseEmptying(live, cut);
        Copy copy = live.stale();
        subscriber.ledger().put(copy);
        subscriber.commit();
        for (Evolution evolution : ahead) {
            copy = bringForward(copy, evolution);
        }
    }

    /** Brings an abandoned copy to the description that its snapshot is about to find, and commits. */
    void meet(Copy stale, Table now) {
        if (stale.cut().source().equals(now)) {
            return;
        }
        Evolution evolution = Evolution.across(stale.cut().fresh(), now, changes.rules(stale));
        refuseEmptying(stale, evolution.after());
        Reshaping reshaping = changes.reshaping(stale.in(Copy.State.LIVE), evolution);
        if (changes.rules(stale).mode() == Ddl.Mode.ON_DEMAND
                && !reshaping.steps().isEmpty()) {
            Position position = subscriber.ledger().position(stale.agent()).orElse(stale.position());
            Journal.Pending pending =
                    new Journal.Pending(stale.subscription(), position, changes.describe(reshaping, evolution.stale()));
            if (!assignment.journal().isApproved(pending)) {
                throw new Unapproved(pending);
            }
        }
        bringForward(stale, evolution);
    }

    private void refuseEmptying(Copy copy, Cut ahead) {
        if (!ahead.drift().retained().isEmpty()) {
            throw ReplicationException.stop(
                    "table %s must be copied again, which would empty %s, whose values `ddl.drop: ignore` has kept at the subscriber. Save them if you need them, and run `offprint reinitialize %s --article %s`"
                            .formatted(
                                    copy.table().name(),
                                    String.join(", ", ahead.drift().retained()),
                                    copy.subscription(),
                                    copy.cut().arrival()));
        }
    }

    /** A table that is Offprint's alone is rebuilt as its rows appear. Any other is made to take them now. */
    private Copy bringForward(Copy stale, Evolution evolution) {
        if (changes.isRebuilt(stale)) {
            Copy next = stale.recut(evolution.after().builtLike(stale.cut(), evolution.formerNames()))
                    .stale();
            subscriber.ledger().put(next);
            subscriber.commit();
            return next;
        }
        boolean shared = changes.isShared(stale);
        Copy next = stale.recut(evolution.after()).stale();
        // One by one, since the user or another agent may have taken some of them.
        for (Reshaping.Step step : Steps.of(evolution.staleSince("it is copied again"), changes.rules(stale), shared)) {
            subscriber
                    .destinations()
                    .reshape(new Reshaping(stale, next, List.of(step)))
                    .ifPresent(plan -> {
                        plan.run();
                        if (plan.needsCommit()) {
                            subscriber.commit();
                        }
                    });
        }
        subscriber.ledger().put(next);
        subscriber.commit();
        return next;
    }
}

package dev.offprint.core.snapshot;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Ddl;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Copy;
import dev.offprint.core.engine.Destinations;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Reshaping;
import dev.offprint.core.engine.Share;
import dev.offprint.core.engine.Subscriber;
import dev.offprint.core.schema.Evolution;
import dev.offprint.core.schema.Steps;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes copies live, in the subscriber's open transaction. */
public final class Reveal {
    private final Subscriber subscriber;
    private final Destinations destinations;
    private final Holdings holdings;
    private final Function<Copy, Subscription> subscriptions;

    public Reveal(AgentId agent, Subscriber subscriber, Function<Copy, Subscription> subscriptions) {
        this.subscriber = subscriber;
        this.destinations = subscriber.destinations();
        this.subscriptions = subscriptions;
        // Another agent may be about to fill the same table, and each must see what the other has done.
        destinations.lock();
        holdings = new Holdings(agent, subscriber);
    }

    /** Runs the user's SQL that precedes a snapshot, and commits. */
    public static void before(Subscriber subscriber, Subscription subscription) {
        Finding.refuseProblems(subscriber.destinations().check(subscription));
        run(subscriber, subscription.snapshot().subscriber().before());
        subscriber.commit();
    }

    private static void run(Subscriber subscriber, @Nullable String sql) {
        try {
            Optional.ofNullable(sql).ifPresent(subscriber::run);
        } catch (ReplicationException e) {
            throw e.during("the snapshot's SQL on the subscriber");
        }
    }

    /** Puts staged rows in their destinations. */
    public void staged(Collection<Copy> staged) {
        staged.forEach(this::checkUnchanged);
        staged.stream()
                .filter(copy -> copy.placement().followsArticle())
                .forEach(copy -> holdings.previous(copy.destination()).ifPresent(destinations::unguard));
        destinations.drop(staged.stream()
                .filter(copy -> copy.placement() == Copy.Placement.RECREATE)
                .map(Copy::destination)
                .toList());
        for (Copy copy : staged) {
            try {
                boolean reshapes = copy.placement() == Copy.Placement.RESHAPE;
                Optional<Share> replaced =
                        holdings.replaced(copy, subscriptions.apply(copy).existing());
                if (reshapes
                        && replaced.map(Share::filter)
                                .filter(filter ->
                                        destinations.holds(copy.destination(), new Share(filter.complement())))
                                .isPresent()) {
                    throw ReplicationException.busy(
                            "it got rows outside the article's filter while its snapshot was loaded");
                }
                if (!reshapes || destinations.reshapesInPlace()) {
                    replaced.ifPresent(share -> clear(copy, share));
                }
                destinations.reveal(
                        copy,
                        holdings.previous(copy.destination())
                                .map(previous ->
                                        reshapes && destinations.reshapesInPlace() ? renamed(previous) : previous.cut())
                                .orElse(null));
            } catch (ReplicationException e) {
                throw e.during("filling table " + copy.destination());
            }
        }
        filled(staged);
    }

    /** A column that is renamed keeps its place, grants and views, which one that is dropped and added wouldn't. */
    private Cut renamed(Copy previous) {
        if (previous.cut().drift().builtAs().isEmpty()) {
            return previous.cut();
        }
        Evolution renames = Evolution.ofMissedRenames(previous.cut());
        Copy live = previous.in(Copy.State.LIVE).guarded(false);
        Optional<Reshaping.Plan> plan = destinations.reshape(
                new Reshaping(live, live.recut(renames.after()), Steps.of(renames, Ddl.USUAL, false)));
        plan.ifPresent(Reshaping.Plan::run);
        return plan.isPresent() ? renames.after() : previous.cut();
    }

    private void clear(Copy copy, Share share) {
        holdings.rival(copy.destination(), share).ifPresent(rival -> {
            throw ReplicationException.busy("it got rows of subscription \"" + rival
                    + "\" inside the article's filter while its snapshot was loaded");
        });
        subscriber.clear(copy.in(Copy.State.LIVE), share);
    }

    private void checkUnchanged(Copy copy) {
        Destinations.State state = destinations.state(copy.destination());
        boolean asPlanned = copy.placement() == Copy.Placement.CREATE
                ? state == Destinations.State.ABSENT
                : state != Destinations.State.ABSENT
                        && (copy.placement() != Copy.Placement.ADD
                                || copy.shared()
                                || state == Destinations.State.EMPTY);
        if (!asPlanned
                || (!copy.shared()
                        && holdings.previous(copy.destination()).isEmpty()
                        && !holdings.foreign(copy.destination()).isEmpty())) {
            throw ReplicationException.busy("table " + copy.destination()
                    + " was made, filled or dropped by someone else while its snapshot was loaded");
        }
    }

    /** Enters copies whose destinations hold their rows, and runs the user's SQL that follows a snapshot. */
    public void filled(Collection<Copy> copies) {
        for (Copy copy : copies) {
            Optional<Copy> previous = holdings.previous(copy.destination());
            // Swapping the triggers would lock the table's own users out until the commit.
            boolean keepsGuard = !copy.placement().followsArticle()
                    && previous.filter(old -> old.guarded()
                                    && old.id().equals(copy.id())
                                    && old.cut()
                                            .subscribersFilter()
                                            .equals(copy.cut().subscribersFilter()))
                            .isPresent();
            previous.filter(old -> !keepsGuard).ifPresent(destinations::unguard);
            previous.ifPresent(subscriber.ledger()::remove);
            subscriber.ledger().remove(copy);
            subscriber
                    .ledger()
                    .put(guard(holdings, copy.in(Copy.State.LIVE).guarded(keepsGuard), subscriptions.apply(copy)));
        }
        copies.stream()
                .map(subscriptions)
                .distinct()
                .forEach(subscription ->
                        run(subscriber, subscription.snapshot().subscriber().after()));
    }

    /** Protects a live copy's rows or lets them go, as its subscription says, and returns it as it then is. */
    public static Copy guard(Holdings holdings, Copy copy, Subscription subscription) {
        Destinations destinations = holdings.subscriber().destinations();
        if (subscription.protect() && !copy.guarded()) {
            destinations.guard(
                    copy,
                    holdings.share(copy, subscription.existing())
                            .orElseThrow(() -> ReplicationException.stop(
                                    "table %s may hold rows of its own, and no filter on its columns tells which rows to protect. Turn `protect` off"
                                            .formatted(copy.destination()))));
        } else if (!subscription.protect() && copy.guarded()) {
            destinations.unguard(copy);
        }
        return copy.guarded(subscription.protect());
    }
}

package dev.offprint.service;

import dev.offprint.core.Lifetime;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.engine.AgentId;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.events.Lineups;
import dev.offprint.core.events.Progress;
import dev.offprint.core.events.Receiver;
import dev.offprint.core.events.Sink;
import dev.offprint.core.events.Wishes;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.Source;
import dev.offprint.core.journal.Journal;
import dev.offprint.core.store.DistributionStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What {@code check} says of a subscription that delivers events, or to change tracking. */
final class SinkCheck {
    private SinkCheck() {}

    static List<Finding> of(Subscription subscription, DistributionStore store, Source source, Lifetime lifetime) {
        List<Finding> found = new ArrayList<>();
        Inventory inventory = source.inventory();
        // What is wrong with the articles themselves is the publisher's, and said there.
        List<Cut> cuts = Cuts.of(inventory.resolve(subscription).articles(), source::describe, new ArrayList<>());
        found.addAll(Wishes.untrackable(subscription, inventory, cuts));
        try (Sink sink = Receiver.connect(Sink.Order.of(store.id(), subscription), lifetime)) {
            Optional<Progress> progress = sink.peek();
            found.addAll(sink.check(inventory.defaultSchema(), cuts));
            progress.filter(last -> new Lineups(new Journal(store.catalog(), subscription.agent()))
                            .request()
                            .isEmpty())
                    .flatMap(last -> last.agent().equals(new AgentId(store.id(), subscription.agent()))
                            ? source.gapAfter(last.position())
                            : Optional.of("it was delivered to under this name from the store "
                                    + last.agent().store()))
                    .ifPresent(gap -> found.add(Finding.problem(gap, "offprint reinitialize " + subscription.name())));
        }
        return found;
    }
}

package dev.offprint.service;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.article.Cut;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Deliver;
import dev.offprint.core.config.Server;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Distributor;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.Finding;
import dev.offprint.core.engine.Publisher;
import dev.offprint.core.events.Envelopes;
import dev.offprint.core.events.Translator;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.Inventory;
import dev.offprint.core.feed.StoredFeed;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.snapshot.SnapshotProgress;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoredLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Shows a subscription's changes as events, from the store. It moves no position and holds no pin. While no distributor runs, it
 * has the publisher's log stored itself, owning the store only for moments.
 */
public final class Tail {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration BETWEEN_READINGS = Duration.ofMillis(700);

    /**
     * What to show.
     *
     * @param name a subscription, or a publication that has one; null for the only one
     * @param tables none means all
     * @param from the first place; null is from now on
     */
    public record Query(
            @Nullable String name,
            List<String> tables,
            @Nullable Long from,
            Deliver.@Nullable Before before,
            boolean follows) {}

    private Tail() {}

    /** Gives each event's JSON, until the lifetime ends or, unless it follows, all that was committed before has been given. */
    public static void run(Configuration configuration, Query query, Consumer<byte[]> lines, Lifetime lifetime) {
        Subscription subscription = subscription(configuration, query.name());
        Server server = subscription.publisher();
        Deliver.Style style =
                subscription.deliver() instanceof Deliver.Events events ? events.style() : Deliver.Style.USUAL;
        if (subscription.isRefresh() || !configuration.home().exists()) {
            throw unread(subscription);
        }
        try (DistributionStore store = configuration.home().open();
                Publisher publisher = Engines.publisher(server, lifetime)) {
            StoredLog log = store.log(server.name());
            if (log.extent().isEmpty()) {
                throw unread(subscription);
            }
            read(configuration, server, lifetime);
            StoredLog.Extent extent = log.extent().orElseThrow(() -> unread(subscription));
            Long from = query.from();
            Feed.Reader reader = StoredFeed.read(
                    store, server.name(), from == null ? extent.head().place() : Math.max(extent.floor(), from - 1));
            Inventory inventory = publisher.inventory();
            Envelopes envelopes = new Envelopes(server, inventory.defaultSchema(), style.times());
            Translator translator = Translator.forViewing(
                    subscription,
                    requireNonNullElse(query.before(), style.before()),
                    articles(subscription, query, inventory, publisher),
                    event -> lines.accept(envelopes.value(event)));
            LoggerFactory.getLogger(Tail.class).info("showing the changes of {}", subscription.name());
            long readAt = System.nanoTime();
            boolean begins = true;
            do {
                for (Transaction next = reader.peek(); next != null && !lifetime.hasEnded(); next = reader.peek()) {
                    if (begins) {
                        translator.begin(next, Map.of());
                    }
                    next.changes().forEach(translator::translate);
                    begins = next.complete();
                    reader.advance();
                }
                if (query.follows() && System.nanoTime() - readAt > BETWEEN_READINGS.toNanos()) {
                    read(configuration, server, lifetime);
                    readAt = System.nanoTime();
                }
            } while (query.follows() && lifetime.sleep(POLL));
        }
    }

    private static void read(Configuration configuration, Server publisher, Lifetime lifetime) {
        Distributor.tryOpen(configuration, SnapshotProgress.NONE, lifetime).ifPresent(own -> {
            try (Distributor distributor = own) {
                distributor.store(publisher);
            }
        });
    }

    private static ReplicationException unread(Subscription subscription) {
        return ReplicationException.stop("no log is read for subscription \"" + subscription.name() + "\""
                + (subscription.isRefresh()
                        ? ", which is a refresh"
                        : " yet; run `offprint sync` or `offprint run` first"));
    }

    private static Subscription subscription(Configuration configuration, @Nullable String name) {
        List<Subscription> candidates = configuration.subscriptions().values().stream()
                .filter(each -> name == null || each.publication().name().equals(name))
                .toList();
        if (name != null && (configuration.subscriptions().containsKey(name) || candidates.isEmpty())) {
            return configuration.subscription(name);
        } else if (name == null && candidates.size() != 1) {
            throw ReplicationException.usage("name the subscription whose changes to show; the configuration has "
                    + (candidates.isEmpty()
                            ? "none"
                            : String.join(", ", configuration.subscriptions().keySet())));
        }
        return candidates.stream()
                .min(Comparator.comparing(each -> each.isRefresh() || each.articles() != null))
                .orElseThrow();
    }

    private static List<Cut> articles(
            Subscription subscription, Query query, Inventory inventory, Publisher publisher) {
        List<Inventory.Published> all = inventory.resolve(subscription).articles();
        Set<Inventory.Published> chosen = new LinkedHashSet<>(query.tables().isEmpty() ? all : List.of());
        for (String table : query.tables()) {
            List<Inventory.Published> named = inventory.named(table, all);
            if (named.isEmpty()) {
                throw ReplicationException.usage(
                        "subscription \"%s\" has no table \"%s\"".formatted(subscription.name(), table));
            }
            chosen.addAll(named);
        }

        List<Finding> findings = new ArrayList<>();
        List<Cut> cuts = Cuts.of(chosen, publisher::describe, findings);
        Finding.refuseProblems(findings);
        return cuts;
    }
}

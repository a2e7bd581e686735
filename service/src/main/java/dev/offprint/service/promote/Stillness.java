package dev.offprint.service.promote;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.config.Configuration;
import dev.offprint.core.config.Subscription;
import dev.offprint.core.distributor.Request;
import dev.offprint.core.feed.Feed;
import dev.offprint.core.feed.StoredFeed;
import dev.offprint.core.model.Change;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Reference;
import dev.offprint.core.model.Transaction;
import dev.offprint.core.promote.RuleReader;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.StoredLog;
import dev.offprint.service.Requests;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes sure that nobody writes to some tables of a publisher. It reads the store and not the subscriber, whose tables
 * the promotion may have locked.
 */
final class Stillness {

    private final Configuration configuration;
    private final Subscription subscription;
    private final DistributionStore store;
    private final RuleReader reader;
    private final Set<Name> tables;
    private final Lifetime lifetime;
    private long seen;

    /** The subscriber has all up to the place. */
    Stillness(
            Configuration configuration,
            Subscription subscription,
            DistributionStore store,
            RuleReader reader,
            Collection<Name> tables,
            long place,
            Lifetime lifetime) {
        this.configuration = configuration;
        this.subscription = subscription;
        this.store = store;
        this.reader = reader;
        this.tables = Set.copyOf(tables);
        this.lifetime = lifetime;
        seen = place;
    }

    /** Open transactions come first: one that isn't open any more is then in the log. */
    void check() {
        lifetime.check();
        Optional<String> writer =
                reader.openWriter(tables).or(() -> subscription.isRefresh() ? Optional.empty() : commit());
        if (writer.isPresent()) {
            throw ReplicationException.stop(
                    "publisher \"%s\" is still being written: %s. The subscription goes on, and loses nothing. Stop what writes there, and promote again"
                            .formatted(subscription.publisher(), writer.get()));
        }
    }

    private Optional<String> commit() {
        String publisher = subscription.publisher().name();
        Requests.steer(configuration, Request.to(Request.Verb.READ_LOG, publisher), lifetime);
        StoredLog.Extent extent =
                store.log(publisher).extent().orElseThrow(() -> ReplicationException.stop("it was dropped meanwhile"));
        if (extent.floor() > seen) {
            throw ReplicationException.stop(
                    "the store has let go of transactions that may have written to its tables. Set a `retention` that outlasts the promotion, and promote again");
        }
        Feed.Reader log = StoredFeed.read(store, publisher, seen);
        for (Transaction next = log.peek(); next != null; next = log.peek()) {
            Optional<Name> table = next.changes().stream()
                    .flatMap(Stillness::changed)
                    .filter(tables::contains)
                    .findFirst();
            if (table.isPresent()) {
                return Optional.of(
                        "transaction " + Position.format(next.place()) + " has just changed table " + table.get());
            }
            log.advance();
        }
        seen = Math.max(seen, extent.head().place());
        return Optional.empty();
    }

    private static Stream<Name> changed(Change change) {
        return change instanceof Change.Cascade cascade
                ? cascade.layout().references().stream().map(Reference::child)
                : Stream.of(change.table());
    }
}

package dev.offprint.core.feed;

import dev.offprint.core.Ids;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Position;
import dev.offprint.core.store.Catalog;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Layouts;
import dev.offprint.core.store.Shelf;
import dev.offprint.core.store.StoredLog;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What any process can read of a publisher from the store. */
public final class StoredFeed {
    private StoredFeed() {}

    /** What its log reader last failed with. */
    public static Optional<Trouble> trouble(DistributionStore store, String publisher) {
        return troubleIn(catalogOf(store, publisher)).get("");
    }

    public static Feed.Reader read(DistributionStore store, String publisher, long after) {
        return new StoredReader(store.log(publisher), new Layouts(store.catalog()), null, null, after);
    }

    /** As {@link Feed#gapAfter}. */
    static Optional<String> gapAfter(String name, StoredLog log, Position position) {
        StoredLog.Extent extent = log.extent().orElse(null);
        if (extent != null && !extent.head().publisher().equals(position.publisher())) {
            return Optional.of("publisher \"%s\" was replaced since its tables were copied".formatted(name));
        }
        if (extent == null || !position.isInLogOf(extent.head())) {
            return Optional.of(
                    ("the store doesn't hold the log of publisher \"%s\" that its tables follow: the log was lost"
                                    + " and begun anew, or the store is older than the one last used")
                            .formatted(name));
        }
        if (position.place() < extent.floor()) {
            return Optional.of(
                    ("its subscriber is at %s, as after a restore from a backup, and the store has only what came"
                                    + " after %s (a longer `retention` keeps more)")
                            .formatted(Position.format(position.place()), Position.format(extent.floor())));
        }
        return Optional.empty();
    }

    /** As {@link Source#stored}. It fails as busy when the lifetime ends. */
    static CompletableFuture<Void> reaching(Feed feed, long place, Lifetime lifetime) {
        CompletableFuture<Void> stored = new CompletableFuture<>();
        Runnable check = () -> {
            try {
                if (feed.head() >= place) {
                    stored.complete(null);
                }
                feed.checkAlive();
            } catch (ReplicationException e) {
                stored.completeExceptionally(e);
            }
        };
        Lifetime.Registration registration = feed.onChange(check);
        Lifetime.Registration closing = lifetime.onEnd(() -> stored.completeExceptionally(
                ReplicationException.busy("the log reader of " + feed.name() + " was stopped")));
        check.run();
        return stored.whenComplete((result, failure) -> {
            registration.close();
            closing.close();
        });
    }

    static Catalog catalogOf(DistributionStore store, String publisher) {
        return store.catalog().under("publisher/" + Ids.of(publisher) + "/");
    }

    static Shelf<Trouble> troubleIn(Catalog catalog) {
        return catalog.shelf("trouble", Trouble.class);
    }
}

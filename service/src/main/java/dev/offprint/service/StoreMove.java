package dev.offprint.service;

import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.cluster.SharedHome;
import dev.offprint.core.config.Amounts;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Ownership;
import dev.offprint.core.store.StoreCopy;
import dev.offprint.core.store.embedded.EmbeddedHome;
import dev.offprint.core.store.embedded.EmbeddedStore;
import dev.offprint.linked.commit.CommitLog;
import dev.offprint.service.access.Audit;
import dev.offprint.service.access.Caller;
import dev.offprint.service.config.ConfigurationFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Moves a store from its folder to a home that can be shared, with its id, so that every publisher and subscriber goes on.
 *
 * <p>There is never more than one copy in use. The new one can't be opened until it is whole, and before that the folder is
 * made to forward to it. A move that is interrupted so leaves the old store in force, or neither until it is run again.
 */
public final class StoreMove {
    /** The mover touches it while it waits for a running distributor to make way. */
    private static final String WISH = "moving";

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STALE = Duration.ofSeconds(3);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private StoreMove() {}

    /** Returns what to tell the user. */
    public static List<String> run(ConfigurationFile file, @Nullable String url, Lifetime lifetime) {
        SharedHome target = file.homeAt(url);
        EmbeddedHome source = new EmbeddedHome(file.data());
        if (!source.exists()) {
            throw ReplicationException.stop("there is no store in " + source + " to move");
        } else if (source.forwarding()
                .filter(known -> !known.equals(target.toString()))
                .isPresent()) {
            throw ReplicationException.stop(
                    "the store has moved to " + source.forwarding().orElseThrow() + " already");
        } else if (!new CommitLog(source.folder()).unfinished().isEmpty()) {
            throw ReplicationException.stop(
                    "a transaction over linked servers is unfinished; `offprint transactions` shows it. Move the store when it is settled");
        }
        String id;
        try (DistributionStore store = EmbeddedStore.open(source.folder())) {
            id = store.id();
        }
        // Before a running distributor is stopped for nothing.
        target.reserve(id);
        AtomicLong transactions = new AtomicLong();
        try (Ownership owned = own(source, lifetime)) {
            target.receive(id, copy -> {
                transactions.set(StoreCopy.copy(owned.store(), copy, lifetime));
                source.forwardTo(target.toString());
                // What other commands wrote before they were sent on.
                StoreCopy.replace(copy.catalog(), owned.store().catalog().documents(""), lifetime);
                new Audit(copy.catalog()).note(Caller.local().name(), "move the store to " + target);
            });
        }
        file.secrets().offerToCluster();
        return List.of(
                "moved the store to " + target + ", with " + Amounts.count(transactions.get(), "transaction"),
                "Set `data: " + target + "` for every node; until then " + source + " forwards there.",
                "Keep that folder as this node's `store.folder`. Its store.db is no longer used; if it has a secret.key, every node needs a copy.");
    }

    private static Ownership own(EmbeddedHome source, Lifetime lifetime) {
        Path wish = source.folder().resolve(WISH);
        try {
            try {
                for (long began = System.nanoTime(); System.nanoTime() - began < PATIENCE.toNanos(); ) {
                    Optional<Ownership> owned = source.ownEvenIfMoved();
                    if (owned.isPresent()) {
                        return owned.get();
                    }
                    Files.writeString(wish, "offprint store move waits for this store\n");
                    lifetime.sleep(POLL);
                    lifetime.check();
                }
            } finally {
                Files.deleteIfExists(wish);
            }
        } catch (IOException e) {
            throw ReplicationException.stop("can't write in " + source + ": " + e, e);
        }
        throw ReplicationException.stop(
                "the store " + source
                        + " is in use by a process that doesn't make way, such as `offprint sync`. Try again when it has ended");
    }

    /** Whether a move waits for the store in a folder. */
    static boolean isWanted(Path folder) {
        return Math.abs(System.currentTimeMillis()
                        - folder.resolve(WISH).toFile().lastModified())
                < STALE.toMillis();
    }

    /** For a distributor that has made way. Returns false if the lifetime ended first. */
    public static boolean awaitEnd(Path folder, Lifetime lifetime) {
        boolean alive = !lifetime.hasEnded();
        while (alive && (isWanted(folder) || new EmbeddedHome(folder).isOwned())) {
            alive = lifetime.sleep(POLL);
        }
        return alive;
    }
}

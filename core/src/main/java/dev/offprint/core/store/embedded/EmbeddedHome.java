package dev.offprint.core.store.embedded;

import dev.offprint.core.Folders;
import dev.offprint.core.Lifetime;
import dev.offprint.core.ReplicationException;
import dev.offprint.core.store.DistributionStore;
import dev.offprint.core.store.Home;
import dev.offprint.core.store.Ownership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;

/** A store in a folder of this machine. One that has moved leaves its new address there. */
public record EmbeddedHome(Path folder) implements Home {
    private static final String FORWARDING = "moved";

    @Override
    public boolean exists() {
        return EmbeddedStore.exists(folder);
    }

    @Override
    public DistributionStore open() {
        refuseIfMoved();
        return EmbeddedStore.open(folder);
    }

    @Override
    public boolean isOwned() {
        return exists() && StoreLock.isOwned(folder);
    }

    @Override
    public Optional<Ownership> own(Lifetime lifetime) {
        Optional<Ownership> owned = ownEvenIfMoved();
        try {
            // A reader of the old copy would let the publisher release log that the new one lacks.
            refuseIfMoved();
        } catch (ReplicationException e) {
            owned.ifPresent(Ownership::close);
            throw e;
        }
        return owned;
    }

    /** For the move itself, which may have to be finished. */
    public Optional<Ownership> ownEvenIfMoved() {
        DistributionStore store = EmbeddedStore.open(folder);
        Optional<StoreLock> lock = Optional.empty();
        try {
            lock = StoreLock.acquire(folder);
            return lock.map(held -> new Locked(store, held));
        } finally {
            if (lock.isEmpty()) {
                store.close();
            }
        }
    }

    private record Locked(DistributionStore store, StoreLock lock) implements Ownership {
        @Override
        public void close() {
            store.close();
            lock.close();
        }
    }

    @Override
    public Duration lingering() {
        return Duration.ZERO;
    }

    /** The URL that the store has moved to, if it has. */
    public Optional<String> forwarding() {
        Path file = folder.resolve(FORWARDING);
        try {
            return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
        } catch (IOException e) {
            throw ReplicationException.stop("can't read " + file + ": " + e, e);
        }
    }

    /** Durable on return. */
    public void forwardTo(String url) {
        try {
            Path draft = Files.writeString(
                    folder.resolve(FORWARDING + ".new"),
                    url + "\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, folder.resolve(FORWARDING), StandardCopyOption.ATOMIC_MOVE);
            Folders.sync(folder);
        } catch (IOException e) {
            throw ReplicationException.stop("can't write in " + folder + ": " + e, e);
        }
    }

    private void refuseIfMoved() {
        forwarding().ifPresent(url -> {
            throw ReplicationException.stop("the store " + folder + " has just moved to " + url + "; try again");
        });
    }

    @Override
    public String toString() {
        return folder.toString();
    }
}

package dev.offprint.core.store.embedded;

import dev.offprint.core.ReplicationException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Makes one process the owner of a store. The operating system lets go when the process dies, however it does.
 *
 * <p>Two bytes are locked. The first decides who owns the store. The second only shows that someone does, so that
 * asking never makes a starting distributor lose the first.
 */
final class StoreLock implements AutoCloseable {
    private static final String FILE = "lock";

    // Closing any channel to a file drops all of the process's locks on it, so this process never opens one twice.
    private static final Set<Path> OWNED = new HashSet<>();

    private final Path file;
    private final FileChannel channel;

    private StoreLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Empty if the store has an owner. */
    static Optional<StoreLock> acquire(Path folder) {
        synchronized (OWNED) {
            try {
                Path file = fileIn(folder);
                if (OWNED.contains(file)) {
                    return Optional.empty();
                }
                FileChannel channel = open(file);
                if (channel.tryLock(0, 1, false) == null) {
                    channel.close();
                    return Optional.empty();
                }
                channel.lock(1, 1, false);
                OWNED.add(file);
                return Optional.of(new StoreLock(file, channel));
            } catch (IOException e) {
                throw failure(folder, e);
            }
        }
    }

    static boolean wasUsed(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    static boolean isOwned(Path folder) {
        synchronized (OWNED) {
            try {
                Path file = fileIn(folder);
                if (OWNED.contains(file)) {
                    return true;
                }
                try (FileChannel channel = open(file)) {
                    return channel.tryLock(1, 1, true) == null;
                }
            } catch (IOException e) {
                throw failure(folder, e);
            }
        }
    }

    @Override
    public void close() {
        synchronized (OWNED) {
            OWNED.remove(file);
            try {
                channel.close();
            } catch (IOException e) {
                throw failure(file, e);
            }
        }
    }

    private static Path fileIn(Path folder) throws IOException {
        return folder.toRealPath().resolve(FILE);
    }

    private static FileChannel open(Path file) throws IOException {
        return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    private static ReplicationException failure(Path place, IOException cause) {
        return ReplicationException.stop("can't lock the store " + place + ": " + cause, cause);
    }
}

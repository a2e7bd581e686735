package dev.offprint.core.store;

import dev.offprint.core.Lifetime;
import java.nio.file.Path;
import java.util.List;

/** The distributor's durable, ordered store of committed transactions, and its catalog. Safe for any thread. */
public interface DistributionStore extends AutoCloseable {
    /** How much of an id comes from the place where its store was made. */
    int HOME_LENGTH = 6;

    /** Fixed when the store is made, and the same wherever it is moved. */
    String id();

    Catalog catalog();

    /** Waits until this process sees all that others wrote to the catalog before the call. It does a moment later anyway. */
    default void catchUp() {}

    /** Whether agents of several processes may work from it at once. */
    default boolean isShared() {
        return false;
    }

    /** In bytes: what the store holds, and what its disk has free and in all. */
    record Usage(long bytes, long diskFree, long disk) {
        /** Both figures of a disk that can't be seen, on which there is so always room. */
        public static final long UNKNOWN = 1L << 50;

        public boolean knowsDisk() {
            return disk != UNKNOWN;
        }
    }

    Usage usage();

    /** Writes the store as it is at one moment into a folder, which can then be used as one. It blocks no writer. */
    void backUp(Path folder, Lifetime lifetime);

    /** Those that have a log, and perhaps some that had one. */
    List<String> publishers();

    /** The stored transactions of one publisher. */
    StoredLog log(String publisher);

    @Override
    void close();
}

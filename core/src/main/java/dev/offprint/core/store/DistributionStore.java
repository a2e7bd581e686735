package dev.offprint.core.store;

/** The distributor's durable, ordered store of committed transactions, and its catalog. Safe for any thread. */
public interface DistributionStore extends AutoCloseable {
    /** How much of an id comes from the place where its store was made. */
    int HOME_LENGTH = 6;

    /** Fixed when the store is made, and the same wherever it is moved. */
    String id();

    Catalog catalog();

    /** The stored transactions of one publisher. */
    StoredLog log(String publisher);

    @Override
    void close();
}

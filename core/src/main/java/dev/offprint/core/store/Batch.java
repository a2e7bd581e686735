package dev.offprint.core.store;

/**
 * Whole transactions, or a part of one large transaction, in the format that {@link BatchWriter} describes.
 *
 * @param place of the last commit in it; for a part, of the commit that ends its transaction, once that is known
 */
public record Batch(byte[] bytes, long place, int transactions, int changes, long storedMicros) {
    public int size() {
        return bytes.length;
    }

    /** The same, once the commit that ends it is known. */
    public Batch at(long commit) {
        return new Batch(bytes, commit, transactions, changes, storedMicros);
    }
}

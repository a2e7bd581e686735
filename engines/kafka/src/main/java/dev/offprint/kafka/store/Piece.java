package dev.offprint.kafka.store;

import dev.offprint.core.store.Batch;
import dev.offprint.core.store.Packed;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The key of a record that holds some bytes of a packed batch, which may be larger than Kafka takes at once.
 *
 * @param after of its span
 * @param part the batch's number in its span
 * @param at where its bytes go, among so many in all
 */
record Piece(
        long after,
        int part,
        int at,
        int among,
        int size,
        long checksum,
        int transactions,
        int changes,
        long storedMicros) {
    static final int LARGEST = 512 << 10;

    private static final int BYTES = 3 * Long.BYTES + 6 * Integer.BYTES;

    static Piece of(long after, int part, int at, Batch batch, Packed packed) {
        return new Piece(
                after,
                part,
                at,
                packed.data().length,
                packed.size(),
                packed.checksum(),
                batch.transactions(),
                batch.changes(),
                batch.storedMicros());
    }

    byte[] key() {
        return ByteBuffer.allocate(BYTES)
                .putLong(after)
                .putInt(part)
                .putInt(at)
                .putInt(among)
                .putInt(size)
                .putLong(checksum)
                .putInt(transactions)
                .putInt(changes)
                .putLong(storedMicros)
                .array();
    }

    /** Empty for a record that Offprint didn't write. */
    static Optional<Piece> of(byte @Nullable [] key) {
        if (key == null || key.length != BYTES) {
            return Optional.empty();
        }
        ByteBuffer in = ByteBuffer.wrap(key);
        return Optional.of(new Piece(
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getLong()));
    }

    /** Of the bytes of all its pieces. Empty if they are damaged. */
    Optional<Batch> unpack(byte[] all, long place) {
        return new Packed(size, checksum, all)
                .unpack()
                .map(bytes -> new Batch(bytes, place, transactions, changes, storedMicros));
    }
}

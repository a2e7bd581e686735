package dev.offprint.core.store;

import java.util.Optional;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/** A batch's bytes as a store holds them: LZ4 where that is shorter, with a checksum of the original. */
public record Packed(int size, long checksum, byte[] data) {
    private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();
    private static final int SMALLEST_COMPRESSED = 512;
    // Compressing a huge value would hold it in memory once more.
    private static final int LARGEST_COMPRESSED = 8 << 20;

    public static Packed of(Batch batch, boolean compressing) {
        int size = batch.size();
        long checksum = checksum(batch.bytes());
        if (compressing && size >= SMALLEST_COMPRESSED && size <= LARGEST_COMPRESSED) {
            byte[] compressed = LZ4.fastCompressor().compress(batch.bytes());
            if (compressed.length < size) {
                return new Packed(size, checksum, compressed);
            }
        }
        return new Packed(size, checksum, batch.bytes());
    }

    /** Empty if the data is damaged. */
    public Optional<byte[]> unpack() {
        byte[] bytes = data;
        if (data.length != size) {
            if (size < 0 || size > LARGEST_COMPRESSED) {
                return Optional.empty();
            }
            bytes = new byte[size];
            try {
                LZ4.safeDecompressor().decompress(data, bytes);
            } catch (LZ4Exception e) {
                return Optional.empty();
            }
        }
        // The checksum of no bytes is 0, so a record of zeros would pass.
        return size > 0 && checksum(bytes) == checksum ? Optional.of(bytes) : Optional.empty();
    }

    private static long checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }
}

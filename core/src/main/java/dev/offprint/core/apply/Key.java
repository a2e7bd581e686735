package dev.offprint.core.apply;

import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Row;
import java.util.Comparator;
import java.util.Random;

/** The fields that tell a table's rows apart. It hashes and orders rows by the bytes of those, where they lie. */
final class Key implements Comparator<Row> {
    /** Random, so that nobody can choose keys that share a hash. */
    private static final long MIXER = new Random().nextLong() | 1;

    private final int[] fields;

    Key(int[] fields) {
        this.fields = fields;
    }

    /** The first bytes of the first value, which order most keys as their index does. */
    long lead(Row row) {
        int field = row.field(fields[0]);
        return word(row.bytes(), row.start(field), row.size(field));
    }

    /** Up to eight bytes, and zeros after them. */
    private static long word(byte[] bytes, int from, int size) {
        if (size >= Long.BYTES) {
            return Buffer.longAt(bytes, from);
        } else if (size == Integer.BYTES) {
            return (long) Buffer.intAt(bytes, from) << 32;
        }
        long word = 0;
        for (int i = 0; i < size; i++) {
            word |= (bytes[from + i] & 0xffL) << (8 * (7 - i));
        }
        return word;
    }

    int hash(Row row) {
        long mixed = 0;
        for (int index : fields) {
            int field = row.field(index);
            int size = row.size(field);
            mixed += size;
            for (int i = 0; i < size; i += Long.BYTES) {
                mixed = fold(fold(mixed ^ word(row.bytes(), row.start(field) + i, size - i)));
            }
        }
        return (int) (mixed >>> 32);
    }

    private static long fold(long bits) {
        return (bits ^ (bits >>> 32)) * MIXER;
    }

    /** Zero only if each field has the very same bytes. */
    @Override
    public int compare(Row one, Row other) {
        for (int index : fields) {
            int left = one.field(index);
            int right = other.field(index);
            int size = one.size(left);
            int otherSize = other.size(right);
            for (int i = 0; i < size && i < otherSize; i += Long.BYTES) {
                long word = word(one.bytes(), one.start(left) + i, size - i);
                long otherWord = word(other.bytes(), other.start(right) + i, otherSize - i);
                if (word != otherWord) {
                    return Long.compareUnsigned(word, otherWord);
                }
            }
            if (size != otherSize) {
                return Integer.compare(size, otherSize);
            }
        }
        return 0;
    }
}

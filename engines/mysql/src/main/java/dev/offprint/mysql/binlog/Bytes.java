package dev.offprint.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.ReplicationException;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Reads the numbers and runs of bytes of an event, which are little-endian unless they are made to sort. */
public final class Bytes {
    private final byte[] array;
    private final int end;
    private int at;

    public Bytes(byte[] array, int start, int end) {
        this.array = array;
        this.at = start;
        this.end = end;
    }

    public byte[] array() {
        return array;
    }

    public int at() {
        return at;
    }

    public int remaining() {
        return end - at;
    }

    /** Passes over some bytes, and returns where they began. */
    public int skip(long count) {
        if (count < 0 || count > remaining()) {
            throw ReplicationException.stop(
                    "the binary log holds an event that is shorter than its content, so it is damaged");
        }
        at += (int) count;
        return at - (int) count;
    }

    public int next() {
        return array[skip(1)] & 0xff;
    }

    public long little(int count) {
        long value = 0;
        for (int start = skip(count), i = count - 1; i >= 0; i--) {
            value = value << 8 | (array[start + i] & 0xff);
        }
        return value;
    }

    public long big(int count) {
        long value = 0;
        for (int start = skip(count), i = 0; i < count; i++) {
            value = value << 8 | (array[start + i] & 0xff);
        }
        return value;
    }

    /** A number whose first byte says how long it is. */
    public long packed() {
        int first = next();
        return first < 0xfc ? first : little(first == 0xfc ? 2 : first == 0xfd ? 3 : 8);
    }

    public Bytes slice(long count) {
        int start = skip(count);
        return new Bytes(array, start, at);
    }

    public byte[] take(long count) {
        int start = skip(count);
        return Arrays.copyOfRange(array, start, at);
    }

    public String text(long count) {
        int start = skip(count);
        return new String(array, start, at - start, UTF_8);
    }

    /** What MariaDB has compressed: a byte whose low bits say how long the original's size is, that size, and zlib's data. */
    public Bytes inflated(boolean headless) {
        byte[] original = new byte[Math.toIntExact(big(next() & 7))];
        Inflater inflater = new Inflater(headless);
        try {
            inflater.setInput(array, at, remaining());
            if (inflater.inflate(original) != original.length) {
                throw new DataFormatException("it is cut short");
            }
            return new Bytes(original, 0, original.length);
        } catch (DataFormatException e) {
            throw ReplicationException.stop(
                    "the binary log holds compressed data that is damaged: " + e.getMessage(), e);
        } finally {
            inflater.end();
        }
    }
}

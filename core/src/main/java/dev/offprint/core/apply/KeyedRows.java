package dev.offprint.core.apply;

import dev.offprint.core.model.Row;
import java.util.Arrays;

/**
 * One row for each key, numbered in the order in which the keys came. A hash table of plain arrays: with an object for
 * each key, the groups of many agents are too much for the collector's young space, and the heap fills with them.
 */
final class KeyedRows {
    static final int ABSENT = -1;
    private static final int FIRST_ROOM = 8;

    private final Key key;
    private Row[] rows = new Row[0];
    private int[] hashes = new int[0];

    /** At most half are taken. Each holds a row's number plus one in the bits that address a slot, and its hash in the rest. */
    private int[] slots = new int[1];

    private int size;

    /** The next group likely has as many. */
    private int lastSize;

    KeyedRows(Key key) {
        this.key = key;
    }

    int size() {
        return size;
    }

    Row get(int number) {
        return rows[number];
    }

    /** The row must have the same key. */
    void set(int number, Row row) {
        rows[number] = row;
    }

    /** The number of a row's key, which has this hash. */
    int find(Row row, int hash) {
        int mask = slots.length - 1;
        for (int at = hash & mask; slots[at] != 0; at = (at + 1) & mask) {
            int number = (slots[at] & mask) - 1;
            if (((slots[at] ^ hash) & ~mask) == 0 && key.compare(rows[number], row) == 0) {
                return number;
            }
        }
        return ABSENT;
    }

    /** Takes a row whose key is absent, and returns its number. */
    int add(Row row, int hash) {
        if (size == rows.length) {
            grow();
        }
        rows[size] = row;
        hashes[size] = hash;
        link(size);
        return size++;
    }

    private void grow() {
        int room = 2 * Math.max(size, size == 0 ? FIRST_ROOM : Integer.highestOneBit(lastSize));
        rows = Arrays.copyOf(rows, room);
        hashes = Arrays.copyOf(hashes, room);
        slots = new int[2 * room];
        for (int number = 0; number < size; number++) {
            link(number);
        }
    }

    private void link(int number) {
        int mask = slots.length - 1;
        int at = hashes[number] & mask;
        while (slots[at] != 0) {
            at = (at + 1) & mask;
        }
        slots[at] = (hashes[number] & ~mask) | (number + 1);
    }

    /** Gives up its room too, since an agent may have thousands of tables. */
    void clear() {
        // An array that has grown old would keep its rows until the next full collection.
        Arrays.fill(rows, 0, size, null);
        lastSize = size;
        size = 0;
        rows = new Row[0];
        hashes = new int[0];
        slots = new int[1];
    }
}

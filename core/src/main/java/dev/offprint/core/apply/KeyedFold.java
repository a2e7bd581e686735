package dev.offprint.core.apply;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.TableWriter;
import dev.offprint.core.model.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Folds changes by key. Keys are compared as bytes, which is right even where the engine takes different bytes for
 * equal, as with 1.0 and 1.00: the log gives an old key exactly as it was stored, so such a change folds to a delete
 * and an insert, and deletes are written first.
 */
final class KeyedFold implements Fold {
    private final Key key;
    private final boolean keepsRowIdentity;

    /** The last row that the log gave for each key. */
    private final KeyedRows latest;

    /** By their numbers, the keys that the subscriber lacks before the fold, and those that it lacks after. */
    private BitSet added = new BitSet();

    private BitSet gone = new BitSet();

    /** Inserts that nothing followed yet. They need no look-up until something does. */
    private List<Row> appended = new ArrayList<>();

    KeyedFold(int[] keyFields, boolean keepsRowIdentity) {
        this.keepsRowIdentity = keepsRowIdentity;
        key = new Key(keyFields);
        latest = new KeyedRows(key);
    }

    @Override
    public boolean insert(Row row) {
        if (latest.size() == 0) {
            return appended.add(row);
        }
        int hash = key.hash(row);
        int number = latest.find(row, hash);
        if (number == KeyedRows.ABSENT) {
            added.set(latest.add(row, hash));
        } else if (keepsRowIdentity || !gone.get(number)) {
            return false;
        } else {
            latest.set(number, row);
            gone.clear(number);
        }
        return true;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The same object means that the log says the key didn't change.
    public boolean update(Row before, Row after) {
        index();
        int hash = key.hash(before);
        int number = latest.find(before, hash);
        if (number != KeyedRows.ABSENT && gone.get(number)) {
            return false;
        }
        Row merged = number == KeyedRows.ABSENT ? after : after.over(latest.get(number));
        if (before != after && key.compare(before, merged) != 0) {
            return move(before, merged);
        } else if (number == KeyedRows.ABSENT) {
            latest.add(merged, hash);
        } else {
            latest.set(number, merged);
        }
        return true;
    }

    /** Gives a row another key. */
    private boolean move(Row before, Row after) {
        int taken = latest.find(after, key.hash(after));
        return !keepsRowIdentity
                && after.isComplete()
                && (taken == KeyedRows.ABSENT || gone.get(taken))
                && delete(before)
                && insert(after);
    }

    @Override
    public boolean delete(Row row) {
        index();
        int hash = key.hash(row);
        int number = latest.find(row, hash);
        if (number != KeyedRows.ABSENT && gone.get(number)) {
            return false;
        }
        gone.set(number == KeyedRows.ABSENT ? latest.add(row, hash) : number);
        return true;
    }

    private void index() {
        if (!appended.isEmpty()) {
            for (Row row : appended) {
                int hash = key.hash(row);
                if (latest.find(row, hash) != KeyedRows.ABSENT) {
                    throw ReplicationException.stop("the log inserts the same key twice");
                }
                added.set(latest.add(row, hash));
            }
            appended = new ArrayList<>();
        }
    }

    @Override
    public void writeTo(TableWriter writer) {
        if (size() == 0) {
            return;
        }
        List<Row> deletes = new ArrayList<>();
        List<Row> updates = new ArrayList<>(latest.size() - added.cardinality());
        List<Row> inserts = appended.isEmpty() ? new ArrayList<>(added.cardinality()) : appended;
        for (int number = 0; number < latest.size(); number++) {
            if (!gone.get(number)) {
                (added.get(number) ? inserts : updates).add(latest.get(number));
            } else if (!added.get(number)) {
                deletes.add(latest.get(number));
            }
        }
        clear();
        // Rows with values of their own get them in the publisher's order.
        writer.apply(sorted(deletes, key), sorted(updates, key), keepsRowIdentity ? inserts : sorted(inserts, null));
    }

    private List<Row> sorted(List<Row> rows, @Nullable Comparator<Row> ties) {
        long[] leads = new long[rows.size()];
        for (int i = 0; i < leads.length; i++) {
            leads[i] = key.lead(rows.get(i));
        }
        return KeyOrder.sorted(rows, leads, ties);
    }

    @Override
    public int size() {
        return latest.size() + appended.size();
    }

    @Override
    public void clear() {
        latest.clear();
        added = new BitSet();
        gone = new BitSet();
        appended = new ArrayList<>();
    }
}

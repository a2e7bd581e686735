package dev.offprint.core.engine;

import dev.offprint.core.model.Row;
import java.util.List;

/**
 * Writes one table, inside its subscriber's transaction. Rows hold the article's {@link Table#fields}. All writes of
 * a session take effect in the order of the calls, though they may be held back until {@link Subscriber#flush}. A
 * write that doesn't touch exactly the rows it names fails.
 */
public interface TableWriter {
    /** How much of the order of changes can be seen at this table. */
    enum Order {
        /** None: only the net effect counts. */
        INVISIBLE,
        /** Rows have values of their own, so a row that moved to another key differs from a new one. */
        ROW_IDENTITY,
        /** All, since a trigger fires. */
        VISIBLE
    }

    Order order();

    void insert(Row row);

    /** Sets the row that has the key of {@code before} to {@code after}, leaving its unchanged values alone. */
    void update(Row before, Row after);

    /** Deletes the row with this key, or without a key one of the rows that equal it. */
    void delete(Row row);

    /** Deletes, updates and then inserts, with as few statements as the engine allows. No update changes a key. */
    void apply(List<Row> deletes, List<Row> updates, List<Row> inserts);
}

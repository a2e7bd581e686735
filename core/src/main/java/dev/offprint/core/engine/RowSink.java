package dev.offprint.core.engine;

import dev.offprint.core.model.Row;

/** Takes many rows of one table, on one thread. One that isn't finished leaves its session fit only to be closed. */
public interface RowSink {
    void add(Row row);

    /** Writes what is held back, and checks that every row was taken. */
    void finish();
}

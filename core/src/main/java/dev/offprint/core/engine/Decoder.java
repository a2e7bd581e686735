package dev.offprint.core.engine;

import dev.offprint.core.model.Row;
import dev.offprint.core.model.Value;

/** Reads values of one type and encoding. It needs no connection, and is safe for any thread. */
public interface Decoder {
    Value decode(byte[] bytes, int start, int size);

    /** Reads a field that isn't NULL. */
    default Value decode(Row row, int field) {
        return decode(row.bytes(), row.start(field), row.size(field));
    }
}

package dev.offprint.jdbc.write;

import dev.offprint.core.model.Value;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** How values get into a subscriber's column and out of it. */
public interface Form {
    /** The value as {@link #bind} takes it; null if the column would change it. */
    @Nullable
    Value fit(Value value);

    void bind(PreparedStatement statement, int index, @Nullable Value fitted) throws SQLException;

    /** An expression with one parameter. */
    default String placeholder() {
        return "?";
    }

    /** An expression whose text, or whose bytes, are all of the column's value. */
    default String selected(String column) {
        return column;
    }

    default boolean isBytes() {
        return false;
    }

    /** Whether trailing blanks mean nothing in it. */
    default boolean isPadded() {
        return false;
    }
}

package dev.offprint.sqlite.subscriber;

import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.write.Form;
import dev.offprint.sqlite.Affinity;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A column that keeps each value in one of SQLite's storage classes. */
record StoredForm(Affinity affinity, Type.Kind kind) implements Form {
    @Override
    public @Nullable Value fit(Value value) {
        return affinity.store(value) == null ? null : value;
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Value fitted) throws SQLException {
        statement.setObject(index, fitted == null ? null : affinity.store(fitted));
    }

    /** SQLite prints only fifteen digits of a double unless it is told to. */
    @Override
    public String selected(String column) {
        return kind == Type.Kind.FLOAT
                ? "iif(typeof(%1$s) = 'real', printf('%%!.17g', %1$s), %1$s)".formatted(column)
                : column;
    }

    @Override
    public boolean isBytes() {
        return kind == Type.Kind.BYTES;
    }
}

package dev.offprint.jdbc.write;

import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A column at the subscriber.
 *
 * @param sql its name, quoted
 */
public record SqlColumn(String name, String sql, String declaration, Form form, Filling filling) {
    /** What happens to it when a statement gives it no value. */
    public enum Filling {
        DEFAULT,
        /** An insert fails. */
        REQUIRED,
        /** An update sets it to the time. */
        STAMPED,
        /** The subscriber computes it, and takes no value. */
        GENERATED
    }

    public String equalsParameter() {
        return sql + " = " + form.placeholder();
    }

    /** Reads what {@link Form#selected} gives, as a value of the publisher's kind. */
    public @Nullable Value read(ResultSet row, int index, Type.Kind kind) throws SQLException {
        if (form.isBytes()) {
            byte[] bytes = row.getBytes(index);
            return bytes == null
                    ? null
                    : kind == Type.Kind.BYTES ? new Value.Bytes(bytes) : Values.text(bytes, 0, bytes.length);
        }
        String text = row.getString(index);
        return text == null ? null : Values.read(kind, text);
    }
}

package dev.offprint.core;

import dev.offprint.core.model.Buffer;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Layout;
import dev.offprint.core.model.Name;
import dev.offprint.core.model.Position;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Type;
import java.util.List;

/** Rows of small numbers, in a layout of no real engine. */
public final class Fixtures {
    public static final Type INTEGER = new Type.Scalar(Name.of("int"), Type.Kind.INTEGER, 32, 0, "int", null);
    public static final Position START = new Position("publisher", "epoch", 100);

    private Fixtures() {}

    public static Layout layout(String table) {
        return new Layout(
                Name.of(table),
                new Encoding("test", "binary"),
                List.of(new Field("id", INTEGER), new Field("n", INTEGER)),
                List.of("id"));
    }

    /** {@link Row#NULL} and {@link Row#UNCHANGED} stand for themselves. */
    public static Row row(int... values) {
        Buffer out = new Buffer(16).putShort(values.length);
        for (int value : values) {
            if (value < 0) {
                out.putInt(value);
            } else {
                out.putInt(4).putInt(value);
            }
        }
        return out.asRow();
    }

    public static int value(Row row, int index) {
        int field = row.fields()[index];
        return row.size(field) < 0 ? row.size(field) : Buffer.intAt(row.bytes(), row.start(field));
    }
}

package dev.offprint.core.engine;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Value;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Shows rows in messages. */
public final class RowText {
    private static final int LONGEST = 60;
    private static final int MOST_COLUMNS = 8;

    private RowText() {}

    /** The row's key, or its first columns if the table has none, as in {@code (id = 7)}. */
    public static String key(Table table, Encoding encoding, Row row) {
        List<Field> fields = table.fields();
        int[] places = row.fields();
        int[] shown = table.key().isEmpty()
                ? IntStream.range(0, Math.min(fields.size(), MOST_COLUMNS)).toArray()
                : table.keyFields();
        StringJoiner text =
                new StringJoiner(", ", "(", table.key().isEmpty() && fields.size() > MOST_COLUMNS ? ", ...)" : ")");
        for (int index : shown) {
            text.add(fields.get(index).name() + " = " + value(fields.get(index), encoding, row, places[index]));
        }
        return text.toString();
    }

    /** Refuses a value that the subscriber's column would change. */
    public static ReplicationException unfit(Table table, String column, String declaration, Value value, String key) {
        String text = value instanceof Value.Bytes bytes && bytes.value().length > LONGEST
                ? "a value of " + bytes.value().length + " bytes"
                : value.text();
        return ReplicationException.stop(
                "column %s of table %s is %s at the subscriber, which can't hold %s exactly, in row %s. Give the column another type with the article's `types`, as in types: {%1$s: %s}, or alter it there"
                        .formatted(
                                column,
                                table.name(),
                                declaration,
                                shown(text),
                                key,
                                text.contains("\0") || value instanceof Value.Bytes ? "bytes" : "text"));
    }

    private static String shown(String text) {
        return text.length() > LONGEST
                ? "a value of " + text.codePointCount(0, text.length()) + " characters"
                : text.replace("\0", "\\0");
    }

    private static String value(Field field, Encoding encoding, Row row, int place) {
        if (row.size(place) < 0) {
            return "NULL";
        }
        if (row.size(place) > 100 * LONGEST) {
            return "<" + row.size(place) + " bytes>";
        }
        String text = Engines.decoder(encoding, field.type()).decode(row, place).text();
        return text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    }
}

package dev.offprint.jdbc.write;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.engine.Decoder;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.engine.RowText;
import dev.offprint.core.model.Encoding;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Row;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How one field of an article's rows gets into its column. */
public final class Cell {
    private final Table article;
    private final Encoding encoding;
    private final int index;
    private final Field field;
    private final SqlColumn column;
    private final Decoder decoder;
    private final boolean trims;

    private Cell(Table article, Encoding encoding, int index, Field field, SqlColumn column) {
        this.article = article;
        this.encoding = encoding;
        this.index = index;
        this.field = field;
        this.column = column;
        decoder = Engines.decoder(encoding, field.type());
        trims = column.form().isPadded() && field.type().base() instanceof Type.Scalar scalar && scalar.isPadded();
    }

    /** For each field, apart from those whose columns compute their own values. */
    public static List<Cell> all(Table article, Encoding encoding, SqlTable table) {
        List<Field> fields = article.fields();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new Cell(
                        article,
                        encoding,
                        i,
                        fields.get(i),
                        table.column(fields.get(i).name())))
                .filter(cell -> cell.column.filling() != SqlColumn.Filling.GENERATED)
                .toList();
    }

    public static String list(List<Cell> cells, Function<SqlColumn, String> text, String between) {
        return cells.stream().map(Cell::column).map(text).collect(joining(between));
    }

    public SqlColumn column() {
        return column;
    }

    /** Where its field is among the row's. */
    public int index() {
        return index;
    }

    public Field field() {
        return field;
    }

    /**
     * Stops at a value that the column would change.
     *
     * @param fields the row's {@link Row#fields}
     */
    public @Nullable Value value(Row row, int[] fields) {
        if (row.size(fields[index]) < 0) {
            return null;
        }
        Value value = decoder.decode(row, fields[index]);
        Value fitted = column.form()
                .fit(trims && value instanceof Value.Text ? new Value.Text(withoutPadding(value.text())) : value);
        if (fitted == null) {
            throw RowText.unfit(
                    article, field.name(), column.declaration(), value, RowText.key(article, encoding, row));
        }
        return fitted;
    }

    static String withoutPadding(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}

package dev.offprint.jdbc.write;

import dev.offprint.core.model.Column;
import dev.offprint.core.model.Index;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How an engine builds an article's table.
 *
 * @param declarations each column's type, by its name
 * @param create the statement that creates the table
 * @param indexes the statements that add what {@code create} leaves out, once the rows are in
 * @param omissions what the table lacks, each as the end of "arrives without"
 */
public record Blueprint(Map<String, String> declarations, String create, List<String> indexes, List<String> omissions) {
    /** The words for {@code types} that every engine takes. */
    public static final String TEXT = "text";

    public static final String BYTES = "bytes";

    /** The article's own type for a column, if it gives one. */
    public static Optional<String> override(Column column, String longestText, String longestBytes) {
        return Optional.ofNullable(column.override())
                .map(type ->
                        type.equalsIgnoreCase(TEXT) ? longestText : type.equalsIgnoreCase(BYTES) ? longestBytes : type);
    }

    /** The column's type as a scalar, which for a type with parts is text of any length. */
    public static Type.Scalar scalar(Column column) {
        Type type = column.type().base();
        if (type instanceof Type.Scalar scalar) {
            return scalar;
        }
        int longest = type instanceof Type.Enumeration enumeration
                ? enumeration.labels().stream().mapToInt(String::length).reduce(63, Math::max)
                : Type.UNBOUNDED;
        return new Type.Scalar(type.name(), Type.Kind.TEXT, longest, Type.UNBOUNDED, type.label(), null);
    }

    /** A decimal's digits in all and after the point, as an engine that has no negative scale and no scale past its precision needs them. */
    public static Digits digits(Type.Scalar decimal) {
        int scale = Math.max(0, decimal.scale());
        return new Digits(Math.max(0, decimal.size() - decimal.scale()) + scale, scale);
    }

    public record Digits(int precision, int scale) {
        public String of(String type) {
            return type + "(" + precision + "," + scale + ")";
        }
    }

    /** Whether an index is on plain columns that all arrive. */
    public static boolean isPlain(Table article, Index index) {
        return !index.columns().isEmpty() && article.fieldNames().containsAll(index.columns());
    }

    /** A deferrable key may collide for a moment, which these engines' may not. */
    public static boolean isPrimaryKey(Table article, Index index) {
        return index.role() == Index.Role.PRIMARY_KEY && index.isAlwaysUnique() && isPlain(article, index);
    }

    public static List<Column> stored(Table article) {
        return article.columns().stream()
                .filter(column -> !column.isGenerated())
                .toList();
    }
}

package dev.offprint.sqlite;

import dev.offprint.core.model.Column;
import dev.offprint.core.model.Table;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.write.Blueprint;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What SQLite turns a column's values into, which its declared type decides, and the form in which each logical value
 * survives that.
 */
public enum Affinity {
    INTEGER,
    TEXT,
    NONE,
    REAL,
    NUMERIC;

    /** The digits that every double keeps. */
    private static final int EXACT_DIGITS = 15;

    private static final Pattern NUMBER = Pattern.compile("\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*");

    /** By SQLite's own rules, in their order. */
    public static Affinity of(String declaration) {
        String type = declaration.toUpperCase(Locale.ROOT);
        if (type.contains("INT")) {
            return INTEGER;
        } else if (Stream.of("CHAR", "CLOB", "TEXT").anyMatch(type::contains)) {
            return TEXT;
        } else if (type.isEmpty() || type.contains("BLOB")) {
            return NONE;
        }
        return Stream.of("REAL", "FLOA", "DOUB").anyMatch(type::contains) ? REAL : NUMERIC;
    }

    /** A declared type that has this affinity. */
    public String declaration() {
        return this == NONE ? "" : name();
    }

    /** The declared type of a new column. One from SQLite keeps its own, and so its affinity. */
    public static String declare(Table article, Column column) {
        String own = column.type().label();
        return Blueprint.override(column, "TEXT", "BLOB")
                .orElseGet(() -> !article.engine().equals(SqliteEngine.NAME)
                        ? declare(column.type())
                        : own.matches("[\\w ]*(\\([\\d, +-]+\\))?") ? own : of(own).declaration());
    }

    private static String declare(Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> "BOOLEAN";
            case INTEGER -> "INTEGER";
            // As a number it sorts and compares as one, but only a short decimal survives as a double.
            case DECIMAL ->
                type.base() instanceof Type.Scalar decimal
                                && decimal.size() <= EXACT_DIGITS
                                && decimal.scale() >= 0
                                && decimal.scale() <= decimal.size()
                        ? "DECIMAL(" + decimal.size() + "," + decimal.scale() + ")"
                        : "TEXT";
            // A REAL column stores negative zero as zero.
            case FLOAT -> "";
            case BYTES -> "BLOB";
            case TEXT, DATE, TIME, DURATION, TIMESTAMP, INSTANT, UUID, JSON, OTHER -> "TEXT";
        };
    }

    /** A Long, Double, String or byte array that a column of this affinity keeps exactly; null if there is none. */
    public @Nullable Object store(Value value) {
        if (value instanceof Value.Bytes bytes) {
            return bytes.value();
        } else if (value instanceof Value.Bool bool) {
            return bool.value() ? 1L : 0L;
        } else if (value instanceof Value.Int integer) {
            return this == REAL && Math.abs((double) integer.value()) >= 0x1p53 ? null : (Object) integer.value();
        } else if (value instanceof Value.Real real && !Double.isNaN(real.value()) && this != TEXT) {
            return real.value();
        } else if (this == TEXT || this == NONE) {
            return value.text();
        } else if (value instanceof Value.Decimal decimal) {
            return number(decimal.value().stripTrailingZeros());
        }
        // A column that prefers numbers would turn '007' into 7.
        String text = value.text();
        return NUMBER.matcher(text).matches() ? null : text;
    }

    private @Nullable Object number(BigDecimal exact) {
        if (exact.scale() <= 0 && this != REAL && exact.precision() - exact.scale() < 19) {
            return exact.longValueExact();
        }
        boolean survives = exact.precision() <= EXACT_DIGITS && Math.abs(exact.scale()) < 290;
        return survives ? (Object) Double.parseDouble(exact.toString()) : null;
    }
}

package dev.offprint.jdbc.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Which values a subscriber's column keeps exactly. Servers round, cut and clamp without a word, so each value is checked here first.
 *
 * @param size bits of a number, digits of a decimal, the length of text or bytes, or fractional digits of a time
 */
public record Capacity(Type.Kind kind, long size, int scale, Set<Trait> traits) {
    public enum Trait {
        UNSIGNED,
        /** NaN and the infinities. */
        NON_FINITE,
        /** Trailing blanks are lost, or bytes are padded. */
        FIXED,
        SIZE_IN_BYTES,
        SIZE_IN_UTF16,
        /** An empty value becomes NULL. */
        NEVER_EMPTY,
        /** Years outside 1 to 9999. */
        FAR_YEARS,
        /** 24:00:00. */
        END_OF_DAY
    }

    private static final int FARTHEST_YEAR = 290_000;
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    public static Capacity of(Type.Kind kind, long size, Trait... traits) {
        return new Capacity(kind, size, 0, traits.length == 0 ? Set.of() : EnumSet.copyOf(List.of(traits)));
    }

    /** The value as one of the column's kind; null if the column would change it. */
    public @Nullable Value fit(Value given) {
        Value value = Values.as(kind, given);
        if (value == null || (value instanceof Value.Special && kind != Type.Kind.TEXT)) {
            return traits.contains(Trait.NON_FINITE) && kind != Type.Kind.DECIMAL ? value : null;
        }
        boolean fits = switch (kind) {
            case BOOLEAN, UUID, JSON, OTHER -> true;
            case INTEGER -> holds(((Value.Int) value).value());
            case DECIMAL -> holds(((Value.Decimal) value).value());
            case FLOAT -> holds(((Value.Real) value).value());
            case TEXT -> holds(value.text());
            case BYTES -> holds(((Value.Bytes) value).value());
            case DATE -> holds(((Value.Date) value).value());
            case TIME, DURATION -> holds((Value.Time) value);
            case TIMESTAMP, INSTANT ->
                holds(((Value.Timestamp) value).value().toLocalDate()) && holds(((Value.Timestamp) value).time());
        };
        return fits ? value : null;
    }

    private boolean holds(long value) {
        return traits.contains(Trait.UNSIGNED)
                ? value >= 0 && (size >= Long.SIZE || value >>> size == 0)
                : value >> (size - 1) == value >> (Long.SIZE - 1);
    }

    private boolean holds(BigDecimal value) {
        BigDecimal exact = value.scale() > scale ? value.stripTrailingZeros() : value;
        return value.signum() == 0
                || (exact.scale() <= scale
                        && exact.precision() - exact.scale() <= size - scale
                        && (value.signum() > 0 || !traits.contains(Trait.UNSIGNED)));
    }

    private boolean holds(double value) {
        return Double.isFinite(value)
                ? size > Float.SIZE
                        || (float) value == value
                        || Values.single((float) value).value() == value
                : traits.contains(Trait.NON_FINITE);
    }

    private boolean holds(String text) {
        if ((traits.contains(Trait.FIXED) && text.endsWith(" "))
                || (traits.contains(Trait.NEVER_EMPTY) && text.isEmpty())) {
            return false;
        } else if (traits.contains(Trait.SIZE_IN_BYTES)) {
            return text.length() <= size / 3 || text.getBytes(UTF_8).length <= size;
        }
        return text.length() <= size
                || (!traits.contains(Trait.SIZE_IN_UTF16) && text.codePointCount(0, text.length()) <= size);
    }

    private boolean holds(byte[] bytes) {
        return (traits.contains(Trait.FIXED) ? bytes.length == size : bytes.length <= size)
                && (bytes.length > 0 || !traits.contains(Trait.NEVER_EMPTY));
    }

    private boolean holds(LocalDate date) {
        return traits.contains(Trait.FAR_YEARS)
                ? Math.abs(date.getYear()) < FARTHEST_YEAR
                : date.getYear() >= 1 && date.getYear() <= 9999;
    }

    private boolean holds(Value.Time time) {
        long unit = 1;
        for (long digits = size; digits < 6; digits++) {
            unit *= 10;
        }
        return time.micros() % unit == 0
                && (kind != Type.Kind.TIME || time.micros() < MICROS_PER_DAY || traits.contains(Trait.END_OF_DAY));
    }
}

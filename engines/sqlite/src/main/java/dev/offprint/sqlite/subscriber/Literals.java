package dev.offprint.sqlite.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Stored values as SQL, each on one line, and read back exactly by any version of SQLite. */
final class Literals {
    private static final int MANTISSA_BITS = 52;
    private static final int LARGEST_SHIFT = 62;

    private Literals() {}

    /** Takes what {@link Affinity#store} gives. */
    static String of(@Nullable Object stored) {
        if (stored instanceof byte[] bytes) {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        } else if (stored instanceof String text) {
            // The shell drops a carriage return before the end of a line.
            return text.chars().anyMatch(c -> c < ' ')
                    ? "cast(" + of(text.getBytes(UTF_8)) + " as text)"
                    : "'" + text.replace("'", "''") + "'";
        }
        return stored instanceof Double real ? real(real) : String.valueOf(stored);
    }

    /** SQLite may misread a decimal by one bit, so a double is an integer scaled by powers of two. */
    private static String real(double value) {
        if (Double.isInfinite(value) || value == 0) {
            return value == 0 ? Double.toString(value) : value > 0 ? "9e999" : "-9e999";
        }
        int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - MANTISSA_BITS;
        long mantissa = (long) Math.scalb(value, -exponent);
        int zeros = Long.numberOfTrailingZeros(mantissa);
        StringBuilder text = new StringBuilder("(1.0*" + (mantissa >> zeros));
        for (int left = exponent + zeros, step; left != 0; left -= step) {
            step = Math.max(-LARGEST_SHIFT, Math.min(LARGEST_SHIFT, left));
            text.append(step > 0 ? '*' : '/').append(1L << Math.abs(step));
        }
        return text.append(')').toString();
    }
}

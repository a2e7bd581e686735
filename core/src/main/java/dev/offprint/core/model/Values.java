package dev.offprint.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a value as one of another kind, where that loses nothing. */
public final class Values {
    private static final Pattern MOMENT = Pattern.compile(
            "([+-]?\\d{4,7}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");
    private static final Pattern CLOCK =
            Pattern.compile("(-?)(\\d{2,9}):([0-5]\\d)(?::([0-5]\\d)(?:\\.(\\d{1,6})0*)?)?");
    private static final Pattern UUID_TEXT = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private Values() {}

    /** Null if the kind has no such value. Text never becomes a number, since '007' isn't 7. */
    public static @Nullable Value as(Type.Kind kind, Value value) {
        return switch (kind) {
            case BOOLEAN -> truth(value);
            case INTEGER -> value instanceof Value.Int ? value : integer(exact(value));
            case DECIMAL -> decimal(value);
            case FLOAT -> real(value);
            case TEXT, JSON, OTHER -> value instanceof Value.Bytes ? null : value;
            case BYTES ->
                value instanceof Value.Bytes
                        ? value
                        : new Value.Bytes(value.text().getBytes(UTF_8));
            case UUID -> UUID_TEXT.matcher(value.text()).matches() ? value : null;
            case DURATION -> value instanceof Value.Time ? value : clock(value.text());
            case TIME ->
                as(Type.Kind.DURATION, value) instanceof Value.Time time
                                && time.micros() >= 0
                                && time.micros() <= MICROS_PER_DAY
                        ? time
                        : null;
            case DATE, TIMESTAMP, INSTANT ->
                moment(kind, value instanceof Value.Text ? moment(value.text(), kind == Type.Kind.INSTANT) : value);
        };
    }

    /** The value that a subscriber's own text for a column of this kind stands for; the text itself if there is none. */
    public static Value read(Type.Kind kind, String text) {
        Value plain = Stream.<Value>of(Value.Special.values())
                .filter(special -> kind != Type.Kind.TEXT && special.text().equalsIgnoreCase(text))
                .findFirst()
                .orElse(new Value.Text(text));
        try {
            return requireNonNullElse(
                    switch (kind) {
                        case BOOLEAN ->
                            text.matches("(?i)[01tf]|true|false")
                                    ? new Value.Bool(text.matches("(?i)1|t|true"))
                                    : plain;
                        case INTEGER, DECIMAL -> as(kind, new Value.Decimal(new BigDecimal(text)));
                        case FLOAT -> new Value.Real(Double.parseDouble(text));
                        default -> as(kind, plain);
                    },
                    plain);
        } catch (NumberFormatException e) {
            return plain;
        }
    }

    /** Text, or the bytes as they are if they aren't UTF-8, so that no subscriber takes them for something else. */
    public static Value text(byte[] bytes, int start, int size) {
        String text = new String(bytes, start, size, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return new Value.Text(text);
        }
        byte[] original = Arrays.copyOfRange(bytes, start, start + size);
        return Arrays.equals(text.getBytes(UTF_8), original) ? new Value.Text(text) : new Value.Bytes(original);
    }

    /** A decimal as a publisher prints it. An exponent, which could make a few bytes into gigabytes of text, is refused. */
    public static Value plainDecimal(String text) {
        BigDecimal value = new BigDecimal(text);
        if (value.scale() < 0 || value.scale() > text.length()) {
            throw new NumberFormatException("a decimal with an exponent");
        }
        return new Value.Decimal(value);
    }

    /** The shortest decimal that gives the float back. Later JDKs print it, but 17 sometimes adds a digit. */
    public static Value.Real single(float value) {
        return new Value.Real(Double.parseDouble(NumberOutput.toString(value, true)));
    }

    private static @Nullable Value truth(Value value) {
        if (value instanceof Value.Int integer && (integer.value() == 0 || integer.value() == 1)) {
            return new Value.Bool(integer.value() == 1);
        }
        return value instanceof Value.Bool ? value : null;
    }

    private static @Nullable BigDecimal exact(Value value) {
        if (value instanceof Value.Decimal decimal) {
            return decimal.value();
        } else if (value instanceof Value.Int integer) {
            return BigDecimal.valueOf(integer.value());
        } else if (value instanceof Value.Real real && Double.isFinite(real.value())) {
            BigDecimal shortest = new BigDecimal(NumberOutput.toString(real.value(), true)).stripTrailingZeros();
            return shortest.setScale(Math.max(0, shortest.scale()), RoundingMode.UNNECESSARY);
        }
        return value instanceof Value.Bool bool ? BigDecimal.valueOf(bool.value() ? 1 : 0) : null;
    }

    private static @Nullable Value integer(@Nullable BigDecimal exact) {
        try {
            return exact == null ? null : new Value.Int(exact.longValueExact());
        } catch (ArithmeticException e) {
            return null;
        }
    }

    private static @Nullable Value decimal(Value value) {
        if (value instanceof Value.Decimal || value instanceof Value.Special) {
            return value;
        } else if (value instanceof Value.Real real && !Double.isFinite(real.value())) {
            return Double.isNaN(real.value())
                    ? Value.Special.NOT_A_NUMBER
                    : real.value() > 0 ? Value.Special.INFINITY : Value.Special.NEGATIVE_INFINITY;
        }
        BigDecimal exact = exact(value);
        return exact == null ? null : new Value.Decimal(exact);
    }

    private static @Nullable Value real(Value value) {
        if (value instanceof Value.Real) {
            return value;
        } else if (value instanceof Value.Special) {
            return new Value.Real(Double.parseDouble(value.text()));
        }
        BigDecimal exact = exact(value);
        if (exact == null) {
            return null;
        }
        Value near = new Value.Real(Double.parseDouble(exact.toString()));
        BigDecimal back = exact(near);
        return back != null && back.compareTo(exact) == 0 ? near : null;
    }

    private static @Nullable Value clock(String text) {
        Matcher parts = CLOCK.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        long seconds = (Long.parseLong(parts.group(2)) * 60 + Long.parseLong(parts.group(3))) * 60
                + Long.parseLong(requireNonNullElse(parts.group(4), "0"));
        long micros = seconds * 1_000_000
                + Long.parseLong((requireNonNullElse(parts.group(5), "") + "000000").substring(0, 6));
        return new Value.Time(parts.group(1).isEmpty() ? micros : -micros);
    }

    private static @Nullable Value moment(String text, boolean zoned) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        try {
            LocalDate day = LocalDate.parse(parts.group(1));
            if (parts.group(2) == null) {
                return new Value.Date(day);
            }
            LocalDateTime wall = day.atTime(LocalTime.parse(parts.group(2)));
            int offset =
                    parts.group(3) == null ? 0 : ZoneOffset.of(parts.group(3)).getTotalSeconds();
            // A column of wall-clock times would drop the offset.
            return wall.toLocalTime().toNanoOfDay() % 1000 != 0 || (offset != 0 && !zoned)
                    ? null
                    : new Value.Timestamp(wall.minusSeconds(offset), parts.group(3) != null);
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static @Nullable Value moment(Type.Kind kind, @Nullable Value value) {
        boolean utc = kind == Type.Kind.INSTANT;
        if (value instanceof Value.Date date) {
            return kind == Type.Kind.DATE
                    ? value
                    : new Value.Timestamp(date.value().atStartOfDay(), utc);
        } else if (value instanceof Value.Timestamp stamp && kind == Type.Kind.DATE) {
            return stamp.time().micros() == 0 ? new Value.Date(stamp.value().toLocalDate()) : null;
        } else if (value instanceof Value.Timestamp stamp) {
            return stamp.utc() == utc ? stamp : new Value.Timestamp(stamp.value(), utc);
        }
        return value == Value.Special.INFINITY || value == Value.Special.NEGATIVE_INFINITY ? value : null;
    }
}

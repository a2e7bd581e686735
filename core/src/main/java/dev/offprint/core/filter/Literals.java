package dev.offprint.core.filter;

import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a filter's literals. Only spellings that mean the same in every session are taken. */
final class Literals {
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?))? ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");

    private Literals() {}

    /** A number without quotes, in the narrowest type that SQL gives it. */
    static Expression number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw Parser.refusal(text + " isn't a number that it can read");
        }
        int bits = text.matches("[+-]?\\d+") ? new BigInteger(text).bitLength() : Integer.MAX_VALUE;
        Sort sort = bits < 32 ? Sort.INT32 : bits < 64 ? Sort.INT64 : Sort.DECIMAL;
        return new Expression.Constant(read(text, sort), sort);
    }

    static Value read(String literal, Sort sort) {
        String text = literal.strip();
        Optional<Value> special = Stream.<Value>of(Value.Special.values())
                .filter(each -> each.text().equalsIgnoreCase(text))
                .findFirst();
        try {
            return switch (sort) {
                case TEXT -> new Value.Text(literal);
                case INT16, INT32, INT64 -> Numbers.integer(Long.parseLong(text), sort);
                case DECIMAL -> special.orElseGet(() -> decimal(text));
                case FLOAT32 ->
                    new Value.Real(Float.parseFloat(
                            special.orElseGet(() -> decimal(text)).text()));
                case FLOAT64 ->
                    new Value.Real(Double.parseDouble(
                            special.orElseGet(() -> decimal(text)).text()));
                case BOOLEAN -> bool(text.toLowerCase(Locale.ROOT));
                case TIME -> new Value.Time(time(text).toNanoOfDay() / 1000);
                case DATE, TIMESTAMP, INSTANT ->
                    special.filter(each -> each != Value.Special.NOT_A_NUMBER).orElseGet(() -> moment(text, sort));

                case OPAQUE -> throw Parser.refusal("only IS NULL can be asked of a column of that type");
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            throw Parser.refusal("'%s' isn't a value of type %s; write dates and times as 2024-01-31 13:00:00"
                    .formatted(literal, sort.name().toLowerCase(Locale.ROOT)));
        }
    }

    static String uuid(String text) {
        String digits = text.replaceAll("[-{}]", "").toLowerCase(Locale.ROOT);
        if (!digits.matches("[0-9a-f]{32}")) {
            throw Parser.refusal("'" + text + "' isn't a uuid");
        }
        return digits.replaceFirst("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-");
    }

    private static Value decimal(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw new NumberFormatException();
        }
        BigDecimal value = new BigDecimal(text);
        return new Value.Decimal(value.setScale(Math.max(0, value.scale())));
    }

    private static Value bool(String text) {
        if (!text.matches("t|true|y|yes|on|1|f|false|n|no|off|0")) {
            throw new IllegalArgumentException();
        }
        return new Value.Bool(text.matches("t|true|y|yes|on|1"));
    }

    private static LocalTime time(String text) {
        if (!text.matches("[\\d:]+(\\.\\d{1,6})?")) {
            throw new IllegalArgumentException();
        }
        return LocalTime.parse(text);
    }

    private static Value moment(String text, Sort sort) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException();
        }
        LocalDateTime wall = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : time(parts.group(2)));
        String zone = parts.group(3);
        if (sort != Sort.INSTANT) {
            // As on the publisher, what the type has no room for is ignored.
            return sort == Sort.DATE ? new Value.Date(wall.toLocalDate()) : new Value.Timestamp(wall, false);
        }
        if (zone == null) {
            throw Parser.refusal("'%s' depends on each session's time zone; give its offset, as in '%s+00'"
                    .formatted(text, new Value.Timestamp(wall, false).text()));
        }
        return new Value.Timestamp(
                wall.minusSeconds(ZoneOffset.of(zone.replace("UTC", "Z")).getTotalSeconds()), true);
    }
}

package dev.offprint.mysql.subscriber;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.write.Capacity;
import dev.offprint.jdbc.write.Capacity.Trait;
import dev.offprint.jdbc.write.Form;
import dev.offprint.mysql.codec.MysqlType;
import dev.offprint.mysql.connect.Flavor;
import dev.offprint.mysql.connect.Sessions;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A MariaDB or MySQL column.
 *
 * @param charset utf8mb4 unless it has another
 * @param nativeJson whether it keeps a document and not its text, as MySQL's JSON does
 */
record MysqlForm(MysqlType type, Capacity capacity, String charset, boolean nativeJson) implements Form {
    private static final Pattern ANY_DATE =
            Pattern.compile("\\d{4}-(0\\d|1[0-2])-([0-2]\\d|3[01])( ([01]\\d|2[0-3])(:[0-5]\\d){2}(?:\\.(\\d+?)0*)?)?");
    private static final long LONGEST_TIME_MICROS = ((838 * 60 + 59) * 60 + 59) * 1_000_000L + 999_999;
    private static final String UNICODE = "utf8mb4";
    private static final int EXACT_DIGITS = 15;
    private static final int EXACT_POWER = 22;

    /** What the common character sets lack. For the others, the server refuses the row in its own words. */
    private static final Map<String, Pattern> LACKING = Map.of(
            "ascii", Pattern.compile("\\P{ASCII}"),
            "latin1", Pattern.compile("[^\\x00-\\x7f\\xa0-\\xff\\x81\\x8d\\x8f\\x90\\x9d€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"),
            "utf8mb3", Pattern.compile("[^\\x00-\\uffff]"));

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    static MysqlForm of(String declaration, Flavor flavor) {
        MysqlType type = MysqlType.parse(declaration);
        String charset = declaration
                .replaceFirst("(?is).* character set (\\w+)( collate \\w+)?|.*", "$1")
                .replaceFirst("^$", UNICODE);
        Set<Trait> traits = type.isUnsigned() ? EnumSet.of(Trait.UNSIGNED) : EnumSet.noneOf(Trait.class);
        if (type.base().equals("char") || type.base().equals("binary")) {
            traits.add(Trait.FIXED);
        } else if (type.largeBytes() > 0 && charset.equals(UNICODE)) {
            traits.add(Trait.SIZE_IN_BYTES);
        }
        long size = type.kind() == Type.Kind.INTEGER
                ? type.bits()
                : type.largeBytes() > 0
                        ? type.largeBytes()
                        : type.logical() instanceof Type.Scalar scalar && scalar.size() >= 0
                                ? scalar.size()
                                : Type.UNBOUNDED;
        return new MysqlForm(
                type,
                new Capacity(type.kind(), size, Math.max(0, type.scale()), traits),
                charset,
                type.base().equals("json") && !flavor.maria());
    }

    @Override
    public @Nullable Value fit(Value given) {
        Value value = capacity.fit(given);
        if (value == null) {
            return isOddDate(given) ? given : null;
        }
        boolean fits = switch (type.base()) {
            case "enum" ->
                type.labels().contains(value.text())
                        || isRefusedLabel(value)
                        || type.labels().stream().anyMatch(label -> label.contains("?"));
            case "set" -> isSet(value.text());
            case "year" ->
                value instanceof Value.Int year
                        && (year.value() < (type.size() == 2 ? 100 : 1)
                                || (year.value() > 1900 && year.value() <= 2155));
            case "time" -> Math.abs(((Value.Time) value).micros()) <= LONGEST_TIME_MICROS;
            case "double" ->
                type.scale() < 0
                        || new BigDecimal(value.text()).stripTrailingZeros().scale() <= type.scale()
                        || widened((Value.Real) value) == ((Value.Real) value).value();
            case "float" ->
                type.scale() < 0
                        || (float) Double.parseDouble(new BigDecimal(value.text())
                                        .setScale(type.scale(), RoundingMode.HALF_EVEN)
                                        .toString())
                                == (float) ((Value.Real) value).value();
            case "json" -> !nativeJson || survivesParsing(value.text());
            default -> true;
        };
        Pattern lacking = LACKING.get(charset);
        return fits && (lacking == null || !lacking.matcher(value.text()).find()) ? value : null;
    }

    /** The empty string that an enum holds in the place of a label that it doesn't have, and takes only with a warning. */
    boolean isRefusedLabel(Value value) {
        return type.base().equals("enum")
                && value.text().isEmpty()
                && !type.labels().contains("");
    }

    /** The server would put the members in its own order. The catalog shows a character that it has no room for as a question mark. */
    private boolean isSet(String text) {
        List<String> members = List.of(text.split(",", -1));
        return text.isEmpty()
                || type.declaration().contains("?")
                || type.labels().stream().filter(members::contains).toList().equals(members);
    }

    /** A zero date, or one that no calendar has. */
    private boolean isOddDate(Value value) {
        Matcher date = ANY_DATE.matcher(value.text());
        if (!date.matches()
                || (date.group(6) != null
                        && !date.group(6).equals("0")
                        && date.group(6).length() > type.fractionDigits())) {
            return false;
        }
        return switch (type.base()) {
            case "date" -> date.group(3) == null;
            case "datetime" -> true;
            case "timestamp" -> value.text().matches("[-0 :.]+");
            default -> false;
        };
    }

    /** MySQL keeps one of two equal keys, and a number that isn't an integer as a double, which it reads exactly only from few digits. */
    private static boolean survivesParsing(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                boolean whole = token == JsonToken.VALUE_NUMBER_INT
                        && parser.getBigIntegerValue().bitLength()
                                <= (parser.getText().startsWith("-") ? 63 : 64);
                if (token.isNumeric()
                        && !whole
                        && (parser.getDecimalValue().precision() > EXACT_DIGITS
                                || Math.abs(parser.getDecimalValue().scale()) > EXACT_POWER)) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void bind(PreparedStatement statement, int index, @Nullable Value fitted) throws SQLException {
        if (fitted instanceof Value.Bytes bytes) {
            statement.setBytes(index, bytes.value());
        } else if (fitted instanceof Value.Int integer && capacity.kind() == Type.Kind.INTEGER) {
            statement.setLong(index, integer.value());
        } else if (fitted instanceof Value.Decimal decimal && capacity.kind() == Type.Kind.DECIMAL) {
            statement.setBigDecimal(index, decimal.value());
        } else if (fitted instanceof Value.Real real && capacity.kind() == Type.Kind.FLOAT) {
            statement.setDouble(index, widened(real));
        } else {
            statement.setString(index, fitted == null ? null : text(fitted));
        }
    }

    private double widened(Value.Real real) {
        return capacity.size() == Float.SIZE ? (float) real.value() : type.stored(real.value());
    }

    /** A value that isn't bytes, as the server reads it. */
    String text(Value fitted) {
        if (fitted instanceof Value.Real real && capacity.kind() == Type.Kind.FLOAT) {
            return Double.toString(widened(real));
        }
        return fitted instanceof Value.Timestamp stamp && capacity.kind() == Type.Kind.INSTANT
                ? new Value.Timestamp(stamp.value(), false).text()
                : fitted.text();
    }

    String literal(@Nullable Value fitted) {
        if (fitted == null) {
            return "null";
        } else if (fitted instanceof Value.Bytes bytes) {
            return "x'" + HexFormat.of().formatHex(bytes.value()) + "'";
        }
        return type.bits() > 0 ? fitted.text() : Sessions.literal(text(fitted));
    }

    @Override
    public String placeholder() {
        return type.bits() == Long.SIZE && type.isUnsigned() ? "cast(? as unsigned)" : "?";
    }

    /** The expression that gives the column its value from bytes that a bulk load has read; empty if it takes them as they are. */
    Optional<String> loaded(String variable) {
        if (type.base().equals("bit") || type.base().equals("year")) {
            return Optional.of("cast(" + variable + " as unsigned)");
        }
        return Optional.of("convert(" + variable + " using utf8mb4)")
                .filter(converted ->
                        !charset.equals(UNICODE) || nativeJson || type.base().matches("uuid|inet[46]"));
    }

    /** A condition with one parameter that only the very same value meets, NULL included. */
    String identical(String column) {
        if (nativeJson) {
            return column + " <=> cast(? as json)";
        }
        boolean collated = EnumSet.of(Type.Kind.TEXT, Type.Kind.JSON).contains(capacity.kind())
                && !type.base().startsWith("inet");
        return collated
                ? "cast(convert(" + column + " using utf8mb4) as binary) <=> cast(? as binary)"
                : column + " <=> " + placeholder();
    }

    @Override
    public String selected(String column) {
        return isBytes()
                ? column
                : "cast(" + column + (type.bits() > 0 ? " + 0" : capacity.kind() == Type.Kind.FLOAT ? " + 0e0" : "")
                        + " as char)";
    }

    @Override
    public boolean isBytes() {
        return capacity.kind() == Type.Kind.BYTES;
    }

    @Override
    public boolean isPadded() {
        return type.base().equals("char");
    }
}

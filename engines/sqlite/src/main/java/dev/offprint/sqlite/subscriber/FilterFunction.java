package dev.offprint.sqlite.subscriber;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Share;
import dev.offprint.core.filter.Filter;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.sqlite.core.Codes;

/** Lets SQLite ask Offprint's own evaluator about a row, by turning stored forms back into values. */
final class FilterFunction extends org.sqlite.Function {
    private static final String NAME = "offprint_filter";
    private static final Pattern TIMESTAMP = Pattern.compile("(.+?)[ T]([\\d:.]+)(Z|[+-]\\d\\d:\\d\\d)?");

    private final Filter filter;
    private final List<String> names;

    private FilterFunction(Filter filter) {
        this.filter = filter;
        names = filter.columns().stream().map(Field::name).toList();
    }

    /** Holds in this connection until the next call. */
    static String condition(Sql sql, Share share) {
        Filter filter = share.filter();
        if (filter == null) {
            return "true";
        }
        FilterFunction function = new FilterFunction(filter);
        try {
            create(sql.connection(), NAME, function);
            return NAME + "(" + Sql.quoteAll(function.names) + ")";
        } catch (SQLException e) {
            throw sql.failure(e);
        }
    }

    @Override
    protected void xFunc() throws SQLException {
        Map<String, Value> row = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            if (value_type(i) != Codes.SQLITE_NULL) {
                // SQLite prints only fifteen digits of a double.
                String text = value_type(i) == Codes.SQLITE_FLOAT ? Double.toString(value_double(i)) : value_text(i);
                try {
                    row.put(names.get(i), value(filter.columns().get(i).type().kind(), text));
                } catch (IllegalArgumentException | DateTimeException e) {
                    error("the article's filter can't read the value '" + text + "' of column " + names.get(i));
                    return;
                }
            }
        }
        try {
            result(filter.passes(row::get) ? 1 : 0);
        } catch (ReplicationException e) {
            error("the article's filter fails on a row here: " + e.message());
        }
    }

    private static Value value(Type.Kind kind, String text) {
        Optional<Value> special = Stream.<Value>of(Value.Special.values())
                .filter(each -> each.text().equals(text))
                .findFirst();
        return switch (kind) {
            case BOOLEAN -> new Value.Bool(Long.parseLong(text) != 0);
            case INTEGER -> new Value.Int(Long.parseLong(text));
            case DECIMAL -> special.orElseGet(() -> new Value.Decimal(new BigDecimal(text)));
            case FLOAT -> new Value.Real(Double.parseDouble(text));
            case DATE -> special.orElseGet(() -> new Value.Date(LocalDate.parse(text)));
            case TIME ->
                new Value.Time(
                        text.startsWith("24")
                                ? Duration.ofDays(1).toNanos() / 1000
                                : LocalTime.parse(text).toNanoOfDay() / 1000);
            case TIMESTAMP, INSTANT -> special.orElseGet(() -> timestamp(text, kind == Type.Kind.INSTANT));
            case TEXT, BYTES, DURATION, UUID, JSON, OTHER -> new Value.Text(text);
        };
    }

    private static Value timestamp(String text, boolean utc) {
        Matcher parts = TIMESTAMP.matcher(text);
        if (!parts.matches()) {
            return new Value.Timestamp(LocalDate.parse(text).atStartOfDay(), utc);
        }
        int offset = parts.group(3) == null ? 0 : ZoneOffset.of(parts.group(3)).getTotalSeconds();
        return new Value.Timestamp(
                LocalDate.parse(parts.group(1))
                        .atTime(LocalTime.parse(parts.group(2)))
                        .minusSeconds(offset),
                utc);
    }
}

package dev.offprint.jdbc.any;

import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import dev.offprint.core.model.Values;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Optional;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Passes dates and times through a driver without the JVM's time zone, or the Julian calendar, moving them. */
final class Moments {
    private static final int REFORM = 1582;

    private Moments() {}

    /** Whether it is one of the ten days that the change of calendars left out. */
    static boolean isSkippedDay(Value value) {
        return (value instanceof Value.Date || value instanceof Value.Timestamp)
                && value.text().matches(REFORM + "-10-(0[5-9]|1[0-4]).*");
    }

    @SuppressWarnings("JavaUtilDate")
    private static Calendar plainCalendar() {
        GregorianCalendar calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC));
        calendar.setGregorianChange(new java.util.Date(Long.MIN_VALUE));
        return calendar;
    }

    static void bind(PreparedStatement statement, int index, Value moment, Product product) throws SQLException {
        LocalDateTime wall = moment instanceof Value.Timestamp stamp
                ? stamp.value()
                : moment instanceof Value.Date date
                        ? date.value().atStartOfDay()
                        : LocalDate.EPOCH.atTime(LocalTime.ofNanoOfDay(((Value.Time) moment).micros() * 1000));
        if (wall.getYear() <= REFORM && !product.keepsOldDays()) {
            statement.setString(index, moment.text());
        } else if (product.takesJavaTime()) {
            statement.setObject(
                    index,
                    moment instanceof Value.Timestamp stamp
                            ? stamp.utc() ? wall.atOffset(ZoneOffset.UTC) : wall
                            : moment instanceof Value.Date ? wall.toLocalDate() : wall.toLocalTime());
        } else {
            statement.setTimestamp(index, Timestamp.from(wall.toInstant(ZoneOffset.UTC)), plainCalendar());
        }
    }

    /** A value with more than microseconds comes as its text, which only a column of text takes. */
    static @Nullable Value read(ResultSet row, int index, Type.Kind kind, Product product) throws SQLException {
        if (kind == Type.Kind.DATE && product.takesJavaTime()) {
            return Optional.ofNullable(row.getObject(index, LocalDate.class))
                    .map(Value.Date::new)
                    .orElse(null);
        } else if (kind == Type.Kind.TIME) {
            return Optional.ofNullable(row.getString(index))
                    .map(text -> Values.read(kind, text))
                    .orElse(null);
        }
        Optional<LocalDateTime> wall = !product.takesJavaTime()
                ? Optional.ofNullable(row.getTimestamp(index, plainCalendar()))
                        .map(stamp -> LocalDateTime.ofInstant(stamp.toInstant(), ZoneOffset.UTC))
                : kind == Type.Kind.INSTANT && product != Product.DUCKDB
                        ? Optional.ofNullable(row.getObject(index, OffsetDateTime.class))
                                .map(instant -> instant.withOffsetSameInstant(ZoneOffset.UTC)
                                        .toLocalDateTime())
                        : Optional.ofNullable(row.getObject(index, LocalDateTime.class));
        return wall.<Value>map(moment -> kind == Type.Kind.DATE
                        ? new Value.Date(moment.toLocalDate())
                        : moment.toLocalTime().toNanoOfDay() % 1000 == 0
                                ? new Value.Timestamp(moment, kind == Type.Kind.INSTANT)
                                : new Value.Text(moment.toString().replace('T', ' ')
                                        + (kind == Type.Kind.INSTANT ? "+00:00" : "")))
                .orElse(null);
    }
}

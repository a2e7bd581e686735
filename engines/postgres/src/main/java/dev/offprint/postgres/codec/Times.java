package dev.offprint.postgres.codec;

import dev.offprint.core.model.Value;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Locale;
import java.util.StringJoiner;

/** Dates, times and intervals: their binary form, which counts from 2000, and their text under ISO style and UTC. */
public final class Times {
    private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    /** The microseconds from 1970 to 2000. */
    public static final long EPOCH_MICROS = EPOCH_DAY * MICROS_PER_DAY;

    private Times() {}

    static Value date(int days) {
        return switch (days) {
            case Integer.MAX_VALUE -> Value.Special.INFINITY;
            case Integer.MIN_VALUE -> Value.Special.NEGATIVE_INFINITY;
            default -> new Value.Date(LocalDate.ofEpochDay(EPOCH_DAY + days));
        };
    }

    static Value timestamp(long micros, boolean utc) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            return micros > 0 ? Value.Special.INFINITY : Value.Special.NEGATIVE_INFINITY;
        }
        LocalDate day = LocalDate.ofEpochDay(EPOCH_DAY + Math.floorDiv(micros, MICROS_PER_DAY));
        return new Value.Timestamp(
                day.atTime(LocalTime.ofNanoOfDay(Math.floorMod(micros, MICROS_PER_DAY) * 1000)), utc);
    }

    static LocalDate parseDate(String text) {
        int dash = text.indexOf('-');
        int year = Integer.parseInt(text, 0, dash, 10);
        return LocalDate.of(
                text.endsWith(" BC") ? 1 - year : year, twoDigits(text, dash + 1), twoDigits(text, dash + 4));
    }

    static Value.Time parseTime(String text) {
        long micros = ((twoDigits(text, 0) * 60L + twoDigits(text, 3)) * 60 + twoDigits(text, 6)) * 1_000_000;
        if (text.startsWith(".", 8)) {
            for (int i = 9, unit = 100_000; i < text.length() && Character.isDigit(text.charAt(i)); i++, unit /= 10) {
                micros += (long) (text.charAt(i) - '0') * unit;
            }
        }
        return new Value.Time(micros);
    }

    static Value parseTimestamp(String text, boolean utc) {
        LocalTime time = LocalTime.ofNanoOfDay(
                parseTime(text.substring(text.indexOf(' ') + 1)).micros() * 1000);
        return new Value.Timestamp(parseDate(text).atTime(time), utc);
    }

    private static int twoDigits(String text, int at) {
        return Integer.parseInt(text, at, at + 2, 10);
    }

    /** A date, a timestamp or an infinite one as the server prints it; any other value as its own text. */
    public static String print(Value value) {
        if (value instanceof Value.Date date) {
            return print(date.value(), "");
        }
        if (value instanceof Value.Timestamp stamp) {
            return print(stamp.value().toLocalDate(), " " + stamp.time().text() + (stamp.utc() ? "+00" : ""));
        }
        return value == Value.Special.INFINITY || value == Value.Special.NEGATIVE_INFINITY
                ? value.text().toLowerCase(Locale.ROOT)
                : value.text();
    }

    private static String print(LocalDate date, String time) {
        boolean ancient = date.getYear() < 1;
        String year = Integer.toString(ancient ? 1 - date.getYear() : date.getYear());
        String iso = date.toString();
        return "0".repeat(Math.max(0, 4 - year.length()))
                + year
                + iso.substring(iso.length() - 6)
                + time
                + (ancient ? " BC" : "");
    }

    static String timeWithZone(long micros, int secondsWest) {
        String offset = new Value.Time(Math.abs(secondsWest) * 1_000_000L).text();
        return new Value.Time(micros).text() + (secondsWest > 0 ? "-" : "+") + offset.replaceFirst("(:00)+$", "");
    }

    static String interval(long micros, int days, int months) {
        if (micros == Long.MAX_VALUE && days == Integer.MAX_VALUE && months == Integer.MAX_VALUE) {
            return "infinity";
        }
        if (micros == Long.MIN_VALUE && days == Integer.MIN_VALUE && months == Integer.MIN_VALUE) {
            return "-infinity";
        }
        StringJoiner text = new StringJoiner(" ");
        int[] amounts = {months / 12, months % 12, days};
        String[] units = {" year", " mon", " day"};
        // A positive part shows its sign only when the part before it was negative.
        String plus = "";
        for (int i = 0; i < amounts.length; i++) {
            if (amounts[i] != 0) {
                text.add((amounts[i] > 0 ? plus : "") + amounts[i] + units[i] + (amounts[i] == 1 ? "" : "s"));
                plus = amounts[i] < 0 ? "+" : "";
            }
        }
        if (micros != 0 || text.length() == 0) {
            long hours = Math.abs(micros / 3_600_000_000L);
            String rest =
                    new Value.Time(Math.abs(micros % 3_600_000_000L)).text().substring(2);
            text.add((micros < 0 ? "-" : plus) + (hours < 10 ? "0" : "") + hours + rest);
        }
        return text.toString();
    }
}

package dev.offprint.core.model;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;

/**
 * A decoded value that isn't NULL: what passes between unlike engines. One that its column's kind has no room for, such as
 * a zero date or a word among integers, comes as what it is; {@link Values#as} tells whether a subscriber can take it.
 */
public sealed interface Value {
    /** The value as ISO or plain decimal text, which loses nothing. */
    String text();

    record Bool(boolean value) implements Value {
        @Override
        public String text() {
            return Boolean.toString(value);
        }
    }

    record Int(long value) implements Value {
        @Override
        public String text() {
            return Long.toString(value);
        }
    }

    /** A decimal with its scale: 1.50 stays 1.50. */
    record Decimal(BigDecimal value) implements Value {
        @Override
        public String text() {
            return value.toPlainString();
        }
    }

    /** A float. A 32-bit one is the double nearest to its decimal text, so 0.1 stays 0.1. */
    record Real(double value) implements Value {
        @Override
        public String text() {
            return Double.toString(value);
        }
    }

    record Text(String text) implements Value {}

    record Bytes(byte[] value) implements Value {
        @Override
        public String text() {
            return "\\x" + HexFormat.of().formatHex(value);
        }
    }

    record Date(LocalDate value) implements Value {
        @Override
        public String text() {
            return value.toString();
        }
    }

    /** Microseconds since midnight, of which 24:00:00 is one, or a duration. */
    record Time(long micros) implements Value {
        @Override
        public String text() {
            if (micros < 0) {
                return "-" + new Time(-micros).text();
            }
            long seconds = micros / 1_000_000;
            StringBuilder text = new StringBuilder(15);
            for (long part : new long[] {seconds / 3600, seconds / 60 % 60, seconds % 60}) {
                text.append(text.isEmpty() ? "" : ":")
                        .append(part < 10 ? "0" : "")
                        .append(part);
            }
            if (micros % 1_000_000 != 0) {
                text.append('.').append(Long.toString(1_000_000 + micros % 1_000_000), 1, 7);
                while (text.charAt(text.length() - 1) == '0') {
                    text.setLength(text.length() - 1);
                }
            }
            return text.toString();
        }
    }

    /** A wall-clock time, or with {@code utc} an instant. */
    record Timestamp(LocalDateTime value, boolean utc) implements Value {
        public Time time() {
            return new Time(value.toLocalTime().toNanoOfDay() / 1000);
        }

        @Override
        public String text() {
            return value.toLocalDate() + " " + time().text() + (utc ? "+00:00" : "");
        }
    }

    /** What a decimal, date or timestamp may hold beyond its ordinary values. */
    enum Special implements Value {
        NOT_A_NUMBER("NaN"),
        INFINITY("Infinity"),
        NEGATIVE_INFINITY("-Infinity");

        private final String text;

        Special(String text) {
            this.text = text;
        }

        @Override
        public String text() {
            return text;
        }
    }
}

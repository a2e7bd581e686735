package dev.offprint.core.config;

import java.time.Duration;
import java.util.Locale;

/** Times and sizes as messages show them, and as the configuration takes them. */
public final class Amounts {
    private Amounts() {}

    /** Exactly, in the largest unit that divides it. */
    public static String time(Duration time) {
        long millis = time.toMillis();
        long[] factors = {86_400_000, 3_600_000, 60_000, 1000};
        for (int i = 0; i < factors.length; i++) {
            if (millis > 0 && millis % factors[i] == 0) {
                return millis / factors[i] + "dhms".substring(i, i + 1);
            }
        }
        return millis + "ms";
    }

    /** Roughly. */
    public static String elapsed(double millis) {
        return millis < 1000
                ? rounded(millis, "ms")
                : millis < 120_000
                        ? rounded(millis / 1000, "s")
                        : millis < 7_200_000 ? rounded(millis / 60_000, "min") : rounded(millis / 3_600_000, "h");
    }

    /** Roughly. */
    public static String size(long bytes) {
        int power = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        return power == 0
                ? bytes + " B"
                : rounded((double) bytes / (1L << (10 * power)), "KMGT".charAt(power - 1) + "B");
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private static String rounded(double amount, String unit) {
        return String.format(Locale.ROOT, "%.1f %s", amount, unit);
    }
}

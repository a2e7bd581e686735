package dev.offprint.service.config;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the passwords that a server's URL may hold, in the spellings of the common drivers. */
public final class UrlSecrets {
    private static final Pattern SECRET = Pattern.compile(
            "(?i)(://(?:(?!;[\\w.]{1,40}=)[^:/?])*+:)([^/?]*(?=@)|[^?;]*(?=@))|(jdbc:oracle:\\w++:[^/@]++/)(.*)(?=@)"
                    + "|([?&][\\w.]{0,40}(?:(?:pass|pwd|secret|token)\\w*+|jaas\\.config|\\.key)=)([^&]*+)"
                    + "|([;:(,][\\w.]{0,40}(?:pass|pwd|secret|token)\\w*+=)(\\{(?:[^}]|}})*+}|[^;]*+)");
    private static final Pattern NO_SECRET = Pattern.compile("(\\$\\{\\w+})?");

    private UrlSecrets() {}

    public static String masked(String url) {
        return replaced(url, number -> "***");
    }

    /** Whether stars stand where a password would. */
    public static boolean isMasked(String url) {
        return masked(url).equals(url) && !replaced(url, number -> "").equals(url);
    }

    /** Each is replaced by what its number gives, from 1. One that is empty, or only names an environment variable, stays. */
    static String replaced(String url, IntFunction<String> standIn) {
        AtomicInteger count = new AtomicInteger();
        return SECRET.matcher(url).replaceAll(found -> {
            int lead = IntStream.of(1, 3, 5, 7)
                    .filter(group -> found.group(group) != null)
                    .findFirst()
                    .orElseThrow();
            return Matcher.quoteReplacement(
                    NO_SECRET.matcher(found.group(lead + 1)).matches()
                            ? found.group()
                            : found.group(lead) + standIn.apply(count.incrementAndGet()));
        });
    }
}

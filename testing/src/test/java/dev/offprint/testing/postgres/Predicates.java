package dev.offprint.testing.postgres;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random predicates on the table of {@link FilterTest}, of all that a filter may hold. */
final class Predicates {
    private final Random random;

    Predicates(long seed) {
        random = new Random(seed);
    }

    private String one(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Fills each letter after a $ in a pattern: P a predicate, N a number, I an integer, T text, R a comparison. */
    private String fill(int depth, String... patterns) {
        return Pattern.compile("\\$(.)")
                .matcher(one(patterns))
                .replaceAll(found -> Matcher.quoteReplacement(
                        switch (found.group(1)) {
                            case "P" -> predicate(depth - 1);
                            case "N" -> number(depth - 1);
                            case "I" -> one("-2", "0", "1", "2", "3", "small");
                            case "T" -> text(depth - 1);
                            default -> one("=", "<>", "!=", "<", "<=", ">", ">=");
                        }));
    }

    String predicate(int depth) {
        if (depth > 0 && random.nextInt(3) == 0) {
            return fill(
                    depth,
                    "$P and $P",
                    "$P or $P",
                    "not $P",
                    "($P)",
                    "not ($P or $P) and $P",
                    "($P) is not true",
                    "($P) is null",
                    "flag or $P");
        }
        return fill(
                depth,
                "$N $R $N",
                "$N $R $N",
                "$N $R $N",
                "$N between $N and $N",
                "whole not between $N and $N",
                "whole in ($N, 2, null)",
                "exact not in (1.5, 0, '2')",
                "$N is null",
                "$N is distinct from $N",
                "$T $R $T",
                "$T = $T",
                "$T in ('a', 'ab ', $T)",
                "fixed in ('a', 'ab ')",
                "$T is not null",
                "$T like 'a%'",
                "$T not like '%_b_%'",
                "$T like 'a\\%%'",
                "$T like '%!_' escape '!'",
                "$T like $T escape ''",
                "$T ilike 'É%'",
                "starts_with($T, $T)",
                "day $R '2024-02-29'",
                "day + small $R date '2024-03-01'",
                "day $R wall",
                "wall $R '2024-02-29T12:00:00.5'",
                "wall $R 'infinity'",
                "clock $R '12:00'",
                "moment $R '2024-02-29 12:00+05:30'",
                "moment $R '2024-02-29 06:30:00Z'::timestamptz",
                "mood $R 'fine'",
                "'fine' $R mood",
                "mood::text like 's%'",
                "token $R '{80000000-0000-0000-0000-00000000000A}'",
                "flag $R 'yes'",
                "flag is false",
                "bytes is null");
    }

    private String number(int depth) {
        if (depth <= 0) {
            return one(
                    "small",
                    "whole",
                    "big",
                    "exact",
                    "single",
                    "wide",
                    "0",
                    "1",
                    "-3",
                    "2",
                    "0.1",
                    "1.50",
                    "1e3",
                    "3000000000",
                    "0.33333333333333333333");
        }
        return fill(
                depth,
                "$N",
                "$N",
                "$N + $N",
                "($N - $N)",
                "$N * $N",
                "$N / $N",
                "exact / 3",
                "whole % 3",
                "mod(exact, 0.7)",
                "-($N)",
                "abs($N)",
                "coalesce(exact, whole, 0)",
                "length($T)",
                "position($T in $T)",
                "whole::numeric / 7");
    }

    private String text(int depth) {
        if (depth <= 0) {
            return one("word", "word", "varying", "fixed", "'a'", "'ab '", "''", "'é😀'");
        }
        return fill(
                depth,
                "$T",
                "$T",
                "($T || $T)",
                "lower(word)",
                "upper(varying)",
                "trim($T)",
                "trim(leading 'a😀' from $T)",
                "rtrim($T, 'b ')",
                "left($T, $I)",
                "right($T, $I)",
                "substring($T from $I for 2)",
                "substr($T, $I)",
                "replace($T, $T, $T)",
                "concat(word, 'b', varying)",
                "coalesce(word, 'a')");
    }
}

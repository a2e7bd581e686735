package dev.offprint.sqlite.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Share;
import dev.offprint.core.filter.Expression;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.filter.Filter;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import dev.offprint.sqlite.Affinity;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Writes a filter in SQLite's own SQL, for triggers and scripts, which run where Offprint's evaluator isn't. It refuses
 * what SQLite would compute differently.
 */
record FilterSql(String row) {
    private static final int EXACT_DIGITS = 15;

    /** As a double, which is near enough to guard rows by. NaN is above infinity, as on the publisher. */
    private static final String DECIMAL =
            "(case %1$s when 'NaN' then 'NaN' when 'Infinity' then 9e999 when '-Infinity' then -9e999 else cast(%1$s as real) end)";

    /** The condition for a share of a table's rows. {@code row} is empty, or what a trigger calls the row with its dot. */
    String of(Share share) {
        Filter filter = share.filter();
        return filter == null ? "1" : of(filter.expression());
    }

    private String of(Expression expression) {
        if (expression instanceof Expression.Reference reference && reference.sort() != Sort.FLOAT32) {
            String column = row + Sql.quote(reference.column());
            return reference.sort() == Sort.DECIMAL
                    ? DECIMAL.formatted(column)
                    : reference.sort().isNumber() ? column : "(" + column + " collate binary)";
        } else if (expression instanceof Expression.Constant constant) {
            return constant(constant.value());
        } else if (expression instanceof Expression.Comparison comparison) {
            return infix(comparison.relation().symbol(), List.of(comparison.left(), comparison.right()));
        } else if (expression instanceof Expression.Junction junction) {
            return junction(junction.all() ? "and" : "or", junction.terms());
        } else if (expression instanceof Expression.Not not) {
            return "(not " + of(not.term()) + ")";
        } else if (expression instanceof Expression.IsNull test) {
            return "(" + of(test.value()) + " is null)";
        } else if (expression instanceof Expression.Like like
                && like.pattern() instanceof Expression.Constant pattern
                && pattern.value() != null) {
            return "(" + of(like.text()) + " glob "
                    + Literals.of(glob(pattern.value().text(), like.escape())) + ")";
        } else if (expression instanceof Expression.Arithmetic arithmetic
                && arithmetic.left().sort().isInteger()) {
            return infix(String.valueOf(arithmetic.operator()), List.of(arithmetic.left(), arithmetic.right()));
        } else if (expression instanceof Expression.Widened widened
                && widened.sort().isNumber()) {
            return of(widened.value());
        } else if (expression instanceof Expression.Cased cased && cased.casing() == TextRules.Casing.ASCII) {
            return (cased.upper() ? "upper(" : "lower(") + of(cased.text()) + ")";
        } else if (expression instanceof Expression.Call call) {
            return call(call);
        }
        throw inexact();
    }

    private String call(Expression.Call call) {
        String arguments = call.arguments().stream().map(this::of).collect(joining(", ", "(", ")"));
        boolean fromTheStart = call.arguments().stream()
                .skip(1)
                .allMatch(each -> each instanceof Expression.Constant constant
                        && constant.value() instanceof Value.Int place
                        && place.value() > 0);
        return switch (call.function()) {
            case ABS, COALESCE, LENGTH, LTRIM, NULLIF, RTRIM, REPLACE ->
                call.function().name().toLowerCase(Locale.ROOT) + arguments;
            case BTRIM -> "trim" + arguments;
            case STRPOS -> "instr" + arguments;
            case JOIN -> infix("||", call.arguments());
            case SUBSTR, LEFT, RIGHT, RPAD -> {
                if (!fromTheStart) {
                    throw inexact();
                }
                String text = of(call.arguments().get(0));
                String count = of(call.arguments().get(1));
                yield switch (call.function()) {
                    case LEFT -> "substr(" + text + ", 1, " + count + ")";
                    case RIGHT -> "substr(" + text + ", -" + count + ")";
                    case RPAD -> "substr(" + text + " || printf('%*s', " + count + ", ''), 1, " + count + ")";
                    default -> "substr" + arguments;
                };
            }
        };
    }

    private static String constant(@Nullable Value value) {
        if (value instanceof Value.Special
                || (value instanceof Value.Decimal decimal
                        && decimal.value().stripTrailingZeros().precision() > EXACT_DIGITS)) {
            throw inexact();
        }
        return value instanceof Value.Decimal
                ? value.text()
                : Literals.of(value == null ? null : Affinity.NONE.store(value));
    }

    /** As a balanced tree, since SQLite limits how deep an expression is. */
    private String junction(String operator, List<Expression> terms) {
        int half = terms.size() / 2;
        return half == 0
                ? of(terms.get(0))
                : "(" + junction(operator, terms.subList(0, half)) + " " + operator + " "
                        + junction(operator, terms.subList(half, terms.size())) + ")";
    }

    private String infix(String operator, List<Expression> terms) {
        return terms.stream().map(this::of).collect(joining(" " + operator + " ", "(", ")"));
    }

    /** SQLite's LIKE ignores letter case, and GLOB doesn't. */
    private static String glob(String pattern, String escape) {
        StringBuilder glob = new StringBuilder();
        boolean escaped = false;
        for (int character : pattern.codePoints().toArray()) {
            String text = Character.toString(character);
            if (!escaped && text.equals(escape)) {
                escaped = true;
            } else {
                glob.append(
                        !escaped && character == '%'
                                ? "*"
                                : !escaped && character == '_' ? "?" : "*?[".contains(text) ? "[" + text + "]" : text);
                escaped = false;
            }
        }
        return glob.toString();
    }

    private static ReplicationException inexact() {
        return ReplicationException.stop(
                "SQLite can't evaluate the article's filter as the publisher does, which `protect` and a manual snapshot that replaces rows need."
                        + " Keep to comparisons, LIKE, integer arithmetic and plain text functions");
    }
}

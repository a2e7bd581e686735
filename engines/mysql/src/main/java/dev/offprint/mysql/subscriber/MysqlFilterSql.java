package dev.offprint.mysql.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Share;
import dev.offprint.core.filter.Expression;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Value;
import dev.offprint.mysql.connect.Sessions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes a filter in the server's own SQL, for triggers and scripts, which run where Offprint's evaluator isn't. Text is
 * compared as the bytes of UTF-8, so no collation has a say. It refuses what the server would compute differently.
 */
record MysqlFilterSql(String row) {
    /** The condition for a share of a table's rows. {@code row} is empty, or what a trigger calls the row with its dot. */
    String of(Share share) {
        return Optional.ofNullable(share.filter())
                .map(filter -> of(filter.expression()))
                .orElse("true");
    }

    private String of(Expression expression) {
        if (expression instanceof Expression.Reference reference) {
            String column = row + Sessions.quote(reference.column());
            return reference.sort() == Sort.TEXT
                    ? "(convert(" + column + " using utf8mb4) collate utf8mb4_bin)"
                    : column;
        } else if (expression instanceof Expression.Constant constant) {
            return constant(constant.value());
        } else if (expression instanceof Expression.Comparison comparison) {
            String form =
                    comparison.left().sort() == Sort.TEXT ? "(cast(%s as binary) %s cast(%s as binary))" : "(%s %s %s)";
            return form.formatted(of(comparison.left()), comparison.relation().symbol(), of(comparison.right()));
        } else if (expression instanceof Expression.Junction junction) {
            return junction.terms().stream()
                    .map(this::of)
                    .collect(joining(junction.all() ? " and " : " or ", "(", ")"));
        } else if (expression instanceof Expression.Not not) {
            return "(not " + of(not.term()) + ")";
        } else if (expression instanceof Expression.IsNull test) {
            return "(" + of(test.value()) + " is null)";
        } else if (expression instanceof Expression.Like like && like.escape().matches("\\p{ASCII}")) {
            return "(%s collate utf8mb4_bin like %s escape %s)"
                    .formatted(of(like.text()), of(like.pattern()), Sessions.literal(like.escape()));
        } else if (expression instanceof Expression.Like like && like.escape().isEmpty()) {
            return "(%s collate utf8mb4_bin like replace(%s, '!', '!!') escape '!')"
                    .formatted(of(like.text()), of(like.pattern()));
        } else if (expression instanceof Expression.Arithmetic arithmetic
                && arithmetic.left().sort().isInteger()) {
            return "(" + of(arithmetic.left())
                    + (arithmetic.operator() == '/' ? " div " : " " + arithmetic.operator() + " ")
                    + of(arithmetic.right()) + ")";
        } else if (expression instanceof Expression.Widened widened) {
            return of(widened.value());
        } else if (expression instanceof Expression.Cased cased && cased.casing() == TextRules.Casing.ASCII) {
            String text = of(cased.text());
            for (char lower = 'a'; lower <= 'z'; lower++) {
                char upper = Character.toUpperCase(lower);
                text = "replace(%s, '%c', '%c')"
                        .formatted(text, cased.upper() ? lower : upper, cased.upper() ? upper : lower);
            }
            return text;
        } else if (expression instanceof Expression.Call call) {
            return call(call);
        }
        throw inexact();
    }

    private String call(Expression.Call call) {
        List<Expression> rest = call.arguments().subList(1, call.arguments().size());
        boolean counted = rest.stream()
                .allMatch(each -> each instanceof Expression.Constant constant
                        && constant.value() instanceof Value.Int count
                        && count.value() > 0);
        boolean blanks = rest.equals(List.of(new Expression.Constant(new Value.Text(" "), Sort.TEXT)));
        String arguments = call.arguments().stream().map(this::of).collect(joining(", ", "(", ")"));
        String name = call.function().name().toLowerCase(Locale.ROOT);
        String first = of(call.arguments().get(0));
        return Optional.ofNullable(
                        switch (call.function()) {
                            case ABS, REPLACE, COALESCE -> name + arguments;
                            case NULLIF -> call.sort().isNumber() ? name + arguments : null;
                            case LENGTH -> "char_length" + arguments;
                            case STRPOS -> "instr" + arguments;
                            case JOIN -> "concat" + arguments;
                            case SUBSTR, LEFT, RIGHT -> counted ? name + arguments : null;
                            case RPAD -> counted ? "rpad(" + first + ", " + of(rest.get(0)) + ", ' ')" : null;
                            case LTRIM, RTRIM, BTRIM ->
                                blanks ? name.replace("btrim", "trim") + "(" + first + ")" : null;
                        })
                .orElseThrow(MysqlFilterSql::inexact);
    }

    private static String constant(@Nullable Value value) {
        if (value instanceof Value.Special || (value instanceof Value.Real real && !Double.isFinite(real.value()))) {
            throw inexact();
        } else if (value instanceof Value.Timestamp stamp) {
            return "timestamp '" + new Value.Timestamp(stamp.value(), false).text() + "'";
        } else if (value instanceof Value.Date || value instanceof Value.Time) {
            return (value instanceof Value.Date ? "date '" : "time '") + value.text() + "'";
        } else if (value instanceof Value.Real) {
            return "cast('" + value.text() + "' as double)";
        }
        return value == null
                ? "null"
                : value instanceof Value.Text ? "_utf8mb4" + Sessions.literal(value.text()) : value.text();
    }

    private static ReplicationException inexact() {
        return ReplicationException.stop(
                "the subscriber can't evaluate the article's filter as the publisher does, which `protect` and a manual snapshot that replaces rows need."
                        + " Keep to comparisons, LIKE, integer arithmetic and plain text functions");
    }
}

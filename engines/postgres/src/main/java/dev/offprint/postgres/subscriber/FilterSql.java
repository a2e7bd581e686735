package dev.offprint.postgres.subscriber;

import static java.util.stream.Collectors.joining;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Share;
import dev.offprint.core.filter.Expression;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.filter.Filter;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Value;
import dev.offprint.jdbc.Sql;
import dev.offprint.postgres.connect.Quoting;
import java.util.List;
import java.util.Locale;

/** Writes a filter for the subscriber to evaluate, so that neither its columns' types nor its collations change the answer. */
record FilterSql(Sql sql, String row) {
    /** The condition for a share of a table's rows. {@code row} is empty, or what a trigger calls the row with its dot. */
    String of(Share share) {
        Filter filter = share.filter();
        return filter == null ? "true" : of(filter.expression());
    }

    private String of(Expression expression) {
        if (expression instanceof Expression.Reference reference) {
            String column = row + Sql.quote(reference.column());
            return reference.sort() == Sort.OPAQUE
                    ? column
                    : "(" + column + "::" + type(reference.sort())
                            + (reference.sort() == Sort.TEXT ? " collate \"C\")" : ")");
        } else if (expression instanceof Expression.Constant constant) {
            Value value = constant.value();
            return "(" + (value == null ? "null" : Quoting.literal(CopyText.Printer.input(value))) + "::"
                    + type(constant.sort()) + ")";
        } else if (expression instanceof Expression.Comparison comparison) {
            return infix(comparison.relation().symbol(), List.of(comparison.left(), comparison.right()));
        } else if (expression instanceof Expression.Junction junction) {
            return infix(junction.all() ? "and" : "or", junction.terms());
        } else if (expression instanceof Expression.Not not) {
            return "(not " + of(not.term()) + ")";
        } else if (expression instanceof Expression.IsNull test) {
            return "(" + of(test.value()) + " is null)";
        } else if (expression instanceof Expression.Like like) {
            return "(" + of(like.text()) + " like " + of(like.pattern()) + " escape " + Quoting.literal(like.escape())
                    + ")";
        } else if (expression instanceof Expression.Arithmetic arithmetic) {
            return infix(String.valueOf(arithmetic.operator()), List.of(arithmetic.left(), arithmetic.right()));
        } else if (expression instanceof Expression.Widened widened) {
            return "(" + of(widened.value()) + "::" + type(widened.sort()) + ")";
        } else if (expression instanceof Expression.Cased cased) {
            return "(" + (cased.upper() ? "upper(" : "lower(") + of(cased.text()) + " collate "
                    + collation(cased.casing()) + ") collate \"C\")";
        }
        Expression.Call call = (Expression.Call) expression;
        return call.function() == Expression.Builtin.JOIN
                ? infix("||", call.arguments())
                : call.arguments().stream()
                        .map(this::of)
                        .collect(joining(", ", call.function().name().toLowerCase(Locale.ROOT) + "(", ")"));
    }

    private String infix(String operator, List<Expression> terms) {
        return terms.stream().map(this::of).collect(joining(" " + operator + " ", "(", ")"));
    }

    private String collation(TextRules.Casing casing) {
        List<String> names = switch (casing) {
            case ASCII, UNKNOWN -> List.of("C");
            case SIMPLE -> List.of("pg_c_utf8", "C.utf8", "C.UTF-8", "en_US.utf8", "en_US.UTF-8");
            case FULL -> List.of("und-x-icu", "pg_unicode_fast");
        };
        return names.stream()
                .map(Sql::quote)
                .filter(name -> sql.exists("select where to_regcollation(?) is not null", name))
                .findFirst()
                .orElseThrow(() -> ReplicationException.stop("the subscriber has none of the collations " + names
                        + ", which the filter's upper or lower needs"));
    }

    private static String type(Sort sort) {
        return switch (sort) {
            case INT16 -> "int2";
            case INT32 -> "int4";
            case INT64 -> "int8";
            case DECIMAL -> "numeric";
            case FLOAT32 -> "float4";
            case FLOAT64 -> "float8";
            case BOOLEAN -> "bool";
            case TEXT, OPAQUE -> "text";
            case DATE -> "date";
            case TIME -> "time";
            case TIMESTAMP -> "timestamp";
            case INSTANT -> "timestamptz";
        };
    }
}

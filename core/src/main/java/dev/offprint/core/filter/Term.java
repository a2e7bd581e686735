package dev.offprint.core.filter;

import dev.offprint.core.filter.Expression.Builtin;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression, with what SQL's typing rules still need to know of it.
 *
 * @param origin the column's type, if it is just a column
 * @param rules of the columns that its text comes from; null for text that comes from none
 * @param untyped whether it is NULL or a literal in quotes, which takes the type of what it meets
 */
record Term(
        Expression expression,
        @Nullable Type origin,
        @Nullable TextRules rules,
        boolean untyped) {
    static Term of(Expression expression) {
        return new Term(expression, null, null, false);
    }

    static Term literal(@Nullable String text) {
        return new Term(
                new Expression.Constant(text == null ? null : new Value.Text(text), Sort.TEXT), null, null, true);
    }

    static Term bool(boolean value) {
        return of(new Expression.Constant(new Value.Bool(value), Sort.BOOLEAN));
    }

    static Term column(Column column) {
        Type type = column.type().base();
        int size = type instanceof Type.Scalar scalar ? scalar.size() : 0;
        Sort sort = switch (type.kind()) {
            case BOOLEAN -> Sort.BOOLEAN;
            case INTEGER -> size <= 16 ? Sort.INT16 : size <= 32 ? Sort.INT32 : Sort.INT64;
            case DECIMAL -> Sort.DECIMAL;
            case FLOAT -> size == 32 ? Sort.FLOAT32 : Sort.FLOAT64;
            case TEXT, UUID -> Sort.TEXT;
            case DATE -> Sort.DATE;
            case TIME -> Sort.TIME;
            case TIMESTAMP -> Sort.TIMESTAMP;
            case INSTANT -> Sort.INSTANT;
            case DURATION, BYTES, JSON, OTHER -> Sort.OPAQUE;
        };
        return new Term(new Expression.Reference(column.name(), sort), type, column.rules(), false);
    }

    /** Text that was computed from some terms. */
    static Term derived(Expression expression, List<Term> sources) {
        return new Term(
                expression,
                null,
                sources.stream()
                        .flatMap(source -> Stream.ofNullable(source.rules))
                        .reduce(TextRules::and)
                        .orElse(null),
                false);
    }

    Sort sort() {
        return expression.sort();
    }

    /** Whether it is a column of fixed length, whose trailing blanks mean nothing. */
    boolean isPadded() {
        return origin instanceof Type.Scalar scalar && scalar.isPadded();
    }

    boolean isUuid() {
        return origin != null && origin.kind() == Type.Kind.UUID;
    }

    /** As an argument of a function or operator on text. */
    Expression text() {
        if (sort() != Sort.TEXT || origin instanceof Type.Enumeration || isUuid()) {
            throw Parser.refusal(
                    "a function or operator on text is given something else; only a text or enum column can be cast to text");
        }
        if (rules != null && !(rules.exact() && rules.countsCharacters())) {
            throw Parser.refusal("the collation or encoding of its text has rules that Offprint can't follow");
        }
        return isPadded() ? trimmed() : expression;
    }

    Expression trimmed() {
        return new Expression.Call(Builtin.RTRIM, List.of(expression, literal(" ").expression), Sort.TEXT);
    }

    /** As a value of the sort, which must be its own or a wider one, unless it is untyped. */
    Expression as(Sort sort) {
        if (untyped && expression instanceof Expression.Constant constant) {
            Value value = constant.value();
            return new Expression.Constant(value == null ? null : Literals.read(value.text(), sort), sort);
        }
        if (sort() == sort) {
            return expression;
        }
        if ((sort.isNumber() && sort().compareTo(sort) < 0) || (sort() == Sort.DATE && sort == Sort.TIMESTAMP)) {
            return new Expression.Widened(expression, sort);
        }
        throw Parser.refusal("it has a value of type %s where one of type %s is needed"
                .formatted(sort(), sort)
                .toLowerCase(Locale.ROOT));
    }

    /** The sort in which an operator works on two terms. */
    static Sort common(Term left, Term right) {
        if (left.untyped || right.untyped) {
            return left.untyped ? right.sort() : left.sort();
        }
        Sort wider = Collections.max(List.of(left.sort(), right.sort()));
        // A real beside any other number is computed in double precision.
        return wider == Sort.FLOAT32 && left.sort() != right.sort() ? Sort.FLOAT64 : wider;
    }
}

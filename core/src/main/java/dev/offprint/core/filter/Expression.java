package dev.offprint.core.filter;

import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a filter, with every conversion spelled out, so that evaluating it or writing it as SQL needs no rules. */
public sealed interface Expression {
    /** The types that a filter computes with, the numbers from narrowest to widest. */
    enum Sort {
        INT16,
        INT32,
        INT64,
        DECIMAL,
        FLOAT32,
        FLOAT64,
        BOOLEAN,
        TEXT,
        DATE,
        TIME,
        TIMESTAMP,
        INSTANT,
        /** Only {@code IS NULL} can be asked of it. */
        OPAQUE;

        public boolean isInteger() {
            return compareTo(INT64) <= 0;
        }

        public boolean isNumber() {
            return compareTo(FLOAT64) <= 0;
        }
    }

    enum Relation {
        EQUAL("="),
        UNEQUAL("<>"),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        private final String symbol;

        Relation(String symbol) {
            this.symbol = symbol;
        }

        public String symbol() {
            return symbol;
        }

        boolean holds(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case UNEQUAL -> order != 0;
                case LESS -> order < 0;
                case AT_MOST -> order <= 0;
                case GREATER -> order > 0;
                case AT_LEAST -> order >= 0;
            };
        }
    }

    /** Each as PostgreSQL's function of that name. */
    enum Builtin {
        ABS,
        BTRIM,
        COALESCE,
        /** The operator {@code ||}, which gives NULL for a NULL. */
        JOIN,
        LEFT,
        LENGTH,
        LTRIM,
        NULLIF,
        REPLACE,
        RIGHT,
        RPAD,
        RTRIM,
        STRPOS,
        SUBSTR
    }

    default Sort sort() {
        return Sort.BOOLEAN;
    }

    record Reference(String column, Sort sort) implements Expression {}

    record Constant(@Nullable Value value, Sort sort) implements Expression {}

    /** Of two values of one sort. Text is compared by code point. */
    record Comparison(Relation relation, Expression left, Expression right) implements Expression {}

    /** AND with {@code all}, and otherwise OR. */
    record Junction(boolean all, List<Expression> terms) implements Expression {}

    record Not(Expression term) implements Expression {}

    record IsNull(Expression value) implements Expression {}

    /** The escape is one character, or none. */
    record Like(Expression text, Expression pattern, String escape) implements Expression {}

    /** One of {@code + - * / %}, on two numbers of this sort, or on a date and its days. */
    record Arithmetic(char operator, Expression left, Expression right, Sort sort) implements Expression {}

    /** A number as a wider one, or a date as its midnight. */
    record Widened(Expression value, Sort sort) implements Expression {}

    record Call(Builtin function, List<Expression> arguments, Sort sort) implements Expression {}

    record Cased(Expression text, boolean upper, TextRules.Casing casing) implements Expression {
        @Override
        public Sort sort() {
            return Sort.TEXT;
        }
    }
}

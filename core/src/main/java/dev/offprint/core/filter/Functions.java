package dev.offprint.core.filter;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.filter.Expression.Builtin;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The typing rules of functions and arithmetic. */
final class Functions {
    private static final String KNOWN =
            "lower, upper, length, substring, left, right, trim, ltrim, rtrim, replace, position, concat, starts_with, coalesce, abs and mod";

    private Functions() {}

    static Term call(String name, List<Term> given) {
        Term blank = Term.literal(" ");
        List<Term> trimming = given.size() == 1 ? List.of(given.get(0), blank) : given;
        return switch (name) {
            case "lower", "upper" ->
                Term.derived(
                        new Expression.Cased(
                                arguments(name, given, "t").get(0), name.equals("upper"), casing(given.get(0))),
                        given);
            case "length", "char_length", "character_length" -> call(Builtin.LENGTH, given, Sort.INT32, "t");
            case "substring", "substr" -> call(Builtin.SUBSTR, given, Sort.TEXT, given.size() == 2 ? "ti" : "tii");
            case "left" -> call(Builtin.LEFT, given, Sort.TEXT, "ti");
            case "right" -> call(Builtin.RIGHT, given, Sort.TEXT, "ti");
            case "btrim" -> call(Builtin.BTRIM, trimming, Sort.TEXT, "tt");
            case "ltrim" -> call(Builtin.LTRIM, trimming, Sort.TEXT, "tt");
            case "rtrim" -> call(Builtin.RTRIM, trimming, Sort.TEXT, "tt");
            case "replace" -> call(Builtin.REPLACE, given, Sort.TEXT, "ttt");
            case "strpos" -> call(Builtin.STRPOS, given, Sort.INT32, "tt");
            case "||" -> call(Builtin.JOIN, given, Sort.TEXT, "tt");
            case "starts_with" ->
                Term.of(Comparisons.of(
                        Expression.Relation.EQUAL, call("strpos", given), Term.of(Literals.number("1"))));
            case "concat" ->
                given.stream()
                        .map(each -> coalesce(List.of(each, Term.literal(""))))
                        .reduce((left, right) -> call("||", List.of(left, right)))
                        .orElseThrow(() -> count(name));
            case "coalesce" -> coalesce(given);
            case "abs" ->
                Term.of(new Expression.Call(
                        Builtin.ABS, arguments(name, given, "n"), given.get(0).sort()));
            case "mod" -> {
                arguments(name, given, "nn");
                yield arithmetic('%', given.get(0), given.get(1));
            }
            default -> throw Parser.refusal("it has no function " + name + "; it has " + KNOWN);
        };
    }

    private static Term call(Builtin function, List<Term> given, Sort sort, String signature) {
        return Term.derived(
                new Expression.Call(
                        function, arguments(function.name().toLowerCase(Locale.ROOT), given, signature), sort),
                given);
    }

    /** The signature has a letter for each argument: t for text, i for an integer, n for any number. */
    private static List<Expression> arguments(String name, List<Term> given, String signature) {
        if (given.size() != signature.length()) {
            throw count(name);
        }
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            Term term = given.get(i);
            // With text in its place, substring matches a regular expression.
            if (signature.charAt(i) != 't' && !term.sort().isNumber()) {
                throw Parser.refusal("argument " + (i + 1) + " of " + name + " must be a number");
            }
            arguments.add(
                    signature.charAt(i) == 't'
                            ? term.text()
                            : signature.charAt(i) == 'i' ? term.as(Sort.INT32) : term.expression());
        }
        return arguments;
    }

    private static ReplicationException count(String name) {
        return Parser.refusal(name + " has the wrong number of arguments");
    }

    private static Term coalesce(List<Term> given) {
        if (given.isEmpty() || given.stream().anyMatch(Term::isPadded)) {
            throw Parser.refusal(
                    "coalesce and concat need arguments, and take a char column only when it is cast to text");
        }
        Sort sort = given.stream()
                .filter(term -> !term.untyped())
                .map(Term::sort)
                .max(Comparator.naturalOrder())
                .orElse(Sort.TEXT);
        return Term.derived(
                new Expression.Call(
                        Builtin.COALESCE,
                        given.stream()
                                .map(term -> sort == Sort.TEXT ? term.text() : term.as(sort))
                                .toList(),
                        sort),
                sort == Sort.TEXT ? given : List.of());
    }

    static TextRules.Casing casing(Term text) {
        TextRules rules = text.rules();
        if (rules == null
                && text.expression() instanceof Expression.Constant constant
                && (constant.value() == null || constant.value().text().matches("\\p{ASCII}*"))) {
            return TextRules.Casing.ASCII;
        }
        if (rules == null || rules.casing() == TextRules.Casing.UNKNOWN) {
            throw Parser.refusal("the publisher changes the case of that text by a language's rules");
        }
        return rules.casing();
    }

    static Term arithmetic(char operator, Term left, Term right) {
        if (left.sort() == Sort.DATE && right.sort().isInteger() && (operator == '+' || operator == '-')) {
            return Term.of(new Expression.Arithmetic(operator, left.expression(), right.as(Sort.INT32), Sort.DATE));
        }
        Sort sort = Term.common(left, right);
        if (sort == Sort.DATE && operator == '-') {
            return Term.of(new Expression.Arithmetic(operator, left.as(sort), right.as(sort), Sort.INT32));
        }
        if (!sort.isNumber() || (operator == '%' && sort.compareTo(Sort.DECIMAL) > 0)) {
            throw Parser.refusal("the operator " + operator + " doesn't work on those types");
        }
        return Term.of(new Expression.Arithmetic(operator, left.as(sort), right.as(sort), sort));
    }

    static Term cast(Term value, String type) {
        if (type.equalsIgnoreCase("binary")
                && value.origin() != null
                && value.origin().kind() == Type.Kind.TEXT) {
            return new Term(
                    value.isPadded() ? value.trimmed() : value.expression(),
                    null,
                    new TextRules(true, false, false, false, TextRules.Casing.UNKNOWN),
                    false);
        }
        Sort sort = switch (type.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ")) {
            case "smallint", "int2" -> Sort.INT16;
            case "int", "integer", "int4" -> Sort.INT32;
            case "bigint", "int8" -> Sort.INT64;
            case "numeric", "decimal" -> Sort.DECIMAL;
            case "double precision", "float8" -> Sort.FLOAT64;
            case "boolean", "bool" -> Sort.BOOLEAN;
            case "text" -> Sort.TEXT;
            case "date" -> Sort.DATE;
            case "time" -> Sort.TIME;
            case "timestamp", "timestamp without time zone" -> Sort.TIMESTAMP;
            case "timestamptz", "timestamp with time zone" -> Sort.INSTANT;
            default -> throw Parser.refusal("it can't cast to " + type);
        };
        return Term.derived(
                sort == Sort.TEXT && value.isPadded() ? value.trimmed() : value.as(sort),
                sort == Sort.TEXT ? List.of(value) : List.of());
    }
}

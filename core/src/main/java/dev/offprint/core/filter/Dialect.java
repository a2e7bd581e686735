package dev.offprint.core.filter;

import static java.util.Objects.requireNonNullElse;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Semantics;
import dev.offprint.core.filter.Expression.Builtin;
import dev.offprint.core.filter.Expression.Relation;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Type;
import dev.offprint.core.model.Value;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Bends the typing rules to a publisher's {@link Semantics}, and refuses what would mean something else there. */
record Dialect(Set<Semantics> semantics) {
    private static final Set<Type.Kind> MOMENTS =
            EnumSet.of(Type.Kind.DATE, Type.Kind.TIME, Type.Kind.TIMESTAMP, Type.Kind.INSTANT);
    private static final Set<String> POSITIONAL = Set.of("substring", "substr", "left", "right");
    private static final Set<String> TRIMS = Set.of("btrim", "ltrim", "rtrim");

    private boolean isSubset() {
        return semantics.contains(Semantics.COMMON_SUBSET);
    }

    private static ReplicationException differs(String what) {
        return Parser.refusal(what + " may mean something else to the publisher");
    }

    Term column(Column column) {
        Term term = Term.column(column);
        if (semantics.contains(Semantics.FEW_TYPES)
                && MOMENTS.contains(column.type().kind())) {
            return new Term(new Expression.Reference(column.name(), Sort.TEXT), column.type(), column.rules(), false);
        }
        return widened(term);
    }

    /** Other engines compute integers in 64 bits and floats in double precision, whatever their columns hold. */
    private Term widened(Term term) {
        Sort sort = term.sort();
        if (isSubset() && sort.isNumber()) {
            boolean floats = sort == Sort.FLOAT32 || (sort == Sort.DECIMAL && semantics.contains(Semantics.FEW_TYPES));
            return Term.of(term.as(floats ? Sort.FLOAT64 : sort.isInteger() ? Sort.INT64 : sort));
        }
        return term;
    }

    Term number(String text) {
        Term number = Term.of(Literals.number(text));
        return isSubset() && text.matches(".*[eE].*") ? Term.of(number.as(Sort.FLOAT64)) : widened(number);
    }

    Term literal(String text) {
        if (semantics.contains(Semantics.BACKSLASH_ESCAPES) && text.contains("\\")) {
            throw differs("a backslash in a literal");
        }
        return Term.literal(text);
    }

    /** Where TRUE is 1, it takes the type of what it meets. */
    Term bool(boolean value) {
        return isSubset() ? Term.literal(value ? "1" : "0") : Term.bool(value);
    }

    Expression truth(Term term) {
        return isSubset() && term.sort().isNumber()
                ? Comparisons.of(Relation.UNEQUAL, term, Term.literal("0"))
                : term.as(Sort.BOOLEAN);
    }

    Expression compare(Relation relation, Term left, Term right) {
        if (isSubset()) {
            refuseLoose(relation, left, right);
            refuseLoose(relation, right, left);
        }
        return Comparisons.of(relation, asTruth(left, right), asTruth(right, left));
    }

    private Term asTruth(Term term, Term other) {
        return isSubset()
                        && other.sort() == Sort.BOOLEAN
                        && term.expression() instanceof Expression.Widened widened
                        && widened.value() instanceof Expression.Constant constant
                        && constant.value() instanceof Value.Int flag
                ? Term.literal(flag.text())
                : term;
    }

    private void refuseLoose(Relation relation, Term column, Term other) {
        Type type = column.origin();
        if (type instanceof Type.Enumeration && relation != Relation.EQUAL && relation != Relation.UNEQUAL) {
            throw differs("the order of an enum");
        }
        if (type != null && other.expression() instanceof Expression.Constant constant && constant.value() != null) {
            String text = constant.value().text().strip();
            if (MOMENTS.contains(type.kind())
                    && (text.matches("[\\d.]+") || (column.sort() == Sort.DATE && text.contains(":")))) {
                throw differs("comparing a date with '" + text + "'");
            }
        }
    }

    Expression in(Term value, List<Term> list) {
        return isSubset()
                ? new Expression.Junction(
                        false,
                        list.stream()
                                .map(each -> compare(Relation.EQUAL, value, each))
                                .toList())
                : Comparisons.in(value, list);
    }

    Expression like(Term text, Term pattern, @Nullable String escape, boolean anyCase) {
        if (!isSubset()) {
            return Comparisons.like(text, pattern, requireNonNullElse(escape, "\\"), anyCase);
        }
        boolean ignoresCase = semantics.contains(Semantics.LIKE_IGNORES_ASCII_CASE);
        String escaping = requireNonNullElse(escape, semantics.contains(Semantics.BACKSLASH_ESCAPES) ? "\\" : "");
        if (anyCase || (ignoresCase && escaping.matches("[A-Za-z]"))) {
            throw differs(anyCase ? "ILIKE" : "a letter as the escape");
        }
        // Such a publisher gives a column of fixed length without its padding.
        return Comparisons.like(Term.derived(text.text(), List.of(text)), pattern, escaping, ignoresCase);
    }

    Term call(String name, List<Term> given) {
        if (!isSubset()) {
            return Functions.call(name, given);
        }
        if (name.equals("mod") && given.size() == 2) {
            return arithmetic('%', given.get(0), given.get(1));
        }
        if (name.equals("concat")
                || (semantics.contains(Semantics.OWN_OPERATORS)
                        && Set.of("||", "length").contains(name))) {
            throw differs(name);
        }
        if (TRIMS.contains(name) && given.size() > 1) {
            throw differs("trimming anything but blanks");
        }
        List<Term> arguments = new ArrayList<>(given);
        for (int i = 1; i < given.size() && POSITIONAL.contains(name); i++) {
            if (!(given.get(i).expression() instanceof Expression.Widened widened
                    && widened.value() instanceof Expression.Constant constant
                    && constant.value() instanceof Value.Int place
                    && place.value() > 0)) {
                throw differs("a position in " + name + " that isn't a positive number");
            }
            arguments.set(i, Term.of(constant));
        }
        return widened(Functions.call(name, arguments));
    }

    Term arithmetic(char operator, Term left, Term right) {
        if (!isSubset()) {
            return Functions.arithmetic(operator, left, right);
        }
        boolean divides = operator == '/' || operator == '%';
        Sort sort = Term.common(left, right);
        if (!sort.isNumber()
                || (divides && !sort.isInteger())
                || (operator == '/' && semantics.contains(Semantics.OWN_OPERATORS))) {
            throw differs("the operator " + operator + " on those types");
        }
        // A division by zero gives NULL.
        Term divisor = divides
                ? Term.of(new Expression.Call(
                        Builtin.NULLIF,
                        List.of(right.as(sort), Term.literal("0").as(sort)),
                        sort))
                : right;
        return Functions.arithmetic(operator, left, divisor);
    }

    Term cast(Term value, String type) {
        if (isSubset()
                && !type.equalsIgnoreCase("binary")
                && (!value.untyped() || semantics.contains(Semantics.FEW_TYPES))) {
            throw differs("a cast");
        }
        return Functions.cast(value, type);
    }
}

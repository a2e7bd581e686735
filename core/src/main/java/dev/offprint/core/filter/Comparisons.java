package dev.offprint.core.filter;

import dev.offprint.core.filter.Expression.Relation;
import dev.offprint.core.filter.Expression.Sort;
import dev.offprint.core.model.TextRules;
import dev.offprint.core.model.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The typing rules of comparisons and of LIKE. */
final class Comparisons {
    private Comparisons() {}

    static Expression of(Relation relation, Term left, Term right) {
        Sort sort = Term.common(left, right);
        if (sort == Sort.OPAQUE) {
            throw Parser.refusal("only IS NULL can be asked of a column of that type");
        }
        if (sort != Sort.TEXT) {
            return new Expression.Comparison(relation, left.as(sort), right.as(sort));
        }
        Type type = left.untyped() ? right.origin() : left.origin();
        if (type instanceof Type.Enumeration
                || left.isUuid()
                || right.isUuid()
                || right.origin() instanceof Type.Enumeration) {
            if (!left.untyped() && !right.untyped() && !Objects.equals(left.origin(), right.origin())) {
                throw Parser.refusal("it compares an enum or a uuid with something else");
            }
            return type instanceof Type.Enumeration labels
                    ? labels(relation, left, right, labels.labels())
                    : new Expression.Comparison(relation, uuid(left), uuid(right));
        }
        TextRules rules = Term.derived(left.expression(), List.of(left, right)).rules();
        boolean orders = relation != Relation.EQUAL && relation != Relation.UNEQUAL;
        if (rules != null && !rules.exact()) {
            throw Parser.refusal(
                    "the type or collation of its text takes different spellings for equal. To compare one exact spelling, write cast(COLUMN as binary) = '...'");
        }
        if (orders && (rules == null || !rules.ordersByCodePoint())) {
            throw Parser.refusal(
                    "the publisher orders that text by a language's rules; use =, IN or LIKE, or give the column a collation that orders by code point, such as \"C\"");
        }
        return rules != null && rules.padded()
                ? new Expression.Comparison(relation, left.trimmed(), right.trimmed())
                : new Expression.Comparison(relation, compared(left, right), compared(right, left));
    }

    /** Beside a padded column, a literal and a varchar column lose their trailing blanks too. Plain text doesn't. */
    private static Expression compared(Term term, Term other) {
        term.as(Sort.TEXT);
        boolean yields = term.untyped()
                || (term.origin() != null && term.origin().name().name().equals("varchar"));
        return term.isPadded() || (other.isPadded() && yields) ? term.trimmed() : term.expression();
    }

    private static @Nullable String literal(Term term) {
        return term.expression() instanceof Expression.Constant constant && constant.value() != null
                ? constant.value().text()
                : null;
    }

    private static Expression uuid(Term term) {
        String literal = literal(term);
        return literal == null
                ? term.expression()
                : Term.literal(Literals.uuid(literal)).expression();
    }

    /** An enum is ordered by its labels' places, so an inequality becomes the list of the labels that meet it. */
    private static Expression labels(Relation relation, Term left, Term right, List<String> labels) {
        String label = literal(left.untyped() ? left : right);
        if (label != null && !labels.contains(label)) {
            throw Parser.refusal("'" + label + "' is no label of the enum");
        }
        if (relation == Relation.EQUAL
                || relation == Relation.UNEQUAL
                || (label == null && (left.untyped() || right.untyped()))) {
            return new Expression.Comparison(relation, left.expression(), right.expression());
        }
        if (label == null) {
            throw Parser.refusal("it orders two enum columns");
        }
        Expression column = (left.untyped() ? right : left).expression();
        List<Expression> terms = new ArrayList<>(List.of(new Expression.Comparison(Relation.UNEQUAL, column, column)));
        for (int i = 0; i < labels.size(); i++) {
            if (relation.holds((i - labels.indexOf(label)) * (left.untyped() ? -1 : 1))) {
                terms.add(new Expression.Comparison(
                        Relation.EQUAL, column, Term.literal(labels.get(i)).expression()));
            }
        }
        return new Expression.Junction(false, terms);
    }

    static Expression in(Term value, List<Term> list) {
        // The publisher rounds a list to the column's type, and a single value not.
        if (Stream.concat(Stream.of(value), list.stream()).anyMatch(term -> term.sort() == Sort.FLOAT32)) {
            throw Parser.refusal("IN on a real depends on rounding; use BETWEEN");
        }
        if (!list.stream().allMatch(Term::untyped)
                && (value.isPadded() || list.stream().anyMatch(Term::isPadded))) {
            throw Parser.refusal("IN on a char column takes only literals");
        }
        return new Expression.Junction(
                false,
                list.stream().map(each -> of(Relation.EQUAL, value, each)).toList());
    }

    static Expression distinct(Term left, Term right) {
        Expression oneIsNull = new Expression.Comparison(Relation.UNEQUAL, isNull(left), isNull(right));
        return new Expression.Call(
                Expression.Builtin.COALESCE, List.of(of(Relation.UNEQUAL, left, right), oneIsNull), Sort.BOOLEAN);
    }

    static Expression isNull(Term term) {
        if (term.origin() instanceof Type.Composite) {
            throw Parser.refusal("IS NULL on a composite asks about its fields");
        }
        return new Expression.IsNull(term.expression());
    }

    /** Unlike every other operator, LIKE sees the blanks that pad a column. */
    static Expression like(Term text, Term pattern, String escape, boolean anyCase) {
        if (escape.codePoints().count() > 1) {
            throw Parser.refusal("an ESCAPE is one character");
        }
        Expression subject = text.text();
        if (text.origin() instanceof Type.Scalar padded && padded.isPadded()) {
            subject = padded.size() == Type.UNBOUNDED
                    ? text.expression()
                    : new Expression.Call(
                            Expression.Builtin.RPAD,
                            List.of(subject, Literals.number(Integer.toString(padded.size()))),
                            Sort.TEXT);
        }
        if (!anyCase) {
            return new Expression.Like(subject, pattern.text(), escape);
        }
        TextRules.Casing casing = Functions.casing(Term.derived(subject, List.of(text, pattern)));
        return new Expression.Like(
                new Expression.Cased(subject, false, casing),
                new Expression.Cased(pattern.text(), false, casing),
                escape);
    }
}

package dev.offprint.core.filter;

import dev.offprint.core.ReplicationException;
import dev.offprint.core.engine.Engines;
import dev.offprint.core.filter.Expression.Relation;
import dev.offprint.core.model.Column;
import dev.offprint.core.model.Field;
import dev.offprint.core.model.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;

/** Turns a predicate's syntax into a typed {@link Expression}. Whatever it doesn't know, it refuses. */
final class Parser {
    private static final int LONGEST = 100_000;
    private static final int DEEPEST = 200;

    /** Passes over quoted text and types' names, and captures a word that no bracket or literal follows. */
    private static final Pattern WORDS = Pattern.compile(
            "(?iU)'[^']*+'|`[^`]*+`|\"[^\"]*+\"|(?:::|\\bas\\s)\\s*\\w++|timestamp\\s+with(?:out)?\\s+time\\s+zone|\\b(\\w++)(?!\\s*[('])");

    private static final Set<String> SYNTAX = Set.of(
            "and",
            "or",
            "not",
            "in",
            "is",
            "null",
            "true",
            "false",
            "between",
            "like",
            "ilike",
            "escape",
            "distinct",
            "from",
            "for",
            "both",
            "leading",
            "trailing");

    private final Table table;
    private final Set<Field> columns = new LinkedHashSet<>();
    private final Dialect dialect;
    private int depth;

    private Parser(Table table) {
        this.table = table;
        dialect = new Dialect(Engines.publishing(table.engine()).semantics());
    }

    static ReplicationException refusal(String reason) {
        return ReplicationException.stop(reason);
    }

    static Filter parse(String predicate, Table table) {
        if (predicate.isBlank() || predicate.length() > LONGEST) {
            throw refusal("a filter has from 1 to " + LONGEST + " characters");
        }
        try {
            String quoted = withColumnsQuoted(predicate, table);
            refuseDeepBrackets(quoted);
            // The complex grammar can take for ever on nested brackets.
            Object syntax = CCJSqlParserUtil.parseCondExpression(
                    quoted, false, parser -> parser.withAllowComplexParsing(false));
            Parser parser = new Parser(table);
            Expression expression = parser.truth(syntax);
            Parts.refuseTooMany(expression);
            return new Filter(expression, List.copyOf(parser.columns));
        } catch (JSQLParserException | TokenMgrException | NumberFormatException e) {
            throw refusal("it isn't a SQL predicate: "
                    + String.valueOf(e.getMessage())
                            .lines()
                            .findFirst()
                            .orElse("")
                            .replaceFirst("^net\\.sf\\S*: ", ""));
        } catch (StackOverflowError e) {
            throw tooDeep();
        }
    }

    /** Even the simple grammar takes the cube of their depth in time. */
    private static void refuseDeepBrackets(String predicate) {
        CCJSqlParser lexer = CCJSqlParserUtil.newParser(predicate);
        int open = 0;
        for (Token token = lexer.getNextToken(); token.kind != CCJSqlParser.EOF; token = lexer.getNextToken()) {
            open += token.image.equals("(") ? 1 : token.image.equals(")") ? -1 : 0;
            if (open > DEEPEST) {
                throw tooDeep();
            }
        }
    }

    /** The grammar reserves words that the publisher doesn't, such as {@code day}, and takes them for columns only in quotes. */
    private static String withColumnsQuoted(String predicate, Table table) {
        return WORDS.matcher(predicate)
                .replaceAll(found -> Matcher.quoteReplacement(Optional.ofNullable(found.group(1))
                        .map(word -> word.toLowerCase(Locale.ROOT))
                        .filter(word -> !SYNTAX.contains(word))
                        .flatMap(table::columnInAnyCase)
                        .map(column -> '"' + column.name().replace("\"", "\"\"") + '"')
                        .orElse(found.group())));
    }

    private static ReplicationException tooDeep() {
        return refusal("it has more than " + DEEPEST + " levels; use IN for a long list");
    }

    private Expression truth(Object syntax) {
        return dialect.truth(term(syntax));
    }

    private Term term(Object syntax) {
        if (++depth > DEEPEST) {
            throw tooDeep();
        }
        Term term = predicate(syntax).map(Term::of).orElseGet(() -> value(syntax));
        depth--;
        return term;
    }

    private Optional<Expression> predicate(Object syntax) {
        Expression predicate = null;
        if (syntax instanceof AndExpression || syntax instanceof OrExpression) {
            BinaryExpression both = (BinaryExpression) syntax;
            predicate = new Expression.Junction(
                    syntax instanceof AndExpression,
                    List.of(truth(both.getLeftExpression()), truth(both.getRightExpression())));
        } else if (syntax instanceof NotExpression not && !not.isExclamationMark()) {
            predicate = negated(true, truth(not.getExpression()));
        } else if (syntax instanceof IsNullExpression test) {
            predicate =
                    negated(test.isNot() || test.isUseNotNull(), Comparisons.isNull(term(test.getLeftExpression())));
        } else if (syntax instanceof IsBooleanExpression test) {
            predicate = negated(
                    !test.isNot(),
                    Comparisons.distinct(Term.of(truth(test.getLeftExpression())), Term.bool(test.isTrue())));
        } else if (syntax instanceof IsDistinctExpression test) {
            predicate = negated(
                    test.isNot(),
                    Comparisons.distinct(term(test.getLeftExpression()), term(test.getRightExpression())));
        } else if (syntax instanceof InExpression in
                && in.getRightExpression() instanceof ExpressionList<?> list
                && !list.isEmpty()) {
            predicate = negated(in.isNot(), dialect.in(term(in.getLeftExpression()), terms(list)));
        } else if (syntax instanceof Between between && !between.isUsingSymmetric()) {
            Term value = term(between.getLeftExpression());
            predicate = negated(
                    between.isNot(),
                    new Expression.Junction(
                            true,
                            List.of(
                                    dialect.compare(
                                            Relation.AT_LEAST, value, term(between.getBetweenExpressionStart())),
                                    dialect.compare(
                                            Relation.AT_MOST, value, term(between.getBetweenExpressionEnd())))));
        } else if (syntax instanceof LikeExpression like) {
            predicate = negated(like.isNot(), like(like));
        } else if (syntax instanceof BinaryExpression both) {
            String symbol = both.getStringExpression().replace("!=", "<>");
            return Stream.of(Relation.values())
                    .filter(relation -> relation.symbol().equals(symbol))
                    .findFirst()
                    .map(relation ->
                            dialect.compare(relation, term(both.getLeftExpression()), term(both.getRightExpression())));
        }
        return Optional.ofNullable(predicate);
    }

    private Expression like(LikeExpression like) {
        boolean anyCase = like.getLikeKeyWord() == LikeExpression.KeyWord.ILIKE;
        if ((!anyCase && like.getLikeKeyWord() != LikeExpression.KeyWord.LIKE)
                || like.isUseBinary()
                || !(like.getEscape() == null || like.getEscape() instanceof StringValue)) {
            throw unknown(like);
        }
        return dialect.like(
                term(like.getLeftExpression()),
                term(like.getRightExpression()),
                like.getEscape() instanceof StringValue escape ? text(escape) : null,
                anyCase);
    }

    private Term value(Object syntax) {
        if (syntax instanceof net.sf.jsqlparser.schema.Column column
                && column.getTable() == null
                && column.getArrayConstructor() == null) {
            return column(column.getColumnName());
        } else if (syntax instanceof StringValue string) {
            return dialect.literal(text(string));
        } else if (syntax instanceof NullValue) {
            return Term.literal(null);
        } else if (syntax instanceof BooleanValue bool) {
            return dialect.bool(bool.getValue());
        } else if (syntax instanceof LongValue || syntax instanceof DoubleValue) {
            return dialect.number(syntax.toString());
        } else if (syntax instanceof SignedExpression signed && signed.getSign() != '~') {
            return signed(signed);
        } else if (syntax instanceof ExpressionList<?> list && list.size() == 1) {
            return term(list.get(0));
        } else if (syntax instanceof DateTimeLiteralExpression literal) {
            return dialect.cast(
                    Term.literal(literal.getValue().replace("'", "")),
                    literal.getType().name());
        } else if (syntax instanceof CastExpression cast && cast.getColDataType() != null) {
            return dialect.cast(
                    term(cast.getLeftExpression()), cast.getColDataType().toString());
        } else if (syntax instanceof TrimFunction trim) {
            return trim(trim);
        } else if (syntax instanceof net.sf.jsqlparser.expression.Function function) {
            return function(function);
        } else if (syntax instanceof BinaryExpression both
                && both.getStringExpression().matches("[-+*/%]|\\|\\|")) {
            List<Term> sides = List.of(term(both.getLeftExpression()), term(both.getRightExpression()));
            String symbol = both.getStringExpression();
            return symbol.equals("||")
                    ? dialect.call(symbol, sides)
                    : dialect.arithmetic(symbol.charAt(0), sides.get(0), sides.get(1));
        }
        throw unknown(syntax);
    }

    private Term signed(SignedExpression signed) {
        Object inner = signed.getExpression();
        if (inner instanceof LongValue || inner instanceof DoubleValue) {
            return dialect.number(signed.getSign() + inner.toString());
        }
        Term value = term(inner);
        return dialect.arithmetic(signed.getSign(), Term.of(Term.literal("0").as(value.sort())), value);
    }

    private Term trim(TrimFunction trim) {
        List<Term> given = new ArrayList<>(terms(Stream.of(trim.getExpression(), trim.getFromExpression())
                .filter(Objects::nonNull)
                .toList()));
        if (trim.isUsingFromKeyword()) {
            Collections.reverse(given);
        }
        TrimFunction.TrimSpecification side = trim.getTrimSpecification();
        return dialect.call(
                side == TrimFunction.TrimSpecification.LEADING
                        ? "ltrim"
                        : side == TrimFunction.TrimSpecification.TRAILING ? "rtrim" : "btrim",
                given);
    }

    private Term function(net.sf.jsqlparser.expression.Function function) {
        String name = function.getName().toLowerCase(Locale.ROOT);
        if (function.getNamedParameters() == null) {
            return dialect.call(name, function.getParameters() == null ? List.of() : terms(function.getParameters()));
        }
        List<Term> given = terms(function.getNamedParameters());
        String words = String.join(" ", function.getNamedParameters().getNames())
                .strip()
                .toLowerCase(Locale.ROOT);
        if (name.equals("position") && words.equals("in")) {
            return dialect.call("strpos", List.of(given.get(1), given.get(0)));
        } else if (name.equals("substring") && words.matches("from( for)?")) {
            return dialect.call(name, given);
        }
        throw unknown(function);
    }

    private Term column(String spelling) {
        String quote = spelling.substring(0, 1);
        boolean quoted = quote.equals("\"") || quote.equals("`");
        String name = quoted
                ? spelling.substring(1, spelling.length() - 1).replace(quote + quote, quote)
                : spelling.toLowerCase(Locale.ROOT);
        Column column = (quoted ? table.column(name) : table.columnInAnyCase(name))
                .orElseThrow(() -> refusal(
                        "the table has no column " + spelling + (quoted ? "; text goes in single quotes" : "")));
        if (column.isGenerated()) {
            throw refusal(
                    "the values of the generated column " + column.name() + " aren't in the log; use its expression");
        }
        columns.add(new Field(column.name(), column.type()));
        return dialect.column(column);
    }

    private List<Term> terms(List<?> syntax) {
        return syntax.stream().map(this::term).toList();
    }

    private static String text(StringValue string) {
        if (string.getPrefix() != null || !string.toString().startsWith("'")) {
            throw unknown(string);
        }
        return string.getValue().replace("''", "'");
    }

    private static Expression negated(boolean not, Expression expression) {
        return not ? new Expression.Not(expression) : expression;
    }

    private static ReplicationException unknown(Object syntax) {
        return refusal("Offprint can't evaluate " + syntax);
    }
}

package io.shardjdbc.internal.sql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/** Parses a masked condition with JSqlParser. Whatever it cannot parse is unknown, and so prunes nothing. */
record ConditionTree(ConditionMask mask) {

    static Condition parse(ConditionMask mask) {
        try {
            CCJSqlParser parser = CCJSqlParserUtil.newParser(mask.text()).withAllowComplexParsing(false);
            Expression tree = parser.Expression();
            boolean whole = parser.getNextToken().kind == CCJSqlParserConstants.EOF;
            return whole ? new ConditionTree(mask).convert(tree) : Condition.UNKNOWN;
        } catch (ParseException | TokenMgrException | StackOverflowError unreadable) {
            return Condition.UNKNOWN;
        }
    }

    private Condition convert(Expression tree) {
        if (tree instanceof ParenthesedExpressionList<?> nested && nested.size() == 1) {
            return convert(nested.get(0));
        }
        if (tree instanceof AndExpression and) {
            return new Condition.And(flatten(and));
        }
        if (tree instanceof OrExpression or) {
            return new Condition.Or(flatten(or));
        }
        if (tree instanceof ComparisonOperator comparison) {
            return compare(
                    comparison.getLeftExpression(), comparison.getStringExpression(), comparison.getRightExpression());
        }
        if (tree instanceof Between between) {
            Expression tested = between.getLeftExpression();
            Condition above = compare(tested, ">=", between.getBetweenExpressionStart());
            Condition below = compare(tested, "<=", between.getBetweenExpressionEnd());
            return new Condition.Between(above, below);
        }
        Span test = operand(tree);
        return test == null ? Condition.UNKNOWN : ConditionReader.nullSafeComparison(mask.tokens(), test);
    }

    // In a loop: ten thousand ORs make a tree too deep for recursion.
    private List<Condition> flatten(BinaryExpression chain) {
        Deque<Condition> parts = new ArrayDeque<>();
        Expression rest = chain;
        while (rest.getClass() == chain.getClass()) {
            BinaryExpression link = (BinaryExpression) rest;
            parts.addFirst(convert(link.getRightExpression()));
            rest = link.getLeftExpression();
        }
        parts.addFirst(convert(rest));
        return List.copyOf(parts);
    }

    private Condition compare(Expression first, String operator, Expression second) {
        Span left = operand(first);
        Span right = operand(second);
        if (left == null || right == null) {
            return Condition.UNKNOWN;
        }
        return ConditionReader.comparison(left, operator, right);
    }

    private @Nullable Span operand(Expression tree) {
        return tree instanceof Column name ? mask.operand(name.getColumnName()) : null;
    }
}

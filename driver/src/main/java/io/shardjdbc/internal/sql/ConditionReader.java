package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.error.Each;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the logic and comparisons of a WHERE or ON clause. */
public final class ConditionReader {
    private static final Pattern LONE_COMPARISON = Pattern.compile("(t0) ([<=>]+) (t1) ");

    /** In tokens. The parser takes a kilobyte for each comparison, so a longer chain of ORs is read link by link. */
    private static final int LONGEST_PARSED = 1000;

    private ConditionReader() {}

    /** The parts of a condition that must each be true. */
    public static List<Span> conjuncts(Tokens tokens, Span condition) {
        Span span = Expressions.withoutParentheses(tokens, condition);
        if (span.isEmpty()) {
            return List.of();
        }
        List<Span> parts = new ArrayList<>();
        int from = span.from();
        int openBetweens = 0;
        for (int at = from; at < span.to(); at = tokens.after(at)) {
            if (ConditionMask.isLooser(tokens, at) || tokens.is(at, ",")) {
                return List.of(span);
            } else if (tokens.is(at, "CASE")) {
                at = Expressions.endOfCase(tokens, at);
            } else if (tokens.is(at, "BETWEEN")) {
                openBetweens++;
            } else if (ConditionMask.isAnd(tokens, at) && openBetweens > 0) {
                openBetweens--;
            } else if (ConditionMask.isAnd(tokens, at)) {
                parts.addAll(conjuncts(tokens, new Span(from, at)));
                from = at + 1;
            }
        }
        parts.addAll(from == span.from() ? List.of(span) : conjuncts(tokens, new Span(from, span.to())));
        return parts;
    }

    public static Condition read(Tokens tokens, Span condition) {
        List<Span> alternatives = condition.size() > LONGEST_PARSED ? alternatives(tokens, condition) : List.of();
        if (alternatives.size() < 2) {
            return parse(tokens, condition);
        }
        return new Condition.Or(Each.map(alternatives, alternative -> {
            List<Condition> parts = Each.map(conjuncts(tokens, alternative), part -> read(tokens, part));
            return parts.size() == 1 ? parts.get(0) : new Condition.And(parts);
        }));
    }

    /** The parts between the outermost ORs; none if something binds less tightly still. */
    private static List<Span> alternatives(Tokens tokens, Span condition) {
        Span span = Expressions.withoutParentheses(tokens, condition);
        List<Span> parts = new ArrayList<>();
        int from = span.from();
        for (int at = from; at < span.to(); at = tokens.after(at)) {
            if (ConditionMask.isOr(tokens, at)) {
                parts.add(new Span(from, at));
                from = at + 1;
            } else if (ConditionMask.isLooser(tokens, at) || tokens.isAny(at, ",", "SELECT")) {
                return List.of();
            } else if (tokens.is(at, "CASE")) {
                at = Expressions.endOfCase(tokens, at);
            }
        }
        parts.add(new Span(from, span.to()));
        return parts;
    }

    private static Condition parse(Tokens tokens, Span condition) {
        ConditionMask mask = new ConditionMask(tokens, condition);
        // Most conditions are one comparison, and loading the parser would be a tenth of a program's start.
        Matcher lone = LONE_COMPARISON.matcher(mask.text());
        return lone.matches()
                ? comparison(mask.operand(lone.group(1)), lone.group(2), mask.operand(lone.group(3)))
                : ConditionTree.parse(mask);
    }

    /** An operand of the mask that is a condition by itself. */
    static Condition nullSafeComparison(Tokens tokens, Span test) {
        int is = tokens.find(test, "IS");
        boolean isNull = is == test.to() - 2 && tokens.is(is + 1, "NULL");
        if (is <= test.from() || !(isNull || tokens.are(is, "IS", "NOT", "DISTINCT", "FROM"))) {
            return Condition.UNKNOWN;
        }
        return new Condition.Equal(new Span(test.from(), is), new Span(is + (isNull ? 1 : 4), test.to()), true);
    }

    static Condition comparison(Span left, String operator, Span right) {
        return switch (operator) {
            case "=", "<=>" -> new Condition.Equal(left, right, operator.equals("<=>"));
            case "<", "<=" -> new Condition.Less(left, right, operator.equals("<="));
            case ">", ">=" -> new Condition.Less(right, left, operator.equals(">="));
            case ConditionMask.IN -> new Condition.In(left, right);
            default -> Condition.UNKNOWN;
        };
    }
}

package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;

/**
 * A condition as JSqlParser gets to see it: logic and comparisons only, with each operand replaced by a numbered
 * name. The parser never meets the vendor syntax that it rejects or misreads, and the numbers give back the
 * positions that its tree lacks.
 */
final class ConditionMask {
    /** IN is spelt as a comparison that the mask has no other use for, with the whole list as one operand. */
    static final String IN = "<>";

    private final Tokens tokens;
    private final StringBuilder text = new StringBuilder();
    private final List<Span> operands = new ArrayList<>();

    ConditionMask(Tokens tokens, Span condition) {
        this.tokens = tokens;
        append(condition);
    }

    Tokens tokens() {
        return tokens;
    }

    String text() {
        return text.toString();
    }

    Span operand(String name) {
        return operands.get(Integer.parseInt(name, 1, name.length(), 10));
    }

    static boolean isAnd(Tokens tokens, int at) {
        return (tokens.is(at, "AND") && !tokens.is(at - 1, "."))
                || (tokens.is(at, "&&") && tokens.has(Feature.EXTRA_LOGICAL_OPERATORS));
    }

    /** Whether the token binds less tightly than AND. */
    static boolean isLooser(Tokens tokens, int at) {
        return isOr(tokens, at)
                || tokens.is(at, ":=")
                || (tokens.is(at, "XOR") && tokens.has(Feature.EXTRA_LOGICAL_OPERATORS));
    }

    static boolean isOr(Tokens tokens, int at) {
        return (tokens.is(at, "OR") && !tokens.is(at - 1, "."))
                || (tokens.is(at, "||") && !tokens.syntax().pipesConcatenate());
    }

    private boolean isLogic(int at) {
        return isAnd(tokens, at) || isLooser(tokens, at);
    }

    private boolean isComparison(int at) {
        return tokens.isAny(at, "=", "<", ">", "<=", ">=", "<=>", "IN", "BETWEEN") && !tokens.is(at - 1, ".");
    }

    private void append(Span span) {
        int at = span.from();
        while (at < span.to()) {
            if (isLogic(at) || isComparison(at)) {
                text.append(operator(at));
                at++;
            } else if (tokens.is(at - 1, "IN") && tokens.is(at, "(")) {
                name(tokens.inside(at));
                at = tokens.after(at);
            } else if (isNestedCondition(at, span)) {
                text.append('(');
                append(tokens.inside(at));
                text.append(')');
                at = tokens.after(at);
            } else {
                int start = at;
                while (at < span.to() && !isLogic(at) && !isComparison(at)) {
                    at = tokens.is(at, "CASE") ? Expressions.endOfCase(tokens, at) + 1 : tokens.after(at);
                }
                name(new Span(start, Math.min(at, span.to())));
            }
            text.append(' ');
        }
    }

    private String operator(int at) {
        if (isAnd(tokens, at) || isOr(tokens, at)) {
            return isOr(tokens, at) ? "OR" : "AND";
        }
        return tokens.are(at, "IN", "(") ? IN : tokens.text(at);
    }

    private boolean isNestedCondition(int at, Span span) {
        return tokens.is(at, "(")
                && !tokens.isAny(at + 1, "SELECT", "WITH")
                && (at == span.from() || isLogic(at - 1))
                && (tokens.after(at) == span.to() || isLogic(tokens.after(at)));
    }

    private void name(Span operand) {
        text.append('t').append(operands.size());
        operands.add(operand);
    }
}

package io.shardjdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** Splits a condition at its ORs, as {@link ConditionReader#conjuncts} does at its ANDs. */
public final class Disjuncts {
    private Disjuncts() {}

    /** The parts of a condition of which one must be true. */
    public static List<Span> of(Tokens tokens, Span condition) {
        Span span = Expressions.withoutParentheses(tokens, condition);
        List<Span> parts = new ArrayList<>();
        int from = span.from();
        for (int at = from; at < span.to(); at = tokens.after(at)) {
            if (tokens.isAny(at, ",", ":=")) {
                return List.of(span);
            } else if (tokens.is(at, "CASE")) {
                at = Expressions.endOfCase(tokens, at);
            } else if (ConditionMask.isLooser(tokens, at) && !tokens.is(at, "XOR")) {
                parts.add(new Span(from, at));
                from = at + 1;
            }
        }
        parts.add(new Span(from, span.to()));
        return parts;
    }
}

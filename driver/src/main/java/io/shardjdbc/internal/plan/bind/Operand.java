package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Keywords;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A value that is the same for every row of one execution.
 *
 * @param token the literal or parameter that gives it, or -1 if only the database can work it out
 * @param cast the kind that the statement converts it to first, if it does
 */
public record Operand(
        Span span, int token, boolean negated, @Nullable Kind cast) {
    public boolean isExpression() {
        return token < 0;
    }

    /** Null unless the whole span is one value, whatever comparison it stands in. */
    public static @Nullable Operand of(Bound bound, Span span) {
        if (span.isEmpty()) {
            return null;
        }
        Operand simple = simple(bound.tokens(), span);
        if (simple != null) {
            return simple;
        }
        boolean constant = bound.mentions(span).isEmpty()
                && bound.callsAtMost(span, FunctionKind.STABLE)
                && bindsTightly(bound.tokens(), span)
                && bound.blocksIn(span).isEmpty();
        return constant ? new Operand(span, -1, false, null) : null;
    }

    /** A literal or parameter, perhaps with a sign or a cast. */
    public static @Nullable Operand simple(Tokens tokens, Span span) {
        Span inner = Expressions.withoutParentheses(tokens, span);
        int first = inner.from();
        if (inner.size() == 1) {
            return isValue(tokens, first) ? new Operand(span, first, false, null) : null;
        }
        if (inner.size() == 2 && tokens.is(first, "-") && tokens.is(first + 1, TokenKind.NUMBER)) {
            return new Operand(span, first + 1, true, null);
        }
        if (inner.size() == 2 && tokens.isAny(first, "DATE", "TIMESTAMP")) {
            return cast(tokens, span, first + 1, first);
        }
        if (inner.size() == 3 && tokens.is(first + 1, "::")) {
            return cast(tokens, span, first, first + 2);
        }
        boolean call = inner.size() == 6 && tokens.are(first, "CAST", "(") && tokens.is(first + 3, "AS");
        return call ? cast(tokens, span, first + 2, first + 4) : null;
    }

    private static boolean isValue(Tokens tokens, int token) {
        return tokens.is(token, TokenKind.NUMBER)
                || tokens.is(token, TokenKind.PARAMETER)
                || (tokens.isPlainString(token) && !Keywords.isClock(tokens, token))
                || tokens.is(token, "NULL");
    }

    private static @Nullable Operand cast(Tokens tokens, Span span, int value, int type) {
        Kind kind = switch (tokens.text(type).toUpperCase(Locale.ROOT)) {
            case "BIGINT", "INT", "INTEGER", "INT4", "INT8" -> Kind.INTEGER;
            case "TEXT", "VARCHAR" -> Kind.TEXT;
            case "UUID" -> Kind.UUID;
            case "DATE" -> Kind.DATE;
            case "TIMESTAMP" -> Kind.DATETIME;
            default -> null;
        };
        return kind != null && isValue(tokens, value) ? new Operand(span, value, false, kind) : null;
    }

    /** Whether the span has only operators that bind more tightly than any comparison. */
    private static boolean bindsTightly(Tokens tokens, Span span) {
        for (int at = span.from(); at < span.to(); at = tokens.after(at)) {
            boolean tight = switch (tokens.kind(at)) {
                case SYMBOL -> tokens.opens(at) || tokens.isAny(at, "+", "-", "*", "/", "::");
                case WORD ->
                    Expressions.isCall(tokens, at)
                            || Keywords.isClock(tokens, at)
                            || tokens.isAny(at, "INTERVAL", "YEAR", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND")
                            || tokens.is(at - 1, "::")
                            || (at == span.from() && tokens.isAny(at, "DATE", "TIMESTAMP", "TIMESTAMPTZ"));
                default -> true;
            };
            if (!tight) {
                return false;
            }
        }
        return true;
    }
}

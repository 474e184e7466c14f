package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be told about an expression from its tokens alone. */
public final class Expressions {
    private static final String[] TAKE_A_UNIT = {
        "EXTRACT", "TIMESTAMPDIFF", "TIMESTAMPADD", "DATEADD", "GET_FORMAT",
    };

    private Expressions() {}

    /** The dotted name that starts at the token, ending in {@code *} if it does. */
    public static Span path(Tokens tokens, int first) {
        int end = first + 1;
        while (tokens.is(end, ".") && !tokens.is(end - 1, "*") && (tokens.isName(end + 1) || tokens.is(end + 1, "*"))) {
            end += 2;
        }
        return new Span(first, end);
    }

    /** The dotted name of which the token is the last part. */
    public static Span pathEndingAt(Tokens tokens, int last) {
        int first = last;
        while (tokens.is(first - 1, ".")) {
            first -= 2;
        }
        return new Span(first, last + 1);
    }

    /** The names in a dotted name before its last. */
    public static List<String> qualifier(Tokens tokens, Span path) {
        List<String> names = new ArrayList<>();
        for (int i = path.from(); i < path.last(); i += 2) {
            names.add(tokens.name(i));
        }
        return names;
    }

    /** Whether a name that may be a column's starts here: not a function, type, collation, unit or operator. */
    public static boolean startsReference(Tokens tokens, int token) {
        if (!tokens.isName(token) || tokens.isAny(token - 1, ".", "::", "AS", "COLLATE", "OVER", "USING")) {
            return false;
        }
        int end = path(tokens, token).to();
        if (tokens.is(end, "(")) {
            return false;
        }
        if (end > token + 1) {
            return true;
        }
        return !Keywords.isOperator(tokens, token)
                && !Keywords.isValue(tokens, token)
                && !prefixesString(tokens, token)
                && !(tokens.is(token - 1, ",") && tokens.are(token - 4, "CONVERT", "(") && tokens.is(end, ")"))
                && !(tokens.is(token - 1, "(") && tokens.isAny(token - 2, TAKE_A_UNIT) && !tokens.is(end, ")"))
                && !(endsOperand(tokens, token - 1) && Keywords.isPart(tokens, token));
    }

    /** Whether the word gives the string after it a type or character set. On MySQL the string may be an alias. */
    static boolean prefixesString(Tokens tokens, int token) {
        return tokens.is(token + 1, TokenKind.STRING)
                && (!tokens.has(Feature.STRING_ALIASES)
                        || tokens.isAny(token, "DATE", "TIME", "TIMESTAMP", "PATH")
                        || tokens.is(token - 1, "{")
                        || tokens.text(token).startsWith("_"));
    }

    /** Whether a function's name is here, with its arguments after it. */
    public static boolean isCall(Tokens tokens, int token) {
        return tokens.isName(token)
                && tokens.is(token + 1, "(")
                && !tokens.isAny(token - 1, "::", "AS")
                && !Keywords.isOperator(tokens, token);
    }

    public static boolean isComparison(Tokens tokens, int token) {
        return tokens.isAny(token, "=", "<>", "!=", "<", "<=", ">", ">=");
    }

    /** Whether an expression could end with this token. */
    static boolean endsOperand(Tokens tokens, int token) {
        if (token < 0) {
            return false;
        }
        return switch (tokens.kind(token)) {
            case SYMBOL -> tokens.isAny(token, ")", "]", "}");
            case WORD -> !Keywords.isOperator(tokens, token) && !tokens.are(token - 2, "AT", "TIME", "ZONE");
            default -> true;
        };
    }

    public static Span withoutParentheses(Tokens tokens, Span expression) {
        Span inner = expression;
        while (tokens.isParenthesised(inner) && !tokens.isAny(inner.from() + 1, "SELECT", "WITH", "VALUES")) {
            inner = inner.inside();
        }
        return inner;
    }

    /** The dotted name that is the whole expression, if so. */
    public static @Nullable Span asReference(Tokens tokens, Span expression) {
        Span inner = withoutParentheses(tokens, expression);
        boolean named = tokens.isName(inner.from())
                && !Keywords.isValue(tokens, inner.from())
                && path(tokens, inner.from()).equals(inner)
                && !tokens.is(inner.last(), "*");
        return named ? inner : null;
    }

    /** Whether the expression is {@code *} or {@code table.*}. */
    public static boolean isStar(Tokens tokens, Span expression) {
        return tokens.is(expression.last(), "*") && (expression.size() == 1 || tokens.is(expression.last() - 1, "."));
    }

    /** The function call or CASE that starts here, if one does. Nothing around it can take one of its operands. */
    public static @Nullable Span atomAt(Tokens tokens, int first) {
        if (isCall(tokens, first)) {
            return new Span(first, tokens.after(first + 1));
        }
        return tokens.is(first, "CASE") ? new Span(first, endOfCase(tokens, first) + 1) : null;
    }

    /** Whether the query is all that stands in the parentheses of an EXISTS. */
    public static boolean isUnderExists(Tokens tokens, Span query) {
        return tokens.are(query.from() - 2, "EXISTS", "(") && tokens.is(query.to(), ")");
    }

    /** The END that closes a CASE. */
    static int endOfCase(Tokens tokens, int start) {
        int depth = 0;
        for (int i = start; i < tokens.size(); i = tokens.after(i)) {
            if (tokens.is(i, "CASE") && !tokens.is(i - 1, ".")) {
                depth++;
            } else if (tokens.is(i, "END") && endsOperand(tokens, i - 1) && --depth == 0) {
                return i;
            }
        }
        return tokens.size() - 1;
    }
}

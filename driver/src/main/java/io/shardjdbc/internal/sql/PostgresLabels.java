package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names that PostgreSQL gives to unnamed columns. ORDER BY and outer queries can use them like aliases. */
public final class PostgresLabels {
    private PostgresLabels() {}

    /** A column's or function's name survives parentheses, casts, subscripts and COLLATE. Null for anything else. */
    public static @Nullable String of(Tokens tokens, Span expression) {
        Span span = Expressions.withoutParentheses(tokens, expression);
        if (span.isEmpty()) {
            return null;
        }
        int first = span.from();
        boolean conditional = tokens.is(first, "CASE");
        int name = tokens.isName(first) ? Expressions.path(tokens, first).last() : first;
        int end = conditional
                ? Expressions.endOfCase(tokens, first) + 1
                : tokens.after(tokens.is(name + 1, "(") ? name + 1 : name);
        if (tokens.seek(end, span.to(), at -> !decorates(tokens, at)) < span.to()) {
            return null;
        }
        if (conditional) {
            int otherwise = tokens.find(new Span(first, end), "ELSE");
            return otherwise < 0 ? null : of(tokens, new Span(otherwise + 1, end - 1));
        }
        if (tokens.are(first, "CAST", "(")) {
            int as = tokens.find(new Span(first + 2, end), "AS");
            return as < 0 ? null : of(tokens, new Span(first + 2, as));
        }
        if (tokens.are(first, "(", "SELECT")) {
            return ofSubquery(tokens, new Span(first + 2, end - 1));
        }
        if (tokens.is(first, "(")) {
            return end < span.to() ? of(tokens, new Span(first, end)) : null;
        }
        return tokens.isName(name) && !Keywords.isValue(tokens, name) ? tokens.name(name) : null;
    }

    private static @Nullable String ofSubquery(Tokens tokens, Span afterSelect) {
        int from = tokens.find(afterSelect, "FROM");
        List<Span> items = tokens.split(from < 0 ? afterSelect : new Span(afterSelect.from(), from), ",");
        if (items.size() != 1) {
            return null;
        }
        Span item = items.get(0);
        return tokens.is(item.last() - 1, "AS") && tokens.isName(item.last())
                ? tokens.name(item.last())
                : of(tokens, item);
    }

    private static boolean decorates(Tokens tokens, int at) {
        return tokens.opens(at)
                || tokens.isAny(at, "::", ".", "COLLATE", "FILTER", "OVER", "WITHIN", "GROUP")
                || tokens.isAny(at - 1, "::", ".", "COLLATE", "OVER")
                || tokens.isAny(at, "PRECISION", "VARYING", "WITH", "WITHOUT", "TIME", "ZONE");
    }
}

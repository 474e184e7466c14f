package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.math.BigDecimal;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A query that only counts a table's rows: all, or those with {@code column = value}. It is told from the user's own
 * tokens, before soft-delete adds its condition.
 */
record CountQuery(
        String selectItem,
        @Nullable Column column,
        @Nullable Object value) {
    static @Nullable CountQuery of(StatementRun run, Source source) throws SQLException {
        Tokens tokens = run.prepared.tokens;
        int from = tokens.are(0, "SELECT", "COUNT", "(") ? tokens.find(tokens.all(), "FROM") : -1;
        if (from < 0
                || run.prepared.hints.withDeleted()
                || !countsEveryRow(tokens, new Span(3, tokens.closer(2)), source)
                || !isAlias(tokens, new Span(tokens.after(2), from))) {
            return null;
        }
        int where = tokens.find(tokens.all(), "WHERE");
        String item = tokens.text(new Span(1, from));
        if (!isTable(tokens, new Span(from + 1, where < 0 ? tokens.size() : where), source)) {
            return null;
        } else if (where < 0) {
            return new CountQuery(item, null, null);
        }
        Span condition = Expressions.withoutParentheses(tokens, new Span(where + 1, tokens.size()));
        int last = condition.last();
        Column column = tokens.is(last - 1, "=") ? column(tokens, new Span(condition.from(), last - 1), source) : null;
        Object value = column == null ? null : value(run, tokens, last);
        return value == null ? null : new CountQuery(item, column, value);
    }

    private static boolean countsEveryRow(Tokens tokens, Span argument, Source source) {
        Column column = column(tokens, argument, source);
        return column != null
                ? !column.nullable()
                : argument.size() == 1
                        && (tokens.is(argument.from(), "*") || tokens.is(argument.from(), TokenKind.NUMBER));
    }

    /** Whether the span is empty or an alias. Without AS, a bare word could be a postfix operator such as ISNULL. */
    private static boolean isAlias(Tokens tokens, Span span) {
        return span.isEmpty()
                || (span.size() == 2 && tokens.is(span.from(), "AS"))
                || (span.size() == 1 && tokens.isName(span.from()) && !tokens.isAny(span.from(), "ISNULL", "NOTNULL"));
    }

    /** Whether the span is the table's name and alias, and nothing else. */
    private static boolean isTable(Tokens tokens, Span span, Source source) {
        Span alias = new Span(Expressions.path(tokens, span.from()).to(), span.to());
        return tokens.isName(span.from())
                && (alias.isEmpty()
                        || (isAlias(tokens, alias)
                                && tokens.isName(alias.last())
                                && tokens.name(alias.last()).equals(source.name())));
    }

    private static @Nullable Column column(Tokens tokens, Span name, Source source) {
        boolean qualified = name.size() == 3
                && tokens.isName(name.from())
                && tokens.is(name.from() + 1, ".")
                && tokens.syntax().sameTable(tokens.name(name.from()), source.name());
        return (name.size() == 1 || qualified) && tokens.isName(name.last())
                ? source.table().column(tokens.name(name.last()))
                : null;
    }

    private static @Nullable Object value(StatementRun run, Tokens tokens, int at) throws SQLException {
        if (tokens.is(at, TokenKind.PARAMETER) && tokens.parameterIndex(at) < run.parameters.length) {
            Object value = KeyValues.of(run.parameters[tokens.parameterIndex(at)]);
            return KeyValues.NULL.equals(value) ? null : value;
        } else if (tokens.isAny(at, "TRUE", "FALSE")) {
            return tokens.is(at, "TRUE");
        } else if (tokens.isPlainString(at)) {
            return tokens.string(at);
        }
        return tokens.text(at).matches("[0-9]{1,65}(\\.[0-9]{1,30})?") ? new BigDecimal(tokens.text(at)) : null;
    }
}

package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether an insert that succeeds has made the database generate an id. */
enum IdGeneration {
    ALWAYS,
    NEVER,
    PERHAPS;

    /** @param parameters null for a batch */
    static IdGeneration of(Tokens tokens, Insert insert, Table table, Column id, Binding @Nullable [] parameters) {
        boolean maySkipRows = !insert.conflict().isEmpty() && tokens.has(Feature.AUTO_INCREMENT);
        boolean plainVerb = insert.verb().size() <= 2 && !insert.ignores(tokens);
        if (insert.rows().isEmpty()
                || maySkipRows
                || !plainVerb
                || !insert.options().isEmpty()) {
            return PERHAPS;
        }
        List<String> columns = insert.columns();
        if (columns == null && table.columns().stream().anyMatch(Column::invisible)) {
            return PERHAPS;
        }
        int position = columns == null ? id.position() : position(tokens, columns, id);
        IdGeneration verdict = null;
        for (List<Span> row : insert.rows()) {
            IdGeneration each =
                    position < 0 || position >= row.size() ? ALWAYS : of(tokens, row.get(position), parameters);
            verdict = verdict == null || verdict == each ? each : PERHAPS;
        }
        return verdict == null ? PERHAPS : verdict;
    }

    /** Where a column list names the column, or -1. */
    static int position(Tokens tokens, List<String> columns, Column column) {
        int position = columns.size() - 1;
        while (position >= 0 && !tokens.syntax().sameColumn(columns.get(position), column.name())) {
            position--;
        }
        return position;
    }

    private static IdGeneration of(Tokens tokens, Span cell, Binding @Nullable [] parameters) {
        int token = cell.from();
        if (cell.size() != 1) {
            return PERHAPS;
        }
        boolean nullGenerates = tokens.has(Feature.AUTO_INCREMENT);
        if (tokens.is(token, "DEFAULT") || (nullGenerates && tokens.is(token, "NULL"))) {
            return ALWAYS;
        }
        if (tokens.is(token, TokenKind.NUMBER)) {
            return tokens.text(token).matches("[1-9]\\d*") ? NEVER : PERHAPS;
        }
        if (!tokens.is(token, TokenKind.PARAMETER) || parameters == null || parameters.length == 0) {
            return PERHAPS;
        }
        Object value = parameters[tokens.parameterIndex(token)].value();
        if (value == null && nullGenerates) {
            return ALWAYS;
        }
        return value instanceof Number number && number.longValue() != 0 ? NEVER : PERHAPS;
    }
}

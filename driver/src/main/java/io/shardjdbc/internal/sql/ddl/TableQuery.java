package io.shardjdbc.internal.sql.ddl;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import org.jspecify.annotations.Nullable;

/**
 * CREATE TABLE ... AS, or PostgreSQL's SELECT ... INTO, taken apart.
 *
 * @param head a CREATE TABLE up to its query, without IF NOT EXISTS
 * @param insert the verb that gives it its rows; empty after WITH NO DATA
 */
public record TableQuery(Name table, String head, String query, String insert, boolean ifNotExists, boolean temporary) {
    /** Null for any other statement. */
    public static @Nullable TableQuery of(Tokens tokens) {
        if (!tokens.isWellFormed()) {
            return null;
        }
        Name into = DdlKinds.selectedInto(tokens);
        if (into != null) {
            return ofSelectInto(tokens, into);
        }
        TokenCursor words = new TokenCursor(tokens, 1);
        if (!tokens.is(0, "CREATE") || !DdlKinds.objectKind(words).equals("TABLE")) {
            return null;
        }
        words.skip();
        Span verb = new Span(0, words.at());
        boolean ifNotExists = words.take("IF", "NOT", "EXISTS");
        Name name = words.name();
        int start = tokens.seek(words.at(), tokens.size(), at -> startsQuery(tokens, at));
        if (name == null || start == tokens.size()) {
            return null;
        }
        int end = start - (tokens.is(start - 1, "AS") ? 1 : 0);
        boolean resolves = tokens.has(Feature.REPLIES_WITH_ONE_ID) && tokens.isAny(end - 1, "IGNORE", "REPLACE");
        String insert = !resolves ? "INSERT" : tokens.is(end - 1, "IGNORE") ? "INSERT IGNORE" : "REPLACE";
        boolean empty = tokens.are(tokens.size() - 3, "WITH", "NO", "DATA");
        int suffix = empty ? 3 : tokens.are(tokens.size() - 2, "WITH", "DATA") ? 2 : 0;
        Span query = new Span(start, tokens.size() - suffix);
        // MariaDB takes no WITH in parentheses as the source of an INSERT.
        while (tokens.isParenthesised(query)) {
            query = query.inside();
        }
        return new TableQuery(
                name,
                tokens.text(verb) + " " + tokens.text(new Span(name.span().from(), end - (resolves ? 1 : 0))),
                tokens.text(query),
                empty ? "" : insert,
                ifNotExists,
                isTemporary(tokens, verb));
    }

    private static TableQuery ofSelectInto(Tokens tokens, Name name) {
        int into = name.span().from();
        while (!tokens.is(into, "INTO")) {
            into--;
        }
        int kindEnd = name.span().from() - (tokens.is(name.span().from() - 1, "TABLE") ? 1 : 0);
        Span kind = new Span(into + 1, kindEnd);
        return new TableQuery(
                name,
                "CREATE " + tokens.text(kind) + " TABLE " + tokens.text(name.span()),
                new Edits(tokens).replace(new Span(into, name.span().to()), " ").apply(),
                "INSERT",
                false,
                isTemporary(tokens, kind));
    }

    private static boolean startsQuery(Tokens tokens, int at) {
        int first = at;
        while (tokens.is(first, "(")) {
            first++;
        }
        boolean commonTable = tokens.is(first, "WITH")
                && (tokens.is(first + 1, "RECURSIVE")
                        || (tokens.isName(first + 1) && tokens.isAny(first + 2, "AS", "(")));
        return commonTable
                || tokens.isAny(first, "SELECT", "TABLE")
                || (tokens.is(first, "VALUES") && (tokens.is(at - 1, "AS") || tokens.isAny(first + 1, "(", "ROW")));
    }

    private static boolean isTemporary(Tokens tokens, Span words) {
        return words.anyMatch(at -> tokens.isAny(at, "TEMP", "TEMPORARY"));
    }

    /** Whether a CREATE TABLE takes nothing but its columns from its query. */
    public static boolean givesNoRows(Tokens tokens) {
        return tokens.are(tokens.size() - 3, "WITH", "NO", "DATA") || tokens.are(tokens.size() - 2, "LIMIT", "0");
    }
}

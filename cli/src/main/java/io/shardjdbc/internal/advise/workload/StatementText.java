package io.shardjdbc.internal.advise.workload;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Turns what logs and statistics make of a statement back into SQL, and tells which statements are alike. */
final class StatementText {
    private static final Pattern LIST = Pattern.compile("\\( ?\\?(?: ?, ?\\?)++ ?\\)");
    private static final Pattern FURTHER_ROWS = Pattern.compile("(\\(\\?, \\?\\))(?: ?, ?\\1)++");
    private static final Pattern ELISION = Pattern.compile("\\( ?\\.\\.\\. ?\\)|\\?, \\.\\.\\.(?!$)");

    private StatementText() {}

    /** On one line, without comments. */
    static String compact(Tokens tokens, boolean withValues) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < tokens.size(); at++) {
            if (at > 0 && tokens.start(at) > tokens.end(at - 1)) {
                text.append(' ');
            }
            boolean value = tokens.is(at, TokenKind.STRING) || tokens.is(at, TokenKind.NUMBER);
            text.append(value && !withValues ? "?" : tokens.text(at));
        }
        return text.toString();
    }

    /** The same for statements that differ only in their values, and in how many a list has beyond one. */
    static String shape(Tokens tokens) {
        String lists = LIST.matcher(compact(tokens, false)).replaceAll("(?, ?)");
        return FURTHER_ROWS.matcher(lists).replaceAll("$1, $1");
    }

    /** With {@code ?} for each kind of placeholder, but for those that stand where SQL allows none. */
    static Tokens withParameters(Tokens written) throws SQLException {
        Edits marks = new Edits(written);
        for (int at = 0; at < written.size(); at++) {
            if (written.is(at, TokenKind.VARIABLE) && written.text(at).matches("\\$\\d+")) {
                marks.replace(Span.of(at), "?");
            } else if (written.is(at, ":")
                    && written.is(at + 1, TokenKind.WORD)
                    && (written.is(at - 1, TokenKind.WORD) || written.is(at - 1, TokenKind.SYMBOL))
                    && written.end(at) == written.start(at + 1)) {
                marks.replace(new Span(at, at + 2), "?");
            }
        }
        Tokens tokens = marks.isEmpty() ? written : marks.result();
        Edits edits = new Edits(tokens);
        for (int at = 0; tokens.parameterCount() > 0 && at < tokens.size(); at++) {
            boolean typed = tokens.isAny(at, "DATE", "TIME", "TIMESTAMP")
                    || (tokens.is(at, "INTERVAL") && !tokens.syntax().dialect().isMySqlFamily());
            if (typed && tokens.is(at + 1, TokenKind.PARAMETER)) {
                int unit = tokens.isAny(at + 2, "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND") ? 1 : 0;
                String type =
                        tokens.is(at, "TIMESTAMP") && tokens.syntax().dialect().isMySqlFamily()
                                ? "DATETIME"
                                : tokens.text(at);
                edits.replace(new Span(at, at + 2 + unit), "CAST(? AS " + type + ")");
            } else if (tokens.are(at, "GROUP", "BY") || tokens.are(at, "ORDER", "BY")) {
                numberPositions(tokens, at + 2, edits);
            }
        }
        return edits.isEmpty() ? tokens : edits.result();
    }

    /** Which columns {@code ORDER BY 2, 3} meant is lost, so the first ones stand for them. */
    private static void numberPositions(Tokens tokens, int first, Edits edits) {
        int position = 0;
        for (int at = first; tokens.is(at, TokenKind.PARAMETER); ) {
            edits.replace(Span.of(at), String.valueOf(++position));
            at += tokens.isAny(at + 1, "ASC", "DESC") ? 2 : 1;
            at = tokens.is(at, ",") ? at + 1 : tokens.size();
        }
    }

    /** A digest has a space between all tokens, quotes around the names of functions, and dots for lists of values. */
    static String ofDigest(String digest, Syntax syntax) throws SQLException {
        Tokens tokens = Tokens.of(
                ELISION.matcher(digest).replaceAll(list -> list.group().startsWith("(") ? "(?, ?)" : "?, ?"), syntax);
        Functions functions = new Functions(syntax.dialect());
        StringBuilder sql = new StringBuilder();
        for (int at = 0; at < tokens.size(); at++) {
            boolean call = tokens.isName(at)
                    && tokens.is(at + 1, "(")
                    && !tokens.isAny(at - 1, "INTO", "INSERT", "REPLACE")
                    && functions.known(tokens.name(at)) != FunctionKind.UNPROVEN;
            int columns = tokens.isAny(at, "VALUES", "VALUE") && tokens.is(at - 1, ")") && tokens.is(at + 1, "(")
                    ? tokens.entries(tokens.find(tokens.all(), "(")).size()
                    : 0;
            if (columns > 0 && tokens.text(tokens.inside(at + 1)).equals("?, ?")) {
                sql.append("VALUES (?").append(", ?".repeat(columns - 1)).append(") ");
                at = tokens.closer(at + 1);
            } else {
                sql.append(call ? tokens.name(at) : tokens.is(at, "DISTINCTROW") ? "DISTINCT" : tokens.text(at));
                boolean joined = call || tokens.isAny(at, ".", "(") || tokens.isAny(at + 1, ".", ",", ")");
                sql.append(joined ? "" : " ");
            }
        }
        return sql.toString().strip();
    }
}

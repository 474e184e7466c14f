package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.server.guard.CanonicalText;
import io.shardjdbc.internal.server.guard.Denials;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/**
 * A statement without the {@code SET STATEMENT ... FOR} through which MariaDB's drivers pass their limits.
 *
 * @param rows 0 for no limit, and likewise {@code seconds}
 */
record StatementLimits(Tokens statement, long rows, int seconds) {
    static StatementLimits of(Tokens tokens) throws SQLException {
        long rows = 0;
        int seconds = 0;
        TokenCursor in = new TokenCursor(tokens, 0);
        while (in.take("SET", "STATEMENT")) {
            do {
                boolean isTime = in.take("max_statement_time", "=");
                if (!(isTime || in.take("sql_select_limit", "=")) || !tokens.is(in.at(), TokenKind.NUMBER)) {
                    throw Denials.of("SET STATEMENT, except with numbers for max_statement_time and sql_select_limit");
                }
                double value = number(tokens.text(in.next()));
                seconds = isTime ? (int) Math.ceil(value) : seconds;
                rows = isTime ? rows : (long) value;
            } while (in.take(","));
            if (!in.take("FOR") || in.isDone()) {
                throw CanonicalText.syntaxError("expected FOR and a statement");
            }
        }
        Tokens statement = in.at() == 0
                ? tokens
                : new Edits(tokens).replace(in.since(0), "").result();
        return new StatementLimits(statement, rows, seconds);
    }

    static double number(String text) throws SQLException {
        try {
            return Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw ServerError.WRONG_ARGUMENTS.of("Expected a decimal number, not " + text);
        }
    }
}

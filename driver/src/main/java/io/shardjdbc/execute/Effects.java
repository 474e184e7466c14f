package io.shardjdbc.execute;

import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.dialect.query.Functions;
import io.shardjdbc.plan.bind.Schema;
import io.shardjdbc.sql.Expressions;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import io.shardjdbc.transaction.Access;
import java.sql.SQLException;

/** Tells from its tokens whether a statement may lock or write. Whatever is not plainly a query counts as a write. */
final class Effects {
    private Effects() {}

    static Access access(Tokens tokens, Schema schema) throws SQLException {
        if (tokens.is(0, "SHOW")) {
            return Access.PRIMARY;
        }
        if (!tokens.isAny(0, "SELECT", "WITH", "VALUES", "TABLE", "(")) {
            return Access.WRITE;
        }
        Access access = Access.READ;
        for (int at = 0; at < tokens.size() && access != Access.WRITE; at++) {
            Access needed = at(tokens, at, schema);
            access = needed.compareTo(access) > 0 ? needed : access;
        }
        return access;
    }

    private static Access at(Tokens tokens, int at, Schema schema) throws SQLException {
        if ((tokens.is(at, "FOR") && tokens.isAny(at + 1, "UPDATE", "SHARE", "NO", "KEY")) || tokens.are(at, "LOCK", "IN")) {
            return Access.LOCK;
        }
        if ((tokens.isAny(at, "INSERT", "UPDATE", "DELETE", "MERGE") && tokens.isAny(at - 1, "(", ")") && !tokens.is(at + 1, "("))
                || (tokens.is(at, "INTO") && !tokens.is(at + 1, TokenKind.VARIABLE))) {
            return Access.WRITE;
        }
        if (Expressions.isCall(tokens, at)
                && !tokens.are(tokens.after(at + 1), "AS", "(")
                && schema.function(tokens.name(at)) == FunctionKind.UNPROVEN) {
            return Functions.writesNoRow(tokens.name(at)) ? Access.PRIMARY : Access.WRITE;
        }
        return tokens.is(at, TokenKind.VARIABLE) || tokens.are(at, "VALUE", "FOR") ? Access.PRIMARY : Access.READ;
    }
}

package io.shardjdbc.internal.compile;

import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.plan.bind.Schema;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/**
 * Whether a statement may lock or write, told from its tokens. Whatever is not plainly a query counts as a write.
 *
 * @param certain what it is seen to need
 * @param callsUnknown it calls a function that may write, unless a replica hint vouches for it
 * @param releasesAllLocks it calls the function that takes the driver's own lock from its connection too
 */
public record Effects(Access certain, boolean callsUnknown, boolean releasesAllLocks) {
    public static Effects of(Tokens tokens, Schema schema) throws SQLException {
        boolean releases = PresenceDialect.of(tokens.syntax().dialect()).releasesSeat(tokens::hasAnywhere);
        if (!tokens.parsed().mayBeQuery()) {
            return new Effects(
                    tokens.parsed().firstKind() == ParsedStatement.StatementKind.SHOW ? Access.PRIMARY : Access.WRITE,
                    false,
                    releases);
        }
        Access certain = Access.READ;
        boolean callsUnknown = false;
        for (int at = 0; at < tokens.size(); at++) {
            Access needed = ofKeyword(tokens, at);
            if (Expressions.isCall(tokens, at)
                    && !tokens.are(tokens.after(at + 1), "AS", "(")
                    && schema.function(tokens.name(at)) == FunctionKind.UNPROVEN) {
                boolean primary = Functions.needsPrimary(tokens.name(at));
                needed = primary ? Access.PRIMARY : needed;
                callsUnknown |= !primary && !Functions.onlyLooks(tokens.name(at));
            }
            certain = needed.compareTo(certain) > 0 ? needed : certain;
        }
        return new Effects(certain, callsUnknown, releases);
    }

    private static Access ofKeyword(Tokens tokens, int at) {
        if (Tail.locksAt(tokens, at)) {
            return Access.LOCK;
        }
        boolean verb = tokens.isAny(at, "INSERT", "UPDATE", "DELETE", "MERGE") && tokens.isAny(at - 1, "(", ")");
        if ((verb && !tokens.is(at + 1, "(")) || (tokens.is(at, "INTO") && !tokens.is(at + 1, TokenKind.VARIABLE))) {
            return Access.WRITE;
        }
        return tokens.isAny(at, "INTO", ":=") || tokens.are(at, "VALUE", "FOR") ? Access.PRIMARY : Access.READ;
    }

    /** {@code hinted} is where the statement asks for a plain read to go. */
    public Access access(Access hinted) {
        if (callsUnknown && (hinted != Access.REPLICA || certain != Access.READ)) {
            return Access.WRITE;
        }
        return certain == Access.READ ? hinted : certain;
    }
}

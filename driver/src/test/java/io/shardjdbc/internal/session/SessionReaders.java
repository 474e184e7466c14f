package io.shardjdbc.internal.session;

import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.Characteristics;
import io.shardjdbc.internal.sql.session.LeftoverState;
import io.shardjdbc.internal.sql.session.SetItem;
import java.sql.SQLException;

/** Lets the fuzz test read session statements without running them. */
public final class SessionReaders {
    private SessionReaders() {}

    public static void read(Tokens tokens) throws SQLException {
        LeftoverState.of(tokens, index -> null);
        if (tokens.is(0, "SET") && !tokens.is(2, "CHARACTERISTICS")) {
            SetItem.read(tokens);
        } else if (tokens.parsed().firstKind() == ParsedStatement.StatementKind.SESSION) {
            Characteristics.read(new TokenCursor(tokens, tokens.is(0, "SET") ? 5 : 2));
        }
    }
}

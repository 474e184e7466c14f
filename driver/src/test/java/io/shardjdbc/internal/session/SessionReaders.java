package io.shardjdbc.internal.session;

import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/** Lets the fuzz test read session statements without running them. */
public final class SessionReaders {
    private SessionReaders() {}

    public static void read(Tokens tokens) throws SQLException {
        LeftoverState.of(tokens, new Binding[0]);
        if (tokens.is(0, "SET") && !tokens.is(2, "CHARACTERISTICS")) {
            SetItem.parse(tokens);
        } else if (Session.handles(tokens)) {
            Characteristics.parse(tokens, tokens.is(0, "SET") ? 5 : 2);
        }
    }
}

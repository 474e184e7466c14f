package io.shardjdbc.transaction;

import io.shardjdbc.rows.Binding;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;

/** Lets the fuzz test read session statements without running them. */
public final class SessionReaders {
    private SessionReaders() {}

    public static void read(Tokens tokens) throws SQLException {
        Traces.of(tokens, new Binding[0]);
        if (tokens.is(0, "SET") && !tokens.is(2, "CHARACTERISTICS")) {
            Assignment.parse(tokens);
        } else if (Session.handles(tokens)) {
            Characteristics.parse(tokens, tokens.is(0, "SET") ? 5 : 2);
        }
    }
}

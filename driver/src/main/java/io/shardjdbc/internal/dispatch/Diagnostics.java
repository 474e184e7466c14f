package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.ParsedStatement;
import java.sql.SQLException;

/**
 * MySQL's ways of asking about the statement before. That may have run on other connections, or as several, so the
 * default node's answer would be about some other statement.
 */
final class Diagnostics {
    private Diagnostics() {}

    /** @param diagnosable whether the connection that will answer has just run the statement before, and no other */
    static Outcome run(
            Dispatcher dispatcher, PreparedText prepared, Binding[] parameters, Options options, boolean diagnosable)
            throws SQLException {
        if (!diagnosable || prepared.tokens.parsed().kind() == ParsedStatement.Kind.SESSION) {
            throw Errors.refused(
                    "ROW_COUNT(), FOUND_ROWS() and SHOW WARNINGS describe one physical connection's last"
                            + " statement, which here may not be yours. Use Statement.getUpdateCount or getWarnings, or COUNT(*).");
        }
        return dispatcher.run(prepared, parameters, options);
    }
}

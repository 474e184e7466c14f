package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.query.QueryDialect;
import java.sql.SQLException;

/** What the caller wants of a statement: {@code execute}, {@code executeQuery} or {@code executeUpdate}. */
public enum ExpectedResult {
    ANY,
    ROWS,
    COUNT;

    /** Fails, as the nodes' drivers do, if the outcome is of the other kind. */
    public Outcome check(Outcome outcome, QueryDialect dialect) throws SQLException {
        boolean hasRows = outcome.rows() != null;
        if (this == ANY || hasRows == (this == ROWS)) {
            return outcome;
        }
        outcome.close();
        throw dialect.unexpectedResult(hasRows);
    }
}

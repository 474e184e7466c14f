package io.shardjdbc.execute;

import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.query.QueryDialect;
import java.sql.SQLException;

/** What the caller wants of a statement: {@code execute}, {@code executeQuery} or {@code executeUpdate}. */
public enum Expect {
    ANY,
    ROWS,
    COUNT;

    /** Fails, as the nodes' drivers do, if the outcome is of the other kind. MariaDB's lets a count have rows. */
    Outcome check(Outcome outcome, QueryDialect dialect) throws SQLException {
        boolean hasRows = outcome.rows() != null;
        if (this == ANY || hasRows == (this == ROWS)) {
            return outcome;
        }
        outcome.close();
        if (hasRows && dialect.dialect() == Dialect.MARIADB) {
            return Outcome.count(0);
        }
        throw dialect.unexpectedResult(hasRows);
    }
}

package io.shardjdbc.internal.session;

import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/**
 * A point in a transaction to which it can be rolled back. No node hears of it until there is something to undo there.
 *
 * @param id rises with each point of the transaction
 */
record RollbackPoint(
        Transaction transaction,
        int id,
        PointKind kind,
        @Nullable String name,
        Environment environment,
        int preambleSize)
        implements Savepoint {

    enum PointKind {
        /** The application's savepoint. */
        SAVEPOINT,
        /** The start of a statement that must fail as a whole. */
        STATEMENT,
        /** The start of a step whose failure must not fail the transaction. */
        ATTEMPT
    }

    @Override
    public int getSavepointId() throws SQLException {
        if (name != null) {
            throw new SQLException("A named savepoint has no id.", "42809");
        }
        return id;
    }

    @Override
    public String getSavepointName() throws SQLException {
        if (name == null) {
            throw new SQLException("This savepoint has no name.", "42809");
        }
        return name;
    }

    @Override
    public String toString() {
        return name != null ? name : "savepoint " + id;
    }
}

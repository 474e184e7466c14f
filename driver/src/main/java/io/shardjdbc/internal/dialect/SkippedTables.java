package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * MySQL and MariaDB do not let a connection that holds a named lock, as all of the driver's do, wait for the definition of
 * a table that is being changed. SHOW fails, and MariaDB's catalog leaves the table out with only a warning.
 */
public final class SkippedTables {
    private static final int SKIPPED = 1684;
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final int ATTEMPTS = 1000;

    private SkippedTables() {}

    /** Repeats a query until it skips no table. The change may be waiting for this connection, so there is a limit. */
    public static <T> T await(SqlSupplier<T> query) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return query.get();
            } catch (SQLException e) {
                if (e.getErrorCode() != SKIPPED) {
                    throw e;
                } else if (attempt == ATTEMPTS) {
                    throw new SQLTransientException(
                            "A schema change is holding a table. Try again when it has ended. " + e.getMessage(),
                            e.getSQLState(),
                            e);
                }
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** Fails, for {@link #await}, if the statement's query has left out a table. */
    public static void requireNone(Statement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if (warning.getErrorCode() == SKIPPED) {
                throw new SQLException(warning.getMessage(), "HY000", SKIPPED);
            }
        }
    }
}

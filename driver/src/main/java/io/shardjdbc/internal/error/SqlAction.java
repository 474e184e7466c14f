package io.shardjdbc.internal.error;

import java.sql.SQLException;
import org.slf4j.Logger;

/** Work that may fail as JDBC does. */
@FunctionalInterface
public interface SqlAction {
    void run() throws SQLException;

    /** Runs work that may as well fail, and only logs it if it does. */
    static void attempt(SqlAction work, Logger log, String failure) {
        try {
            work.run();
        } catch (SQLException e) {
            log.debug(failure, e);
        }
    }
}

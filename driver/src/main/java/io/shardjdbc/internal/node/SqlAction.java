package io.shardjdbc.internal.node;

import java.sql.SQLException;

/** Work that may fail as JDBC does. */
@FunctionalInterface
public interface SqlAction {
    void run() throws SQLException;
}

package io.shardjdbc.internal.error;

import java.sql.SQLException;
import java.util.Arrays;

/** The states of the driver's own errors. A node's error keeps the state that the node gave it. */
public final class SqlState {
    /** The driver cannot run this correctly. Not {@code 0A000}, on which HikariCP discards the connection. */
    public static final String REFUSED = "0AS00";

    /** No shard for a row, or a forbidden change of state. */
    public static final String CHECK_VIOLATION = "23514";

    public static final String LIMIT_EXCEEDED = "54000";
    public static final String DEADLOCK = "40001";

    /** A deadlock within one server, where that has a state of its own. */
    public static final String LOCK_CYCLE = "40P01";

    public static final String UNKNOWN_OUTCOME = "08007";
    public static final String CONFIGURATION = "F0000";

    private SqlState() {}

    /** Whether the error's state is in one of the classes, which are its first two characters. */
    public static boolean isIn(SQLException error, String... classes) {
        return Arrays.stream(classes).anyMatch(String.valueOf(error.getSQLState())::startsWith);
    }

    /** Whether the error is the driver's objection to a statement or a table, and not a node's failure. */
    public static boolean isRefusal(SQLException error) {
        return isIn(error, REFUSED, CONFIGURATION);
    }
}

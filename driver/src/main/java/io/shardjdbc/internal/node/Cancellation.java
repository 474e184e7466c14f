package io.shardjdbc.internal.node;

import java.sql.SQLException;

/** Asked now and then during a wait for a connection. */
@FunctionalInterface
public interface Cancellation {
    Cancellation NEVER = () -> {};

    /** Throws if the wait should end. */
    void check() throws SQLException;
}

package io.shardjdbc.internal.node;

import java.sql.Connection;
import java.sql.SQLException;

/** Where a {@link Pool} gets its connections. Thread-safe. */
interface ConnectionSource {
    /** Closing the handle gives the connection back. */
    Connection take(Cancellation cancellation) throws SQLException;

    /** The connection that stays the same from one loan to the next. */
    Connection physical(Connection handle) throws SQLException;

    /** Takes the connection back and ends it. */
    void destroy(Connection handle, Connection physical) throws SQLException;

    /** Allows more or fewer connections than configured. */
    void resize(int change);

    /** Drops the idle connections, which probably share the fate of one that was just lost. */
    void distrustIdle();

    /** Whether others use these connections too, and so expect them back as they were. */
    boolean isShared();

    void close() throws SQLException;
}

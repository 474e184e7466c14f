package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Locks by which a server shows which connections of a cluster it has, to any account and with no right. A {@code
 * place} is a short word for the cluster's part of that server.
 */
public interface PresenceDialect {
    static PresenceDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL, MARIADB -> new MySqlPresence();
            case POSTGRESQL -> new PostgresPresence();
            case H2 -> new H2Presence();
        };
    }

    /**
     * One connection's lock. No two are equal, on any server and across restarts.
     *
     * @param connection the server's number for the connection
     * @param origin tells the server and its start apart, where the numbers alone would repeat
     */
    record Seat(String place, long number, long connection, String origin) {}

    Seat take(Connection connection, String place) throws SQLException;

    void leave(Connection connection, String place, Seat seat) throws SQLException;

    /** Whether the connection still has its seat, after code that may have released all of its locks. */
    default boolean holds(Connection connection, Seat seat) throws SQLException {
        return true;
    }

    /** Every seat that is held throughout the call, and perhaps some that come or go meanwhile. */
    Set<Seat> taken(Connection connection, String place) throws SQLException;

    /** Whether the server is seen to wait for that client, rather than to work for it. */
    boolean isIdle(Connection connection, Seat seat) throws SQLException;

    /** Asks the server to end that connection. False if the account may not. */
    boolean end(Connection connection, Seat seat) throws SQLException;

    /** Cancels that connection's statement if it waits for a lock of this one's, where DDL can hold any. */
    default void cancelIfBlocked(Connection connection, Seat seat) throws SQLException {}

    /** Whether {@link #cancelIfBlocked} could be the cause of the error. */
    default boolean isCancellation(SQLException error) {
        return false;
    }

    /** Whether a statement calls the function that releases all of its connection's locks. */
    default boolean releasesSeat(Predicate<String> hasWord) {
        return false;
    }
}

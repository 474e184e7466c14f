package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A server's own list of who waits for whom, and the notices by which processes tell one another which of its
 * transactions are parts of a larger one. A notice gives a key a tag, and ends with the connection that posted it.
 */
public interface LockWaitDialect {
    /** A tag is positive, and has this many bits at most. */
    int TAG_BITS = 48;

    /**
     * A transaction on one server.
     *
     * @param connection the server's number for its connection, or its own name if preparing has detached it
     * @param transaction tells it from the connection's other transactions
     */
    record Party(String connection, String transaction) {}

    /** At least one of the blockers is in the way. There are several only where the server does not say which. */
    record LockWait(Party waiter, List<Party> blockers) {}

    static LockWaitDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL -> MySqlLockWaits.MYSQL;
            case MARIADB -> MySqlLockWaits.MARIADB;
            case POSTGRESQL -> new PostgresLockWaits();
            case H2 -> new H2LockWaits();
        };
    }

    /** Why this account cannot see the waits, and the remedy; null if it can. Does no harm to a transaction. */
    default @Nullable String obstacle(Connection connection) throws SQLException {
        return null;
    }

    /** The waits at a moment during this call; null if the server had only an older list. */
    @Nullable
    List<LockWait> waits(Connection connection) throws SQLException;

    /** Whether the list is a copy of one instant that is renewed some ten times a second, rather than read live. */
    default boolean listsSeldom() {
        return false;
    }

    /** Changes this connection's notices. From then on it is fit for nothing but this interface. */
    void post(Connection connection, Map<Long, Long> withdrawn, Map<Long, Long> added) throws SQLException;

    /** The tags that any connection has posted for these keys. One that is being changed may come out garbled. */
    Map<Long, Long> notices(Connection connection, Set<Long> keys) throws SQLException;

    /** Whether {@link #stop} ends a statement that waits. Otherwise it ends only an idle connection, and its locks. */
    default boolean stopsWaits() {
        return true;
    }

    /** Stops another connection of the same account. */
    void stop(Connection connection, long other) throws SQLException;
}

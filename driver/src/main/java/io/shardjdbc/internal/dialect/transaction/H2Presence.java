package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.H2Locks;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import io.shardjdbc.internal.error.Errors;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** A seat is one of the {@link H2Locks}, named by the place and a random number. */
final class H2Presence implements PresenceDialect {
    @Override
    public Seat take(Connection connection, String place) throws SQLException {
        keepFromReconnecting(connection.unwrap(Connection.class));
        long number = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        H2Locks.take(connection, place + number);
        return Queries.row(connection, "SELECT SESSION_ID()", row -> new Seat(place, number, row.getLong(1), ""));
    }

    /** A new session behind the connection would have no seat. No setting turns that off under AUTO_SERVER. */
    private static void keepFromReconnecting(Connection connection) throws SQLException {
        if (!Connecting.isPhysical(connection)) {
            return;
        }
        try {
            Object session = connection.getClass().getMethod("getSession").invoke(connection);
            if (session.getClass().getSimpleName().equals("SessionRemote")) {
                Field reconnects = session.getClass().getDeclaredField("autoReconnect");
                reconnects.setAccessible(true);
                reconnects.setBoolean(session, false);
            }
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw Errors.configuration("Cannot keep this version of H2 from reconnecting unseen: " + e);
        }
    }

    @Override
    public void leave(Connection connection, String place, Seat seat) throws SQLException {
        H2Locks.release(connection, place + seat.number());
    }

    @Override
    public Set<Seat> taken(Connection connection, String place) throws SQLException {
        return H2Locks.holders(connection).entrySet().stream()
                .filter(lock -> lock.getKey().startsWith(place))
                .map(lock ->
                        new Seat(place, Long.parseLong(lock.getKey().substring(place.length())), lock.getValue(), ""))
                .collect(Collectors.toSet());
    }

    @Override
    public boolean isIdle(Connection connection, Seat seat) throws SQLException {
        return Queries.any(
                connection,
                "SELECT 1 FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = ? AND EXECUTING_STATEMENT IS NULL",
                seat.connection());
    }

    @Override
    public boolean end(Connection connection, Seat seat) throws SQLException {
        Queries.execute(connection, "CALL ABORT_SESSION(" + seat.connection() + ")");
        return true;
    }
}

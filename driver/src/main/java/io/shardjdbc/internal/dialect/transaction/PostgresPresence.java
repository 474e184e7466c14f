package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/** A seat is an advisory lock with two keys: the place's, and a random one. */
final class PostgresPresence implements PresenceDialect {
    @Override
    public Seat take(Connection connection, String place) throws SQLException {
        int number = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
        return Queries.row(
                connection,
                "SELECT pg_backend_pid(), pg_advisory_lock_shared(" + key(place) + ", " + number + ")",
                row -> new Seat(place, number, row.getLong(1), ""));
    }

    @Override
    public void leave(Connection connection, String place, Seat seat) throws SQLException {
        Queries.execute(connection, "SELECT pg_advisory_unlock_shared(" + key(place) + ", " + seat.number() + ")");
    }

    @Override
    public boolean holds(Connection connection, Seat seat) throws SQLException {
        return taken(connection, seat.place()).contains(seat);
    }

    @Override
    public Set<Seat> taken(Connection connection, String place) throws SQLException {
        return new HashSet<>(Queries.list(
                connection,
                "SELECT objid::bigint, pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND classid = "
                        + key(place)
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                row -> new Seat(place, row.getLong(1), row.getLong(2), "")));
    }

    @Override
    public boolean isIdle(Connection connection, Seat seat) throws SQLException {
        return Queries.any(
                connection,
                "SELECT 1 FROM pg_stat_activity WHERE pid = ? AND wait_event_type = 'Client'",
                seat.connection());
    }

    @Override
    public boolean end(Connection connection, Seat seat) throws SQLException {
        try {
            Queries.execute(connection, "SELECT pg_terminate_backend(" + seat.connection() + ")");
            return true;
        } catch (SQLException e) {
            if (!SchemaDialect.of(Dialect.POSTGRESQL).isDenied(e)) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void cancelIfBlocked(Connection connection, Seat seat) throws SQLException {
        Queries.execute(
                connection,
                "SELECT pg_cancel_backend(%s) WHERE pg_backend_pid() = ANY (pg_blocking_pids(%1$s))"
                        .formatted(seat.connection()));
    }

    @Override
    public boolean isCancellation(SQLException error) {
        return "57014".equals(error.getSQLState());
    }

    @Override
    public boolean releasesSeat(Predicate<String> hasWord) {
        return hasWord.test("pg_advisory_unlock_all");
    }

    private static int key(String place) {
        return place.hashCode() & Integer.MAX_VALUE;
    }
}

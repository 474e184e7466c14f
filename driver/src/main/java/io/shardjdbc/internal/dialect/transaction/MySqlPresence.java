package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect.Seat;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Named locks cannot be listed without a right, so a connection takes the lowest free one of a numbered row. */
final class MySqlPresence implements PresenceDialect {
    private static final int TRIED_AT_ONCE = 32;
    private static final int LISTED_AT_ONCE = 1024;
    private static final int NO_SUCH_CONNECTION = 1094;
    private static final int NOT_OWNER = 1095;

    /** The end of a UUID is drawn when the server starts. */
    private static final String ORIGIN = "RIGHT(UUID(), 17)";

    private static final String DIGITS = IntStream.range(0, 32)
            .mapToObj(digit -> "SELECT " + digit + " n")
            .collect(Collectors.joining(" UNION ALL ", "(", ")"));

    @Override
    public Seat take(Connection connection, String place) throws SQLException {
        for (int first = 0; ; first += TRIED_AT_ONCE) {
            // A connection could take its own lock again, as when two clusters borrow it from one pool.
            String cases = IntStream.range(first, first + TRIED_AT_ONCE)
                    .mapToObj(number -> "WHEN IF(IS_FREE_LOCK('%s'), GET_LOCK('%1$s', 0), 0) THEN %s"
                            .formatted(place + number, number))
                    .collect(Collectors.joining(" "));
            Seat seat = Queries.row(
                    connection,
                    "SELECT CASE " + cases + " ELSE -1 END, CONNECTION_ID(), " + ORIGIN,
                    row -> new Seat(place, row.getLong(1), row.getLong(2), row.getString(3)));
            if (seat.number() >= 0) {
                return seat;
            }
        }
    }

    @Override
    public void leave(Connection connection, String place, Seat seat) throws SQLException {
        Queries.value(connection, "SELECT RELEASE_LOCK(?)", place + seat.number());
    }

    @Override
    public boolean holds(Connection connection, Seat seat) throws SQLException {
        return "1"
                .equals(Queries.value(
                        connection, "SELECT IS_USED_LOCK(?) = CONNECTION_ID()", seat.place() + seat.number()));
    }

    /** Looks well past the server's limit of connections, since that may have been lowered. */
    @Override
    public Set<Seat> taken(Connection connection, String place) throws SQLException {
        Map.Entry<Long, String> server = Queries.row(
                connection, "SELECT @@max_connections, " + ORIGIN, row -> Map.entry(row.getLong(1), row.getString(2)));
        Set<Seat> seats = new HashSet<>();
        for (long first = 0; first <= server.getKey() + LISTED_AT_ONCE / 2; first += LISTED_AT_ONCE) {
            String number = first + " + a.n * 32 + b.n";
            Queries.forEach(
                    connection,
                    "SELECT %s, IS_USED_LOCK(CONCAT('%s', %1$s)) FROM %3$s a, %3$s b LIMIT %4$s"
                            .formatted(number, place, DIGITS, LISTED_AT_ONCE),
                    row -> {
                        if (row.getLong(2) != 0) {
                            seats.add(new Seat(place, row.getLong(1), row.getLong(2), server.getValue()));
                        }
                    });
        }
        return seats;
    }

    @Override
    public boolean isIdle(Connection connection, Seat seat) throws SQLException {
        return Queries.any(
                connection,
                "SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = ? AND (COMMAND = 'Sleep' OR STATE IN"
                        + " ('Sending to client', 'Writing to net', 'Receiving from client', 'Reading from net'))",
                seat.connection());
    }

    @Override
    public boolean end(Connection connection, Seat seat) throws SQLException {
        try {
            Queries.execute(connection, "KILL CONNECTION " + seat.connection());
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SUCH_CONNECTION && e.getErrorCode() != NOT_OWNER) {
                throw e;
            }
            return e.getErrorCode() == NO_SUCH_CONNECTION;
        }
    }

    @Override
    public boolean releasesSeat(Predicate<String> hasWord) {
        return hasWord.test("RELEASE_ALL_LOCKS");
    }
}

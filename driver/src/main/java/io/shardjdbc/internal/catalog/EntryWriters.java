package io.shardjdbc.internal.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Presence;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The values of {@link IndexTable#WRITER}, by which an entry that has no row is known to be spare. Thread-safe.
 *
 * <p>An entry that commits with its row has a negative one. One that commits ahead of its row has a positive one, which
 * names the seat of the connection that is to write that row. The row cannot come any more once that seat is gone, or
 * once a {@link RollCall} has stopped the statement. Neither takes a clock.
 */
public final class EntryWriters {
    private static final int MOST_REMEMBERED = 1000;

    private final Catalog catalog;
    private final Cache<Long, Boolean> stopped =
            Caffeine.newBuilder().maximumSize(MOST_REMEMBERED).build();
    private final Map<String, Boolean> deletable = new ConcurrentHashMap<>();

    public EntryWriters(Catalog catalog) {
        this.catalog = catalog;
    }

    public static long withRow() {
        return ThreadLocalRandom.current().nextLong(Long.MIN_VALUE, 0);
    }

    /** {@code drawn} says that the key is an id that was just drawn, and so is known to nobody else. */
    public static long aheadOfRow(Presence rowWriter, boolean drawn) {
        long random = ThreadLocalRandom.current().nextLong(1, Integer.MAX_VALUE);
        return (digest(rowWriter.seat()) << Integer.SIZE) | (random << 1) | (drawn ? 0 : 1);
    }

    /** Whether the entry committed ahead of its row, with values that another client may be asking for too. */
    public static boolean isAheadAndGiven(long writer) {
        return writer > 0 && (writer & 1) == 1;
    }

    /** Seats that share it only make a writer seem to last longer. */
    private static long digest(PresenceDialect.Seat seat) {
        return (seat.number() + ":" + seat.connection() + ":" + seat.origin()).hashCode() & Integer.MAX_VALUE;
    }

    /**
     * Whether the entry's statement can no longer send its row to the node. Its transaction may be open yet.
     *
     * @param own the caller's connection there, which is sending nothing
     */
    public boolean hasEnded(long writer, Node node, @Nullable Presence own) throws SQLException {
        if (writer <= 0 || stopped.getIfPresent(writer) != null) {
            return true;
        }
        PresenceDialect dialect = PresenceDialect.of(catalog.layout().dialect());
        String place = catalog.attendance().place(node.server());
        return node.withControlRetrying(connection -> dialect.taken(connection, place)).stream()
                .noneMatch(
                        seat -> digest(seat) == writer >>> Integer.SIZE && !(own != null && seat.equals(own.seat())));
    }

    /** Makes {@link #hasEnded} true. The caller's own statement may then have to start again, as any on the table does. */
    public void stop(long writer, Table table, Cancellation cancellation) throws SQLException {
        new Locks(catalog, Databases.committed(catalog.layout()), true, cancellation)
                .rollCall(List.of(table.name()), true, false);
        stopped.put(writer, true);
    }

    /** Whether the account could take back an entry whose row has failed. Asks once for each index table. */
    public boolean mayWithdrawFrom(Shard part) throws SQLException {
        return Each.computeIfAbsent(deletable, part.name(), name -> {
            String sql = "DELETE FROM " + part.qualifiedName() + " WHERE 1 = 0 AND " + IndexTable.WRITER + " = 0";
            try {
                part.node().withHelper(connection -> Queries.update(connection, sql));
                return true;
            } catch (SQLException e) {
                if (!catalog.layout().ddl().isDenied(e)) {
                    throw e;
                }
                return false;
            }
        });
    }
}

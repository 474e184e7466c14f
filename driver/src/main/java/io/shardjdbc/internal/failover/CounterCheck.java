package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

/**
 * Tells whether a table's counter or sequence has gone back. A counter is never below a row or a drawn id. A sequence may be,
 * since the user can set it back and give rows ids that it does not follow.
 */
public record CounterCheck(Databases databases, Table table, Identity identity) {
    /** Rows further ahead are no sign that ids were drawn and lost. */
    private static final int NEXT_IDS = 16;

    /** A loss of more ids leaves proof of another kind. */
    private static final int MOST_SKIPPED = 10_000;

    /** Ids are skipped on mere suspicion only where a hundred times as many are left. */
    private static final long ROOM_TO_SKIP = 100L * MOST_SKIPPED;

    /** The last id that it has given; empty if none. */
    public OptionalLong last() throws SQLException {
        Node node = identity.node();
        String sequence = identity.sequence();
        if (sequence == null) {
            CounterTable counters = new Counters(databases.layout()).on(node);
            return node.withControl(connection -> counters.last(connection, table.name()));
        }
        FailoverDialect dialect = FailoverDialect.of(databases.layout().dialect());
        return dialect == null
                ? OptionalLong.empty()
                : node.withControl(connection -> dialect.lastValue(connection, sequence));
    }

    /**
     * @param drawn an id that it is known to have given; 0 if none
     * @param restored the node's tables have been made anew, as from a dump
     */
    boolean wentBack(long drawn, boolean restored) throws SQLException {
        if (step() <= 0) {
            return false;
        }
        boolean isCounter = identity.sequence() == null;
        OptionalLong last = position(drawn);
        if (isCounter && last.orElse(0) < drawn) {
            return true;
        }
        // Whoever has drawn those ids since has advanced the counter, perhaps on another node that it has gone to.
        return last.isPresent()
                && (isCounter || restored || last.getAsLong() < drawn)
                && highestRow(last.getAsLong(), NEXT_IDS) > last.getAsLong()
                && position(drawn).equals(last)
                && new Counters(databases.layout()).nodeOf(table.name(), databases.records()) == identity.node();
    }

    /** Draws the ids that a sequence may have given already. That does no harm if it has not, and needs no further right. */
    void skipDoubtfulIds(long drawn) throws SQLException {
        String sequence = identity.sequence();
        OptionalLong position = sequence == null || step() <= 0 ? OptionalLong.empty() : position(drawn);
        if (sequence == null || position.isEmpty()) {
            return;
        }
        long last = position.getAsLong();
        long inRows = highestRow(last, NEXT_IDS) > last ? highestRow(last, MOST_SKIPPED) : last;
        long gap = Math.max(inRows, drawn - last > MOST_SKIPPED ? last : drawn) - last;
        int count = (int) ((gap + step() - 1) / step());
        if (count > 0) {
            skip(sequence, count);
        }
    }

    /** Skips the ids that a former primary may have given last, to a process that did not live to tell. */
    void skipUnseenIds() throws SQLException {
        long bytes = identity.column().type().length();
        if (step() <= 0 || identity.column().type().kind() != ColumnType.Kind.INTEGER || bytes < Integer.BYTES) {
            return;
        }
        long last = last().orElse(0);
        long largest = bytes < Long.BYTES ? Integer.MAX_VALUE : Long.MAX_VALUE;
        if ((largest - Math.max(last, 0)) / step() < ROOM_TO_SKIP) {
            return;
        }
        String sequence = identity.sequence();
        Layout layout = databases.layout();
        if (sequence == null) {
            new Counters(layout)
                    .change(
                            identity.node(),
                            (counters, connection) -> counters.raise(connection, table.name(), last + MOST_SKIPPED));
            return;
        }
        FailoverDialect dialect = Objects.requireNonNull(FailoverDialect.of(layout.dialect()));
        if (identity.node().withControl(connection -> dialect.hasValuesLeft(connection, sequence, ROOM_TO_SKIP))) {
            skip(sequence, MOST_SKIPPED);
        }
    }

    private void skip(String sequence, int count) throws SQLException {
        IdDialect ids = IdDialect.of(databases.layout().dialect());
        identity.node().withControl(connection -> ids.next(connection, sequence, count));
    }

    /** 0 if the table's ids come from elsewhere. */
    private long step() {
        TableShape.IdCounter counter =
                table.shape().fields().get(identity.column().position()).counter();
        return counter == null || table.config().autoId() != null ? 0 : counter.increment();
    }

    /** As {@link #last}. A sequence that is known to have given ids, and says that it has not, is just before its next. */
    private OptionalLong position(long drawn) throws SQLException {
        OptionalLong last = last();
        String sequence = identity.sequence();
        FailoverDialect dialect = FailoverDialect.of(databases.layout().dialect());
        return last.isPresent() || drawn == 0 || sequence == null || dialect == null
                ? last
                : identity.node().withControl(connection -> dialect.beforeNextValue(connection, sequence));
    }

    /** The highest id of a row among so many after {@code id}; that itself if there is none. */
    private long highestRow(long id, int among) throws SQLException {
        String column = databases.layout().syntax().quote(identity.column().name());
        long highest = id;
        for (Shard shard : databases.withRows(table.layout())) {
            String sql = "SELECT MAX(%s) FROM %s WHERE %1$s > ? AND %1$s <= ?".formatted(column, shard.qualifiedName());
            List<Long> found = shard.node()
                    .withControl(connection -> Queries.list(
                            connection, sql, row -> row.getObject(1) == null ? id : row.getLong(1), id, id + among));
            highest = Math.max(highest, found.get(0));
        }
        return highest;
    }
}

package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.bulk.CounterDialect;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import java.math.BigInteger;
import java.sql.SQLException;

/** Lets the counter that will number a table's rows go on from where the present one stands. */
record CounterHandover(BulkConnections bulk) {
    private static final BigInteger LAST_CENTRAL_ID = BigInteger.valueOf(Long.MAX_VALUE);

    /** Call under the fence. It does no harm if the switch is then given up. */
    void carry(RowCopier table) throws SQLException {
        Table from = table.move.from;
        Table to = table.move.to;
        Identity before = from.identity();
        Identity after = to.identity();
        boolean central = to.layout().hasCentralIds();
        CounterDialect dialect = new CounterDialect(bulk.dialect());
        if (before == null
                || after == null
                || to.config().autoId() != null
                || dialect.modelCountsForAll()
                || (central && from.layout().hasCentralIds())
                || (after.sequence() != null && after.sequence().equals(before.sequence()))) {
            return;
        }
        BigInteger next = IdCounters.next(bulk, from);
        if (!central) {
            Shard whole = table.shards.tableOf(to.shard(0));
            dialect.advance(
                    bulk.connection(whole.node()),
                    whole.name(),
                    whole.qualifiedName(),
                    bulk.shape(whole),
                    after.column().name(),
                    next);
        } else if (after.sequence() == null) {
            long last = next.subtract(BigInteger.ONE).min(LAST_CENTRAL_ID).longValue();
            new Counters(bulk.layout())
                    .change(after.node(), (counters, connection) -> counters.start(connection, to.name(), last));
        } else {
            // On H2 it is the driver's own, which is otherwise made at the first draw.
            bulk.execute(after.node(), "CREATE SEQUENCE IF NOT EXISTS " + after.sequence());
            bulk.execute(after.node(), "ALTER SEQUENCE " + after.sequence() + " RESTART WITH " + next);
        }
    }

    /** After the switch: a table that now numbers its own rows must not keep a node from leaving. */
    void dropUnused(TableLayout table) throws SQLException {
        Counters counters = new Counters(bulk.layout());
        if (!counters.numbers(table)) {
            counters.remove(bulk.databases(), table.name());
        }
    }
}

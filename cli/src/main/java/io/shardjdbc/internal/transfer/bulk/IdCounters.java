package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.bulk.CounterDialect;
import io.shardjdbc.internal.dialect.ids.IdDialect;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.node.Node;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries the position of a table's AUTO_INCREMENT, serial or identity column along with its rows. */
public final class IdCounters {
    private static final BigInteger LAST_CENTRAL_ID = BigInteger.valueOf(Long.MAX_VALUE);

    private IdCounters() {}

    /** Returns the id that a logical table would give next, or 0 if it generates none. It may use that id up. */
    public static BigInteger next(BulkConnections bulk, Table table) throws SQLException {
        CounterDialect own = new CounterDialect(bulk.dialect());
        Identity identity = table.identity();
        boolean central = table.layout().hasCentralIds();
        if (identity == null) {
            return BigInteger.ZERO;
        } else if (!central || own.modelCountsForAll()) {
            Shard shard = central ? table.model() : table.shard(0);
            return own.next(bulk.connection(shard.node()), shard.name(), bulk.shape(shard));
        }
        // The shards' own counters tell of the ids that the shared one has not seen, or cannot hold.
        BigInteger next = BigInteger.valueOf(lastShared(bulk, table.name(), identity.sequence()))
                .add(BigInteger.ONE);
        TableShape shape = bulk.shape(table.model());
        for (Shard shard : own.followsRows() ? bulk.shards(table.layout()) : List.of(table.model())) {
            next = next.max(own.next(bulk.connection(shard.node()), shard.name(), shape));
        }
        return next;
    }

    private static long lastShared(BulkConnections bulk, String table, @Nullable String sequence) throws SQLException {
        Node defaultNode = bulk.layout().defaultNode();
        if (sequence == null) {
            return new Counters(bulk.layout()).last(table, bulk.records()).orElse(0);
        }
        IdDialect ids = IdDialect.of(bulk.dialect());
        try {
            return ids.next(bulk.connection(defaultNode), sequence, 1)[0] - 1;
        } catch (SQLException e) {
            if (!ids.isMissingSequence(e)) {
                throw e;
            }
            return 0;
        }
    }

    /** The last id of each MyCat sequence that has been drawn from. */
    public static Map<String, Long> named(BulkConnections bulk) throws SQLException {
        Node node = bulk.layout().defaultNode();
        return bulk.layout().has(Feature.AUTO_INCREMENT)
                ? new Counters(bulk.layout()).on(node).named(bulk.connection(node))
                : Map.of();
    }

    public static void advanceNamed(BulkConnections bulk, Map<String, Long> lastIds) throws SQLException {
        Node node = bulk.layout().defaultNode();
        for (Map.Entry<String, Long> last : lastIds.entrySet()) {
            new Counters(bulk.layout()).on(node).start(bulk.connection(node), last.getKey(), last.getValue());
        }
    }

    /** Makes the table's next id at least {@code next}, and higher than that of any row. */
    public static void advance(BulkConnections bulk, Catalog catalog, Table table, BigInteger next)
            throws SQLException {
        Identity identity = table.identity();
        if (identity == null || table.config().autoId() != null) {
            return;
        }
        Ids ids = new Ids(catalog, bulk.nodes());
        if (table.layout().hasCentralIds()) {
            ids.moveAboveRows(table);
            if (next.signum() > 0 && identity.sequence() == null) {
                ids.restart(table, next.min(LAST_CENTRAL_ID).longValue());
            } else if (next.signum() > 0) {
                // On H2 it is the driver's own, which is otherwise made at the first draw.
                bulk.execute(bulk.layout().defaultNode(), "CREATE SEQUENCE IF NOT EXISTS " + identity.sequence());
                bulk.execute(
                        bulk.layout().defaultNode(), "ALTER SEQUENCE " + identity.sequence() + " RESTART WITH " + next);
                ids.moveAboveRows(table);
            }
        } else {
            Shard shard = table.shard(0);
            new CounterDialect(bulk.dialect())
                    .advance(
                            bulk.connection(shard.node()),
                            shard.name(),
                            shard.qualifiedName(),
                            bulk.shape(shard),
                            identity.column().name(),
                            next);
        }
    }
}

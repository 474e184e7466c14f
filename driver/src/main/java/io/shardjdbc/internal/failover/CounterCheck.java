package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Counters;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.OptionalLong;

/** Tells whether a table's counter or sequence has gone back. */
public record CounterCheck(Databases databases, Table table, Identity identity) {
    /** Rows further ahead may have been given their ids by the user, which a sequence does not follow. */
    private static final int NEXT_IDS = 16;

    /** The last id that it has given; empty if none. */
    public OptionalLong last() throws SQLException {
        Node node = identity.node();
        String sequence = identity.sequence();
        if (sequence == null) {
            CounterTable counters = new CounterTable(databases.layout().syntax().quote(node.database()));
            return node.withControl(connection -> counters.last(connection, table.name()));
        }
        FailoverDialect dialect = FailoverDialect.of(databases.layout().dialect());
        return dialect == null
                ? OptionalLong.empty()
                : node.withControl(connection -> dialect.lastValue(connection, sequence));
    }

    /**
     * @param drawn an id that it is known to have given; 0 if none
     * @param replaced the node's database is not the one that gave it. Otherwise the user may have set a sequence back.
     */
    boolean wentBack(long drawn, boolean replaced) throws SQLException {
        TableShape.IdCounter counter =
                table.shape().fields().get(identity.column().position()).counter();
        if (counter == null || counter.increment() < 0 || table.config().autoId() != null) {
            return false;
        }
        OptionalLong last = last();
        if (drawn > 0 && last.orElse(0) < drawn && (replaced || identity.sequence() == null)) {
            return true;
        }
        // Whoever has drawn those ids since has advanced the counter, perhaps on another node that it has gone to.
        return last.isPresent()
                && hasRowsJustAfter(last.getAsLong())
                && last().equals(last)
                && new Counters(databases.layout()).nodeOf(table.name(), databases.records()) == identity.node();
    }

    private boolean hasRowsJustAfter(long id) throws SQLException {
        String column = databases.layout().syntax().quote(identity.column().name());
        return Each.any(databases.withRows(table.layout()), shard -> {
            String sql = "SELECT 1 FROM %s WHERE %s > ? AND %2$s <= ? LIMIT 1".formatted(shard.qualifiedName(), column);
            return shard.node().withControl(connection -> Queries.any(connection, sql, id, id + NEXT_IDS));
        });
    }
}

package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.rights.RightsDialect;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A counter on each node, which only one of two transactions that overlap there can advance. It is a row in the table of
 * {@link Decisions}, where every account that commits on several nodes may write.
 */
public record Tickets(Transactions transactions) {
    private static final String ID = "'ticket'";

    /** The counter as the connection's snapshot has it; null before its first use. */
    public @Nullable Long read(Node node, Connection connection) throws SQLException {
        String value = Queries.value(connection, "SELECT decided_at FROM " + table(node) + " WHERE id = " + ID);
        return value == null ? null : Long.valueOf(value);
    }

    /** Advances the counter from what was read, and fails with 40001 if another has done so first. */
    public void take(Node node, Connection connection, @Nullable Long read) throws SQLException {
        String sql = read == null
                ? "INSERT INTO " + table(node) + " (id, state, nodes, xid, decided_at) VALUES (" + ID
                        + ", 'T', '', '', 1)"
                : "UPDATE " + table(node) + " SET decided_at = " + (read + 1) + " WHERE id = " + ID
                        + " AND decided_at = " + read;
        Dialect dialect = transactions.nodes.dialect();
        try {
            if (Queries.update(connection, sql) == 0) {
                throw overlapped(node);
            }
        } catch (SQLException e) {
            if (RightsDialect.of(dialect).isForLackOfRight(e)) {
                throw Errors.refused("A SERIALIZABLE transaction that spans nodes takes its turn by writing to"
                        + " shard_decision, which this account may not do on node " + node
                        + ". Grant it INSERT and UPDATE on that table, or use REPEATABLE READ.");
            }
            throw SqlState.isIn(e, "40") || new QueryDialect(dialect).isDuplicateKey(e) ? overlapped(node) : e;
        }
    }

    private SQLException overlapped(Node node) {
        return SessionError.DEADLOCK.on(
                transactions.nodes.dialect(),
                "Could not serialize: another SERIALIZABLE transaction that spans nodes has committed on node " + node
                        + " since this one began there. It was rolled back; try it again.");
    }

    private String table(Node node) throws SQLException {
        return transactions.decisions.createTable(node);
    }
}

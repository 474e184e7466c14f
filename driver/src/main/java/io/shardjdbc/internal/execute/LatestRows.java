package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.commit.HalfCommits;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;

/**
 * Reads, with no lock, the rows that a lock would find. On MySQL that is not what the transaction reads: its locks see
 * past its snapshot, and a read of the driver's own would also take that snapshot too early. A helper reads there.
 */
public record LatestRows(StatementRun run) {
    public boolean needHelper() throws SQLException {
        return !run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                && run.session.inTransaction()
                && run.session.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED;
    }

    /** Whether they may lack the transaction's own writes, which it must then read as well. */
    public boolean lackOwnWrites() throws SQLException {
        return needHelper() && run.session.firstWritten() != null;
    }

    /** Waits until the commits that are decided by now can be read on these nodes. */
    public void awaitCommits(Collection<Node> nodes) throws SQLException {
        try {
            halfCommits().awaitVisible(nodes);
        } catch (SQLException e) {
            throw SqlState.DEADLOCK.equals(e.getSQLState()) && run.session.inTransaction() ? run.session.doom(e) : e;
        }
    }

    /** Whether a commit may be on its way to the node. */
    public boolean mayLackCommitsOn(Node node) throws SQLException {
        return halfCommits().mayBeOn(node);
    }

    private HalfCommits halfCommits() {
        return new HalfCommits(run.cluster.transactions(), run.session::checkCancelled, LatestRows::stuck);
    }

    private static SQLException stuck(Node node) {
        return Errors.deadlock("Another transaction's commit has not yet reached node " + node
                + ", and this statement depends on what it wrote. Try it again.");
    }

    public <T> T on(Node node, SqlFunction<Lease, T> read) throws SQLException {
        if (needHelper()) {
            return run.session.withHelper(node, read);
        }
        try (Lease lease = run.session.lease(node, Access.PRIMARY)) {
            return read.apply(lease);
        }
    }
}

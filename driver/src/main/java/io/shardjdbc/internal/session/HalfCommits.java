package io.shardjdbc.internal.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Decisions.Verdict;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Waits for commits that have happened on one node and not yet on another. Whoever was waiting for such a commit's lock
 * wakes in exactly that gap, and on PostgreSQL and H2 not even a locking read then finds the rows that it inserted.
 */
record HalfCommits(SessionState session) {
    private static final Duration PATIENCE = Duration.ofSeconds(8);
    private static final long POLL_MILLIS = 2;
    private static final int POLLS_PER_VERDICT = 100;

    void await(Collection<Node> nodes) throws SQLException {
        Transactions cluster = session.cluster;
        if (cluster.nodes.all().size() > 1 && cluster.twoPhase.hidesPreparedInserts()) {
            cluster.parallel.all(List.copyOf(nodes), this::await);
        }
    }

    private void await(Node node) throws SQLException {
        Transactions cluster = session.cluster;
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Set<TransactionId> left = cluster.recovery.preparedOn(node);
        for (int poll = 1; !left.isEmpty(); poll++) {
            session.watch.check();
            if (System.nanoTime() - deadline > 0 || !Recovery.pause(POLL_MILLIS)) {
                throw giveUp(node);
            }
            if (poll % POLLS_PER_VERDICT == 0) {
                for (TransactionId id : List.copyOf(left)) {
                    // One that is undecided has freed no lock, and may wait for its transaction manager for hours.
                    if (cluster.decisions.verdict(id, 1) != Verdict.COMMIT) {
                        left.remove(id);
                    }
                }
            }
            left.retainAll(cluster.recovery.preparedOn(node));
        }
    }

    private SQLException giveUp(Node node) {
        SQLException e = Errors.deadlock("Another transaction's commit has not yet reached node " + node
                + ", and this one depends on what it wrote. It was rolled back; try it again.");
        Transaction transaction = session.transaction;
        if (transaction != null) {
            transaction.fail(Transaction.Failure.ROLLED_BACK, e);
        }
        return e;
    }
}

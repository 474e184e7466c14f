package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.Decisions.Verdict;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Waits for commits that have happened on one node and not yet on another. Whoever was waiting for such a commit's lock
 * wakes in exactly that gap, and on PostgreSQL and H2 not even a locking read then finds the rows that it inserted.
 */
public record HalfCommits(Transactions transactions, Cancellation cancellation, Function<Node, SQLException> giveUp) {
    private static final Duration PATIENCE = Duration.ofSeconds(8);
    private static final Duration POLL = Duration.ofMillis(2);
    private static final int POLLS_PER_VERDICT = 100;

    public void await(Collection<Node> nodes) throws SQLException {

        if (transactions.twoPhase.hidesPreparedInserts()) {
            awaitVisible(nodes);
        }
    }

    /** For the sake of a read that takes no lock, from which every database hides a prepared branch. */
    public void awaitVisible(Collection<Node> nodes) throws SQLException {
        if (transactions.nodes.all().size() > 1) {
            transactions.parallel.all(List.copyOf(nodes), this::await);
        }
    }

    /** Whether a branch may be prepared on the node. An account that may not list them cannot tell. */
    public boolean mayBeOn(Node node) throws SQLException {
        try {
            return transactions.nodes.all().size() > 1
                    && !transactions.recovery.preparedOn(node).isEmpty();
        } catch (SQLException e) {
            if (!SchemaDialect.of(transactions.nodes.dialect()).isDenied(e)) {
                throw e;
            }
            return true;
        }
    }

    private void await(Node node) throws SQLException {

        Deadline deadline = transactions.nodes.ticker().after(PATIENCE);
        Set<TransactionId> left = transactions.recovery.preparedOn(node);
        for (int poll = 1; !left.isEmpty(); poll++) {
            cancellation.check();
            if (!deadline.pause(POLL)) {
                throw giveUp.apply(node);
            }
            if (poll % POLLS_PER_VERDICT == 0) {
                for (TransactionId id : List.copyOf(left)) {
                    // One that is undecided has freed no lock, and may wait for its transaction manager for hours.
                    if (transactions.decisions.verdict(id, 1) != Verdict.COMMIT) {
                        left.remove(id);
                    }
                }
            }
            left.retainAll(transactions.recovery.preparedOn(node));
        }
    }
}

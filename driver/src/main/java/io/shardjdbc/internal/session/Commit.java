package io.shardjdbc.internal.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.session.CommitObserver.Ending;
import java.sql.SQLException;
import java.util.List;

/**
 * Commits one transaction in the cheapest way that is safe. Only branches that wrote count. The others end after them,
 * so that the rows they have locked stay as they were read until the writes are in.
 */
final class Commit {
    private final Transaction transaction;
    private final Transactions cluster;
    private Ending ending = Ending.ROLLED_BACK;

    Commit(Transaction transaction) {
        this.transaction = transaction;
        this.cluster = transaction.cluster;
    }

    /** The transaction is over when this returns or throws. */
    void run() throws SQLException {
        try {
            transaction.requireCommittable();
            commit(transaction.writers());
        } finally {
            transaction.complete(ending);
        }
    }

    private void commit(List<Branch> writers) throws SQLException {
        boolean twoPhase = writers.size() > 1 && cluster.atomic;
        if (twoPhase || (!writers.isEmpty() && isAwaited())) {
            TwoPhaseCommit commit = new TwoPhaseCommit(transaction, writers);
            try {
                commit.run();
            } finally {
                ending = commit.ending();
            }
            return;
        }
        transaction.tellObservers();
        try {
            inTurn(writers);
            ending = Ending.COMMITTED;
        } catch (SQLException e) {
            ending = endingOf(e);
            throw e;
        }
    }

    private boolean isAwaited() {
        return !transaction.observers.isEmpty()
                && transaction.observers.stream().anyMatch(CommitObserver::needsDecision);
    }

    /** Commits each branch by itself, and stops at the first that fails. */
    static void inTurn(List<Branch> writers) throws SQLException {
        for (int i = 0; i < writers.size(); i++) {
            try {
                writers.get(i).commit();
            } catch (SQLException e) {
                if (i > 0) {
                    throw partial(writers.subList(0, i), writers.get(i), e);
                }
                if (!writers.get(i).isConnected()) {
                    throw Errors.unknownOutcome("The commit may or may not have happened. " + e.getMessage(), e);
                }
                throw e;
            }
        }
    }

    /** What an error of {@link #inTurn} says of the transaction. */
    static Ending endingOf(SQLException e) {
        return SqlState.UNKNOWN_OUTCOME.equals(e.getSQLState()) ? Ending.UNKNOWN : Ending.ROLLED_BACK;
    }

    private static SQLException partial(List<Branch> committed, Branch failed, SQLException e) {
        return Errors.unknownOutcome(
                "The transaction committed on %s and then failed on node %s, as commit: per-node allows. %s"
                        .formatted(committed.stream().map(Branch::node).toList(), failed.node(), e.getMessage()),
                e);
    }
}

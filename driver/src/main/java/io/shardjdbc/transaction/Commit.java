package io.shardjdbc.transaction;

import io.shardjdbc.error.Errors;
import io.shardjdbc.error.SqlState;
import io.shardjdbc.transaction.CommitHook.Outcome;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Commits one transaction in the cheapest way that is safe. Only branches that wrote count. The others end after them,
 * so that the rows they have locked stay as they were read until the writes are in.
 */
final class Commit {
    private final Transaction transaction;
    private final Transactions cluster;
    private Outcome outcome = Outcome.ROLLED_BACK;

    Commit(Transaction transaction) {
        this.transaction = transaction;
        this.cluster = transaction.cluster;
    }

    /** The transaction is over when this returns or throws. */
    void run() throws SQLException {
        try {
            for (Branch branch : transaction.branches) {
                branch.slot.spill();
            }
            transaction.requireHealthy(true);
            commit(writers(transaction));
        } finally {
            boolean committed = outcome == Outcome.COMMITTED;
            cluster.parallel.each(transaction.openBranches(), branch -> branch.end(committed && !branch.wrote()));
            transaction.complete(outcome);
        }
    }

    static List<Branch> writers(Transaction transaction) {
        List<Branch> writers = new ArrayList<>(transaction.branches.size());
        for (Branch branch : transaction.branches) {
            if (branch.wrote()) {
                writers.add(branch);
            }
        }
        return writers;
    }

    private void commit(List<Branch> writers) throws SQLException {
        boolean twoPhase = writers.size() > 1 && cluster.atomic;
        if (twoPhase || (!writers.isEmpty() && !transaction.hooks.isEmpty())) {
            TwoPhaseCommit commit = new TwoPhaseCommit(transaction, writers);
            try {
                commit.run();
            } finally {
                outcome = commit.outcome();
            }
            return;
        }
        try {
            inTurn(writers);
            outcome = Outcome.COMMITTED;
        } catch (SQLException e) {
            outcome = outcomeOf(e);
            throw e;
        }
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
    static Outcome outcomeOf(SQLException e) {
        return SqlState.UNKNOWN_OUTCOME.equals(e.getSQLState()) ? Outcome.IN_DOUBT : Outcome.ROLLED_BACK;
    }

    private static SQLException partial(List<Branch> committed, Branch failed, SQLException e) {
        return Errors.unknownOutcome(
                "The transaction committed on %s and then failed on node %s, as commit: per-node allows. %s"
                        .formatted(committed.stream().map(Branch::node).toList(), failed.node(), e.getMessage()),
                e);
    }
}

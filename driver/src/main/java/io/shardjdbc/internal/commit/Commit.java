package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.List;

/**
 * Commits one transaction in the cheapest way that is safe. Only branches that wrote count. The others end after them,
 * so that the rows they have locked stay as they were read until the writes are in.
 */
public final class Commit {
    private final Committable transaction;
    private final Transactions transactions;
    private Ending ending = Ending.ROLLED_BACK;

    public Commit(Transactions transactions, Committable transaction) {
        this.transaction = transaction;
        this.transactions = transactions;
    }

    /** The transaction is over when this returns or throws. */
    public void run() throws SQLException {
        try {
            transaction.requireCommittable();
            commit(transaction.writers());
        } finally {
            transaction.complete(ending);
        }
    }

    private void commit(List<Participant> writers) throws SQLException {
        boolean needsDecision =
                (writers.size() > 1 && transactions.atomic) || (!writers.isEmpty() && transaction.isAwaited());
        if (needsDecision && transactions.atomic) {
            TwoPhaseCommit commit = new TwoPhaseCommit(transactions, transaction, writers);
            try {
                commit.run();
            } finally {
                ending = commit.ending();
            }
            return;
        }
        if (needsDecision) {
            // Each writer decides for itself. The rows serve only to tell others that the commit is under way.
            for (Participant writer : writers) {
                TwoPhaseCommit.insertDecision(
                        transactions, writer, transactions.newId(writer.node()), List.of(), transactions.pipeline());
            }
        }
        if (Each.any(writers, writer -> transaction.movedFrom(writer.node()) != TableBits.NONE)) {
            CommitShares shares = new CommitShares(transactions, transaction, writers);
            transactions.parallel.all(writers, shares::add);
        }
        transaction.tellObservers();
        try {
            inTurn(writers);
            ending = Ending.COMMITTED;
        } catch (SQLException e) {
            ending = SqlState.UNKNOWN_OUTCOME.equals(e.getSQLState()) ? Ending.UNKNOWN : Ending.ROLLED_BACK;
            throw e;
        }
    }

    /** Commits each branch by itself, and stops at the first that fails. */
    private static void inTurn(List<Participant> writers) throws SQLException {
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

    private static SQLException partial(List<Participant> committed, Participant failed, SQLException e) {
        return Errors.unknownOutcome(
                "The transaction committed on %s and then failed on node %s, as commit: per-node allows. %s"
                        .formatted(committed.stream().map(Participant::node).toList(), failed.node(), e.getMessage()),
                e);
    }
}

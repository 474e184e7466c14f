package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.commit.Decisions.Verdict;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Deadline;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Commits on several nodes or on none, with no coordinator's log. One branch, the decider, inserts a row in {@link
 * Decisions}; the others prepare; the decider commits its work and that row together; the others follow. Whatever is
 * cut short after the first prepare, {@link Recovery} in any process completes by that row.
 */
final class TwoPhaseCommit {
    private static final int VERDICT_WAIT_SECONDS = 2;

    /** Well within the time for which a committed row is kept, so that its absence still proves a rollback. */
    private static final Duration ABSENCE_PROVES =
            Decisions.KEPT.multipliedBy(2).dividedBy(3);

    private final Committable transaction;
    private final Transactions transactions;
    private final List<Participant> followers;
    private Ending ending = Ending.ROLLED_BACK;

    TwoPhaseCommit(Transactions transactions, Committable transaction, List<Participant> writers) {
        this.transaction = transaction;
        this.transactions = transactions;
        this.followers = new ArrayList<>(writers);
    }

    /** Meaningful once {@link #run} has returned or thrown. */
    Ending ending() {
        return ending;
    }

    void run() throws SQLException {

        TransactionId id = chooseId();
        Participant decider = transaction.branchOn(id.decider());
        followers.remove(decider);
        requirePrepare(transactions, followers);
        Deadline rowIsKept = transactions.nodes.ticker().after(ABSENCE_PROVES);
        insertDecision(transactions, decider, id, followers);
        transaction.tellObservers();
        SQLException unprepared = transactions.parallel.each(followers, branch -> branch.prepare(id));
        if (unprepared != null) {
            transactions.deciders.forget();
            decider.end(false);
            finish(transactions, followers, id, false);
            throw rolledBack(unprepared);
        }
        ending = Ending.UNKNOWN;
        // Recovery rolls back a prepared branch that has no decision, so no follower may commit before this has.
        commitDecision(decider, id, rowIsKept);
        ending = finish(transactions, followers, id, true) ? Ending.COMMITTED : Ending.UNKNOWN;
    }

    private TransactionId chooseId() throws SQLException {
        TransactionId named = transaction.id();
        // Branches that began under an id must prepare under it, but a lone writer can decide for itself.
        if (named != null && followers.size() > 1) {
            return named;
        }
        return transactions.newId(transactions.deciders.choose(followers));
    }

    static void requirePrepare(Transactions transactions, List<Participant> branches) throws SQLException {
        for (Participant branch : branches) {
            if (!branch.canPrepare()) {
                throw Errors.refused("A read-only transaction wrote to several nodes, which it cannot commit"
                        + " atomically, so it was rolled back. Do not mark it read-only.");
            }
            transactions.requirePrepare(branch);
        }
    }

    static void insertDecision(
            Transactions transactions, Participant decider, TransactionId id, List<Participant> participants)
            throws SQLException {
        transactions.decisions.createTable(id.decider());
        transactions.recovery.keepRunning();
        try {
            decider.beforeDecision();
            transactions.decisions.insert(decider.connection(), id, participants, "");
        } catch (SQLException e) {
            throw rolledBack(decider.broken(e));
        }
    }

    private void commitDecision(Participant decider, TransactionId id, Deadline rowIsKept) throws SQLException {
        try {
            decider.commit();
            if (!followers.isEmpty()) {
                transactions.twoPhase.flush(decider.connection());
            }
        } catch (SQLException e) {
            Verdict verdict = ask(id, e);
            boolean rowMayBeGone = rowIsKept.hasPassed();
            if (verdict == Verdict.WAIT || (verdict == Verdict.ROLL_BACK && rowMayBeGone && !decider.isConnected())) {
                throw Errors.unknownOutcome(
                        "The commit may or may not have happened. Recovery will finish it one way on all nodes. "
                                + e.getMessage(),
                        e);
            }
            if (verdict == Verdict.ROLL_BACK) {
                ending = Ending.ROLLED_BACK;
                finish(transactions, followers, id, false);
                throw rolledBack(e);
            }
        }
    }

    private Verdict ask(TransactionId id, SQLException failure) {
        try {
            return transactions.decisions.verdict(id, VERDICT_WAIT_SECONDS);
        } catch (SQLException e) {
            failure.addSuppressed(e);
            return Verdict.WAIT;
        }
    }

    /** Returns false if a branch is left for recovery. */
    static boolean finish(Transactions transactions, List<Participant> branches, TransactionId id, boolean commit) {
        SQLException left = transactions.parallel.each(branches, branch -> {
            // A branch that lost its connection while preparing may be prepared for all we know.
            if (!branch.end(commit) || !branch.isConnected()) {
                transactions.recovery.finishNow(id, branch.node(), commit);
            }
        });
        return left == null;
    }

    /** A lost connection alone would leave the application wondering. */
    static SQLException rolledBack(SQLException e) {
        if (!Connecting.isUnreachable(e)) {
            return e;
        }
        return new SQLTransientConnectionException(
                "The transaction was rolled back on all nodes. " + e.getMessage(), "08006", e.getErrorCode(), e);
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.CommitObserver.Ending;
import io.shardjdbc.internal.session.Decisions.Verdict;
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

    private final Transaction transaction;
    private final Transactions cluster;
    private final List<Branch> followers;
    private Ending ending = Ending.ROLLED_BACK;

    TwoPhaseCommit(Transaction transaction, List<Branch> writers) {
        this.transaction = transaction;
        this.cluster = transaction.cluster;
        this.followers = new ArrayList<>(writers);
    }

    /** Meaningful once {@link #run} has returned or thrown. */
    Ending ending() {
        return ending;
    }

    void run() throws SQLException {
        if (!cluster.atomic) {
            commitPerNode();
            return;
        }
        TransactionId id = chooseId();
        Branch decider = transaction.session.branchOn(id.decider());
        followers.remove(decider);
        requirePrepare(cluster, followers);
        long decidedAt = System.nanoTime();
        insertDecision(decider, id, followers);
        transaction.tellObservers();
        SQLException unprepared = cluster.parallel.each(followers, branch -> branch.prepare(id));
        if (unprepared != null) {
            cluster.deciders.forget();
            decider.end(false);
            finishFollowers(id, false);
            throw rolledBack(unprepared);
        }
        ending = Ending.UNKNOWN;
        // Recovery rolls back a prepared branch that has no decision, so no follower may commit before this has.
        commitDecision(decider, id, decidedAt);
        ending = finishFollowers(id, true) ? Ending.COMMITTED : Ending.UNKNOWN;
    }

    private TransactionId chooseId() throws SQLException {
        TransactionId named = transaction.id;
        // Branches that began under an id must prepare under it, but a lone writer can decide for itself.
        if (named != null && followers.size() > 1) {
            return named;
        }
        return cluster.newId(cluster.deciders.choose(transaction, followers));
    }

    static void requirePrepare(Transactions cluster, List<Branch> branches) throws SQLException {
        for (Branch branch : branches) {
            if (!branch.canPrepare()) {
                throw Errors.refused("A read-only transaction wrote to several nodes, which it cannot commit"
                        + " atomically, so it was rolled back. Do not mark it read-only.");
            }
            cluster.requirePrepare(branch);
        }
    }

    private void insertDecision(Branch decider, TransactionId id, List<Branch> participants) throws SQLException {
        cluster.decisions.createTable(id.decider());
        cluster.recovery.keepRunning();
        try {
            // The last statement may have left the connection's clock stopped.
            decider.follow(transaction.environment().effective());
            decider.actAsLogin();
            cluster.decisions.insert(decider.connection(), id, participants, "");
        } catch (SQLException e) {
            throw rolledBack(decider.broken(e));
        }
    }

    private void commitDecision(Branch decider, TransactionId id, long decidedAt) throws SQLException {
        try {
            decider.commit();
            if (!followers.isEmpty()) {
                cluster.twoPhase.flush(decider.connection());
            }
        } catch (SQLException e) {
            Verdict verdict = ask(id, e);
            boolean rowMayBeGone = System.nanoTime() - decidedAt > ABSENCE_PROVES.toNanos();
            if (verdict == Verdict.WAIT || (verdict == Verdict.ROLL_BACK && rowMayBeGone && !decider.isConnected())) {
                throw Errors.unknownOutcome(
                        "The commit may or may not have happened. Recovery will finish it one way on all nodes. "
                                + e.getMessage(),
                        e);
            }
            if (verdict == Verdict.ROLL_BACK) {
                ending = Ending.ROLLED_BACK;
                finishFollowers(id, false);
                throw rolledBack(e);
            }
        }
    }

    private Verdict ask(TransactionId id, SQLException failure) {
        try {
            return cluster.decisions.verdict(id, VERDICT_WAIT_SECONDS);
        } catch (SQLException e) {
            failure.addSuppressed(e);
            return Verdict.WAIT;
        }
    }

    private boolean finishFollowers(TransactionId id, boolean commit) {
        return finish(cluster, followers, id, commit);
    }

    /** Returns false if a branch is left for recovery. */
    static boolean finish(Transactions cluster, List<Branch> branches, TransactionId id, boolean commit) {
        SQLException left = cluster.parallel.each(branches, branch -> {
            // A branch that lost its connection while preparing may be prepared for all we know.
            if (!branch.end(commit) || !branch.isConnected()) {
                cluster.recovery.finishNow(id, branch.node(), commit);
            }
        });
        return left == null;
    }

    /** Each writer decides for itself. The rows serve only to tell others that the commit is under way. */
    private void commitPerNode() throws SQLException {
        for (Branch writer : followers) {
            insertDecision(writer, cluster.newId(writer.node()), List.of());
        }
        transaction.tellObservers();
        try {
            Commit.inTurn(followers);
            ending = Ending.COMMITTED;
        } catch (SQLException e) {
            ending = Commit.endingOf(e);
            throw e;
        }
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

package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.commit.Decisions.Verdict;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Commits on several nodes or on none, with no coordinator's log. One branch, the decider, inserts a row in {@link
 * Decisions}; the others prepare; the decider commits its work and that row together; the others follow. Whatever is
 * cut short after the first prepare, {@link Recovery} in any process completes by that row.
 */
final class TwoPhaseCommit {
    private static final int VERDICT_WAIT_SECONDS = 2;
    private static final String ROLLED_BACK = "The transaction was rolled back on all nodes. ";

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
        List<Participant> all = new ArrayList<>(followers);
        all.add(0, decider);
        CommitShares shares = new CommitShares(transactions, transaction, all);
        // A share goes with its own side's step if it can, and else while the other side takes one: no round trip more.
        NodeDriver driver = transactions.driver;
        Pipeline withDecision = driver.pipelinesWrites() ? shares.take(decider) : transactions.pipeline();
        Map<Participant, Pipeline> withPrepare = new HashMap<>();
        for (Participant follower : followers) {
            withPrepare.put(follower, driver.pipelinesTexts() ? shares.take(follower) : transactions.pipeline());
        }
        List<Participant> busy = shares.among(followers);
        busy.add(0, decider);
        SQLException failed = transactions.parallel.each(busy, branch -> {
            if (branch.equals(decider)) {
                insertDecision(transactions, decider, id, followers, withDecision);
            } else {
                shares.add(branch);
            }
        });
        if (failed != null) {
            throw rolledBack(failed);
        }
        transaction.tellObservers();
        busy = new ArrayList<>(followers);
        busy.addAll(shares.among(List.of(decider)));
        SQLException unprepared = transactions.parallel.each(busy, branch -> {
            if (branch.equals(decider)) {
                shares.add(decider);
            } else {
                branch.prepare(id, Objects.requireNonNull(withPrepare.get(branch)));
            }
        });
        if (unprepared != null) {
            transactions.deciders.forget();
            decider.end(false);
            finish(transactions, followers, id, false);
            throw rolledBack(unprepared);
        }
        ending = Ending.UNKNOWN;
        try (CommitGate.Turn ignored = shares.awaitTurn();
                LandingCommits.Landing alsoIgnored = transactions.landing.begin(transaction, followers)) {
            // Recovery rolls back a prepared branch that has no decision, so no follower may commit before this has.
            commitDecision(decider, id);
            if (finish(transactions, followers, id, true)) {
                ending = Ending.COMMITTED;
            } else {
                transactions.owed.note(id, transaction, followers);
            }
        }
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
            Transactions transactions,
            Participant decider,
            TransactionId id,
            List<Participant> participants,
            Pipeline with)
            throws SQLException {
        transactions.decisions.createTable(id.decider());
        transactions.recovery.keepRunning();
        try {
            decider.beforeDecision();
            transactions.decisions.insert(decider.connection(), with, id, participants, "");
        } catch (SQLException e) {
            throw rolledBack(decider.broken(e));
        }
    }

    private void commitDecision(Participant decider, TransactionId id) throws SQLException {
        try {
            decider.commit();
            if (!followers.isEmpty()) {
                transactions.twoPhase.flush(decider.connection());
            }
        } catch (SQLException e) {
            Verdict verdict = ask(id, e);
            // Recovery deletes a committed row once no branch needs it, so its absence proves nothing by itself.
            boolean unproven = verdict == Verdict.ROLL_BACK
                    && !decider.isConnected()
                    && !transactions.recovery.isAnyPrepared(id, followers);
            if (verdict == Verdict.WAIT || unproven) {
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
        if (!Connecting.isUnreachable(e) || String.valueOf(e.getMessage()).startsWith(ROLLED_BACK)) {
            return e;
        }
        return new SQLTransientConnectionException(ROLLED_BACK + e.getMessage(), "08006", e.getErrorCode(), e);
    }
}

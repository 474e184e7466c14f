package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.commit.Decisions.Verdict;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The two phases of a transaction whose outcome a transaction manager decides. Every writer prepares, and the row in
 * {@link Decisions} says "waiting" until the manager speaks. Its word is stored before any branch follows it, so a
 * crash between branches is {@link Recovery}'s to repair, like any other.
 */
public final class ManagedCommit {
    /** The open connection on which a transaction was prepared. */
    public interface Preparer {
        /** Returns false if it no longer holds the transaction. */
        boolean finishOwn(ManagerXid xid, boolean commit) throws SQLException, XAException;
    }

    private final Committable transaction;
    private final Transactions transactions;
    private final TransactionId id;
    private final List<Participant> writers;
    private @Nullable CommitShares shares;

    public ManagedCommit(Transactions transactions, Committable transaction) {
        this.transaction = transaction;
        this.transactions = transactions;
        this.id = Objects.requireNonNull(transaction.id());
        this.writers = transaction.writers();
    }

    /** After a failure the transaction is rolled back. */
    public void prepare(ManagerXid xid) throws SQLException {
        try {
            transaction.requireCommittable();
            TwoPhaseCommit.requirePrepare(transactions, writers);
            shares = new CommitShares(transactions, transaction, writers);
            transactions.parallel.all(writers, shares::add);
            transactions.decisions.createTable(id.decider());
            transactions.recovery.keepRunning();
            Decisions.onHelper(id.decider(), link -> {
                link.setAutoCommit(false);
                transactions.decisions.insert(link.connection(), transactions.pipeline(), id, writers, xid.text());
                transaction.tellObservers();
                transactions.parallel.all(writers, branch -> branch.prepare(id, transactions.pipeline()));
                link.connection().commit();
                transactions.twoPhase.flush(link.connection());
                return true;
            });
        } catch (SQLException | RuntimeException e) {
            // Should the row have been committed after all, the manager will find it and roll it back.
            TwoPhaseCommit.finish(transactions, writers, id, false);
            transaction.complete(Ending.ROLLED_BACK);
            throw e;
        }
    }

    /** Returns false if the transaction had been decided the other way. */
    public boolean finish(boolean commit) throws SQLException {
        boolean commits;
        try {
            commits = transactions.decisions.decide(id, commit)
                    ? commit
                    : transactions.decisions.verdict(id, 1) == Verdict.COMMIT;
        } catch (SQLException e) {
            leave();
            throw e;
        }
        boolean finished;
        try (CommitGate.Turn ignored = Objects.requireNonNull(shares).awaitTurn();
                LandingCommits.Landing alsoIgnored = transactions.landing.begin(transaction, writers)) {
            finished = TwoPhaseCommit.finish(transactions, writers, id, commits);
        }
        if (commits && !finished) {
            transactions.owed.note(id, transaction, writers);
        }
        transaction.complete(commits ? (finished ? Ending.COMMITTED : Ending.UNKNOWN) : Ending.ROLLED_BACK);
        return commits == commit;
    }

    /** Leaves the branches prepared, for the manager to finish through another connection. */
    public void leave() {
        transaction.complete(Ending.UNKNOWN);
    }

    /** The transactions, of any process, that are prepared and wait for their manager. */
    public static Xid[] waiting(Transactions transactions) throws SQLException {
        transactions.recovery.keepRunning();
        return transactions.decisions.awaitingManager(transactions.nodes.defaultNode()).values().stream()
                .map(ManagerXid::new)
                .toArray(Xid[]::new);
    }

    /** Finishes a transaction that no open connection of this process holds. Returns false if there is none. */
    public static boolean finishLeft(Transactions transactions, ManagerXid xid, boolean commit) throws SQLException {
        TransactionId id = find(transactions, xid);
        if (id == null || !transactions.decisions.decide(id, commit)) {
            return false;
        }
        // The decision is safe, so a node that cannot follow it now is left to the background.
        transactions.recovery.keepRunning();
        transactions.parallel.each(transactions.nodes.all(), node -> {
            transactions.recovery.finishNow(id, node, commit);
            node.wrote();
        });
        return true;
    }

    private static @Nullable TransactionId find(Transactions transactions, ManagerXid xid) throws SQLException {
        Node decider = transactions.nodes.defaultNode();
        for (Map.Entry<String, String> waiting :
                transactions.decisions.awaitingManager(decider).entrySet()) {
            if (waiting.getValue().equals(xid.text())) {
                return transactions.parseId(waiting.getKey());
            }
        }
        return null;
    }
}

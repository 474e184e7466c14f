package io.shardjdbc.internal.session;

import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.CommitObserver.Ending;
import io.shardjdbc.internal.session.Decisions.Verdict;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The two phases of a transaction whose outcome a transaction manager decides. Every writer prepares, and the row in
 * {@link Decisions} says "waiting" until the manager speaks. Its word is stored before any branch follows it, so a
 * crash between branches is {@link Recovery}'s to repair, like any other.
 */
final class ManagedCommit {
    private final Transaction transaction;
    private final Transactions cluster;
    private final TransactionId id;
    private final List<Branch> writers;

    ManagedCommit(Transaction transaction) {
        this.transaction = transaction;
        this.cluster = transaction.cluster;
        this.id = Objects.requireNonNull(transaction.id);
        this.writers = transaction.writers();
    }

    /** After a failure the transaction is rolled back. */
    void prepare(ManagerXid xid) throws SQLException {
        try {
            transaction.requireCommittable();
            TwoPhaseCommit.requirePrepare(cluster, writers);
            cluster.decisions.createTable(id.decider());
            cluster.recovery.keepRunning();
            Decisions.onHelper(id.decider(), link -> {
                link.setAutoCommit(false);
                cluster.decisions.insert(link.connection(), id, writers, xid.text());
                transaction.tellObservers();
                cluster.parallel.all(writers, branch -> branch.prepare(id));
                link.connection().commit();
                cluster.twoPhase.flush(link.connection());
                return true;
            });
        } catch (SQLException | RuntimeException e) {
            // Should the row have been committed after all, the manager will find it and roll it back.
            TwoPhaseCommit.finish(cluster, writers, id, false);
            transaction.complete(Ending.ROLLED_BACK);
            throw e;
        }
    }

    /** Returns false if the transaction had been decided the other way. */
    boolean finish(boolean commit) throws SQLException {
        boolean commits;
        try {
            commits = cluster.decisions.decide(id, commit) ? commit : decided();
        } catch (SQLException e) {
            leave();
            throw e;
        }
        boolean finished = TwoPhaseCommit.finish(cluster, writers, id, commits);
        transaction.complete(commits ? (finished ? Ending.COMMITTED : Ending.UNKNOWN) : Ending.ROLLED_BACK);
        return commits == commit;
    }

    private boolean decided() throws SQLException {
        return cluster.decisions.verdict(id, 1) == Verdict.COMMIT;
    }

    /** Leaves the branches prepared, for the manager to finish through another connection. */
    void leave() {
        transaction.complete(Ending.UNKNOWN);
    }

    /** Finishes a transaction that no open connection of this process holds. Returns false if there is none. */
    static boolean finishLeft(Transactions cluster, ManagerXid xid, boolean commit) throws SQLException {
        TransactionId id = find(cluster, xid);
        if (id == null || !cluster.decisions.decide(id, commit)) {
            return false;
        }
        // The decision is safe, so a node that cannot follow it now is left to the background.
        cluster.recovery.keepRunning();
        cluster.parallel.each(cluster.nodes.all(), node -> {
            cluster.recovery.finishNow(id, node, commit);
            node.wrote();
        });
        return true;
    }

    private static @Nullable TransactionId find(Transactions cluster, ManagerXid xid) throws SQLException {
        Node decider = cluster.nodes.defaultNode();
        for (Map.Entry<String, String> waiting :
                cluster.decisions.awaitingManager(decider).entrySet()) {
            if (waiting.getValue().equals(xid.text())) {
                return cluster.parseId(waiting.getKey());
            }
        }
        return null;
    }
}

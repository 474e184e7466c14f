package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.BranchName;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect.HandOver;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Periodic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finishes the prepared branches that coordinators, in any process, have left behind. Thread-safe. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final Duration PAUSE = Duration.ofSeconds(3);
    private static final Duration STARTUP_WAIT = Duration.ofSeconds(2);
    private static final int ATTEMPTS = 3;
    private static final Duration RETRY = Duration.ofMillis(200);

    /** Makes it unlikely that rows stay locked until a restart, where nothing proves that a branch was handed over. */
    private static final Duration USUAL_HAND_OVER = Duration.ofMillis(400);

    private final Transactions transactions;
    private final Periodic background;
    private volatile CountDownLatch firstPass = new CountDownLatch(0);
    private volatile boolean doubts;

    Recovery(Transactions transactions) {
        this.transactions = transactions;
        this.background = transactions.nodes.every(PAUSE, this::passQuietly);
    }

    /** Begins a first pass, and then keeps running. */
    void start() {
        CountDownLatch done = new CountDownLatch(1);
        firstPass = done;
        transactions.nodes.workers().execute(() -> {
            try {
                passQuietly();
            } finally {
                done.countDown();
                keepRunning();
            }
        });
    }

    /** A node that is silent does not get to hold this up for long. */
    void awaitFirstPass() {
        if (!transactions.nodes.ticker().after(STARTUP_WAIT).await(firstPass::await)) {
            LOG.debug("The first pass of recovery goes on in the background");
        }
    }

    void keepRunning() {
        background.start();
    }

    void noteDoubt() {
        doubts = true;
    }

    void settleDoubts() {
        if (doubts) {
            passQuietly();
        }
    }

    void stop() {
        background.stop();
    }

    private void passQuietly() {
        doubts = false;
        RecoveryReport report = new RecoveryPass(transactions).run();
        transactions.owed.tidy();
        if (report.committed() + report.rolledBack() > 0) {
            LOG.info("Recovery committed {} and rolled back {} branches", report.committed(), report.rolledBack());
        }
        if (!report.inDoubt().isEmpty() && !report.problems().isEmpty()) {
            LOG.warn("{} branches stay prepared: {}", report.inDoubt().size(), report.problems());
        } else if (!report.problems().isEmpty()) {
            LOG.debug("Recovery was incomplete: {}", report.problems());
        }
    }

    /** This cluster's transactions that have a prepared branch on the node. */
    Set<TransactionId> preparedOn(Node node) throws SQLException {
        String qualifier = TransactionId.qualifier(node);
        Set<TransactionId> ids = new HashSet<>();
        for (BranchName name : Decisions.onHelper(node, link -> transactions.twoPhase.prepared(link.connection()))) {
            TransactionId id = name.qualifier().equals(qualifier) ? transactions.parseId(name.transaction()) : null;
            if (id != null) {
                ids.add(id);
            }
        }
        return ids;
    }

    /**
     * Whether one of these branches is seen to be still prepared. Its decision, if there was one, is then still there: a
     * row is deleted only after all its branches have ended.
     */
    boolean isAnyPrepared(TransactionId id, List<Participant> branches) {
        for (Participant branch : branches) {
            try {
                if (preparedOn(branch.node()).contains(id)) {
                    return true;
                }
            } catch (SQLException e) {
                LOG.debug("Could not look for {} on node {}", id.text(), branch.node(), e);
            }
        }
        return false;
    }

    /** Returns false if the branch is still there, as it is on MariaDB while the one who prepared it is connected. */
    boolean tryFinish(TransactionId id, Node node, boolean commit) throws SQLException {
        BranchName name = id.branchOn(node);
        HandOver handOver = Decisions.onHelper(node, link -> transactions.twoPhase.handOver(link.connection(), name));
        if (handOver == HandOver.UNKNOWN) {
            // Should the commit be lost, the branch is listed again after a restart, and needs its decision then.
            if (commit) {
                transactions.decisions.keep(id);
            }
            transactions.nodes.ticker().sleep(USUAL_HAND_OVER);
        }
        return Decisions.onHelper(node, link -> {
            try {
                if (handOver != HandOver.PENDING) {
                    transactions.twoPhase.finish(link.connection(), name, commit);
                    return true;
                }
            } catch (SQLException e) {
                LOG.debug("Could not finish {} on node {}", id.text(), node, e);
            }
            return !transactions.twoPhase.prepared(link.connection()).contains(name);
        });
    }

    /** Finishes a branch whose own connection is gone. If this throws, the background will go on trying. */
    void finishNow(TransactionId id, Node node, boolean commit) throws SQLException {
        keepRunning();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            if (transactions.nodes.ticker().sleep(RETRY.multipliedBy(attempt)) && tryFinish(id, node, commit)) {
                return;
            }
        }
        throw new SQLException("Node " + node + " has not yet let go of " + id.text() + ".");
    }
}

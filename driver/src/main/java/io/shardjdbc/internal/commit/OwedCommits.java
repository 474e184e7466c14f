package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The commits that this process has acknowledged although one of their nodes was cut off. It finishes them before it uses
 * their tables there again, so that it never misses its own writes. Thread-safe.
 */
public final class OwedCommits {
    private static final Logger LOG = LoggerFactory.getLogger(OwedCommits.class);
    private static final Duration POLL = Duration.ofMillis(20);

    private record OwedBranch(TransactionId id, Node node, long tables) {}

    private final Transactions transactions;
    private final Set<OwedBranch> owed = ConcurrentHashMap.newKeySet();

    OwedCommits(Transactions transactions) {
        this.transactions = transactions;
    }

    /** Some of these branches of a decided commit may still be prepared. */
    void note(TransactionId id, Committable transaction, List<Participant> branches) {
        for (Participant branch : branches) {
            owed.add(new OwedBranch(id, branch.node(), transaction.writtenOn(branch.node())));
        }
    }

    public boolean any() {
        return !owed.isEmpty();
    }

    /** Commits those that wrote any of these {@link TableBits} on the node. Returns false if that takes too long. */
    public boolean finish(Node node, long tables, Deadline deadline, Cancellation cancellation) throws SQLException {
        for (OwedBranch branch : Each.filter(owed, each -> each.node.equals(node) && (each.tables & tables) != 0)) {
            while (isPrepared(branch) && !transactions.recovery.tryFinish(branch.id, node, true)) {
                cancellation.check();
                if (!deadline.pause(POLL)) {
                    return false;
                }
            }
            forget(branch);
        }
        return true;
    }

    /** Forgets those that recovery, in any process, has finished. */
    void tidy() {
        for (OwedBranch branch : owed) {
            SqlAction look = () -> {
                if (!isPrepared(branch)) {
                    forget(branch);
                }
            };
            if (!branch.node.isDown()) {
                SqlAction.attempt(look, LOG, "Could not look for a commit on node " + branch.node);
            }
        }
    }

    private boolean isPrepared(OwedBranch branch) throws SQLException {
        return transactions.recovery.preparedOn(branch.node).contains(branch.id);
    }

    private void forget(OwedBranch branch) {
        branch.node.wrote();
        owed.remove(branch);
    }
}

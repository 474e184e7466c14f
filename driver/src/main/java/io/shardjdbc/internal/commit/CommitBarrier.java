package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Waits for the commits that are under way, in any process, and for none that begins later. */
record CommitBarrier(Transactions transactions, Deadline deadline) {
    private static final Duration POLL = Duration.ofMillis(5);
    private static final int POLLS_PER_RECOVERY = 20;

    /** A commit first holds its decision uncommitted, and by the time that has ended, its other branches are prepared. */
    boolean await() throws SQLException {
        return outlast(transactions.decisions::undecided, () -> {})
                && outlast(transactions.recovery::preparedOn, transactions::recover);
    }

    /** Waits until nothing that the first look finds on a node is there any more. */
    private <T> boolean outlast(SqlFunction<Node, Set<T>> look, Runnable help) throws SQLException {
        Map<Node, Set<T>> left = new ConcurrentHashMap<>();
        transactions.parallel.all(transactions.nodes.all(), node -> left.put(node, new HashSet<>(look.apply(node))));
        for (int poll = 1; ; poll++) {
            left.values().removeIf(Set::isEmpty);
            if (left.isEmpty()) {
                return true;
            }
            if (!deadline.pause(POLL)) {
                return false;
            }
            if (poll % POLLS_PER_RECOVERY == 0) {
                help.run();
            }
            for (Map.Entry<Node, Set<T>> each : left.entrySet()) {
                each.getValue().retainAll(look.apply(each.getKey()));
            }
        }
    }
}

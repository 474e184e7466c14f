package io.shardjdbc.execute;

import io.shardjdbc.dialect.transaction.Connecting;
import io.shardjdbc.node.Node;
import io.shardjdbc.transaction.Access;
import io.shardjdbc.transaction.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Chooses among nodes that could each run a statement. */
final class Leases {
    private Leases() {}

    /** The access for a query of the driver's own that takes no lock. */
    static Access reading(Run run) {
        return run.access() == Access.WRITE || run.access() == Access.LOCK ? Access.PRIMARY : run.access();
    }

    /** Those who lock a broadcast table's rows must all meet on its first copy. */
    static Node choose(Run run, List<Node> able) throws SQLException {
        if (able.size() == 1 || run.access() == Access.LOCK) {
            return able.get(0);
        }
        try (Lease lease = any(run, able)) {
            return lease.node();
        }
    }

    /** For a query that reads no rows: the node that the connection used last, or else the first that answers. */
    static Lease any(Run run, List<Node> able) throws SQLException {
        List<Node> others = new ArrayList<>(able);
        Node node = others.remove(Math.max(0, others.indexOf(run.conversation.lastNode)));
        while (true) {
            try {
                return run.session.probe(node, reading(run));
            } catch (SQLException e) {
                if (others.isEmpty() || !Connecting.isUnreachable(e)) {
                    throw e;
                }
                node = others.remove(0);
            }
        }
    }

    /** A connection for the user's own statement. */
    static Lease take(Run run, Node node) throws SQLException {
        Lease lease = run.session.lease(node, run.access());
        run.conversation.lastNode = node;
        return lease;
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A REPEATABLE READ transaction's view of a node, which is the snapshot of its branch there. */
final class BranchView extends NodeView {
    /** How long a node that the transaction may never need gets to answer. */
    private static final int OPTIONAL_MILLIS = 2000;

    private final SessionState session;
    private final SumsHistory history;
    Branch branch;

    /** Whether it was taken only on a forecast, so that the transaction can do without it. */
    boolean optional;

    /** Whether that came to pass. */
    boolean failed;

    /** The sums that the transaction before this one saw. */
    @Nullable
    NodeSums earlier;

    BranchView(SessionState session, Branch branch, SumsHistory history) {
        super(branch.node());
        this.session = session;
        this.branch = branch;
        this.history = history;
    }

    boolean isCurrent() {
        return branch.equals(branch.slot.branch);
    }

    /** A branch moves by beginning again, so it must have nothing to lose. */
    @Override
    boolean canMove() {
        ConnectionSlot slot = branch.slot;
        boolean mayHaveSettings =
                branch.transaction.changedSettings && node.equals(session.transactions.nodes.defaultNode());
        return !used && !failed && !slot.holdsLocks && !slot.pinned && !mayHaveSettings;
    }

    @Override
    void look() throws SQLException {
        look(false);
    }

    @Override
    void move() throws SQLException {
        look(true);
    }

    private void look(boolean anew) throws SQLException {
        SqlSupplier<NodeSums> look = () -> {
            if (anew) {
                branch.restart(session.environment);
                branch.follow(session.environment.effective());
            }
            return history.read(session.transactions.sums, branch.connection(), node);
        };
        NodeSums seen;
        if (optional) {
            try {
                seen = branch.link.within(OPTIONAL_MILLIS, look);
            } catch (SQLException e) {
                session.lose(branch.slot, e);
                failed = true;
                sums = null;
                return;
            }
        } else {
            try (Lease lease = session.lease(branch.slot, branch.link, Access.PRIMARY)) {
                seen = lease.execute(null, look, true);
            }
        }
        NodeSums before = history.note(node, seen, tables);
        earlier = sums == null ? before : earlier;
        sums = seen;
    }

    @Override
    void leaveReplica() throws SQLException {
        if (branch.slot.role == ConnectionSlot.Role.REPLICA) {
            Branch onReplica = branch;
            branch = session.branchFor(node, Access.PRIMARY);
            onReplica.transaction.withdraw(onReplica);
        }
    }
}

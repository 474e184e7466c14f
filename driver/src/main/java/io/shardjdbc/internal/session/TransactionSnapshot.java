package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps the snapshots of a REPEATABLE READ transaction's branches to one state of the cluster, for the tables that it
 * reads. Nothing is asked until it reads a second node, since a branch can tell the sums of its snapshot at any time.
 *
 * <p>A node that joins late may have a transaction that an earlier snapshot lacks, and then there is no such state. To
 * keep that rare, the snapshots are taken together where a {@link SpanForecast} says that they will be needed.
 */
final class TransactionSnapshot {
    private final Transaction transaction;
    private final SessionState session;

    /** That of the statement with which the transaction began to read. */
    private final SpanForecast forecast;

    private final Set<Node> openerNodes;
    private final List<BranchView> views = new ArrayList<>(2);

    /**
     * Rows that are only locked or written are as they are now, so they disagree with nothing until this is true. That says
     * nothing of rows that are not found, so a statement that searches for rows to lock comes to count as a read.
     */
    private boolean hasRead;

    private boolean followedForecast;
    private boolean verified;

    TransactionSnapshot(Transaction transaction, Footprint opener) {
        this.transaction = transaction;
        this.session = transaction.session;
        this.forecast = opener.forecast;
        this.openerNodes = opener.tablesByNode.keySet();
    }

    /** Takes the snapshots of all nodes now, as one state of all tables. */
    static TransactionSnapshot ofAllNodes(Transaction transaction) throws SQLException {
        SessionState session = transaction.session;
        TransactionSnapshot snapshot =
                new TransactionSnapshot(transaction, new Footprint(TableBits.NONE, TableBits.NONE, Map.of()));
        // MySQL allows temporary tables only in the first branch.
        snapshot.view(session.transactions.nodes.defaultNode(), Access.READ);
        for (Node node : session.transactions.nodes.all()) {
            // It is reading this table that takes the snapshot.
            session.transactions.sums.table(node);
            snapshot.view(node, Access.READ).tables = TableBits.ALL;
        }
        if (!session.transactions.sums.areChecked()) {
            session.transactions.parallel.all(snapshot.views, BranchView::look);
        } else if (!snapshot.agree(snapshot.views)) {
            throw snapshot.overtaken();
        }
        snapshot.views.forEach(view -> view.used = true);
        snapshot.hasRead = true;
        return snapshot;
    }

    /** Returns false if the nodes' views cannot be one state with those of the transaction's earlier reads. */
    boolean enter(Collection<Node> nodes, Access access, Footprint footprint) throws SQLException {
        boolean inSnapshot = !access.locks() || session.has(Feature.LOCKS_WITHIN_SNAPSHOT);
        // Elsewhere a lock sees the present. It counts only in that a first read must not see less than it did.
        if (!inSnapshot && hasRead) {
            return true;
        }
        views.removeIf(view -> !view.isCurrent());
        forecast.noteRead(footprint.reads);
        // A table is late, too, if the snapshots were agreed without it.
        boolean late = (footprint.reads & ~Agreement.tablesOf(views)) != 0;
        List<BranchView> entered = new ArrayList<>(nodes.size());
        for (Node node : nodes) {
            BranchView view = view(node, access.locks() ? Access.PRIMARY : access);
            verified &= (footprint.reads & ~view.tables) == 0;
            view.tables |= footprint.reads;
            view.optional = false;
            late |= !view.used;
            entered.add(view);
        }
        late &= views.size() > 1 && Each.any(views, view -> view.used);
        hasRead |= !access.locks();
        if (inSnapshot && !followedForecast) {
            followForecast(access.locks() ? Access.PRIMARY : access);
        }
        if (!verify(footprint, late)) {
            return false;
        }
        for (BranchView view : entered) {
            view.used |= inSnapshot;
        }
        return true;
    }

    /** See {@link Snapshots#countAsRead}. */
    boolean countAsRead(Footprint footprint) throws SQLException {
        views.removeIf(view -> !view.isCurrent());
        hasRead = true;
        return verify(footprint, true);
    }

    private boolean verify(Footprint footprint, boolean late) throws SQLException {
        if (!hasRead || verified || views.size() < 2) {
            return true;
        }
        List<BranchView> needed = Each.filter(views, view -> view.tables != TableBits.NONE);
        verified = needed.size() == 1 || agree(needed);
        if (late) {
            learn(needed, footprint);
        }
        return verified;
    }

    private BranchView view(Node node, Access access) throws SQLException {
        Branch branch = session.branchFor(node, access);
        for (BranchView view : views) {
            if (view.branch.equals(branch)) {
                return view;
            }
        }
        views.add(new BranchView(session, branch, forecast.history));
        return views.get(views.size() - 1);
    }

    private boolean agree(List<BranchView> needed) throws SQLException {
        try (Agreement agreement = new Agreement(session)) {
            awaitCalm(agreement, needed, TableBits.NONE);
            return agreement.reach(needed);
        }
    }

    /**
     * MySQL takes a snapshot at the first plain read, and a branch that holds locks by then has this one chance. So
     * commits are held back, and watched from other connections until none is on its way.
     */
    private void awaitCalm(Agreement agreement, List<BranchView> needed, long more) throws SQLException {
        if (session.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                || !Each.any(needed, view -> view.sums == null && !view.used && !view.canMove())) {
            return;
        }
        long tables = Agreement.tablesOf(needed) | more;
        List<OutsideView> lookouts = Each.map(needed, view -> new OutsideView(view, tables));
        Deadline deadline = session.transactions.nodes.ticker().after(Agreement.FIRST_SPELL.multipliedBy(10));
        agreement.holdOwnCommits(needed, more, Agreement.FIRST_SPELL);
        while (agreement.reach(lookouts, TableBits.NONE, Agreement.PATIENCE) == Agreement.Accord.AGREED
                && lookouts.stream().anyMatch(lookout -> forecast.history.hasJustChanged(lookout.node))
                && !deadline.hasPassed()) {
            agreement.holdAllCommits(needed, more);
            lookouts.forEach(lookout -> lookout.sums = null);
        }
    }

    /** A node's present state, seen from outside the transaction. */
    private final class OutsideView extends NodeView {
        OutsideView(BranchView view, long tables) {
            super(view.node);
            this.tables = tables;
        }

        @Override
        void look() throws SQLException {
            session.watchdog.check();
            NodeSums seen = node.withControlRetrying(
                    connection -> forecast.history.read(session.transactions.sums, connection, node));
            forecast.history.note(node, seen, tables);
            sums = seen;
        }

        @Override
        void move() throws SQLException {
            look();
        }

        @Override
        void leaveReplica() {}
    }

    /** Whatever comes of it, the transaction is no worse off than without. */
    private void followForecast(Access access) throws SQLException {
        followedForecast = true;
        SpanForecast.Outlook outlook = forecast.next();
        if (outlook == null) {
            return;
        }
        for (Node node : outlook.nodes()) {
            int branches = transaction.branches.size();
            try {
                BranchView view = view(node, access);
                view.optional = transaction.branches.size() > branches;
            } catch (SQLException e) {
                session.requireUsable();
                session.watchdog.check();
                forecast.forget();
            }
        }
        try (Agreement agreement = new Agreement(session)) {
            awaitCalm(agreement, Each.filter(views, view -> !view.optional), outlook.tables());
            agreement.holdOwnCommits(views, outlook.tables(), Agreement.FIRST_SPELL);
            agreement.reach(views, outlook.tables(), Agreement.FIRST_SPELL.multipliedBy(10));
        } finally {
            for (BranchView view : Each.filter(views, each -> each.failed)) {
                transaction.withdraw(view.branch);
                views.remove(view);
                forecast.forget();
            }
        }
    }

    private void learn(List<BranchView> needed, Footprint footprint) {
        long tables = Agreement.tablesOf(needed);
        boolean contended = !verified
                || Each.any(
                        needed,
                        view -> view.sums != null && view.earlier != null && !view.earlier.isSameAs(view.sums, tables));
        if (contended) {
            Set<Node> nodes = new HashSet<>(openerNodes);
            nodes.addAll(footprint.tablesByNode.keySet());
            nodes.addAll(Agreement.nodesOf(needed));
            forecast.learn(nodes, !verified);
        }
    }

    /** The views through which rows have been read so far. */
    List<BranchView> used() {
        return Each.filter(views, view -> view.used);
    }

    /** For a statement that drops what it has read. Returns whether that lets any view move. */
    boolean releaseAllBut(List<BranchView> usedBefore) {
        boolean any = false;
        for (BranchView view : views) {
            if (view.used && !usedBefore.contains(view)) {
                view.used = false;
                any |= view.canMove();
            }
        }
        return any;
    }

    /** A rollback to a savepoint may have had a branch begin again. */
    void partlyUndone() {
        views.forEach(view -> view.sums = null);
        verified = false;
    }

    SQLException overtaken() {
        return session.rollBackFor("Could not serialize access: a transaction that spans nodes was committed between"
                + " this one's first reads of two of them. It was rolled back; try it again.");
    }
}

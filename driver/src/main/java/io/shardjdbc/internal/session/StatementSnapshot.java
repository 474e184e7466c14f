package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a statement to read one state of the cluster, outside a transaction or under READ COMMITTED.
 *
 * <p>Nodes join as the statement comes to them. If one has moved past a node that was read already, the statement starts
 * again with all of them together. Where each node gets one query and the sums have been calm, no snapshot is taken: the
 * query sees one state, and sums that are afterwards as they were known to be before show that it was the right one.
 */
final class StatementSnapshot implements AutoCloseable {
    private final SessionState session;
    private final Footprint footprint;
    private final boolean sparesSlots;
    private final boolean checks;
    private final List<StatementView> views = new ArrayList<>(2);
    private final Agreement agreement;

    /** The nodes that earlier attempts came to; null in the first. */
    private final @Nullable List<Node> earlier;

    /** Whether it takes no snapshot, so as to wait for a table for as long as the session would. */
    private final boolean patient;

    /** Whether it was promised one query on each node. */
    private boolean quick;

    /** Whether it took in nodes only because the statement usually needs them. */
    private boolean guessed;

    /** Whether its last queries carry the sums, and whether those have been announced. */
    private boolean carries;

    private boolean enteredLast;
    private boolean locking;
    private boolean closed;

    StatementSnapshot(
            SessionState session,
            Footprint footprint,
            boolean sparesSlots,
            @Nullable List<Node> earlier,
            boolean patient) {
        this.session = session;
        this.footprint = footprint;
        this.sparesSlots = sparesSlots;
        this.earlier = earlier;
        this.patient = patient;
        this.checks = session.transactions.sums.areChecked()
                && session.transactions.nodes.all().size() > 1;
        this.agreement = new Agreement(session);
    }

    List<Node> nodes() {
        return Agreement.nodesOf(views);
    }

    /** Whether the statement's latest query was one in a snapshot. */
    boolean isFrozen() {
        return !locking && !views.stream().allMatch(StatementView::isLive);
    }

    /** See {@link Snapshots#isLive}. */
    boolean isLive(Node node) {
        if (patient) {
            return session.inTransaction();
        }
        StatementView view = Each.find(views, each -> each.node.equals(node));
        return (view != null && !quick)
                ? view.isLive()
                : StatementView.cannotFreeze(session, session.slots.primary(node), footprint.reads, sparesSlots);
    }

    boolean hasGuessed() {
        return guessed;
    }

    /** See {@link Snapshots#carryLast}. It spares a statement that has read one node so far the other nodes' snapshots. */
    @Nullable
    CarriedSums carryLast(List<Node> nodes) throws SQLException {
        if (!footprint.habits.triesCarrying() || !checks || earlier != null || views.size() != 1) {
            return null;
        }
        StatementView first = views.get(0);
        if (first.isLive() || nodes.stream().allMatch(first.node::equals)) {
            return null;
        }
        List<Node> all = new ArrayList<>(nodes);
        if (!nodes.contains(first.node)) {
            all.add(first.node);
        }
        CarriedSums sums = CarriedSums.of(session, footprint, all);
        if (sums != null) {
            if (!nodes.contains(first.node)) {
                sums.saw(first.node, first.evaluate(sums.balance(first.node)));
            }
            carries = true;
            footprint.habits.carriedLast();
        }
        return sums;
    }

    /** See {@link Snapshots#enter}. */
    void enter(Collection<Node> nodes, Access access, boolean onlyQueries) throws SQLException {
        locking = access.locks();
        if (locking) {
            return;
        }
        boolean first = views.isEmpty();
        Set<Node> fresh = new TreeSet<>(Comparator.comparingInt(Node::index));
        fresh.addAll(nodes);
        fresh.addAll(earlier == null ? List.of() : earlier);
        if (first && !onlyQueries && earlier == null && !session.inTransaction()) {
            guessed = fresh.addAll(footprint.habits.usualNodes());
        }
        views.forEach(view -> fresh.remove(view.node));
        List<StatementView> joining = new ArrayList<>();
        for (Node node : fresh) {
            joining.add(new StatementView(session, node, access, footprint, sparesSlots));
            views.add(joining.get(joining.size() - 1));
        }
        if (enteredLast || (quick && !(onlyQueries && joining.isEmpty()))) {
            throw new Snapshots.StartAgain();
        }
        enteredLast = carries;
        quick |= first && onlyQueries && earlier == null && (!checks || views.size() == 1 || recallSums());
        if (!quick && !carries && !joining.isEmpty()) {
            join(joining);
        }
        views.forEach(view -> view.used |= nodes.contains(view.node));
    }

    /** Sums that were seen on a replica would say nothing of the one that answers next. */
    private boolean recallSums() {
        for (StatementView view : views) {
            view.sums = view.isOnReplica() ? null : footprint.history.calm(view.node);
        }
        boolean known = views.stream().allMatch(view -> view.sums != null)
                && Agreement.standing(views, TableBits.NONE) == Agreement.Accord.AGREED
                && !session.transactions.gate.isLanding(footprint.reads);
        if (!known) {
            views.forEach(view -> view.sums = null);
        }
        return known;
    }

    private void join(List<StatementView> joining) throws SQLException {
        for (StatementView view : joining) {
            view.settle(!patient);
        }
        boolean anyLive = views.stream().anyMatch(StatementView::isLive);
        if (!checks || (views.size() == 1 && !anyLive)) {
            session.transactions.parallel.all(joining, StatementView::begin);
            return;
        }
        // A live view needs commits to stay away for all of its queries.
        boolean holds = anyLive && earlier != null && !patient;
        if (holds) {
            agreement.holdAllCommits(views, TableBits.NONE);
        } else if (views.stream().anyMatch(view -> footprint.history.isChanging(view.node))) {
            agreement.holdOwnCommits(views, TableBits.NONE, Agreement.FIRST_SPELL);
        }
        if (!agreement.reach(views)) {
            throw new Snapshots.StartAgain();
        }
        if (!holds) {
            agreement.close();
        }
    }

    /** The node must have been entered. */
    Lease lease(Node node, Access access) throws SQLException {
        return Objects.requireNonNull(Each.find(views, view -> view.node.equals(node)))
                .lease(access);
    }

    /** Call it when the last query has been sent. */
    void verify() throws SQLException {
        if (!quick) {
            footprint.habits.needed(Agreement.nodesOf(Each.filter(views, view -> view.used)));
        }
        if (quick && (!checks || views.size() == 1)) {
            return;
        }
        SqlConsumer<StatementView> check = view -> {
            if (!view.held(views)) {
                throw new Snapshots.StartAgain();
            }
        };
        for (StatementView frozen : Each.filter(views, view -> !view.isLive())) {
            check.accept(frozen);
        }
        session.transactions.parallel.all(Each.filter(views, view -> view.isLive() && view.sums != null), check);
    }

    @Override
    public void close() {
        agreement.close();
        if (!closed) {
            closed = true;
            session.transactions.parallel.each(Each.filter(views, view -> !view.endLater()), StatementView::end);
            views.forEach(StatementView::release);
        }
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitGate;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Ticker;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves views of several nodes on until each transaction that concerns them is in all or in none, which their {@link
 * CommitSums} tell. At first it just tries; then it holds back commits at the {@link CommitGate}, until it is closed.
 */
final class Agreement implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(8);

    /** Commits are held back for this long and then let through for as long, in case the wait is for a stuck one. */
    static final Duration FIRST_SPELL = Duration.ofMillis(50);

    private static final Duration LONGEST_SPELL = Duration.ofMillis(400);
    private static final Duration PAUSE_STEP = Duration.ofNanos(100_000);
    private static final int MOST_PAUSE_STEPS = 200;
    private static final int TRIES_ON_REPLICAS = 3;

    enum Accord {
        AGREED,
        /** A view that cannot move lacks a transaction that another has. */
        OVERTAKEN,
        /** A transaction has yet to appear in a view that can move. */
        BEHIND
    }

    private final SessionState session;
    private final Transactions transactions;
    private final Ticker ticker;
    private CommitGate.@Nullable Turn turn;

    Agreement(SessionState session) {
        this.session = session;
        this.transactions = session.transactions;
        this.ticker = transactions.nodes.ticker();
    }

    /** Returns false if the views can never agree. Fails, and rolls back, if they do not in good time. */
    boolean reach(List<? extends NodeView> views) throws SQLException {
        Accord standing = reach(views, TableBits.NONE, PATIENCE);
        if (standing == Accord.BEHIND) {
            throw session.rollBackFor(("A transaction is committed on some of the nodes %s and not on others. Try again"
                            + " when recovery has finished it. If shard status lists none in doubt, a node has lost commits:"
                            + " run shard repair.")
                    .formatted(nodesOf(views)));
        }
        return standing == Accord.AGREED;
    }

    /** {@code more} are tables to agree on beside the views' own. */
    Accord reach(List<? extends NodeView> views, long more, Duration patience) throws SQLException {
        List<? extends NodeView> unseen = Each.filter(views, view -> view.sums == null);
        if (!unseen.isEmpty() && transactions.gate.isLanding(tablesOf(views) | more)) {
            holdOwnCommits(views, more, FIRST_SPELL);
        }
        transactions.parallel.all(unseen, NodeView::look);
        Deadline deadline = ticker.after(patience);
        Duration spell = FIRST_SPELL;
        Deadline spellEnd = ticker.after(spell);
        boolean holds = true;
        for (int attempt = 0; ; attempt++) {
            Accord standing = standing(views, more);
            if (standing != Accord.BEHIND
                    || !deadline.pause(PAUSE_STEP.multipliedBy(Math.min(attempt, MOST_PAUSE_STEPS)))) {
                return standing;
            }
            if (spellEnd.hasPassed() && attempt > TRIES_ON_REPLICAS) {
                holds = !holds;
                spell = holds && spell.compareTo(LONGEST_SPELL) < 0 ? spell.multipliedBy(2) : spell;
                spellEnd = ticker.after(spell);
                transactions.recoverSoon();
            }
            if (!holds) {
                close();
            } else if (turn == null) {
                holdOwnCommits(views, more, spell);
            } else {
                holdAllCommits(views, more);
            }
            List<? extends NodeView> movable = Each.filter(views, NodeView::canMove);
            for (int i = 0; attempt == TRIES_ON_REPLICAS && i < movable.size(); i++) {
                movable.get(i).leaveReplica();
            }
            transactions.parallel.all(movable, NodeView::move);
        }
    }

    /** Holds back the commits of this process, after waiting for those that are landing. */
    void holdOwnCommits(List<? extends NodeView> views, long more, Duration patience) {
        turn(views, more, patience);
    }

    void holdAllCommits(List<? extends NodeView> views, long more) {
        turn(views, more, FIRST_SPELL).raiseFlags(nodesOf(views));
    }

    private CommitGate.Turn turn(List<? extends NodeView> views, long more, Duration patience) {
        if (turn == null) {
            turn = transactions.gate.forReader(tablesOf(views) | more, patience);
        }
        return turn;
    }

    /** A view that has no sums is one that has failed, and is left out. */
    static Accord standing(List<? extends NodeView> views, long more) {
        Accord standing = Accord.AGREED;
        for (int i = 1; i < views.size(); i++) {
            for (NodeView other : views.subList(0, i)) {
                NodeView one = views.get(i);
                if (one.sums == null || other.sums == null) {
                    continue;
                }
                int order = toward(one, other, more).compareTo(toward(other, one, more));
                if (order != 0 && !one.node.equals(other.node)) {
                    // No amount is negative, so the smaller sum certainly lacks a transaction.
                    if (!(order < 0 ? one : other).canMove()) {
                        return Accord.OVERTAKEN;
                    }
                    standing = Accord.BEHIND;
                }
            }
        }
        return standing;
    }

    private static BigInteger toward(NodeView view, NodeView peer, long more) {
        return Objects.requireNonNull(view.sums)
                .toward(Objects.requireNonNull(peer.sums), view.tables | more, peer.tables | more);
    }

    static long tablesOf(List<? extends NodeView> views) {
        long tables = TableBits.NONE;
        for (NodeView view : views) {
            tables |= view.tables;
        }
        return tables;
    }

    static List<Node> nodesOf(List<? extends NodeView> views) {
        return Each.map(views, view -> view.node);
    }

    /** Lets commits through. It can be used again. */
    @Override
    public void close() {
        if (turn != null) {
            turn.close();
            turn = null;
        }
    }
}

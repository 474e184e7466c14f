package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Ticker;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a reader hold back commits that span nodes for the moment in which it takes its snapshots, so that it does not
 * starve. No answer rests on it, only on {@link CommitSums}; so every wait here may simply end. Thread-safe.
 *
 * <p>Within a process, readers and commits of the same tables take turns, nearly in the order of arrival. Other processes
 * are asked by a flag on the nodes, at which their commits look before they are decided.
 */
public final class CommitGate {
    private static final Logger LOG = LoggerFactory.getLogger(CommitGate.class);
    private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(1);
    /** Commits look this seldom unless a flag was up within {@link #ALERT}. A reader keeps its own up for longer. */
    private static final Duration CALM_POLL = Duration.ofMillis(10);

    private static final Duration ALERT = Duration.ofSeconds(5);
    private static final Duration HELPER_PATIENCE = Duration.ofMillis(20);

    /** A flag that stays up for longer is taken to be a frozen process's, and is ignored for a while. */
    private static final Duration FLAG_PATIENCE = Duration.ofSeconds(1);

    private static final Duration FLAG_IGNORED = Duration.ofSeconds(4);

    private final Ticker ticker;
    private final CommitSums sums;
    private final List<Turn> turns = new ArrayList<>();
    private final Map<Node, Deadline> nextLook = new ConcurrentHashMap<>();
    private volatile @Nullable Deadline alert;

    CommitGate(Ticker ticker, CommitSums sums) {
        this.ticker = ticker;
        this.sums = sums;
    }

    /** A reader's or a commit's place in the line, for one thread. */
    public final class Turn implements AutoCloseable {
        private final boolean reads;
        private final long tables;
        private final CountDownLatch over = new CountDownLatch(1);
        private final Map<Node, Link> flags = new HashMap<>();

        /** When others stop waiting for it, if sooner than their own patience ends. */
        private volatile @Nullable Deadline lapse;

        private Turn(boolean reads, long tables, @Nullable Deadline lapse) {
            this.lapse = lapse;
            this.reads = reads;
            this.tables = tables;
        }

        private boolean isInTheWayOf(boolean reader, long others) {
            return reads != reader && (tables & others) != 0;
        }

        /** Asks the commits of all processes to wait until this turn is over. */
        public void raiseFlags(Collection<Node> nodes) {
            for (Node node : nodes) {
                if (sums.dialect.hasFlags() && !flags.containsKey(node)) {
                    SqlAction.attempt(() -> raiseFlag(node), LOG, "Could not ask for a pause on node " + node);
                }
            }
        }

        private void raiseFlag(Node node) throws SQLException {
            Link link = node.helpers().tryBorrow(HELPER_PATIENCE, Cancellation.NEVER);
            if (link != null) {
                use(link, () -> {
                    link.configurePlain();
                    if (sums.dialect.raiseFlag(link.connection(), sums.tag(node))) {
                        flags.put(node, link);
                    }
                });
                if (!flags.containsKey(node)) {
                    link.release();
                }
            }
        }

        private void lowerFlag(Node node, Link link) throws SQLException {
            use(link, () -> sums.dialect.lowerFlag(link.connection(), sums.tag(node)));
            link.release();
        }

        private static void use(Link link, SqlAction work) throws SQLException {
            try {
                link.setNetworkTimeout((int) COMMIT_PATIENCE.toMillis());
                work.run();
            } catch (SQLException | RuntimeException e) {
                link.discard();
                throw e;
            }
        }

        @Override
        public void close() {
            synchronized (turns) {
                turns.remove(this);
            }
            over.countDown();
            flags.forEach((node, link) ->
                    SqlAction.attempt(() -> lowerFlag(node, link), LOG, "Could not end a pause on node " + node));
            flags.clear();
        }
    }

    /** Whether a commit of this process that wrote any of the tables may be on some nodes and not yet on others. */
    public boolean isLanding(long tables) {
        return !inTheWayOf(true, tables).isEmpty();
    }

    /** Waits for this process's commits that are landing, and holds back those to come. */
    public Turn forReader(long tables, Duration patience) {
        return take(new Turn(true, tables, null), patience);
    }

    /** As {@link #forReader}, to be held during a query: commits go on after {@code spell}, however long that takes. */
    public Turn forBriefReader(long tables, Duration patience, Duration spell) {
        Turn turn = take(new Turn(true, tables, ticker.after(patience)), patience);
        turn.lapse = ticker.after(spell);
        return turn;
    }

    /** To be held from before a commit is decided until it is on all nodes. */
    Turn forCommit(long tables) {
        // Each change of turns leaves readers waiting for two commits in a row, so a commit lets the next brief reader
        // pass.
        for (Turn reader : inTheWayOf(false, tables)) {
            Deadline lapse = reader.lapse;
            if (lapse != null) {
                lapse.await(reader.over::await);
            }
        }
        return take(new Turn(false, tables, null), COMMIT_PATIENCE);
    }

    private List<Turn> inTheWayOf(boolean reader, long tables) {
        synchronized (turns) {
            return Each.filter(turns, other -> other.isInTheWayOf(reader, tables));
        }
    }

    private Turn take(Turn turn, Duration patience) {
        List<Turn> ahead;
        synchronized (turns) {
            ahead = inTheWayOf(turn.reads, turn.tables);
            turns.add(turn);
        }
        Deadline deadline = ticker.after(patience);
        for (Turn other : ahead) {
            Deadline lapse = other.lapse;
            if (lapse != null) {
                lapse.await(other.over::await);
            } else if (!deadline.await(other.over::await)) {
                break;
            }
        }
        return turn;
    }

    /** A busy process looks for readers' flags only now and then. */
    boolean isLookDue(Node node) {
        Deadline next = nextLook.get(node);
        return sums.dialect.hasFlags() && (next == null || next.hasPassed());
    }

    /** Waits while a reader has its flag up on the node. */
    void heedFlag(Connection connection, Node node) throws SQLException {
        Deadline patience = ticker.after(FLAG_PATIENCE);
        while (sums.dialect.isFlagRaised(connection, sums.tag(node))) {
            alert = ticker.after(ALERT);
            if (!patience.pause(POLL)) {
                nextLook.put(node, ticker.after(FLAG_IGNORED));
                return;
            }
        }
        Deadline lately = alert;
        nextLook.put(node, ticker.after(lately == null || lately.hasPassed() ? CALM_POLL : POLL));
    }
}

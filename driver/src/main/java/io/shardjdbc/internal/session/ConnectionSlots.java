package io.shardjdbc.internal.session;

import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Pool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A session's physical connections, and how it waits for more without a deadlock.
 *
 * <p>Sessions that wait for a later node than all they hold cannot wait in a circle. One that needs an earlier node
 * does not wait in line: it takes the reserve, which lets one session at a time go beyond the pools' sizes. The
 * reserve's holder may itself be waiting for a row that the next in need has locked, so after a while that one goes
 * beyond the size too. So does a transaction that waits for a later node, whose connections may all be waiting for its rows.
 */
final class ConnectionSlots {
    private static final Duration RESERVE_POLL = Duration.ofMillis(5);
    private static final Duration RESERVE_PATIENCE = Duration.ofMillis(500);

    private final Nodes nodes;
    private final StatementWatchdog watchdog;
    private @Nullable ConnectionSlot[] primaries;
    private @Nullable ConnectionSlot[] replicas;

    /** The slot whose connection the reserve was taken for. */
    private final AtomicReference<@Nullable ConnectionSlot> onReserve = new AtomicReference<>();

    private int networkTimeout = -1;

    @Nullable
    BooleanSupplier mayOverflow;

    @Nullable
    BiPredicate<Node, Link> accepts;

    ConnectionSlots(Nodes nodes, StatementWatchdog watchdog) {
        this.nodes = nodes;
        this.watchdog = watchdog;
        this.primaries = new ConnectionSlot[nodes.all().size()];
        this.replicas = new ConnectionSlot[nodes.all().size()];
    }

    ConnectionSlot primary(Node node) {
        makeRoom(node);
        return slot(primaries, node, ConnectionSlot.Role.PRIMARY);
    }

    ConnectionSlot replica(Node node) {
        makeRoom(node);
        return slot(replicas, node, ConnectionSlot.Role.REPLICA);
    }

    /** A reshard may add nodes while the session lasts. */
    private void makeRoom(Node node) {
        if (node.index() >= primaries.length) {
            primaries = Arrays.copyOf(primaries, node.index() + 1);
            replicas = Arrays.copyOf(replicas, node.index() + 1);
        }
    }

    /** The slot of a lease on the session's own connection. */
    ConnectionSlot of(Lease lease) {
        ConnectionSlot primary = primary(lease.node());
        return lease.link().equals(primary.link()) ? primary : replica(lease.node());
    }

    private ConnectionSlot slot(@Nullable ConnectionSlot[] byNode, Node node, ConnectionSlot.Role role) {
        ConnectionSlot slot = byNode[node.index()];
        if (slot == null) {
            slot = new ConnectionSlot(node, role, this::returnReserve);
            byNode[node.index()] = slot;
            watchdog.slots().add(slot);
        }
        return slot;
    }

    /** A filled slot of its own, which leaves the session when it is emptied. */
    ConnectionSlot helper(Node node) throws SQLException {
        return apart(node, node.helpers().borrowOrOverflow(watchdog));
    }

    /** As {@link #helper}, from a pool of which the session may hold a connection, and so must not wait for another. */
    ConnectionSlot second(Node node, Pool pool) throws SQLException {
        Link free = pool.tryBorrow(Duration.ZERO, watchdog);
        ConnectionSlot slot = apart(node, accepted(node, free != null ? free : pool.borrowExtra(watchdog)));
        fill(slot, Objects.requireNonNull(slot.link()));
        return slot;
    }

    private ConnectionSlot apart(Node node, Link link) {
        ConnectionSlot slot = new ConnectionSlot(node, ConnectionSlot.Role.HELPER, this::forgetHelpers);
        slot.fill(link);
        watchdog.slots().add(slot);
        return slot;
    }

    private void forgetHelpers() {
        watchdog.slots().removeIf(slot -> slot.role == ConnectionSlot.Role.HELPER && slot.link() == null);
    }

    /** Returns false if no replica will do. */
    boolean fillReplica(ConnectionSlot slot, boolean current) throws SQLException {
        Link link = slot.node.replicas().borrow(current, watchdog);
        if (link != null) {
            fill(slot, accepted(slot.node, link));
        }
        return link != null;
    }

    Link fillPrimary(ConnectionSlot slot) throws SQLException {
        Pool pool = slot.node.primary();
        Link link;
        if (slot.pinned) {
            link = pool.borrowExtra(watchdog);
        } else if (holdsLaterThan(slot.node)) {
            link = borrowOutOfOrder(slot, pool);
        } else if (mayHoldRows()) {
            Link free = pool.tryBorrow(RESERVE_PATIENCE, watchdog);
            link = free != null ? free : pool.borrowExtra(watchdog);
        } else if (mayOverflow != null) {
            Link free = pool.tryBorrow(RESERVE_PATIENCE, watchdog);
            link = free != null
                    ? free
                    : mayOverflow.getAsBoolean() ? pool.borrowExtra(watchdog) : pool.borrow(watchdog);
        } else {
            link = pool.borrow(watchdog);
        }
        link = accepted(slot.node, link);
        fill(slot, link);
        return link;
    }

    private void fill(ConnectionSlot slot, Link link) throws SQLException {
        slot.fill(link);
        if (networkTimeout >= 0) {
            try {
                link.setNetworkTimeout(networkTimeout);
            } catch (SQLException e) {
                slot.discard();
                throw e;
            }
        }
    }

    private Link accepted(Node node, Link offered) throws SQLException {
        Link link = offered;
        try {
            while (accepts != null && !accepts.test(node, link)) {
                link = link.pool().exchange(link, watchdog);
            }
        } catch (SQLException e) {
            returnReserve();
            throw e;
        }
        return link;
    }

    private boolean mayHoldRows() {
        for (ConnectionSlot slot : primaries) {
            if (slot != null && slot.branch != null) {
                return true;
            }
        }
        return false;
    }

    private boolean holdsLaterThan(Node node) {
        for (int i = node.index() + 1; i < primaries.length; i++) {
            ConnectionSlot later = primaries[i];
            if (later != null && later.link() != null) {
                return true;
            }
        }
        return false;
    }

    private Link borrowOutOfOrder(ConnectionSlot slot, Pool pool) throws SQLException {
        Link link = pool.tryBorrow(Duration.ZERO, watchdog);
        if (link != null) {
            return link;
        }
        Deadline deadline = nodes.ticker().after(RESERVE_PATIENCE);
        while (link == null && onReserve.get() == null && !deadline.hasPassed()) {
            if (nodes.reserve().tryAcquire()) {
                return borrowOnReserve(slot, pool);
            }
            watchdog.check();
            link = pool.tryBorrow(RESERVE_POLL, watchdog);
        }
        return link != null ? link : pool.borrowExtra(watchdog);
    }

    private Link borrowOnReserve(ConnectionSlot slot, Pool pool) throws SQLException {
        try {
            Link link = pool.borrowExtra(watchdog);
            onReserve.set(slot);
            return link;
        } catch (SQLException | RuntimeException e) {
            nodes.reserve().release();
            throw e;
        }
    }

    private void returnReserve() {
        ConnectionSlot slot = onReserve.get();
        if (slot != null && (slot.link() == null || slot.pinned) && onReserve.compareAndSet(slot, null)) {
            nodes.reserve().release();
        }
    }

    /**
     * Keeps the node's connection for this session until {@link #unpinAll}. It no longer counts against the pool, or a
     * few long-lived sessions would starve all others.
     */
    void pin(Node node) {
        ConnectionSlot slot = primary(node);
        slot.pinned = true;
        Link link = slot.link();
        if (link != null) {
            link.uncount();
        }
        returnReserve();
    }

    /** Ends the pinned connections, which is the one sure way to be rid of what was left on them. */
    void unpinAll() {
        for (ConnectionSlot slot : watchdog.slots()) {
            if (slot.pinned) {
                slot.pinned = false;
                slot.discard();
            }
        }
    }

    boolean areAlive(int seconds) {
        try {
            boolean holdsAny = false;
            for (ConnectionSlot slot : watchdog.slots()) {
                slot.spill();
                Link link = slot.link();
                if (link != null && !link.connection().isValid(seconds)) {
                    return false;
                }
                holdsAny |= link != null;
            }
            return holdsAny || nodes.onAny(node -> node.withControlRetrying(connection -> ping(connection, seconds)));
        } catch (SQLException e) {
            return false;
        }
    }

    private static boolean ping(Connection connection, int seconds) throws SQLException {
        if (!connection.isValid(seconds)) {
            throw new SQLException("No answer.", "08006");
        }
        return true;
    }

    int networkTimeout() {
        return Math.max(networkTimeout, 0);
    }

    void setNetworkTimeout(int millis) throws SQLException {
        // A pool around us sets a timeout while it validates, then 0, which must not override that of a node's URL.
        networkTimeout = millis > 0 ? millis : -1;
        for (ConnectionSlot slot : watchdog.slots()) {
            Link link = slot.link();
            if (link != null) {
                link.setNetworkTimeout(millis);
            }
        }
    }
}

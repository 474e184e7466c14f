package io.shardjdbc.internal.session;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.commit.CommitSums;
import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Pool;
import io.shardjdbc.internal.node.Settings;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One statement's view of a node, where no transaction has a snapshot. It is <em>frozen</em> in a snapshot of its own if
 * it can be: on the session's connection if that is in no transaction, and else on a second one. It is <em>live</em>
 * where only the session's connection has what the statement must see, and then holds only if the sums stay as they were
 * and the rows come from a single query.
 */
final class StatementView extends NodeView {
    private final SessionState session;
    private final CommitSums commitSums;
    private final Footprint footprint;
    private final boolean sparesSlot;

    /** Keeps the connection for as long as the view lasts. */
    private Lease lease;

    private ConnectionSlot slot;
    private boolean live = true;

    /** Whether the node had no table of sums just before the snapshot, which says nothing of the snapshot itself. */
    private boolean lackedSums;

    /** A live view. {@code sparesSlot} is for a statement that needs the session's connection for locks meanwhile. */
    StatementView(SessionState session, Node node, Access access, Footprint footprint, boolean sparesSlot)
            throws SQLException {
        super(node);
        this.session = session;
        this.commitSums = session.transactions.sums;
        this.footprint = footprint;
        this.sparesSlot = sparesSlot;
        this.tables = footprint.reads;
        this.lease = session.leaseWithoutJoining(node, access);
        this.slot = session.slots.of(lease);
    }

    boolean isLive() {
        return live;
    }

    private static boolean isApplicationsPool(Node node) {
        return node.primary().isShared();
    }

    private static boolean needsSecond(ConnectionSlot slot, boolean sparesSlot) {
        return slot.branch != null || slot.pinned || sparesSlot;
    }

    /** Whether no snapshot can be had of these tables as the slot's connection sees them. */
    static boolean cannotFreeze(SessionState session, ConnectionSlot slot, long tables, boolean sparesSlot) {
        boolean hasOwnRows = (slot.written & tables) != 0 || (slot.pinned && (tables & TableBits.LOCAL) != 0);
        // The application's own pool cannot go beyond its size, so all its users might wait for a second connection.
        return hasOwnRows || (needsSecond(slot, sparesSlot) && isApplicationsPool(slot.node));
    }

    boolean isOnReplica() {
        return !lease.link().pool().equals(node.primary());
    }

    Lease lease(Access access) throws SQLException {
        return session.lease(slot, lease.link(), access);
    }

    /** Chooses its connection. A frozen view's snapshot begins with the next {@link #move} or {@link #begin}. */
    void settle(boolean mayFreeze) throws SQLException {
        Pool pool = lease.link().pool();
        live = !mayFreeze || cannotFreeze(session, slot, tables, sparesSlot);
        if (!live && needsSecond(slot, sparesSlot)) {
            ConnectionSlot second = session.slots.second(node, pool);
            lease.close();
            slot = second;
            lease = session.lease(second, Objects.requireNonNull(second.link()), Access.PRIMARY);
        }
        slot.awaitsSnapshot = !live;
        // A live view joins the transaction, which no other thread may have it do.
        lease.ready();
    }

    /** Begins the snapshot, and leaves the sums until a second node is read. */
    void begin() throws SQLException {
        if (!live && !slot.isFrozen()) {
            begin(null);
        }
    }

    private NodeSums begin(@Nullable String query) throws SQLException {
        SnapshotDialect dialect = commitSums.dialect;
        Link link = lease.link();
        List<String> names = Each.map(footprint.tablesByNode.getOrDefault(node, List.of()), Shard::qualifiedName);
        NodeSums first = run(() -> {
            slot.thaw();
            Mode mode = session.currentMode();
            Settings settings = session.environment.effective();
            String tableWait = slot.role == ConnectionSlot.Role.HELPER ? dialect.tableWaitVariable() : null;
            // A second connection may queue behind a schema change that is waiting for the session's first.
            link.configure(
                    tableWait == null ? settings : settings.with(tableWait, "1", settings.schema()),
                    dialect.beginsAtAnyLevel() ? mode.isolation() : dialect.repeatableRead(),
                    mode.readOnly(),
                    mode.writesForbidden());
            link.setAutoCommit(dialect.beginsAtAnyLevel());
            slot.freeze();
            int isolation = mode.isolation() == Link.DEFAULT_ISOLATION
                    ? link.pool().server().isolation()
                    : mode.isolation();
            NodeSums seen = commitSums.read(link.connection(), node, dialect.begin(isolation, names, query));
            link.setAutoCommit(dialect.keepsAutoCommit());
            return seen;
        });
        if (first.predatesATable()) {
            throw new Snapshots.StartAgain();
        }
        return first;
    }

    @Override
    void look() throws SQLException {
        if (live || slot.isFrozen()) {
            saw(read());
        } else {
            move();
        }
    }

    @Override
    void move() throws SQLException {
        String query = live ? null : commitSums.query(node, tables);
        lackedSums = query == null;
        saw(live ? read() : begin(query));
    }

    private NodeSums read() throws SQLException {
        // After LOCK TABLES, a connection can read no other table.
        return slot.pinned
                ? node.withControl(connection -> commitSums.read(connection, node, tables))
                : run(() -> commitSums.read(lease.connection(), node, tables));
    }

    BigDecimal evaluate(String expression) throws SQLException {
        return run(() -> Queries.list(lease.connection(), "SELECT " + expression, row -> row.getBigDecimal(1)))
                .get(0);
    }

    private <T> T run(SqlSupplier<T> work) throws SQLException {
        return lease.execute(null, work, true);
    }

    private void saw(NodeSums seen) {
        sums = seen;
        if (!isOnReplica()) {
            footprint.history.note(node, seen, tables);
        }
    }

    @Override
    void leaveReplica() throws SQLException {
        if (isOnReplica()) {
            if (!endLater()) {
                end();
            }
            release();
            lease = session.leaseWithoutJoining(node, Access.PRIMARY);
            slot = session.slots.of(lease);
            settle(true);
        }
    }

    /** After the statement's last query here: whether all of them saw the state that the sums stood for. */
    boolean held(List<StatementView> all) throws SQLException {
        NodeSums before = sums;
        if (!live) {
            return slot.isFrozen() && (!lackedSums || commitSums.query(node, tables) == null);
        }
        if (before == null || all.size() == 1) {
            return true;
        }
        NodeSums after = read();
        footprint.history.note(node, isOnReplica() ? before : after, tables);
        return all.stream()
                .map(peer -> Objects.requireNonNull(peer.sums))
                .allMatch(peer -> before.toward(peer, tables, tables).equals(after.toward(peer, tables, tables)));
    }

    /** Ends the snapshot in the background if nothing else needs the connection. Returns false if it still has to end. */
    boolean endLater() {
        slot.awaitsSnapshot = false;
        if (slot.isFrozen() && slot.leases == 1 && commitSums.dialect.beginsAtAnyLevel() && !isApplicationsPool(node)) {
            slot.thawAndRelease(session.transactions.nodes.workers());
        }
        return !slot.isFrozen();
    }

    /** Ends the snapshot now, or when the result that streams from it does. */
    void end() {
        Link link = lease.link();
        SqlSupplier<Boolean> thaw = () -> {
            slot.thawWhenIdle();
            if (!commitSums.dialect.beginsAtAnyLevel()) {
                // Left at that level, even an idle connection would count as holding a snapshot.
                link.configure(session.environment.effective(), Link.DEFAULT_ISOLATION, false, false);
            }
            return true;
        };
        try {
            int silence = session.watchdog.silenceMillis();
            if (silence == 0) {
                thaw.get();
            } else {
                link.within(silence, thaw);
            }
        } catch (SQLException e) {
            session.lose(slot, e);
        }
    }

    /** Gives up the connection, once the snapshot has been seen to. */
    void release() {
        lease.close();
    }
}

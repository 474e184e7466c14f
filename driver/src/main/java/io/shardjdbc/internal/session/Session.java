package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.commit.HalfCommits;
import io.shardjdbc.internal.commit.Participant;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.Settings;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.LeftoverState;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One logical connection as the nodes see it. It holds a physical connection only while a lease, the transaction or
 * state left on the server needs it. One thread uses it at a time; any may call {@link #cancel} or {@link #abort}.
 */
public final class Session implements NodeAccess, AutoCloseable {
    private record StateKey(Settings settings, int isolation) {}

    public final Snapshots snapshots;

    private final SessionState state;
    private final TransactionControl control;
    private final SessionVariables variables;
    private final SessionStatements statements;
    private final ManagedResource resource;
    private final SessionClosing closing;

    public Session(Transactions transactions) {
        this.state = new SessionState(transactions);
        this.control = new TransactionControl(state);
        this.snapshots = new Snapshots(state, control);
        this.variables = new SessionVariables(state);
        this.statements = new SessionStatements(state, control, variables);
        this.resource = new ManagedResource(state, control);
        this.closing = new SessionClosing(state, resource);
    }

    /** The session's connection to the node, in its transaction and with its settings. */
    public Lease lease(Node node, Access access) throws SQLException {
        return lease(node, access, TableBits.ALL);
    }

    /** As {@link #lease(Node, Access)}, for work that is known to write no rows but those of these {@link TableBits}. */
    public Lease lease(Node node, Access access, long written) throws SQLException {
        control.settle();
        return state.leaseForRows(node, access, written);
    }

    /** Notes that the transaction, having written on the node, took a row of these tables out of a shard there. */
    public void noteMove(Node from, long tables) {
        state.slots.primary(from).moved |= tables;
    }

    /** Whether there is a transaction whose plain reads are all of one snapshot. */
    public boolean repeatsReads() throws SQLException {
        return state.repeatsReads();
    }

    /** As {@link #lease}, for a query that reads no table's rows, and so has no place in a serial order. */
    public Lease probe(Node node, Access access) throws SQLException {
        control.settle();
        return state.lease(node, access);
    }

    @Override
    public <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return use(node, Access.PRIMARY, work);
    }

    @Override
    public <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return use(node, Access.WRITE, work);
    }

    private <T extends @Nullable Object> T use(Node node, Access access, SqlFunction<Connection, T> work)
            throws SQLException {
        try (Lease lease = state.writing(probe(node, access), access, TableBits.ALL)) {
            return lease.execute(null, () -> work.apply(lease.connection()), true);
        }
    }

    /** A writable connection outside the transaction, in autocommit, with this session's settings. */
    public Lease helper(Node node) throws SQLException {
        ConnectionSlot slot = state.slots.helper(node);
        return state.lease(slot, Objects.requireNonNull(slot.link()), Access.WRITE);
    }

    public <T extends @Nullable Object> T withHelper(Node node, SqlFunction<Lease, T> work) throws SQLException {
        try (Lease lease = helper(node)) {
            try {
                return work.apply(lease);
            } catch (SQLException e) {
                throw lease.failed(e);
            }
        }
    }

    /**
     * Runs work on one node. If that is unreachable and the transaction has lost nothing by it, {@code instead} is run
     * with the error.
     */
    public <T> T orElseIfDown(Node node, SqlSupplier<T> work, SqlFunction<SQLException, T> instead)
            throws SQLException {
        ConnectionSlot slot = state.slots.primary(node);
        SQLException down;
        slot.dispensable = slot.branch == null;
        try {
            return slot.dispensable && !slot.pinned ? unlessSilent(each -> each == node, work) : work.get();
        } catch (SQLException e) {
            if (!Connecting.isUnreachable(e) || (state.transaction != null && state.transaction.failure() != null)) {
                throw e;
            }
            down = e;
        } finally {
            slot.dispensable = false;
        }
        return instead.apply(down);
    }

    /**
     * Runs work that loses its connection to a node which has gone silent, rather than wait.
     *
     * @param dispensable whether the work can do without a node; it is asked on another thread
     */
    public <T> T unlessSilent(SqlFunction<Node, Boolean> dispensable, SqlSupplier<T> work) throws SQLException {
        return state.transactions
                .nodes
                .silence()
                .during(node -> dispensable.apply(node) ? state.watchdog.linksTo(node) : List.of(), work);
    }

    /** Runs work that fails as a whole: in a transaction of its own, or under savepoints in the session's. Nests. */
    public <T extends @Nullable Object> T atomically(SqlSupplier<T> work) throws SQLException {
        return control.atomically(RollbackPoint.PointKind.STATEMENT, work);
    }

    /** As {@link #atomically}, but the transaction is usable after a failure, on PostgreSQL too. */
    public <T extends @Nullable Object> T attempt(SqlSupplier<T> work) throws SQLException {
        return control.atomically(RollbackPoint.PointKind.ATTEMPT, work);
    }

    /**
     * Waits until the commits that are decided by now are visible on these nodes. Call it between getting a lock on one
     * node and looking on others for what the lock's last holder may have inserted there.
     */
    public void awaitPrepared(Collection<Node> nodes) throws SQLException {
        new HalfCommits(state.transactions, state.watchdog, state::giveUpOn).await(nodes);
    }

    /** Begins a logical statement, which {@link #end} must end. Inner pairs belong to the outermost statement. */
    public void begin(int timeoutSeconds) {
        control.settle();
        if (state.watchdog.begin(timeoutSeconds)) {
            state.failures.reset();
        }
    }

    public void end() {
        if (state.watchdog.end()) {
            variables.captureExpected();
            state.statementEnded();
            control.settle();
            closing.statementEnded();
        }
    }

    /** Stops the current statement on every node, or else the results that the last one is streaming. */
    public void cancel() {
        state.watchdog.cancel();
    }

    public void checkCancelled() throws SQLException {
        state.watchdog.check();
    }

    /** Reports the error that ended a statement. One that PostgreSQL would have raised fails the transaction there. */
    public void failed(SQLException e) {
        control.failed(e);
    }

    /** Has the current transaction rolled back when its statement ends, and returns the reason. */
    public SQLException doom(SQLException reason) {
        current().fail(Transaction.Failure.ROLLED_BACK, reason);
        return reason;
    }

    /** Whether the statement failed only because a replica died, so that running it again will read elsewhere. */
    public boolean mayRetry() {
        boolean lost = state.failures.replicaWasLost();
        if (lost) {
            state.failures.reset();
        }
        return lost;
    }

    /** Returns the update count. */
    public long execute(Tokens tokens, Binding[] parameters) throws SQLException {
        statements.execute(tokens, parameters);
        return 0;
    }

    /** Prepares, between {@link #begin} and {@link #end}, for what a statement will leave on the default node. */
    public void beforeStatement(Tokens tokens, Binding[] parameters) throws SQLException {
        LeftoverState left = LeftoverState.of(tokens, i -> i < parameters.length ? parameters[i].value() : null);
        if (left.commits()) {
            implicitCommit();
        }
        if (left.pins()) {
            state.slots.pin(state.transactions.nodes.defaultNode());
        }
        if (left.notifies()) {
            keepUnprepared(state.transactions.nodes.defaultNode());
        }
        state.leavesState |= left.pins() || !left.variables().isEmpty();
        variables.expect(left.variables());
    }

    /** Commits as MySQL and H2 do before a schema change. Does nothing in autocommit. */
    public void implicitCommit() throws SQLException {
        control.commit();
    }

    public Syntax syntax() {
        return state.environment.syntax();
    }

    /** Equal for two sessions in which the same query means the same, and so is its text in any process. */
    public Object stateKey() {
        return new StateKey(state.environment.effective(), state.currentMode().isolation());
    }

    /** A variable, named in lower case, that the session has changed, as a literal on MySQL; null if it has not. */
    public @Nullable String setting(String variable) {
        return state.environment.effective().values().get(variable);
    }

    /** Runs work as if the session had set a variable, named in lower case, to a literal. The work must set none. */
    public <T> T withSetting(String variable, String literal, SqlSupplier<T> work) throws SQLException {
        Environment before = state.environment;
        state.environment = before.with(variable, literal);
        try {
            return work.get();
        } finally {
            state.environment = before;
        }
    }

    /**
     * Sets a variable, named in lower case, to an expression that each connection computes before the session uses it.
     * For MySQL, where no setting ends with the transaction.
     */
    public void keepSetting(String variable, String expression) {
        Environment now = state.environment.with(variable, expression);
        state.environment = new Environment(now.effective(), now.effective(), now.syntax(), now.lastingSyntax());
    }

    /** Is asked, once the session has waited a while for a full pool, whether it may go beyond the pool's size. */
    public void overflowIf(BooleanSupplier allowed) {
        state.slots.mayOverflow = allowed;
    }

    /** Is asked about each connection that the session is lent for its statements. One that it rejects is closed. */
    public void acceptIf(BiPredicate<Node, Link> accepts) {
        state.slots.accepts = accepts;
    }

    @Override
    public boolean inTransaction() {
        return state.inTransaction();
    }

    /** Whether the transaction has run a statement on any node. */
    public boolean hasWorked() {
        return state.transaction != null && state.transaction.hasWorked();
    }

    @Override
    public void giveWay(String reason) throws SQLException {
        if (hasWorked()) {
            throw state.rollBackFor(reason);
        }
    }

    public boolean isPinned() {
        return state.slots.primary(state.transactions.nodes.defaultNode()).pinned;
    }

    /** The current transaction's observer of this type, which is created if it has none. There must be a transaction. */
    public <T extends CommitObserver> T observer(Class<T> type, Supplier<T> create) {
        Transaction transaction = current();
        T observer = observer(type);
        if (observer == null) {
            observer = create.get();
            transaction.observers.add(observer);
        }
        return observer;
    }

    public <T extends CommitObserver> @Nullable T observer(Class<T> type) {
        Transaction transaction = state.transaction;
        return transaction == null ? null : type.cast(Each.find(transaction.observers, type::isInstance));
    }

    /** The first node on which the current transaction has written, if any. */
    public @Nullable Node firstWritten() {
        List<Participant> writers = state.transaction == null ? List.of() : state.transaction.writers();
        return writers.isEmpty() ? null : writers.get(0).node();
    }

    /** Whether the node would obey a COMMIT in stored code, and so part its branch from writes to other nodes or to Redis. */
    public boolean couldEndApart(Node node) {
        Branch branch = state.slots.primary(node).branch;
        return branch != null
                && !branch.canPrepare()
                && (branch.transaction.isAwaited()
                        || branch.transaction.writers().stream().anyMatch(writer -> writer.node() != node));
    }

    /** True after SET CONSTRAINTS ALL DEFERRED, false after IMMEDIATE, and null if the transaction has said neither. */
    public @Nullable Boolean defersConstraints() {
        return state.transaction == null
                ? null
                : state.transaction.preamble.stream()
                        .filter(sql -> sql.startsWith("SET CONSTRAINTS"))
                        .reduce((earlier, later) -> later)
                        .map(sql -> sql.equalsIgnoreCase("SET CONSTRAINTS ALL DEFERRED"))
                        .orElse(null);
    }

    /** Whether the lease is on the connection on which the transaction began. */
    public boolean beganOn(Lease lease) {
        Branch first = firstBranch();
        return first != null && lease.isOn(first);
    }

    /** The connection on which the transaction began; it begins on {@code otherwise} if it has none. */
    public Lease leaseFirst(Node otherwise) throws SQLException {
        Branch first = firstBranch();
        return first == null ? probe(otherwise, Access.PRIMARY) : state.lease(first.slot, first.link, Access.PRIMARY);
    }

    private @Nullable Branch firstBranch() {
        return state.transaction == null || state.transaction.branches.isEmpty()
                ? null
                : state.transaction.branches.get(0);
    }

    /** Has the transaction commit its work on the node without preparing it. Returns false if that cannot be. */
    public boolean keepUnprepared(Node node) {
        boolean possible = !control.isManaged() && node.equals(state.transactions.nodes.defaultNode());
        if (possible && inTransaction()) {
            current().defaultNodeMustDecide = true;
        }
        return possible;
    }

    /** Whether the transaction has made a table that a helper connection would have to wait for. */
    public boolean mayHoldCatalog() {
        return state.transaction != null && state.transaction.mayHoldCatalog;
    }

    /** Makes {@link #mayHoldCatalog} true until the current transaction ends, if there is one. */
    public void noteCatalogHeld() {
        if (inTransaction()) {
            current().mayHoldCatalog = true;
        }
    }

    /** Runs the callback when the current transaction ends either way; at once if there is none. */
    public void afterTransaction(Runnable callback) {
        if (inTransaction()) {
            current().afterwards.add(callback);
        } else {
            callback.run();
        }
    }

    private Transaction current() {
        if (!inTransaction()) {
            throw new IllegalStateException("There is no transaction.");
        }
        control.settle();
        return state.open();
    }

    public boolean getAutoCommit() {
        return state.autoCommit && !control.isManaged();
    }

    public void setAutoCommit(boolean on) throws SQLException {
        control.setAutoCommit(on);
    }

    public void commit() throws SQLException {
        control.requireTransaction("commit");
        control.commit();
    }

    public void rollback() throws SQLException {
        control.requireTransaction("roll back");
        control.rollback();
    }

    public Savepoint setSavepoint(@Nullable String name) throws SQLException {
        return control.setSavepoint(name);
    }

    public void rollback(Savepoint savepoint) throws SQLException {
        control.rollbackTo(savepoint);
    }

    public void releaseSavepoint(Savepoint savepoint) throws SQLException {
        control.release(savepoint);
    }

    public int getTransactionIsolation() throws SQLException {
        return state.isolation();
    }

    public void setTransactionIsolation(int level) throws SQLException {
        if (Integer.bitCount(level) != 1 || level < 0 || level > Connection.TRANSACTION_SERIALIZABLE) {
            throw Errors.of("There is no transaction isolation level " + level + ".", "HY024", 0);
        }
        changeMode(state.isolatedAt(level));
    }

    public boolean isReadOnly() {
        return state.currentMode().onlyReads();
    }

    public void setReadOnly(boolean on) throws SQLException {
        changeMode(mode -> mode.withReadOnly(on));
    }

    private void changeMode(UnaryOperator<Mode> change) throws SQLException {
        Transaction transaction = state.transaction;
        if (transaction != null && state.transactions.nodes.dialect().errorFailsTransaction()) {
            control.changeTransaction(transaction, change);
        }
        control.changeSession(change);
    }

    public @Nullable String getSchema() throws SQLException {
        return variables.schema();
    }

    public void setSchema(@Nullable String schema) throws SQLException {
        statements.setSchema(schema);
    }

    public String getCatalog() throws SQLException {
        return state.transactions.nodes.defaultNode().database();
    }

    public void setCatalog(@Nullable String catalog) throws SQLException {
        statements.setCatalog(catalog);
    }

    public int getNetworkTimeout() {
        return state.slots.networkTimeout();
    }

    public void setNetworkTimeout(int millis) throws SQLException {
        state.slots.setNetworkTimeout(millis);
    }

    /** Whether the connections that the session holds are alive, or if it holds none, whether any node answers. */
    public boolean isValid(int seconds) {
        return state.unusable == null && state.slots.areAlive(seconds);
    }

    /** Its calls must not overlap the session's own. */
    public XAResource xaResource() {
        return resource;
    }

    /** The application has closed its handle of an XA connection, which lives on. */
    public void handleClosed() throws SQLException {
        if (!control.isManaged()) {
            control.rollback();
            control.setAutoCommit(true);
        }
    }

    /** Ends the session's connections under whatever they are doing. */
    public void abort() {
        closing.abort();
    }

    /** Runs the callback once, when the session is about to be closed or aborted, on the thread that does that. */
    public void onClose(Runnable callback) {
        closing.onClose(callback);
    }

    /** Rolls back, and leaves nothing of the session on any node. */
    @Override
    public void close() {
        closing.close();
    }
}

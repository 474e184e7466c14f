package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.ServerSetup;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lends the connections to one server. It counts loans itself, in front of HikariCP, so that "all are in use" and "the
 * server is down" are told apart, and so that a borrower that must not wait can go beyond the size. Thread-safe.
 */
public final class Pool {
    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
    private static final Duration POLL = Duration.ofSeconds(1);

    /** What a new connection says of itself. */
    public record Server(
            Dialect dialect, String database, @Nullable String schema, int isolation) {
        String qualify(String table) {
            return dialect.quote(schema != null ? schema : database) + "." + table;
        }
    }

    /**
     * @param lockWaitSeconds the limit on every wait for a lock, or 0 for the server's own
     */
    record PoolLimits(int size, long patienceMillis, int lockWaitSeconds) {}

    final Threads threads;

    private final String name;
    private final ConnectionSource source;
    private final PoolLimits limits;
    private final Ticker ticker;
    private final Semaphore vacancies;
    private final Map<Connection, Link> links = new ConcurrentHashMap<>();
    private final AtomicReference<Deadline> nextOverflow;
    private volatile @Nullable Server server;
    private volatile @Nullable Pool sibling;
    private volatile boolean down;
    private Runnable beforeLoan = () -> {};
    private SqlConsumer<Link> serverCheck = link -> {};
    private volatile @Nullable SqlConsumer<Connection> pendingCheck;

    /** Null until the cluster asks for them. */
    volatile @Nullable Presences presences;

    Pool(String name, ConnectionSource source, PoolLimits limits, Threads threads) {
        this.name = name;
        this.source = source;
        this.limits = limits;
        this.threads = threads;
        this.ticker = threads.ticker;
        this.nextOverflow = new AtomicReference<>(ticker.after(POLL));
        this.vacancies = new Semaphore(limits.size(), true);
    }

    /** Connects if nothing has yet. */
    public Server server() throws SQLException {
        if (server == null) {
            borrowExtra(Cancellation.NEVER).release();
        }
        return Objects.requireNonNull(server);
    }

    boolean hasConnected() {
        return server != null;
    }

    /** Waits in line for a connection. */
    public Link borrow(Cancellation cancellation) throws SQLException {
        return claimsVacancy() ? takeCounted(cancellation) : waitInLine(false, cancellation);
    }

    /**
     * As {@link #borrow}, but each second one waiter goes beyond the size. For pools whose borrowers hold other
     * connections, and so may be waiting for one another.
     */
    public Link borrowOrOverflow(Cancellation cancellation) throws SQLException {
        return claimsVacancy() ? takeCounted(cancellation) : waitInLine(true, cancellation);
    }

    private Link waitInLine(boolean overflows, Cancellation cancellation) throws SQLException {
        Deadline patience = ticker.after(Duration.ofMillis(limits.patienceMillis()));
        // However short its patience, one who may overflow stays for a turn at that.
        while (!awaitVacancy(overflows ? ticker.after(POLL) : patience.within(POLL))) {
            cancellation.check();
            Deadline turn = Objects.requireNonNull(nextOverflow.get());
            if (overflows && turn.hasPassed() && nextOverflow.compareAndSet(turn, ticker.after(POLL))) {
                return borrowExtra(cancellation);
            }
            if (patience.hasPassed()) {
                throw exhausted();
            }
        }
        return takeCounted(cancellation);
    }

    /** Null if every connection stayed in use for that long. */
    public @Nullable Link tryBorrow(Duration patience, Cancellation cancellation) throws SQLException {
        return claimsVacancy() || awaitVacancy(ticker.after(patience)) ? takeCounted(cancellation) : null;
    }

    private Link takeCounted(Cancellation cancellation) throws SQLException {
        Link link = null;
        try {
            link = take(cancellation);
            link.counted = true;
            return link;
        } finally {
            if (link == null) {
                vacancies.release();
            }
        }
    }

    /** The usual case, which reads no clock. */
    private boolean claimsVacancy() {
        return !vacancies.hasQueuedThreads() && vacancies.tryAcquire();
    }

    private boolean awaitVacancy(Deadline deadline) throws SQLException {
        boolean claimed = deadline.await(vacancies::tryAcquire);
        if (!claimed && Thread.currentThread().isInterrupted()) {
            throw new SQLException("Interrupted while waiting for a connection to " + name + ".", "HY008");
        }
        return claimed;
    }

    /** A connection beyond the pool's size, without waiting for any other borrower. */
    public Link borrowExtra(Cancellation cancellation) throws SQLException {
        source.resize(1);
        Link link = null;
        try {
            link = take(cancellation);
            link.counted = false;
            return link;
        } finally {
            if (link == null) {
                source.resize(-1);
            }
        }
    }

    /** Closes a borrowed connection and lends another in its place, with no wait in line. If that fails, the loan is over. */
    public Link exchange(Link unwanted, Cancellation cancellation) throws SQLException {
        destroy(unwanted.handle, unwanted.connection());
        Link link = null;
        try {
            link = take(cancellation);
            link.counted = unwanted.counted;
            return link;
        } finally {
            if (link == null) {
                endLoan(unwanted.counted);
            }
        }
    }

    private Link take(Cancellation cancellation) throws SQLException {
        beforeLoan.run();
        Connection handle;
        try {
            handle = source.take(cancellation);
        } catch (SQLException e) {
            cancellation.check();
            if (Connecting.isUnreachable(e)) {
                setDown(true);
            }
            throw named("Cannot connect to ", e, false);
        }
        Connection physical = source.physical(handle);
        Link link = links.get(physical);
        if (link == null) {
            link = adopt(handle, physical);
            setDown(false);
        }
        link.handle = handle;
        SqlConsumer<Connection> check = pendingCheck;
        if (check != null) {
            verify(link, check);
        }
        Presences wanted = presences;
        if (wanted != null && link.presence() == null) {
            admit(link, wanted);
        }
        return link;
    }

    private void admit(Link link, Presences wanted) throws SQLException {
        try {
            wanted.admit(link);
        } catch (SQLException e) {
            destroy(link.handle, link.connection());
            throw named("Cannot connect to ", e, false);
        }
    }

    /**
     * Call it before the first loan.
     *
     * @param check is given each new connection, in autocommit, and throws if that leads to the wrong server
     */
    void guard(Runnable eachLoan, SqlConsumer<Link> check) {
        beforeLoan = eachLoan;
        serverCheck = check;
    }

    void checkServer(Link link) throws SQLException {
        link.configurePlain();
        serverCheck.accept(link);
    }

    /** Lends none of the present connections again, and returns those that are known. */
    List<Link> retire() {
        source.distrustIdle();
        return List.copyOf(links.values());
    }

    /** The check must pass once before anyone gets a connection. Several threads may run it at once. */
    void verifyWith(SqlConsumer<Connection> check) {
        pendingCheck = check;
    }

    private void verify(Link link, SqlConsumer<Connection> check) throws SQLException {
        try {
            link.configurePlain();
            check.accept(link.connection());
            // The check may have marked the database only now.
            if (link.report == null) {
                checkServer(link);
            }
            pendingCheck = null;
        } catch (SQLException | RuntimeException e) {
            destroy(link.handle, link.connection());
            throw e;
        }
    }

    private Link adopt(Connection handle, Connection physical) throws SQLException {
        try {
            Server known = server;
            if (known == null) {
                requireFit(physical);
                known = describe(physical);
                server = known;
            }
            Link link = new Link(this, physical, known);
            if (!source.isShared()) {
                if (limits.lockWaitSeconds() > 0) {
                    SessionDialect.of(known.dialect()).limitLockWaits(physical, limits.lockWaitSeconds());
                }
                links.keySet().removeIf(Pool::isClosed);
                links.put(physical, link);
                checkServer(link);
            }
            return link;
        } catch (SQLException e) {
            destroy(handle, physical);
            throw named("Cannot connect to ", e, false);
        }
    }

    private void requireFit(Connection connection) throws SQLException {
        if (Connecting.failsOver(String.valueOf(connection.getMetaData().getURL()))) {
            throw Errors.refused(
                    "its URL lets a connection move to another session unseen, which would lose its"
                            + " settings and locks. Give one address that follows the server, with no mode such as sequential.");
        }
        ServerSetup setup = ServerSetup.of(Dialect.of(connection.getMetaData()));
        if (setup.isBehindPooler(connection) && mixesSessions(setup, connection)) {
            throw Errors.refused(
                    "its URL leads to a pooler in transaction mode, such as PgBouncer, which would give this"
                            + " session's settings, locks, temporary tables and last ids to other clients. Set pool_mode = session,"
                            + " or connect to the server itself; the driver has pools of its own.");
        }
        String obstacle = setup.obstacle(connection);
        if (obstacle != null) {
            throw Errors.refused(obstacle);
        }
    }

    private boolean mixesSessions(ServerSetup setup, Connection connection) throws SQLException {
        source.resize(1);
        try (Connection other = source.take(Cancellation.NEVER)) {
            return setup.mixesSessions(connection, other);
        } finally {
            source.resize(-1);
        }
    }

    static Server describe(Connection connection) throws SQLException {
        Server server = new Server(
                Dialect.of(connection.getMetaData()),
                Objects.requireNonNullElse(connection.getCatalog(), ""),
                connection.getSchema(),
                connection.getTransactionIsolation());
        if (!connection.getAutoCommit()) {
            connection.rollback();
        }
        return server;
    }

    static boolean isClosed(Connection connection) {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }

    void uncount(Link link) {
        if (link.counted) {
            link.counted = false;
            source.resize(1);
            vacancies.release();
        }
    }

    void giveBack(Link link, boolean reusable) {
        // Another thread may have the link as soon as the source does.
        boolean counted = link.counted;
        Connection handle = link.handle;
        try {
            if (reusable) {
                handle.close();
            } else {
                destroy(handle, link.connection());
            }
        } catch (SQLException e) {
            LOG.debug("Could not return a connection to {}", name, e);
        } finally {
            endLoan(counted);
        }
    }

    private void endLoan(boolean counted) {
        if (counted) {
            vacancies.release();
        } else {
            source.resize(-1);
        }
    }

    private void destroy(Connection handle, Connection physical) {
        links.remove(physical);
        SqlAction.attempt(() -> source.destroy(handle, physical), LOG, "Could not close a connection to " + name);
    }

    /** The error of a connection that was lost, with the node's name in it. */
    public SQLException lost(SQLException e) {
        setDown(true);
        source.distrustIdle();
        Pool other = sibling;
        if (other != null) {
            other.source.distrustIdle();
        }
        return named("Lost the connection to ", e, true);
    }

    boolean isDown() {
        return down;
    }

    void setDown(boolean seemsDown) {
        down = seemsDown;
        Pool other = sibling;
        if (other != null) {
            other.down = seemsDown;
        }
    }

    /** Tells two pools that they reach the same server, so that what breaks one's connections breaks the other's. */
    static void pair(Pool first, Pool second) {
        first.sibling = second;
        second.sibling = first;
    }

    private SQLException named(String what, SQLException e, boolean lost) {
        String message = what + name + ": " + Secrets.hide(String.valueOf(e.getMessage()));
        String state = String.valueOf(e.getSQLState());
        if (Connecting.isUnreachable(e)) {
            return new SQLTransientConnectionException(message, state, e.getErrorCode(), e);
        }
        if (lost || state.length() != 5) {
            return new SQLTransientConnectionException(message, "08006", e.getErrorCode(), e);
        }
        SQLException named = Errors.of(message, state, e.getErrorCode());
        named.initCause(e);
        return named;
    }

    private SQLException exhausted() {
        return new SQLTransientConnectionException(
                "All %d connections to %s stayed in use for %d ms. Close results and end transactions sooner, or raise"
                                .formatted(limits.size(), name, limits.patienceMillis())
                        + " the node's pool: {maximumPoolSize: ...}.",
                "HYT00");
    }

    /** Whether it lends the connections of an application's own {@code DataSource}. */
    public boolean isShared() {
        return source.isShared();
    }

    void close() {
        Presences held = presences;
        if (held != null && isShared()) {
            held.leaveAll();
        }
        SqlAction.attempt(source::close, LOG, "Could not close the pool of " + name);
        links.clear();
    }

    @Override
    public String toString() {
        return name;
    }
}

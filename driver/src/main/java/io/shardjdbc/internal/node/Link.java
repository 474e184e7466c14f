package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A physical connection and the state that it is known to be in.
 *
 * <p>Nothing is reset when it goes back to its pool, since each change is a round trip. Instead every borrower states
 * all that it needs, and only differences are sent. So nothing may change the connection's state but this class.
 */
public final class Link {
    /** The isolation level that a new connection has. */
    public static final int DEFAULT_ISOLATION = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    private final Pool pool;
    private final Connection connection;
    private final SessionDialect dialect;
    private final ConnectionVariables variables;
    private final KeptStatements kept;
    final boolean startedInAutoCommit;

    private boolean autoCommit;
    private int isolation = DEFAULT_ISOLATION;
    private boolean readOnly;
    private boolean writesForbidden;
    private boolean lockWaitsShortened;
    private int networkTimeoutToRestore = -1;

    /** What the pool handed out this time, and takes back. */
    Connection handle;

    /** Whether this loan counts against the pool's size. */
    boolean counted;

    /** What its server said when it was last asked; null for a replica's. */
    volatile @Nullable HostReport report;

    /** What a borrower has noted for later ones. */
    private @Nullable Object mark;

    private @Nullable Presence presence;
    private long serverId;

    Link(Pool pool, Connection connection, Pool.Server server) throws SQLException {
        this.pool = pool;
        this.connection = connection;
        this.handle = connection;
        this.dialect = SessionDialect.of(server.dialect());
        this.variables = new ConnectionVariables(connection, dialect, server.schema());
        this.kept = new KeptStatements(connection, variables);
        this.autoCommit = connection.getAutoCommit();
        this.startedInAutoCommit = autoCommit;
    }

    /** The node driver's own connection. */
    public Connection connection() {
        return connection;
    }

    public ConnectionVariables variables() {
        return variables;
    }

    public KeptStatements kept() {
        return kept;
    }

    public @Nullable Object mark() {
        return mark;
    }

    public void setMark(Object note) {
        mark = note;
    }

    public Pool pool() {
        return pool;
    }

    /** Null where connections need none, and after {@link #giveUpPresence}. */
    public @Nullable Presence presence() {
        return presence;
    }

    void setPresence(@Nullable Presence current) {
        presence = current;
        serverId = current == null ? serverId : current.seat().connection();
    }

    /** The server's own number for the connection; 0 where connections need no presence. */
    public long serverId() {
        return serverId;
    }

    /** Before a statement that releases all of the connection's locks. */
    public void giveUpPresence() throws SQLException {
        Presences presences = pool.presences;
        if (presences != null) {
            presences.leave(this);
        }
    }

    /** Takes a new one, if connections need one. The connection may be in a transaction. */
    public @Nullable Presence regainPresence() throws SQLException {
        Presences presences = pool.presences;
        return presences == null ? null : presences.readmit(this);
    }

    /**
     * Puts the connection, which is in no transaction, into this state. Shortened lock waits may stay so, since the next
     * transaction often wants them again.
     *
     * @param wantReadOnly as {@link Connection#setReadOnly} understands it
     * @param forbidWrites as {@code SET SESSION TRANSACTION READ ONLY} does
     */
    public void configure(Settings settings, int wantIsolation, boolean wantReadOnly, boolean forbidWrites)
            throws SQLException {
        if (dialect.rollsBackSettings()) {
            // Free of charge in PostgreSQL's driver, and keeps what follows out of the transaction.
            setAutoCommit(true);
        }
        if (!variables.are(settings)) {
            restoreLockWaits();
            variables.apply(settings);
        }
        if (isolation != wantIsolation) {
            connection.setTransactionIsolation(
                    wantIsolation == DEFAULT_ISOLATION ? pool.server().isolation() : wantIsolation);
            isolation = wantIsolation;
        }
        // Some drivers implement the one by the other, so a change of either may have undone both.
        if (readOnly != wantReadOnly || writesForbidden != forbidWrites) {
            if (writesForbidden) {
                dialect.forbidWrites(connection, false);
            }
            connection.setReadOnly(wantReadOnly);
            if (forbidWrites) {
                dialect.forbidWrites(connection, true);
            }
            readOnly = wantReadOnly;
            writesForbidden = forbidWrites;
        }
    }

    /** Puts the connection into the state of a new one in autocommit. */
    public void configurePlain() throws SQLException {
        configure(Settings.NONE, DEFAULT_ISOLATION, false, false);
        leaveTransactions();
    }

    /** Readies the connection for statements in autocommit. */
    public void leaveTransactions() throws SQLException {
        restoreLockWaits();
        setAutoCommit(true);
    }

    /** Changes settings in the middle of a transaction. */
    public void reconfigure(Settings settings) throws SQLException {
        restoreLockWaits();
        if (dialect.rollsBackSettings()) {
            variables.overlay(settings);
        } else {
            variables.apply(settings);
        }
    }

    public void setAutoCommit(boolean wanted) throws SQLException {
        if (autoCommit != wanted) {
            connection.setAutoCommit(wanted);
            autoCommit = wanted;
        }
    }

    /** Bounds waits for locks, at least until the transaction ends. */
    public void shortenLockWaits(int seconds) throws SQLException {
        if (!lockWaitsShortened) {
            lockWaitsShortened = dialect.shortenLockWaits(connection, seconds);
        }
    }

    public void restoreLockWaits() throws SQLException {
        if (lockWaitsShortened) {
            dialect.restoreLockWaits(connection);
            lockWaitsShortened = false;
        }
    }

    /** Lasts for this loan only, because the pool sets the timeout too. */
    public void setNetworkTimeout(int millis) throws SQLException {
        if (networkTimeoutToRestore < 0) {
            networkTimeoutToRestore = connection.getNetworkTimeout();
        }
        connection.setNetworkTimeout(Runnable::run, millis);
    }

    /** Runs work under a network timeout, unless a shorter one holds already. */
    public <T extends @Nullable Object> T within(int millis, SqlSupplier<T> work) throws SQLException {
        int before = connection.getNetworkTimeout();
        if (before != 0 && before <= millis) {
            return work.get();
        }
        connection.setNetworkTimeout(Runnable::run, millis);
        try {
            return work.get();
        } finally {
            if (!connection.isClosed()) {
                connection.setNetworkTimeout(Runnable::run, before);
            }
        }
    }

    public boolean isLockTimeout(SQLException e) {
        return dialect.isLockTimeout(e);
    }

    /** Whether the connection is gone after this error. */
    public boolean isLost(SQLException e) {
        try {
            // Work that uses several nodes may have failed on another, so the error alone proves nothing.
            return connection.isClosed() || (dialect.endsSession(e) && !connection.isValid(1));
        } catch (SQLException unusable) {
            return true;
        }
    }

    /** Runs work on the connection as if it were new, rolls back what that leaves open, and ends the loan. */
    public <T extends @Nullable Object> T useOnce(SqlFunction<Connection, T> work) throws SQLException {
        boolean configured = false;
        boolean lost = false;
        try {
            configurePlain();
            configured = true;
            return work.apply(connection);
        } catch (SQLException e) {
            lost = isLost(e);
            throw lost ? pool.lost(e) : e;
        } finally {
            if (configured && !lost && endStrayTransaction()) {
                release();
            } else {
                discard();
            }
        }
    }

    private boolean endStrayTransaction() {
        try {
            autoCommit = connection.getAutoCommit();
            if (!autoCommit) {
                connection.rollback();
            }
            return true;
        } catch (SQLException e) {
            LOG.debug("Could not roll back on {}", pool, e);
            return false;
        }
    }

    /** Stops counting this loan against the pool's size, for a borrower that may never give it back. */
    public void uncount() {
        pool.uncount(this);
    }

    /** Ends the loan. The connection must be in no transaction. */
    public void release() {
        try {
            if (networkTimeoutToRestore >= 0) {
                connection.setNetworkTimeout(Runnable::run, networkTimeoutToRestore);
                networkTimeoutToRestore = -1;
            }
            if (pool.isShared()) {
                configure(Settings.NONE, DEFAULT_ISOLATION, false, false);
                restoreLockWaits();
                Presences presences = pool.presences;
                if (presences != null) {
                    presences.loanEnds(this);
                }
                setAutoCommit(startedInAutoCommit);
            }
        } catch (SQLException e) {
            LOG.debug("Could not reset a connection to {}", pool, e);
            discard();
            return;
        }
        pool.giveBack(this, true);
    }

    /** Ends the loan and the connection, and with it any transaction that is not prepared. */
    public void discard() {
        pool.giveBack(this, false);
    }

    /** As {@link #discard}, while another thread may be using the connection. */
    public void abort() {
        SqlAction.attempt(() -> pool.threads.abort(this), LOG, "Could not abort a connection to " + pool);
        discard();
    }
}

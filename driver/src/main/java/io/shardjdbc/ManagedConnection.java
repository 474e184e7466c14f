package io.shardjdbc;

import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.StatementEventListener;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A session that a JTA manager or its pool keeps, and lends to the application through one handle at a time. */
final class ManagedConnection implements XAConnection {
    private final ReentrantLock lock = new ReentrantLock();
    private final StatementDispatcher dispatcher;
    private final XAResource resource;
    private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
    private @Nullable Connection handle;
    private boolean closed;

    ManagedConnection(StatementDispatcher dispatcher) throws SQLException {
        this.dispatcher = dispatcher;
        this.resource = new LockedResource(dispatcher.session().xaResource(), lock);
    }

    @Override
    public XAResource getXAResource() {
        return resource;
    }

    @Override
    public Connection getConnection() throws SQLException {
        if (closed) {
            throw Errors.of("The XA connection is closed", "08003", 0);
        }
        revokeHandle();
        handle = new DriverConnection(dispatcher, lock, this::handleClosed);
        return handle;
    }

    /** Listeners hear only of the application's own close, on which a pool takes the connection back. */
    private void revokeHandle() throws SQLException {
        Connection revoked = handle;
        handle = null;
        if (revoked != null) {
            revoked.close();
        }
    }

    private void handleClosed() throws SQLException {
        boolean byApplication = handle != null;
        handle = null;
        try {
            dispatcher.session().handleClosed();
        } finally {
            if (byApplication) {
                ConnectionEvent event = new ConnectionEvent(this);
                listeners.forEach(listener -> listener.connectionClosed(event));
            }
        }
    }

    @Override
    public void close() throws SQLException {
        closed = true;
        try (dispatcher) {
            revokeHandle();
        }
    }

    @Override
    public void addConnectionEventListener(ConnectionEventListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeConnectionEventListener(ConnectionEventListener listener) {
        listeners.remove(listener);
    }

    /** No event is ever due: a prepared statement holds nothing on a node that is worth pooling. */
    @Override
    public void addStatementEventListener(StatementEventListener listener) {}

    @Override
    public void removeStatementEventListener(StatementEventListener listener) {}
}

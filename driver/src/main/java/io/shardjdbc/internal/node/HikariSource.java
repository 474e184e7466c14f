package io.shardjdbc.internal.node;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A HikariCP pool that starts with its first loan. */
final class HikariSource implements ConnectionSource {
    private static final long POLL_MILLIS = 100;

    private final HikariConfig config;
    private final Connector connector;
    private final Threads threads;
    private volatile @Nullable HikariPool started;
    private boolean closed;

    HikariSource(HikariConfig config, Connector connector, Threads threads) {
        this.config = config;
        this.connector = connector;
        this.threads = threads;
    }

    private synchronized HikariPool start() throws SQLException {
        if (closed) {
            throw new SQLException("The data source has been closed.", "08003");
        }
        HikariPool pool = started;
        if (pool == null) {
            config.setDataSource(connector);
            // Only tells HikariCP which driver's habits to expect.
            config.setJdbcUrl(connector.scheme());
            config.setThreadFactory(threads.factory("pool"));
            config.setScheduledExecutor(threads.housekeeper);
            config.validate();
            pool = new HikariPool(config);
            started = pool;
        }
        return pool;
    }

    @Override
    public Connection take(Cancellation cancellation) throws SQLException {
        HikariPool pool = started;
        if (pool == null) {
            pool = start();
        }
        Deadline deadline = null;
        while (true) {
            if (connector.lastAttemptFailed() && pool.getIdleConnections() == 0) {
                connector.requireUp();
            }
            try {
                return pool.getConnection(POLL_MILLIS);
            } catch (SQLTransientConnectionException notYet) {
                if (deadline == null) {
                    // Made only now, so that a loan that need not wait allocates nothing.
                    deadline = threads.ticker.after(Duration.ofMillis(config.getConnectionTimeout() - POLL_MILLIS));
                }
                if (deadline.hasPassed()) {
                    throw notYet.getCause() instanceof SQLException cause ? cause : notYet;
                }
                cancellation.check();
                pool = start();
            }
        }
    }

    @Override
    public Connection physical(Connection handle) throws SQLException {
        return handle.unwrap(Connection.class);
    }

    @Override
    public void destroy(Connection handle, Connection physical) throws SQLException {
        // HikariCP would close it later on its own thread, but its locks should be gone when we return.
        try (physical) {
            HikariPool pool = started;
            if (pool != null) {
                pool.evictConnection(handle);
            }
        }
    }

    @Override
    public synchronized void resize(int change) {
        config.setMaximumPoolSize(config.getMaximumPoolSize() + change);
    }

    @Override
    public void distrustIdle() {
        HikariPool pool = started;
        if (pool != null) {
            pool.softEvictConnections();
        }
    }

    boolean hasIdle() {
        HikariPool pool = started;
        return pool != null && pool.getIdleConnections() > 0;
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public synchronized void close() throws SQLException {
        closed = true;
        HikariPool pool = started;
        started = null;
        try {
            if (pool != null) {
                pool.shutdown();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            connector.close();
        }
    }
}

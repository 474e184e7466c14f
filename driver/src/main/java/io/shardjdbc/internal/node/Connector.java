package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.SqlSupplier;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to one server, and remembers whether the last attempt failed. A pool retries in silence for as long
 * as a borrower will wait; this is how the borrower learns at once that the server is down.
 */
final class Connector implements DataSource {
    /** No borrower repeats an attempt that took this long to fail: its error stands in until another thread succeeds. */
    private static final Duration SLOW = Duration.ofSeconds(2);

    /** How long a borrower waits for that thread. */
    private static final Duration MOMENT = Duration.ofMillis(250);

    private record FailedAttempt(SQLException error, boolean slow) {}

    private final Endpoint endpoint;
    private final SqlSupplier<Connection> connect;
    private final @Nullable ConnectionLimit limit;
    private final Threads threads;
    private final Object retrying = new Object();
    private Future<?> retry = CompletableFuture.completedFuture(true);
    private volatile @Nullable FailedAttempt failure;
    private @Nullable Connection anchor;
    private boolean closed;

    /** @param endpoint any of the servers that {@code connect} may lead to */
    Connector(Endpoint endpoint, SqlSupplier<Connection> connect, @Nullable ConnectionLimit limit, Threads threads) {
        this.endpoint = endpoint;
        this.connect = connect;
        this.limit = limit;
        this.threads = threads;
    }

    String scheme() {
        return endpoint.scheme();
    }

    @Override
    public Connection getConnection() throws SQLException {
        Deadline slow = threads.ticker.after(SLOW);
        try {
            Connection connection = limit == null ? connect.get() : limit.open(connect);
            failure = null;
            if (Connecting.closesWhenUnused(endpoint.url)) {
                keepOpen();
            }
            return connection;
        } catch (SQLException e) {
            failure = new FailedAttempt(e, slow.hasPassed());
            throw e;
        }
    }

    private synchronized void keepOpen() throws SQLException {
        if (!closed && (anchor == null || anchor.isClosed())) {
            anchor = connect.get();
        }
    }

    boolean lastAttemptFailed() {
        return failure != null;
    }

    /** Throws the server's reason if the last attempt failed and another does too. A full server is not down. */
    void requireUp() throws SQLException {
        FailedAttempt last = failure;
        if (last == null || Connecting.isFull(last.error())) {
            return;
        }
        if (!last.slow()) {
            getConnection().close();
        } else if (!succeedsSoon()) {
            throw last.error();
        }
    }

    private boolean succeedsSoon() {
        Future<?> attempt;
        synchronized (retrying) {
            if (retry.isDone()) {
                retry = threads.run(() -> getConnection().close());
            }
            attempt = retry;
        }
        threads.ticker.after(MOMENT).awaitQuietly(attempt);
        return failure == null;
    }

    synchronized void close() throws SQLException {
        closed = true;
        if (anchor != null) {
            anchor.close();
        }
    }

    /** The login is fixed when the connector is made. */
    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        return getConnection();
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter out) {}

    /** Ignored, since the only way to honour it is DriverManager's timeout, which all drivers in the JVM share. */
    @Override
    public void setLoginTimeout(int seconds) {}

    /** HikariCP waits this long, when it shuts down, for a connection that is being opened. */
    @Override
    public int getLoginTimeout() {
        return 1;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return endpoint.driver.getParentLogger();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLFeatureNotSupportedException("Nothing is wrapped.");
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}

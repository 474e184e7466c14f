package io.shardjdbc.internal.node;

import com.zaxxer.hikari.HikariConfig;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server that is or may become a node's primary, and a connection of its own to ask it over. Thread-safe. */
final class Host {
    static final Duration SILENCE = Duration.ofSeconds(3);

    private static final Logger LOG = LoggerFactory.getLogger(Host.class);

    /** The last look at the host: a report, or why there is none. */
    record Look(@Nullable HostReport report, @Nullable SQLException failure) {}

    interface Errand {
        void run(Connection connection, HostReport report) throws SQLException;
    }

    final Endpoint endpoint;

    private final HikariConfig pool;
    private final String catalogTable;
    private final Threads threads;
    private final Object asking = new Object();
    private volatile Look last = new Look(null, null);
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private Pool.@Nullable Server server;
    private Future<?> looking = CompletableFuture.completedFuture(true);

    Host(Endpoint endpoint, HikariConfig pool, String catalogTable, Threads threads) {
        this.endpoint = endpoint;
        this.pool = pool;
        this.catalogTable = catalogTable;
        this.threads = threads;
    }

    Look last() {
        return last;
    }

    /** Runs {@link #ask} on a worker, unless the last such run is still going on. */
    synchronized Future<?> look(Errand errand) {
        if (looking.isDone()) {
            looking = threads.run(() -> ask(errand));
        }
        return looking;
    }

    /** Gets a report, and then runs the errand with it. */
    void ask(Errand errand) throws SQLException {
        synchronized (asking) {
            HostReport report;
            try {
                report = reportOverAnyConnection();
            } catch (SQLException e) {
                last = new Look(null, e);
                throw e;
            }
            last = new Look(report, null);
            Connection open = connection;
            if (open != null) {
                errand.run(open, report);
            }
        }
    }

    /** That an old connection is broken says nothing about the server, unless it has been silent. */
    private HostReport reportOverAnyConnection() throws SQLException {
        boolean old = connection != null;
        Deadline slow = threads.ticker.after(SILENCE);
        try {
            return report();
        } catch (SQLException e) {
            if (!old || slow.hasPassed()) {
                throw e;
            }
            return report();
        }
    }

    private HostReport report() throws SQLException {
        try {
            Connection open = connection;
            HostReport report =
                    HostReport.ask(open != null ? open : open(), Objects.requireNonNull(server), catalogTable);
            if (report == null) {
                throw Errors.configuration(
                        "The host " + this + " cannot tell whether it is a primary. Give its node one address.");
            }
            return report;
        } catch (SQLException e) {
            hangUp();
            throw e;
        }
    }

    /** The connection finds the driver's tables as the pool's do. */
    private Connection open() throws SQLException {
        Connection open = endpoint.connect();
        connection = open;
        if (closed) {
            throw new SQLException("The data source has been closed.", "08003");
        }
        open.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
        open.setAutoCommit(true);
        if (pool.getCatalog() != null) {
            open.setCatalog(pool.getCatalog());
        }
        if (pool.getSchema() != null) {
            open.setSchema(pool.getSchema());
        }
        if (pool.getConnectionInitSql() != null) {
            Queries.execute(open, pool.getConnectionInitSql());
        }
        server = Pool.describe(open);
        return open;
    }

    private void hangUp() {
        Connection open = connection;
        connection = null;
        if (open != null) {
            SqlAction.attempt(open::close, LOG, "Could not close a connection to " + this);
        }
    }

    void close() {
        closed = true;
        hangUp();
    }

    /** Its address. */
    @Override
    public String toString() {
        return Secrets.hide(endpoint.url).replaceFirst("(?s).*?//(?:[^/?]*@)?([^/?]*).*", "$1");
    }
}

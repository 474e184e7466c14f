package io.shardjdbc;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.jdbc.LogicalConnection;
import io.shardjdbc.internal.retry.NamedLocks;
import io.shardjdbc.internal.retry.Retries;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.retry.NamedLock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The connection that an application gets, which tells whoever made it when it is closed. */
final class DriverConnection extends LogicalConnection implements ShardConnection {
    private final Session session;
    private final Retries retries;
    private final NamedLocks locks;
    private final SqlAction release;

    DriverConnection(StatementDispatcher dispatcher, SqlAction release) throws SQLException {
        this(dispatcher, new ReentrantLock(), release);
    }

    DriverConnection(StatementDispatcher dispatcher, ReentrantLock lock, SqlAction release) throws SQLException {
        super(dispatcher, lock);
        this.session = dispatcher.session();
        this.retries = dispatcher.cluster().retries();
        this.locks = retries.newLocks();
        this.release = release;
    }

    /** A connection that releases the cluster when it is closed. */
    static DriverConnection owning(Clusters.Shared shared) throws SQLException {
        try {
            StatementDispatcher dispatcher = shared.connect();
            return new DriverConnection(dispatcher, () -> {
                try {
                    dispatcher.close();
                } finally {
                    shared.release();
                }
            });
        } catch (SQLException | RuntimeException e) {
            shared.release();
            throw e;
        }
    }

    @Override
    protected void release() throws SQLException {
        try (locks) {
            release.run();
        }
    }

    @Override
    public boolean once(String token) throws SQLException {
        return exclusively(() -> retries.claim(session, token));
    }

    @Override
    public String issueToken() throws SQLException {
        return exclusively(retries::issueToken);
    }

    @Override
    public boolean consumeToken(String token) throws SQLException {
        return exclusively(() -> retries.consumeToken(session, token));
    }

    @Override
    public @Nullable NamedLock tryLock(String name, Duration timeout) throws SQLException {
        return exclusively(() -> Optional.ofNullable(locks.tryLock(name, timeout)))
                .orElse(null);
    }

    @Override
    public List<Step> route(String sql, Object... parameters) throws SQLException {
        return Queries.list(
                this, "EXPLAIN ROUTE " + sql, row -> new Step(row.getString("node"), row.getString("sql")), parameters);
    }
}

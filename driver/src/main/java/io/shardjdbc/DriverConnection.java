package io.shardjdbc;

import io.shardjdbc.execute.Conversation;
import io.shardjdbc.jdbc.LogicalConnection;
import io.shardjdbc.retry.NamedLock;
import io.shardjdbc.retry.NamedLocks;
import io.shardjdbc.retry.Retries;
import io.shardjdbc.transaction.Session;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The connection that an application gets, which tells whoever made it when it is closed. */
final class DriverConnection extends LogicalConnection implements ShardConnection {
    private final Session session;
    private final Retries retries;
    private final NamedLocks locks;
    private final Release release;

    interface Release {
        void run() throws SQLException;
    }

    DriverConnection(Conversation conversation, Release release) throws SQLException {
        this(conversation, new ReentrantLock(), release);
    }

    DriverConnection(Conversation conversation, ReentrantLock lock, Release release) throws SQLException {
        super(conversation, lock);
        this.session = conversation.session();
        this.retries = conversation.cluster().retries();
        this.locks = retries.newLocks();
        this.release = release;
    }

    /** A connection that releases the cluster when it is closed. */
    static DriverConnection owning(Clusters.Shared shared) throws SQLException {
        try {
            Conversation conversation = shared.connect();
            return new DriverConnection(conversation, () -> {
                try {
                    conversation.close();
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
        try (PreparedStatement explain = prepareStatement("EXPLAIN ROUTE " + sql)) {
            for (int i = 0; i < parameters.length; i++) {
                explain.setObject(i + 1, parameters[i]);
            }
            List<Step> steps = new ArrayList<>();
            try (ResultSet rows = explain.executeQuery()) {
                while (rows.next()) {
                    steps.add(new Step(rows.getString("node"), rows.getString("sql")));
                }
            }
            return steps;
        }
    }
}

package io.shardjdbc;

import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.config.ClusterConfig;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A JavaBean and JNDI resource. It pools each node's connections itself, so it needs no pool around it. */
public final class ShardDataSource extends AbstractShardDataSource implements DataSource {
    /** One that needs {@link #setUrl} or {@link #setConfig}. */
    public ShardDataSource() {
        super(null);
    }

    /** Over a configuration made in code; see {@link ClusterBuilder}. */
    public ShardDataSource(ClusterConfig config) {
        super(config.configuration());
    }

    @Override
    public Connection getConnection() throws SQLException {
        return connection(newDispatcher());
    }

    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        return connection(newDispatcher(user, password));
    }

    private static Connection connection(StatementDispatcher dispatcher) throws SQLException {
        return new DriverConnection(dispatcher, dispatcher::close);
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return SelfWrapper.unwrap(this, type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}

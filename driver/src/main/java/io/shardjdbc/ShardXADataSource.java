package io.shardjdbc;

import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.config.ClusterConfig;
import java.sql.SQLException;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** For JTA managers, to which the whole cluster is one resource. */
public final class ShardXADataSource extends AbstractShardDataSource implements XADataSource {
    /** One that needs {@link #setUrl} or {@link #setConfig}. */
    public ShardXADataSource() {
        super(null);
    }

    /** Over a configuration made in code; see {@link ClusterBuilder}. */
    public ShardXADataSource(ClusterConfig config) {
        super(config.configuration());
    }

    @Override
    public XAConnection getXAConnection() throws SQLException {
        return new ManagedConnection(newDispatcher());
    }

    @Override
    public XAConnection getXAConnection(@Nullable String user, @Nullable String password) throws SQLException {
        return new ManagedConnection(newDispatcher(user, password));
    }
}

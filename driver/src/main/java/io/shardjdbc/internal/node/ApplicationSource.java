package io.shardjdbc.internal.node;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** A data source that the application supplied. It does its own pooling, if any, and the application closes it. */
record ApplicationSource(DataSource dataSource) implements ConnectionSource {
    @Override
    public Connection take(Cancellation cancellation) throws SQLException {
        return dataSource.getConnection();
    }

    @Override
    public Connection physical(Connection handle) {
        return handle;
    }

    @Override
    public void destroy(Connection handle, Connection physical) throws SQLException {
        try (handle) {
            handle.unwrap(Connection.class).close();
            // A pool notices that a connection is dead only when a call fails on it.
            handle.createStatement().close();
        }
    }

    @Override
    public void resize(int change) {}

    @Override
    public void distrustIdle() {}

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void close() {}
}

package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The methods of a callable statement that must not be forwarded: they would bypass routing, or leak a node's object. */
abstract class RoutineBoundary extends SelfWrapper implements CallableStatement, LogicalResultSet.Owner {
    final LogicalConnection connection;

    RoutineBoundary(LogicalConnection connection) {
        this.connection = connection;
    }

    abstract CallableStatement delegate() throws SQLException;

    @Receives({"execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "addBatch"})
    Statement otherSql(String sql) throws SQLException {
        throw connection.misuse(Misuse.TEXT_ON_PREPARED, "A callable statement cannot be given other SQL");
    }

    @Override
    public @Nullable Object getObject(int index) throws SQLException {
        return connection.detach(delegate().getObject(index));
    }

    @Override
    public @Nullable Object getObject(int index, Map<String, Class<?>> types) throws SQLException {
        return connection.detach(delegate().getObject(index, types));
    }

    @Override
    public <T> @Nullable T getObject(int index, Class<T> type) throws SQLException {
        return connection.detach(delegate().getObject(index, type), type);
    }

    @Override
    public @Nullable Array getArray(int index) throws SQLException {
        return connection.detach(delegate().getArray(index), Array.class);
    }

    @Override
    public @Nullable Object getObject(String name) throws SQLException {
        return connection.detach(delegate().getObject(name));
    }

    @Override
    public @Nullable Object getObject(String name, Map<String, Class<?>> types) throws SQLException {
        return connection.detach(delegate().getObject(name, types));
    }

    @Override
    public <T> @Nullable T getObject(String name, Class<T> type) throws SQLException {
        return connection.detach(delegate().getObject(name, type), type);
    }

    @Override
    public @Nullable Array getArray(String name) throws SQLException {
        return connection.detach(delegate().getArray(name), Array.class);
    }
}

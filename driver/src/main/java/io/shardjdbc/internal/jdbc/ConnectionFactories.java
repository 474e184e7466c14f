package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.StoredArray;
import io.shardjdbc.internal.rows.StoredBlob;
import io.shardjdbc.internal.rows.StoredClob;
import io.shardjdbc.internal.rows.StoredXml;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Struct;
import org.jspecify.annotations.Nullable;

/** A connection's factory methods. The values that they make belong to no node, so that they can be sent to any. */
abstract class ConnectionFactories implements Connection {
    abstract Statement statement(Options options, int holdability) throws SQLException;

    abstract PreparedStatement prepared(String sql, Options options, int holdability) throws SQLException;

    abstract SessionGate gate();

    private PreparedStatement withKeys(String sql, RequestedKeys keys) throws SQLException {
        return prepared(sql, Options.DEFAULT.withKeys(keys), getHoldability());
    }

    @Override
    public Statement createStatement() throws SQLException {
        return statement(Options.DEFAULT, getHoldability());
    }

    @Override
    public Statement createStatement(int type, int concurrency) throws SQLException {
        return createStatement(type, concurrency, getHoldability());
    }

    @Override
    public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        return statement(Options.of(type, concurrency), holdability);
    }

    @Override
    public PreparedStatement prepareStatement(String sql) throws SQLException {
        return prepared(sql, Options.DEFAULT, getHoldability());
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        return prepareStatement(sql, type, concurrency, getHoldability());
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        return prepared(sql, Options.of(type, concurrency), holdability);
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
        return withKeys(sql, RequestedKeys.of(keys));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int[] columns) throws SQLException {
        return withKeys(sql, RequestedKeys.of(columns));
    }

    @Override
    public PreparedStatement prepareStatement(String sql, String[] columns) throws SQLException {
        return withKeys(sql, RequestedKeys.of(columns));
    }

    @Override
    public CallableStatement prepareCall(String sql) throws SQLException {
        return prepareCall(sql, ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY);
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability) throws SQLException {
        return prepareCall(sql, type, concurrency);
    }

    @Override
    public Clob createClob() throws SQLException {
        return createNClob();
    }

    @Override
    public NClob createNClob() throws SQLException {
        return gate().call(() -> new StoredClob(""));
    }

    @Override
    public Blob createBlob() throws SQLException {
        return gate().call(() -> new StoredBlob(new byte[0]));
    }

    @Override
    public SQLXML createSQLXML() throws SQLException {
        return gate().call(() -> new StoredXml(""));
    }

    @Override
    public @Nullable Array createArrayOf(String typeName, @Nullable Object @Nullable [] elements) throws SQLException {
        gate().checkOpen();
        return elements == null ? null : StoredArray.of(typeName, elements);
    }

    @Override
    public Struct createStruct(String typeName, Object[] attributes) throws SQLException {
        throw Errors.refused("No supported database's driver has Struct. Pass the value as text.");
    }
}

package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.Forwarders;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import io.shardjdbc.internal.rows.Invocation;
import io.shardjdbc.internal.rows.SelfWrapper;
import io.shardjdbc.internal.rows.StoredArray;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call of a routine, which always runs on the default node. OUT parameters live in the node's own statement, so that
 * statement and its connection are held until this one is closed. No method is forwarded that would bypass routing,
 * or leak a node's object.
 */
abstract class RoutineCall extends SelfWrapper implements CallableStatement, LogicalResultSet.Owner {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);

    private final LogicalConnection connection;
    private final PreparedText prepared;
    private final Lease held;
    private final CallableStatement physical;
    private @Nullable ResultSet result;
    private boolean closed;

    interface Forwarder {
        RoutineCall create(LogicalConnection connection, PreparedText prepared, Lease held, CallableStatement physical);
    }

    RoutineCall(LogicalConnection connection, PreparedText prepared, Lease held, CallableStatement physical) {
        this.connection = connection;
        this.prepared = prepared;
        this.held = held;
        this.physical = physical;
    }

    static CallableStatement prepare(LogicalConnection connection, String sql, int type, int concurrency)
            throws SQLException {
        PreparedText prepared = connection.dispatcher().prepare(sql);
        Lease lease = connection.dispatcher().callable(prepared);
        try {
            RoutineCall call = FORWARDER.create(
                    connection, prepared, lease, lease.connection().prepareCall(sql, type, concurrency));
            connection.opened(call);
            return call;
        } catch (SQLException | RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    CallableStatement delegate() throws SQLException {
        if (isClosed()) {
            throw connection.misuse(Misuse.CLOSED_STATEMENT, "The statement is closed");
        }
        return physical;
    }

    private <T> T run(SqlSupplier<T> execution) throws SQLException {
        return connection.gate().call(() -> {
            Session session = connection.session();
            session.begin(delegate().getQueryTimeout());
            connection.starting(this);
            result = null;
            // Leased again, so that the connection joins a transaction that began after the statement was prepared.
            try (Lease lease = connection.dispatcher().callable(prepared)) {
                connection.dispatcher().refuseInnerEndings(prepared.tokens);
                return lease.run(physical, execution);
            } finally {
                session.end();
            }
        });
    }

    private ResultSet wrap(ResultSet rows) throws SQLException {
        return LogicalResultSet.over(connection, this, Cursor.of(rows), rows.getType());
    }

    private @Nullable Object forNode(@Nullable Object value) throws SQLException {
        return value instanceof StoredArray array ? array.on(held.connection()) : value;
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        if (result == null) {
            ResultSet rows = delegate().getResultSet();
            result = rows == null ? null : wrap(rows);
        }
        return result;
    }

    @Override
    @SuppressWarnings("NullAway") // the function may answer null
    public ParameterMetaData getParameterMetaData() throws SQLException {
        int count = delegate().getParameterMetaData().getParameterCount();
        return ParameterTypes.of(count, question -> question.on(delegate().getParameterMetaData()));
    }

    @Override
    public void close() throws SQLException {
        connection.gate().enter();
        try {
            if (!closed) {
                closed = true;
                connection.closed(this);
                try (held) {
                    physical.close();
                }
            }
        } finally {
            connection.gate().leave();
        }
    }

    @Override
    public void resultClosed(LogicalResultSet closedResult) throws SQLException {
        if (physical.isClosed()) {
            close();
        }
    }

    @Override
    public boolean isClosed() {
        return closed || connection.isClosed();
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        result = wrap(run(physical::executeQuery));
        return result;
    }

    @Receives("execute(Large)?(Update|Batch)?")
    final Object execution(Invocation call) throws SQLException {
        return run(() -> Objects.requireNonNull(call.on(physical)));
    }

    @Receives({"execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "addBatch"})
    Statement otherSql(String sql) throws SQLException {
        throw connection.misuse(Misuse.TEXT_ON_PREPARED, "A callable statement cannot be given other SQL");
    }

    @Receives("getMoreResults")
    final Statement pastResult() throws SQLException {
        result = null;
        return delegate();
    }

    @Receives({"getObject", "getArray"})
    final @Nullable Object outParameter(Invocation getter) throws SQLException {
        Object last = getter.arguments()[getter.arguments().length - 1];
        Object value = getter.on(delegate());
        return last instanceof Class<?> wanted ? connection.detach(value, wanted) : connection.detach(value);
    }

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        return wrap(delegate().getGeneratedKeys());
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        ResultSetMetaData columns = delegate().getMetaData();
        return columns == null ? null : Columns.copyOf(columns);
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public void setArray(int index, @Nullable Array array) throws SQLException {
        delegate().setArray(index, (Array) forNode(array));
    }

    @Override
    public void setObject(int index, @Nullable Object value) throws SQLException {
        delegate().setObject(index, forNode(value));
    }

    @Override
    public void setObject(int index, @Nullable Object value, int type) throws SQLException {
        delegate().setObject(index, forNode(value), type);
    }
}

package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.SelfWrapper;
import io.shardjdbc.internal.rows.StoredArray;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.StoredXml;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A connection to the logical database. It holds physical connections only while a result or a transaction does. */
public abstract class LogicalConnection extends ConnectionSettings {
    private final StatementDispatcher dispatcher;
    /** Those that may hold a physical connection or a file. Nearly always the newest is the next to close. */
    private final List<Statement> holding = new ArrayList<>();

    private volatile @Nullable Statement latest;
    private @Nullable DatabaseMetaData metaData;

    /** Whoever else uses the dispatcher, such as a JTA manager, must hold the same lock. */
    protected LogicalConnection(StatementDispatcher dispatcher, ReentrantLock lock) throws SQLException {
        super(dispatcher.session(), lock, driverOf(dispatcher.cluster()));
        this.dispatcher = dispatcher;
    }

    /** Called once, when the application has closed the connection and its statements are closed. */
    protected abstract void release() throws SQLException;

    /** Runs work on the session of an open connection, with no other thread in it. */
    protected final <T> T exclusively(SqlSupplier<T> work) throws SQLException {
        return gate().call(work);
    }

    private static NodeDriver driverOf(Cluster cluster) throws SQLException {
        String url = cluster.config().node(cluster.config().defaultNode()).url();
        return NodeDriver.of(cluster.nodes().syntax().dialect(), url);
    }

    @Override
    public void commit() throws SQLException {
        endTransaction(session()::commit);
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction(session()::rollback);
    }

    private void endTransaction(SqlAction ending) throws SQLException {
        gate().run(() -> {
            ending.run();
            dispatcher.diagnostics.transactionEnded();
        });
    }

    final StatementDispatcher dispatcher() {
        return dispatcher;
    }

    final Cluster cluster() {
        return dispatcher.cluster();
    }

    final Node defaultNode() {
        return cluster().nodes().defaultNode();
    }

    final <T> T onDefaultNode(SqlFunction<Connection, T> work) throws SQLException {
        return gate().call(() -> session().on(defaultNode(), work));
    }

    final <T> T onDefaultStatement(SqlFunction<Statement, T> work) throws SQLException {
        return onDefaultNode(node -> {
            try (Statement statement = node.createStatement()) {
                return work.apply(statement);
            }
        });
    }

    final void starting(Statement statement) {
        latest = statement;
    }

    /** A session can cancel only its latest statement, and must not stop another in its place. */
    @SuppressWarnings("ReferenceEquality")
    final void cancel(Statement statement) {
        if (latest == statement) {
            session().cancel();
        }
    }

    final void opened(Statement statement) {
        if (holding.lastIndexOf(statement) < 0) {
            holding.add(statement);
        }
    }

    final void closed(Statement statement) {
        int index = holding.lastIndexOf(statement);
        if (index >= 0) {
            holding.remove(index);
        }
    }

    /** Replaces a value through which the application could reach a physical connection. */
    final @Nullable Object detach(@Nullable Object value) throws SQLException {
        if (value instanceof Number || value instanceof String) {
            return value;
        } else if (value instanceof Array array) {
            return StoredArray.copyOf(array);
        } else if (value instanceof ResultSet rows) {
            try (rows) {
                return own(StoredRows.copyOf(rows).resultSet());
            }
        }
        return value instanceof SQLXML xml ? new StoredXml(xml.getString()) : value;
    }

    /** As {@link #detach(Object)}, unless the application named the node driver's own class. */
    final <T> @Nullable T detach(@Nullable T value, Class<? extends T> type) throws SQLException {
        Object detached = detach(value);
        return type.isInstance(detached) ? type.cast(detached) : value;
    }

    /** Gives rows that came from no statement one of this connection, as tools expect of metadata. */
    private ResultSet own(ResultSet rows) throws SQLException {
        TextStatement owner = new TextStatement(this, Options.DEFAULT, getHoldability(), false);
        return LogicalResultSet.over(this, owner, Cursor.of(rows), rows.getType());
    }

    @Override
    final Statement statement(Options options, int holdability) throws SQLException {
        gate().checkOpen();
        return new TextStatement(this, options.withEscapes(driver().processesEscapes()), holdability, false);
    }

    @Override
    final PreparedStatement prepared(String sql, Options options, int holdability) throws SQLException {
        gate().checkOpen();
        if (sql == null) {
            throw misuse(Misuse.INVALID_ARGUMENT, "The SQL text is null");
        }
        try {
            return new LogicalPreparedStatement(this, dispatcher.prepare(sql), options, holdability);
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        }
    }

    @Override
    public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        return gate().call(() -> RoutineCall.prepare(this, sql, type, concurrency));
    }

    @Override
    public String nativeSQL(String sql) throws SQLException {
        return onDefaultNode(node -> node.nativeSQL(sql));
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        gate().checkOpen();
        if (metaData == null) {
            metaData = cluster().metaData().of(session(), this, this::own);
        }
        return metaData;
    }

    @Override
    public void close() throws SQLException {
        if (gate().close()) {
            // Closing is how applications get rid of a statement that hangs.
            if (gate().isUsedByAnotherThread()) {
                session().cancel();
            }
            finish();
        }
    }

    @Override
    public void abort(Executor executor) throws SQLException {
        if (executor == null) {
            throw misuse(Misuse.INVALID_ARGUMENT, "abort needs an executor");
        }
        if (gate().close()) {
            executor.execute(this::finishAborted);
        }
    }

    private void finishAborted() {
        try {
            session().abort();
            finish();
        } catch (SQLException expected) {
            // The physical connections were just cut, so closing what ran on them fails.
        }
    }

    private void finish() throws SQLException {
        gate().enter();
        try {
            try {
                for (Statement statement : List.copyOf(holding)) {
                    statement.close();
                }
            } finally {
                release();
            }
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        } finally {
            gate().leave();
        }
    }

    /** Also gives the {@link StatementDispatcher} and the {@link Cluster}, to the project's own tools. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return SelfWrapper.unwrap(behind(type), type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(behind(type));
    }

    private Object behind(Class<?> type) {
        if (type == StatementDispatcher.class) {
            return dispatcher;
        }
        return type == Cluster.class ? cluster() : this;
    }
}

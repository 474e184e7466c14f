package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** What an application can set on a statement before it runs. */
abstract class StatementSettings extends SelfWrapper implements Statement {
    /** For Connector/J's request to stream, which names no size. */
    private static final int STREAMED_ROWS = 1000;

    final LogicalConnection connection;
    private final int holdability;
    private Options options;
    private int fetchSize;
    private int fetchDirection = ResultSet.FETCH_FORWARD;
    private boolean poolable;
    private boolean closeOnCompletion;

    StatementSettings(LogicalConnection connection, Options options, int holdability, boolean poolable) {
        this.connection = connection;
        this.options = options;
        this.holdability = holdability;
        this.poolable = poolable;
    }

    final Options options() throws SQLException {
        checkOpen();
        return options;
    }

    final void checkOpen() throws SQLException {
        if (isClosed()) {
            throw connection.misuse(Misuse.CLOSED_STATEMENT, "The statement is closed");
        }
    }

    @Override
    public void setFetchSize(int rows) throws SQLException {
        boolean streams = rows == Integer.MIN_VALUE && connection.driver().streamsOnMinimumFetchSize();
        int size = streams ? STREAMED_ROWS : connection.notNegative(rows, "fetch size");
        // A stream could be spilled from under a result that scrolls in place.
        if (getResultSetType() == ResultSet.TYPE_FORWARD_ONLY) {
            options = options.withFetchSize(size);
        }
        fetchSize = rows;
    }

    @Override
    public void setFetchDirection(int direction) throws SQLException {
        checkOpen();
        if (direction < ResultSet.FETCH_FORWARD || direction > ResultSet.FETCH_UNKNOWN) {
            throw connection.misuse(Misuse.INVALID_ARGUMENT, "There is no fetch direction " + direction);
        }
        fetchDirection = direction;
    }

    @Override
    public int getFetchSize() throws SQLException {
        checkOpen();
        return fetchSize;
    }

    @Override
    public int getFetchDirection() throws SQLException {
        checkOpen();
        return fetchDirection;
    }

    @Override
    public int getMaxFieldSize() throws SQLException {
        return options().maxFieldSize();
    }

    @Override
    public void setMaxFieldSize(int bytes) throws SQLException {
        options = options().withMaxFieldSize(connection.notNegative(bytes, "field size"));
    }

    @Override
    public int getMaxRows() throws SQLException {
        return (int) Math.min(getLargeMaxRows(), Integer.MAX_VALUE);
    }

    @Override
    public void setMaxRows(int rows) throws SQLException {
        setLargeMaxRows(rows);
    }

    @Override
    public long getLargeMaxRows() throws SQLException {
        return options().maxRows();
    }

    @Override
    public void setLargeMaxRows(long rows) throws SQLException {
        connection.notNegative(Long.signum(rows), "row limit");
        options = options().withMaxRows(rows);
    }

    @Override
    public void setEscapeProcessing(boolean enabled) throws SQLException {
        options = options().withEscapes(enabled);
    }

    @Override
    public int getQueryTimeout() throws SQLException {
        return options().timeoutSeconds();
    }

    @Override
    public void setQueryTimeout(int seconds) throws SQLException {
        options = options().withTimeoutSeconds(connection.notNegative(seconds, "timeout"));
    }

    @Override
    public void setCursorName(String name) throws SQLException {
        checkOpen();
    }

    @Override
    public int getResultSetConcurrency() throws SQLException {
        return options().concurrency();
    }

    @Override
    public int getResultSetType() throws SQLException {
        return options().type();
    }

    @Override
    public int getResultSetHoldability() throws SQLException {
        checkOpen();
        return holdability;
    }

    @Override
    public void setPoolable(boolean wanted) throws SQLException {
        checkOpen();
        poolable = wanted;
    }

    @Override
    public boolean isPoolable() throws SQLException {
        checkOpen();
        return poolable;
    }

    @Override
    public void closeOnCompletion() throws SQLException {
        checkOpen();
        closeOnCompletion = true;
    }

    @Override
    public boolean isCloseOnCompletion() throws SQLException {
        checkOpen();
        return closeOnCompletion;
    }

    @Override
    public Connection getConnection() throws SQLException {
        checkOpen();
        return connection;
    }

    @Override
    public String enquoteIdentifier(String name, boolean always) throws SQLException {
        return !always && isSimpleIdentifier(name)
                ? name
                : connection.onDefaultStatement(node -> node.enquoteIdentifier(name, always));
    }

    @Override
    public String enquoteLiteral(String text) throws SQLException {
        return connection.onDefaultStatement(node -> node.enquoteLiteral(text));
    }

    @Override
    public String enquoteNCharLiteral(String text) throws SQLException {
        return connection.onDefaultStatement(node -> node.enquoteNCharLiteral(text));
    }
}

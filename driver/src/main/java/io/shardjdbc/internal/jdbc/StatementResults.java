package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a statement's executions one at a time, and holds what the latest gave. */
abstract class StatementResults extends StatementSettings implements LogicalResultSet.Owner {
    private @Nullable Outcome outcome;
    private @Nullable LogicalResultSet result;
    private @Nullable StoredRows batchKeys;
    private long updateCount = -1;
    private boolean keysRequested;
    private boolean warningsCleared;
    private volatile boolean running;
    private boolean closed;

    /** One call into the dispatcher. It takes its input as an argument so that the hot path needs no closure. */
    interface Execution<S> {
        Outcome run(S source, Options options) throws SQLException;
    }

    StatementResults(LogicalConnection connection, Options options, int holdability, boolean poolable) {
        super(connection, options, holdability, poolable);
    }

    final <S> Outcome run(Execution<S> execution, S source, Options options) throws SQLException {
        SessionGate gate = connection.gate();
        gate.enter();
        try {
            checkOpen();
            discardResults();
            keysRequested = options.keys().wanted();
            running = true;
            connection.starting(this);
            Outcome started = execution.run(source, options);
            outcome = started;
            adopt(started);
            return started;
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        } finally {
            running = false;
            gate.leave();
        }
    }

    private void adopt(Outcome current) throws SQLException {
        Cursor rows = current.rows();
        if (rows == null) {
            updateCount = current.updateCount();
        } else {
            connection.opened(this);
            result = LogicalResultSet.over(connection, this, rows, getResultSetType());
        }
    }

    final void discardResults() throws SQLException {
        LogicalResultSet oldResult = result;
        Outcome oldOutcome = outcome;
        result = null;
        outcome = null;
        batchKeys = null;
        warningsCleared = false;
        updateCount = -1;
        try (oldOutcome) {
            if (oldResult != null) {
                oldResult.release();
            }
        }
    }

    /** What to demand of a statement, for a method that returns this kind of result. */
    final ExpectedResult expecting(ExpectedResult returned) {
        return connection.driver().runsAnyStatement() ? ExpectedResult.ANY : returned;
    }

    final ResultSet rows() throws SQLException {
        return result != null ? result : owned(null);
    }

    private ResultSet owned(@Nullable Cursor rows) throws SQLException {
        Cursor orNone = rows != null ? rows : Cursor.of(Columns.of(List.of()), List.of());
        return LogicalResultSet.over(connection, this, orNone, ResultSet.TYPE_SCROLL_INSENSITIVE);
    }

    final boolean hasRows() {
        return result != null;
    }

    final long count() throws SQLException {
        if (result != null) {
            discardResults();
            throw Errors.of("The statement returned rows. Run it with executeQuery or execute.", "HY000", 0);
        }
        return Math.max(updateCount, 0);
    }

    /** The generated keys of the latest execution, if it made any. */
    final @Nullable Cursor keys() throws SQLException {
        if (batchKeys != null) {
            return batchKeys.cursor();
        }
        return outcome == null ? null : outcome.generatedKeys();
    }

    final void replaceKeys(@Nullable StoredRows all) {
        batchKeys = all;
    }

    static int narrow(long count) {
        return count > Integer.MAX_VALUE ? SUCCESS_NO_INFO : (int) count;
    }

    @Override
    public ResultSet getGeneratedKeys() throws SQLException {
        checkOpen();
        if (!keysRequested && connection.driver().demandsKeyRequest()) {
            throw connection.misuse(
                    Misuse.KEYS_NOT_REQUESTED,
                    "Generated keys were not requested. Pass Statement.RETURN_GENERATED_KEYS.");
        }
        return owned(keys());
    }

    @Override
    public boolean getMoreResults(int fateOfCurrent) throws SQLException {
        checkOpen();
        return connection.gate().call(() -> {
            LogicalResultSet previous = result;
            result = null;
            updateCount = -1;
            if (previous != null && fateOfCurrent == KEEP_CURRENT_RESULT && !previous.isClosed()) {
                previous.keep();
            } else if (previous != null) {
                previous.release();
            }
            if (outcome != null) {
                outcome.nextResult();
                adopt(outcome);
            }
            return result != null;
        });
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        checkOpen();
        return outcome == null || warningsCleared ? null : outcome.warnings();
    }

    @Override
    public void cancel() throws SQLException {
        checkOpen();
        LogicalResultSet streaming = result;
        if (running || (streaming != null && !streaming.isClosed())) {
            connection.cancel(this);
        }
    }

    @Override
    public void resultClosed(LogicalResultSet closedResult) throws SQLException {
        if (!isClosed() && isCloseOnCompletion() && (result == null || result.isClosed())) {
            close();
        }
    }

    @Override
    public void close() throws SQLException {
        if (running) {
            connection.cancel(this);
        }
        connection.gate().enter();
        try {
            closed = true;
            connection.closed(this);
            discardResults();
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        } finally {
            connection.gate().leave();
        }
    }

    @Override
    public boolean getMoreResults() throws SQLException {
        return getMoreResults(CLOSE_CURRENT_RESULT);
    }

    @Override
    public @Nullable ResultSet getResultSet() throws SQLException {
        checkOpen();
        return result;
    }

    @Override
    public int getUpdateCount() throws SQLException {
        return narrow(getLargeUpdateCount());
    }

    @Override
    public long getLargeUpdateCount() throws SQLException {
        checkOpen();
        return updateCount;
    }

    @Override
    public void clearWarnings() throws SQLException {
        checkOpen();
        warningsCleared = true;
    }

    @Override
    public boolean isClosed() {
        return closed || connection.isClosed();
    }
}

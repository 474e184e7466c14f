package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.RequestedKeys;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that is given its SQL with each execution. */
class TextStatement extends StatementResults {
    private @Nullable List<String> batch;

    TextStatement(LogicalConnection connection, Options options, int holdability, boolean poolable) {
        super(connection, options, holdability, poolable);
    }

    void checkText(@Nullable String sql) throws SQLException {
        checkOpen();
        if (sql == null) {
            throw connection.misuse(Misuse.INVALID_ARGUMENT, "The SQL text is null");
        }
    }

    private boolean runText(String sql, RequestedKeys keys, ExpectedResult expect) throws SQLException {
        checkText(sql);
        run(connection.dispatcher()::execute, sql, options().withKeys(keys).withExpect(expect));
        return hasRows();
    }

    final long update(String sql, RequestedKeys keys) throws SQLException {
        runText(sql, keys, expecting(ExpectedResult.COUNT));
        return count();
    }

    @Override
    public ResultSet executeQuery(String sql) throws SQLException {
        runText(sql, RequestedKeys.NONE, expecting(ExpectedResult.ROWS));
        return rows();
    }

    @Override
    public boolean execute(String sql) throws SQLException {
        return runText(sql, RequestedKeys.NONE, ExpectedResult.ANY);
    }

    @Override
    public boolean execute(String sql, int keys) throws SQLException {
        return runText(sql, RequestedKeys.of(keys), ExpectedResult.ANY);
    }

    @Override
    public boolean execute(String sql, int[] columns) throws SQLException {
        return runText(sql, RequestedKeys.of(columns), ExpectedResult.ANY);
    }

    @Override
    public boolean execute(String sql, String[] columns) throws SQLException {
        return runText(sql, RequestedKeys.of(columns), ExpectedResult.ANY);
    }

    @Override
    public int executeUpdate(String sql) throws SQLException {
        return narrow(update(sql, RequestedKeys.NONE));
    }

    @Override
    public int executeUpdate(String sql, int keys) throws SQLException {
        return narrow(update(sql, RequestedKeys.of(keys)));
    }

    @Override
    public int executeUpdate(String sql, int[] columns) throws SQLException {
        return narrow(update(sql, RequestedKeys.of(columns)));
    }

    @Override
    public int executeUpdate(String sql, String[] columns) throws SQLException {
        return narrow(update(sql, RequestedKeys.of(columns)));
    }

    @Override
    public long executeLargeUpdate(String sql) throws SQLException {
        return update(sql, RequestedKeys.NONE);
    }

    @Override
    public long executeLargeUpdate(String sql, int keys) throws SQLException {
        return update(sql, RequestedKeys.of(keys));
    }

    @Override
    public long executeLargeUpdate(String sql, int[] columns) throws SQLException {
        return update(sql, RequestedKeys.of(columns));
    }

    @Override
    public long executeLargeUpdate(String sql, String[] columns) throws SQLException {
        return update(sql, RequestedKeys.of(columns));
    }

    @Override
    public void addBatch(String sql) throws SQLException {
        checkText(sql);
        if (batch == null) {
            batch = new ArrayList<>();
        }
        batch.add(sql);
    }

    @Override
    public void clearBatch() throws SQLException {
        checkOpen();
        batch = null;
    }

    @Override
    public int[] executeBatch() throws SQLException {
        return Arrays.stream(executeLargeBatch())
                .mapToInt(StatementResults::narrow)
                .toArray();
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        List<String> texts = batch;
        clearBatch();
        return texts == null ? new long[0] : connection.gate().call(new TextBatch(this, texts)::run);
    }
}

package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A prepared statement. No node sees it until it runs, since only the parameters tell which node that is. */
final class LogicalPreparedStatement extends ObjectSetters {
    /** The default options for each {@link ExpectedResult}, so that the usual execution makes none. */
    private static final List<Options> USUAL =
            Stream.of(ExpectedResult.values()).map(Options.DEFAULT::withExpect).toList();

    /** What an entry of a batch, and each of its values, takes in the heap besides its content. */
    private static final int BYTES_PER_ITEM = 48;

    private final PreparedText prepared;
    private Binding[] parameters;
    /** An open result or the batch still refers to the array, so the next change must copy it. */
    private boolean handedOut;

    private @Nullable List<Binding[]> batchRows;
    private long batchBytes;

    LogicalPreparedStatement(LogicalConnection connection, PreparedText prepared, Options options, int holdability) {
        super(connection, options, holdability);
        this.prepared = prepared;
        this.parameters = new Binding[prepared.parameterCount()];
    }

    @Override
    void set(int index, Binding binding) throws SQLException {
        checkOpen();
        if (index >= 1 && index <= parameters.length) {
            if (handedOut) {
                parameters = parameters.clone();
                handedOut = false;
            }
            parameters[index - 1] = binding;
        } else if (index < 1 || !connection.driver().ignoresExtraParameters()) {
            throw connection.misuse(
                    Misuse.INVALID_ARGUMENT,
                    "There is no parameter %d: the statement has %d".formatted(index, parameters.length));
        }
    }

    @Override
    void checkText(@Nullable String sql) throws SQLException {
        if (!connection.driver().runsTextOnPrepared()) {
            throw connection.misuse(Misuse.TEXT_ON_PREPARED, "A prepared statement cannot be given other SQL");
        }
        super.checkText(sql);
    }

    private Binding[] completeParameters() throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] == null) {
                if (prepared.tokens.parsed().onlyShowsRoute()) {
                    return Arrays.copyOf(parameters, i);
                }
                throw connection.misuse(Misuse.UNSET_PARAMETER, "Parameter " + (i + 1) + " has no value");
            }
        }
        handedOut = true;
        return parameters;
    }

    @SuppressWarnings({"ReferenceEquality", "EnumOrdinal"}) // only a shortcut
    private void runPrepared(ExpectedResult expect) throws SQLException {
        Options options = options();
        run(
                LogicalPreparedStatement::send,
                this,
                options == Options.DEFAULT ? USUAL.get(expect.ordinal()) : options.withExpect(expect));
    }

    private Outcome send(Options options) throws SQLException {
        return connection.dispatcher().execute(prepared, completeParameters(), options);
    }

    private <T> T describe(SqlFunction<PreparedStatement, T> question) throws SQLException {
        checkOpen();
        return connection.gate().call(() -> connection.dispatcher().describe(prepared, question));
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        runPrepared(expecting(ExpectedResult.ROWS));
        return rows();
    }

    @Override
    public int executeUpdate() throws SQLException {
        return narrow(executeLargeUpdate());
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        runPrepared(expecting(ExpectedResult.COUNT));
        return count();
    }

    @Override
    public boolean execute() throws SQLException {
        runPrepared(ExpectedResult.ANY);
        return hasRows();
    }

    @Override
    public void clearParameters() throws SQLException {
        checkOpen();
        parameters = new Binding[parameters.length];
        handedOut = false;
    }

    @Override
    public void addBatch() throws SQLException {
        checkOpen();
        if (batchRows == null) {
            batchRows = new ArrayList<>();
            batchBytes = 0;
        }
        Binding[] entry = completeParameters();
        long bytes = batchBytes + bytesOf(entry, batchRows.isEmpty() ? null : batchRows.get(batchRows.size() - 1));
        Heap.require(bytes, "The batch", "Execute it before adding more");
        batchBytes = bytes;
        batchRows.add(entry);
    }

    @SuppressWarnings("ReferenceEquality") // A value that the entries share is held once.
    private static long bytesOf(Binding[] entry, Binding @Nullable [] previous) {
        long bytes = BYTES_PER_ITEM;
        for (int i = 0; i < entry.length; i++) {
            Object value = entry[i].value();
            bytes += previous != null && previous[i] == entry[i] ? Integer.BYTES : BYTES_PER_ITEM;
            if (previous == null || previous[i].value() != value) {
                bytes += value instanceof String text
                        ? BYTES_PER_ITEM / 2 + text.length()
                        : value instanceof byte[] content ? content.length : 0;
            }
        }
        return bytes;
    }

    @Override
    public void addBatch(String sql) throws SQLException {
        throw connection.misuse(Misuse.TEXT_ON_PREPARED, "A prepared statement's batch takes no other SQL");
    }

    @Override
    public void clearBatch() throws SQLException {
        checkOpen();
        batchRows = null;
    }

    @Override
    public long[] executeLargeBatch() throws SQLException {
        List<Binding[]> rows = batchRows;
        clearBatch();
        if (rows == null) {
            return new long[0];
        }
        Options options = options().withExpect(ExpectedResult.COUNT);
        return run((all, with) -> connection.dispatcher().executeBatch(prepared, all, with), rows, options)
                .batchCounts();
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        ResultSet current = getResultSet();
        if (current != null && !current.isClosed()) {
            return current.getMetaData();
        }
        Optional<Columns> columns = describe(node -> {
            ResultSetMetaData described = node.getMetaData();
            return described == null ? Optional.empty() : Optional.of(Columns.copyOf(described));
        });
        return columns.map(copy -> LogicalColumns.of(copy, connection.cluster()))
                .orElse(null);
    }

    @Override
    @SuppressWarnings("NullAway") // the function may answer null
    public ParameterMetaData getParameterMetaData() throws SQLException {
        checkOpen();
        return ParameterTypes.of(
                parameters.length, question -> describe(node -> question.on(node.getParameterMetaData())));
    }
}

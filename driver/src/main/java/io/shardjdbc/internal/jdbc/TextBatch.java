package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a batch of SQL texts one by one, and goes on or stops after a failure as the node's driver would. */
final class TextBatch {
    private final TextStatement statement;
    private final LogicalConnection connection;
    private final List<String> texts;
    private final long[] counts;
    private final ValueFile keys = new ValueFile();
    private @Nullable Columns keyColumns;

    TextBatch(TextStatement statement, List<String> texts) {
        this.statement = statement;
        this.connection = statement.connection;
        this.texts = texts;
        this.counts = new long[texts.size()];
    }

    long[] run() throws SQLException {
        return connection.driver().failsBatchAsAWhole() ? allOrNothing() : eachOnItsOwn();
    }

    private long[] allOrNothing() throws SQLException {
        try {
            return needsOwnTransaction() ? connection.session().atomically(this::untilFailure) : untilFailure();
        } catch (SQLException e) {
            Arrays.fill(counts, Statement.EXECUTE_FAILED);
            throw failure(e);
        }
    }

    private boolean needsOwnTransaction() throws SQLException {
        Session session = connection.session();
        boolean changesSession = Each.any(
                texts,
                sql -> Tokens.of(sql, session.syntax()).parsed().firstKind() == ParsedStatement.StatementKind.SESSION);
        return !changesSession && texts.size() > 1 && session.getAutoCommit() && !session.inTransaction();
    }

    private long[] untilFailure() throws SQLException {
        for (int i = 0; i < counts.length; i++) {
            counts[i] = statement.update(texts.get(i), RequestedKeys.NONE);
        }
        return counts;
    }

    private long[] eachOnItsOwn() throws SQLException {
        RequestedKeys wanted = connection.driver().returnsKeysOfTextBatches() ? RequestedKeys.ALL : RequestedKeys.NONE;
        SQLException first = null;
        Arrays.fill(counts, Statement.EXECUTE_FAILED);
        for (int i = 0; i < counts.length; i++) {
            try {
                counts[i] = statement.update(texts.get(i), wanted);
                collect(statement.keys());
            } catch (SQLException e) {
                first = first == null ? e : first;
                if (endsBatch(e)) {
                    break;
                }
            }
        }
        statement.replaceKeys(keyColumns == null ? null : StoredRows.of(keyColumns, keys));
        if (first != null) {
            throw failure(first);
        }
        return counts;
    }

    /** After a cancel, a lost connection or a rolled-back transaction, the rest must not run as if nothing happened. */
    private static boolean endsBatch(SQLException e) {
        return String.valueOf(e.getSQLState()).matches("(08|40|57|70).*");
    }

    private void collect(@Nullable Cursor generated) throws SQLException {
        if (generated != null) {
            Columns columns = Columns.copyOf(generated.columns());
            keyColumns = columns;
            while (generated.next()) {
                keys.add(StoredRows.currentRow(generated, columns.getColumnCount()));
            }
        }
    }

    private BatchUpdateException failure(SQLException cause) {
        BatchUpdateException failure =
                new BatchUpdateException(cause.getMessage(), cause.getSQLState(), cause.getErrorCode(), counts, cause);
        failure.setNextException(cause);
        return failure;
    }
}

package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.protocol.Allowance;
import io.shardjdbc.internal.server.protocol.ColumnDefinition;
import io.shardjdbc.internal.server.protocol.Replies;
import io.shardjdbc.internal.server.protocol.ServerError;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends what a statement gave, row by row. */
public record ResultSender(ClientSession session, Replies replies) {
    private static final Logger LOG = LoggerFactory.getLogger(ResultSender.class);

    /** How much of its rows a {@link ValueFile} keeps in the heap. */
    private static final long CURSOR_MEMORY = 2 << 20;

    /** The rows of a cursor, in the server's own store: a client may take for ever to fetch them. */
    record OpenRows(Cursor rows, List<ColumnDefinition> columns, Allowance.Portion disk, Allowance.Portion memory) {
        void close() {
            disk.release();
            memory.release();
            try {
                rows.close();
            } catch (SQLException e) {
                LOG.warn("Cannot free the rows of a cursor", e);
            }
        }
    }

    private interface RowsReading<T> {
        T run() throws SQLException, IOException;
    }

    static List<ColumnDefinition> definitions(ResultSetMetaData columns, ServedSchema schema) throws SQLException {
        List<ColumnDefinition> definitions = new ArrayList<>();
        for (int index = 1; index <= columns.getColumnCount(); index++) {
            definitions.add(ColumnDefinition.of(columns, index, schema.name(), schema::logicalName));
        }
        return definitions;
    }

    /**
     * Closes the outcome.
     *
     * @param isLast whether no other statement's results follow
     */
    public void send(Outcome outcome, boolean binary, boolean isLast) throws SQLException, IOException {
        replies.encodeIn(session.resultsCharset());
        try (outcome) {
            boolean more;
            do {
                Cursor rows = outcome.rows();
                long count = Math.max(outcome.updateCount(), 0);
                if (rows != null) {
                    stream(rows, binary);
                }
                int warnings = session.active().diagnostics.warningCount();
                more = outcome.nextResult() || outcome.updateCount() >= 0;
                int status = session.status() | (more || !isLast ? Replies.MORE_RESULTS : 0);
                if (rows == null) {
                    replies.ok(count, insertId(outcome), status, warnings);
                } else {
                    replies.end(status, warnings);
                }
            } while (more);
        }
    }

    private void stream(Cursor rows, boolean binary) throws SQLException, IOException {
        try (rows) {
            List<ColumnDefinition> columns = definitions(rows.columns(), session.activeSchema());
            readCancellably(rows, () -> {
                replies.header(columns, session.status());
                while (rows.next()) {
                    session.checkInterrupted();
                    replies.row(rows.row(), columns, binary);
                }
                return true;
            });
        }
    }

    /** The node's own statement, if the rows come straight from one. */
    private static @Nullable Statement source(Cursor rows) throws SQLException {
        ResultSet whole = rows.whole();
        return whole == null ? null : whole.getStatement();
    }

    private <T> T readCancellably(Cursor rows, RowsReading<T> reading) throws SQLException, IOException {
        session.reading(source(rows));
        try {
            return reading.run();
        } catch (SQLException | IOException | RuntimeException e) {
            // Closing alone would read the rest.
            session.cancel();
            throw e;
        } finally {
            session.reading(null);
        }
    }

    private static long insertId(Outcome outcome) throws SQLException {
        try (Cursor keys = outcome.generatedKeys()) {
            boolean any = keys != null && keys.next() && keys.row().getString(1) != null;
            return any ? new BigInteger(Objects.requireNonNull(keys).row().getString(1)).longValue() : 0;
        }
    }

    OpenRows openCursor(Outcome outcome) throws SQLException, IOException {
        try (outcome) {
            Cursor rows = Objects.requireNonNull(outcome.rows());
            List<ColumnDefinition> columns = definitions(rows.columns(), session.activeSchema());
            Allowance.Portion disk = session.peer().limits().cursorSpace().newPortion(session.user.name());
            Allowance.Portion memory = session.peer().limits().memory().newPortion(session.user.name());
            ValueFile file = new ValueFile();
            try {
                Columns described = Columns.copyOf(rows.columns());
                readCancellably(rows, () -> {
                    while (rows.next()) {
                        session.checkInterrupted();
                        file.add(StoredRows.currentRow(rows, columns.size()));
                        if (!disk.resize(file.bytes()) || !memory.resize(Math.min(file.bytes(), CURSOR_MEMORY))) {
                            throw ServerError.LIMIT_REACHED.of("The server has no room left for the rows of a cursor."
                                    + " Read without one, since results stream, or raise --max-cursors and the heap.");
                        }
                    }
                    return true;
                });
                replies.header(columns, session.status() | Replies.CURSOR_EXISTS);
                return new OpenRows(StoredRows.of(described, file).cursor(), columns, disk, memory);
            } catch (SQLException | IOException | RuntimeException | Error e) {
                disk.release();
                memory.release();
                file.close();
                throw e;
            }
        }
    }

    /** Returns whether there may be more. */
    boolean fetch(OpenRows cursor, long count) throws SQLException, IOException {
        long sent = 0;
        for (; sent < count && cursor.rows.next(); sent++) {
            replies.row(cursor.rows.row(), cursor.columns, true);
        }
        replies.end(session.status() | (sent < count ? Replies.LAST_ROW_SENT : Replies.CURSOR_EXISTS), 0);
        return sent == count;
    }

    /** Answers COM_FIELD_LIST, from a query without rows. */
    public void sendFields(Outcome outcome) throws SQLException, IOException {
        try (outcome) {
            replies.fields(
                    definitions(Objects.requireNonNull(outcome.rows()).columns(), session.activeSchema()),
                    session.status());
        }
    }
}

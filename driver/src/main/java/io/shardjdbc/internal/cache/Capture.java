package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.ValueFile;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A result that was read ahead in the hope of caching it.
 *
 * @param bytes null if it is too large, or has values that cannot be stored
 * @param cursor all of its rows in either case
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Capture(byte @Nullable [] bytes, Cursor cursor) {
    /** Leaves room for the entry's header in the megabyte that memcached allows. */
    private static final int MOST_BYTES = 1_000_000;

    /** Takes over the cursor. */
    static Capture of(Cursor source) throws SQLException {
        try (ValueFile file = new ValueFile()) {
            Columns columns = Columns.copyOf(source.columns());
            List<@Nullable Object[]> kept = new ArrayList<>();
            while (source.next()) {
                @Nullable Object[] row = tryToAdd(source, columns, file);
                if (row == null) {
                    return new Capture(null, new Resumed(Cursor.of(columns, kept), source));
                }
                kept.add(row);
            }
            source.close();
            StoredRows rows = StoredRows.of(columns, file);
            return new Capture(rows.toBytes(), rows.cursor());
        } catch (SQLException | RuntimeException e) {
            source.close();
            throw e;
        }
    }

    private static @Nullable Object @Nullable [] tryToAdd(Cursor source, Columns columns, ValueFile file) {
        try {
            @Nullable Object[] row = StoredRows.currentRow(source, columns.getColumnCount());
            file.add(row);
            return file.bytes() <= MOST_BYTES ? row : null;
        } catch (SQLException cannotBeStored) {
            // The application may never ask for this value, or ask in a way that works.
            return null;
        }
    }

    /** The rows that were read ahead, then the row that the source is on, then the rest of the source. */
    private static final class Resumed implements Cursor {
        private final Cursor start;
        private final Cursor source;
        private boolean pastStart;

        Resumed(Cursor start, Cursor source) {
            this.start = start;
            this.source = source;
        }

        @Override
        public boolean next() throws SQLException {
            if (pastStart) {
                return source.next();
            }
            pastStart = !start.next();
            return true;
        }

        @Override
        public ResultSet row() throws SQLException {
            return (pastStart ? source : start).row();
        }

        @Override
        public @Nullable Object object(int column) throws SQLException {
            return (pastStart ? source : start).object(column);
        }

        @Override
        public ResultSetMetaData columns() throws SQLException {
            return source.columns();
        }

        @Override
        public void close() throws SQLException {
            try (source) {
                start.close();
            }
        }
    }
}

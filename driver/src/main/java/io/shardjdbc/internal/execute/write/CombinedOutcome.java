package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.rows.ValueFile;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outcomes of a write's physical statements, put together as that of one. */
public final class CombinedOutcome {
    /** Returned rows or generated keys. */
    static final class CollectedRows {
        private final ValueFile file = new ValueFile();
        private @Nullable Columns columns;

        /** Reads and closes a cursor, without adding its rows yet. */
        List<@Nullable Object[]> read(@Nullable Cursor cursor) throws SQLException {
            List<@Nullable Object[]> rows = new ArrayList<>();
            read(cursor, rows::add);
            return rows;
        }

        private void read(@Nullable Cursor cursor, SqlConsumer<@Nullable Object[]> rows) throws SQLException {
            try (cursor) {
                if (cursor != null && (columns == null || columns.getColumnCount() == 0)) {
                    columns = Columns.copyOf(cursor.columns());
                }
                while (cursor != null && cursor.next()) {
                    rows.accept(StoredRows.currentRow(cursor, cursor.columns().getColumnCount()));
                }
            }
        }

        void add(List<@Nullable Object[]> rows) throws SQLException {
            for (@Nullable Object[] row : rows) {
                file.add(row);
            }
        }

        @Nullable
        StoredRows stored() {
            return columns == null ? null : StoredRows.of(columns, file);
        }
    }

    final CollectedRows returned = new CollectedRows();
    final CollectedRows keys = new CollectedRows();
    private long count;
    private @Nullable SQLWarning warnings;

    void add(Outcome part) throws SQLException {
        returned.read(part.rows(), returned.file::add);
        addEntry(part);
    }

    /** Takes all but the rows, which a batch does not give. */
    public void addEntry(Outcome entry) throws SQLException {
        addCount(entry);
        keys.read(entry.generatedKeys(), keys.file::add);
    }

    /** Takes the count and the warnings, and leaves the rows and keys to the caller. */
    void addCount(Outcome part) {
        count += Math.max(0, part.updateCount());
        if (warnings == null) {
            warnings = part.warnings();
        } else if (part.warnings() != null) {
            warnings.setNextWarning(part.warnings());
        }
    }

    Outcome outcome() throws SQLException {
        StoredRows rows = returned.stored();
        return (rows == null ? Outcome.count(count) : Outcome.of(rows.cursor()))
                .withKeys(keys.stored())
                .withWarnings(warnings);
    }

    public Outcome batch(long[] counts) {
        return Outcome.batch(counts).withKeys(keys.stored()).withWarnings(warnings);
    }
}

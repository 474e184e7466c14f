package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows values where the source has references. It reads a page ahead, and the first one at once. */
final class ResolvingCursor implements Cursor {
    private final Cursor source;
    private final ValueLoader loader;
    private final Holds.Hold hold;
    private final Columns columns;
    private Cursor page;
    private boolean exhausted;

    /** Once a page has failed, its rows are gone, and carrying on would silently skip them. */
    private @Nullable SQLException failure;

    /** Takes over the source, even if it fails. */
    ResolvingCursor(Cursor source, ValueLoader loader, Holds.Hold hold) throws SQLException {
        this.source = source;
        this.loader = loader;
        this.hold = hold;
        try {
            this.columns = Columns.copyOf(source.columns());
            this.page = nextPage();
        } catch (SQLException | RuntimeException e) {
            release();
            throw e;
        }
    }

    @Override
    public boolean next() throws SQLException {
        if (failure != null) {
            throw failure;
        }
        while (!page.next()) {
            if (exhausted) {
                return false;
            }
            page.close();
            try {
                page = nextPage();
            } catch (SQLException e) {
                failure = e;
                throw e;
            }
        }
        return true;
    }

    @Override
    public ResultSet row() throws SQLException {
        return page.row();
    }

    @Override
    public @Nullable Object object(int column) throws SQLException {
        return page.object(column);
    }

    @Override
    public ResultSetMetaData columns() {
        return columns;
    }

    @Override
    public void close() throws SQLException {
        try {
            page.close();
        } finally {
            release();
        }
    }

    private Cursor nextPage() throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        while (!exhausted && !loader.isFull()) {
            exhausted = !source.next();
            if (!exhausted) {
                @Nullable Object[] row = StoredRows.currentRow(source, columns.getColumnCount());
                loader.add(row);
                rows.add(row);
            }
        }
        load();
        if (exhausted) {
            hold.close();
        }
        return Cursor.of(columns, rows);
    }

    private void load() throws SQLException {
        try {
            loader.load();
        } catch (SQLException e) {
            if (!ValueLoader.DATA_CORRUPTED.equals(e.getSQLState()) || !hold.mayHaveFailed()) {
                throw e;
            }
            SQLException collected = Errors.deadlock("This process was out of touch while the result was open, and an"
                    + " offloaded value that has since been replaced may have been collected. Run the query again.");
            collected.initCause(e);
            throw collected;
        }
    }

    private void release() throws SQLException {
        hold.close();
        source.close();
    }
}

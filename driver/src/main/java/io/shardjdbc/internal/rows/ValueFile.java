package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows of Java values, kept in memory and past a few megabytes in a private temporary file. It takes text, bytes,
 * numbers, time values, arrays of those, and whatever {@link Cell#read} gives. One thread adds; once a reader has been
 * made after the last row, any number may read.
 */
public final class ValueFile implements AutoCloseable {
    private static final int PAGE_BYTES = 16 * 1024;

    private final SpillingBlocks pages = new SpillingBlocks();
    /** For each page, the number of rows up to its end. */
    private final List<Long> pageEnds = new ArrayList<>();

    private ValueWriter openPage = new ValueWriter();
    private long size;

    public void add(@Nullable Object[] row) throws SQLException {
        try {
            openPage.row(row);
        } catch (IllegalArgumentException e) {
            throw Errors.refused("Cannot hold these rows outside their node: " + e.getMessage()
                    + ". Cast the column to text, or read it from one shard.");
        }
        size++;
        if (openPage.size() >= PAGE_BYTES) {
            finishPage();
        }
    }

    /** The number of rows. */
    public long size() {
        return size;
    }

    /** The encoded size of all rows. */
    public long bytes() {
        return pages.bytes() + openPage.size();
    }

    public Reader reader() throws SQLException {
        finishPage();
        return new Reader();
    }

    /** Frees the file, if there is one. Rows that all fit in memory stay readable. */
    @Override
    public void close() throws SQLException {
        pages.close();
    }

    void writeTo(ValueWriter out) throws SQLException {
        finishPage();
        out.number(pageEnds.size());
        for (int i = 0; i < pageEnds.size(); i++) {
            out.number(pageEnds.get(i)).bytes(pages.get(i));
        }
    }

    static ValueFile readFrom(ValueReader in) throws SQLException {
        ValueFile file = new ValueFile();
        for (long left = in.number(); left > 0; left--) {
            file.size = in.number();
            file.pageEnds.add(file.size);
            file.pages.add(List.of(in.bytes()));
        }
        return file;
    }

    static SQLException damaged(RuntimeException cause) {
        return new SQLException("Stored rows cannot be read: " + cause, "XX001", cause);
    }

    private void finishPage() throws SQLException {
        if (openPage.size() > 0) {
            pages.add(openPage.toParts());
            pageEnds.add(size);
            openPage = new ValueWriter();
        }
    }

    /** Reads the rows that were added before it was made, one page in memory at a time. */
    public final class Reader implements RowList {
        private final long end = size;
        private final List<@Nullable Object[]> page = new ArrayList<>();
        private long pageStart;
        private long next;

        private Reader() {}

        /** The next row, or null after the last. */
        public @Nullable Object @Nullable [] next() throws SQLException {
            return next < end ? get(next++) : null;
        }

        @Override
        public long size() {
            return end;
        }

        /** Closes the file. */
        @Override
        public void close() throws SQLException {
            ValueFile.this.close();
        }

        @Override
        public @Nullable Object[] get(long index) throws SQLException {
            try {
                if (index < pageStart || index >= pageStart + page.size()) {
                    int found = Collections.binarySearch(pageEnds, index);
                    load(found >= 0 ? found + 1 : -found - 1);
                }
                return page.get((int) (index - pageStart));
            } catch (RuntimeException e) {
                throw damaged(e);
            }
        }

        private void load(int number) throws SQLException {
            page.clear();
            pageStart = number == 0 ? 0 : pageEnds.get(number - 1);
            for (ValueReader in = new ValueReader(pages.get(number)); in.hasMore(); ) {
                page.add(in.row());
            }
        }
    }
}

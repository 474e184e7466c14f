package io.shardjdbc.internal.rows;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stored rows that can be read in any order. */
interface RowList extends AutoCloseable {
    long size();

    /** The row at an index, counted from 0. */
    @Nullable
    Object[] get(long index) throws SQLException;

    @Override
    default void close() throws SQLException {}

    static RowList of(List<@Nullable Object[]> rows) {
        return new RowList() {
            @Override
            public long size() {
                return rows.size();
            }

            @Override
            public @Nullable Object[] get(long index) {
                return rows.get((int) index);
            }
        };
    }
}

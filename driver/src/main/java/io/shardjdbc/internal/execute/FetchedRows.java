package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Heap;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.ValueFile;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rows in transit, each followed by the number of the shard that it came from. Several threads may add to them. */
public final class FetchedRows implements AutoCloseable {
    private static final int PAGE_ROWS = 1000;
    private static final int PAGE_BYTES = 1 << 20;
    private static final int PAGE_VALUES = 30_000;
    private static final int FETCH_BYTES = 4 << 20;
    /** How many copies of a row the heap may hold at once: the node's driver's, the decoded and the encoded one. */
    private static final int COPIES_OF_ROW = 4;

    /** How much of the heap a comparison of two sets of rows may take. More values take more passes. */
    private static final int SOUGHT_BYTES = 16 << 20;

    private static final int BYTES_PER_SET_ENTRY = 80;

    public final List<ColumnType> types;
    public final ValueFile rows = new ValueFile();

    public FetchedRows(List<ColumnType> types) {
        this.types = types;
    }

    /** Adds a result's rows, and stops once there are more than {@code most} in all. */
    public boolean read(StatementRun run, ResultSet result, int shard, long most) throws SQLException {
        int fetchSize = result.getFetchSize();
        long widest = 0;
        for (long seen = 1; result.next(); seen++) {
            @Nullable Object[] row = current(run, result, 1, shard);
            widest = Math.max(widest, StoredValue.size(row));
            if (add(row) > most) {
                return false;
            }
            // The next rows may be wider than these, so their number grows by steps.
            long fitting =
                    Math.min(Math.min(FETCH_BYTES / widest + 1, NodeSender.FETCH_SIZE), Math.max(fetchSize, 16 * seen));
            if (fetchSize > 0 && fitting != fetchSize) {
                fetchSize = (int) fitting;
                result.setFetchSize(fetchSize);
            }
        }
        return true;
    }

    /** Adds the result's current row, and returns how many there are then. */
    public long readRow(StatementRun run, ResultSet result, int firstColumn, int shard) throws SQLException {
        return add(current(run, result, firstColumn, shard));
    }

    private @Nullable Object[] current(StatementRun run, ResultSet result, int firstColumn, int shard)
            throws SQLException {
        @Nullable Object[] row = new Object[types.size() + 1];
        for (int i = 0; i < types.size(); i++) {
            row[i] = run.cluster.staging.read(result, firstColumn + i, types.get(i));
        }
        row[types.size()] = (long) shard;
        Heap.require(
                (long) COPIES_OF_ROW * StoredValue.size(row),
                "A row that this statement carries between nodes",
                "Leave that row out");
        return row;
    }

    private synchronized long add(@Nullable Object[] row) throws SQLException {
        rows.add(row);
        return rows.size();
    }

    public static int shardOf(@Nullable Object[] row) {
        return ((Long) Objects.requireNonNull(row[row.length - 1])).intValue();
    }

    /** The field's values but NULL, or null if there are more than {@code most}. */
    @Nullable
    public List<Object> distinct(int field, int most) throws SQLException {
        List<Object> values = new ArrayList<>();
        HashSet<Object> seen = new HashSet<>();
        ValueFile.Reader reader = rows.reader();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            Object value = row[field];
            if (value != null && seen.add(comparable(value))) {
                values.add(value);
                if (values.size() > most) {
                    return null;
                }
            }
        }
        return values;
    }

    /** Whether each of the field's values but NULL is one of those that the other rows have there. */
    public boolean hasOnlyValuesOf(FetchedRows other, int field) throws SQLException {
        Set<Object> sought = new HashSet<>();
        long bytes = 0;
        ValueFile.Reader reader = rows.reader();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            Object value = row[field];
            if (value != null && sought.add(comparable(value))) {
                bytes += BYTES_PER_SET_ENTRY + StoredValue.size(new Object[] {value});
            }
            if (bytes > SOUGHT_BYTES) {
                if (!other.crossesOff(sought, field)) {
                    return false;
                }
                bytes = 0;
            }
        }
        return other.crossesOff(sought, field);
    }

    /** Removes the field's values from the set, and returns whether that empties it. */
    private boolean crossesOff(Set<Object> sought, int field) throws SQLException {
        ValueFile.Reader reader = rows.reader();
        for (@Nullable Object[] row = reader.next(); row != null && !sought.isEmpty(); row = reader.next()) {
            Object value = row[field];
            if (value != null) {
                sought.remove(comparable(value));
            }
        }
        return sought.isEmpty();
    }

    private static Object comparable(Object value) {
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }

    /** Gives rows in pages that each fit in one statement. */
    public static void inPages(ValueFile rows, SqlConsumer<List<@Nullable Object[]>> consumer) throws SQLException {
        inPages(rows, PAGE_ROWS, consumer);
    }

    public static void inPages(ValueFile rows, int mostRows, SqlConsumer<List<@Nullable Object[]>> consumer)
            throws SQLException {
        List<@Nullable Object[]> page = new ArrayList<>();
        int bytes = 0;
        ValueFile.Reader reader = rows.reader();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            page.add(row);
            bytes += StoredValue.size(row);
            if (page.size() == mostRows || bytes > PAGE_BYTES || page.size() * row.length > PAGE_VALUES) {
                consumer.accept(page);
                page = new ArrayList<>();
                bytes = 0;
            }
        }
        if (!page.isEmpty()) {
            consumer.accept(page);
        }
    }

    @Override
    public void close() throws SQLException {
        rows.close();
    }
}

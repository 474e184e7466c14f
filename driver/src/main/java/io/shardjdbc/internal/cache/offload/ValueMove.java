package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.ValueFile;
import io.shardjdbc.internal.session.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves a table's existing values to Redis, or back. It lists the rows that have a value on the wrong side, then moves
 * them in short transactions that lock and read them again, and repeats until a listing finds none. The rows themselves
 * tell what is left to do, so it can be stopped at any moment and started again.
 */
public final class ValueMove {
    private static final int BATCH_ROWS = 200;
    private static final long BATCH_BYTES = 4 << 20;

    private final Offload offload;
    private final Table table;
    private final List<Column> columns;
    private final List<Column> key;
    private final boolean back;

    ValueMove(Offload offload, String name, boolean back) throws SQLException {
        Table found = offload.table(name);
        if (found == null || found.config().offload().isEmpty()) {
            throw Errors.configuration(
                    found == null
                            ? "There is no table " + name + "."
                            : "The configuration offloads no column of " + name + ". List them under offload.");
        }
        this.offload = offload;
        this.table = found;
        this.columns = Offload.columns(found);
        this.key = rowKey(found);
        this.back = back;
    }

    /** How many rows have a value to move. Changes nothing. */
    public long rowsToMove() throws SQLException {
        long rows = 0;
        for (Shard shard : offload.databases().withRows(table.layout())) {
            try (ValueFile listed = list(shard)) {
                rows += listed.size();
            }
        }
        return rows;
    }

    /** Returns how many rows it changed, and tells {@code progress} of each batch. */
    public long run(LongConsumer progress) throws SQLException {
        table.requireWritable();
        for (Column column : columns) {
            if (!back || Direction.of(offload.catalog, table, column) != Direction.BACK) {
                (back ? Direction.RETURNING : Direction.OUT).set(offload.catalog, table, column);
            }
        }
        if (back) {
            awaitWriters();
        }
        long total = 0;
        try (Session session = new Session(offload.transactions)) {
            for (long moved = -1; moved != 0; total += moved) {
                moved = 0;
                for (Shard shard : offload.databases().withRows(table.layout())) {
                    moved += move(shard, session, progress);
                }
            }
        }
        if (back) {
            finishReturn();
        }
        return total;
    }

    /** A transaction that began under the old direction may have references that no listing shows yet. */
    private void awaitWriters() throws SQLException {
        Databases databases = offload.databases();
        for (Shard shard : databases.withRows(table.layout())) {
            databases.execute(shard.node(), offload.catalog.layout().ddl().awaitWriters(shard.quotedName()));
        }
    }

    private void finishReturn() throws SQLException {
        long left = rowsToMove();
        if (left > 0) {
            throw Errors.refused(("%d rows of %s still have values in Redis. Run this again; if they remain, each value"
                            + " reads like a reference itself, and must be changed first.")
                    .formatted(left, table.name()));
        }
        for (Column column : columns) {
            Direction.BACK.set(offload.catalog, table, column);
        }
    }

    private long move(Shard shard, Session session, LongConsumer progress) throws SQLException {
        MoveBatch batches = new MoveBatch(offload, session, table, shard, columns, key, back);
        long moved = 0;
        try (ValueFile listed = list(shard)) {
            ValueFile.Reader reader = listed.reader();
            for (List<@Nullable Object[]> keys = nextBatch(reader); !keys.isEmpty(); keys = nextBatch(reader)) {
                int changed = batches.move(keys);
                progress.accept(changed);
                moved += changed;
            }
        }
        return moved;
    }

    private List<@Nullable Object[]> nextBatch(ValueFile.Reader listed) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (long bytes = 0; rows.size() < BATCH_ROWS && bytes < BATCH_BYTES; ) {
            @Nullable Object[] row = listed.next();
            if (row == null) {
                break;
            }
            rows.add(row);
            bytes += row[key.size()] instanceof Long size ? size : 0;
        }
        return rows;
    }

    /** Each row is a key in transit, then the size of the values to move. */
    private ValueFile list(Shard shard) throws SQLException {
        StringJoiner query = new StringJoiner(", ");
        key.forEach(column -> query.add(offload.staging.fetch(offload.quote(column), column.type())));
        for (Column column : columns) {
            query.add(offload.dialect.head(offload.quote(column), column.type(), ValueReferences.LONGEST + 1));
            query.add(offload.dialect.size(offload.quote(column), column.type()));
        }
        ValueFile listed = new ValueFile();
        try {
            offload.scan(shard, query.toString(), row -> addIfMisplaced(row, listed));
            return listed;
        } catch (SQLException | RuntimeException e) {
            listed.close();
            throw e;
        }
    }

    private void addIfMisplaced(ResultSet row, ValueFile listed) throws SQLException {
        long size = 0;
        for (int i = 0; i < columns.size(); i++) {
            ColumnType type = columns.get(i).type();
            int head = key.size() + 2 * i + 1;
            String id = offload.durable().references.idIn(Contents.read(row, head, type), type);
            if (back == (id != null)) {
                size += id != null ? ValueReferences.sizeOf(id) : row.getLong(head + 1);
            }
        }
        if (size > 0) {
            @Nullable Object[] entry = new Object[key.size() + 1];
            for (int i = 0; i < key.size(); i++) {
                entry[i] = offload.staging.read(row, i + 1, key.get(i).type());
            }
            entry[key.size()] = size;
            listed.add(entry);
        }
    }

    private static List<Column> rowKey(Table table) throws SQLException {
        for (UniqueKey unique : table.uniqueKeys()) {
            if (unique.plain() && unique.columns().stream().noneMatch(Column::nullable)) {
                return unique.columns();
            }
        }
        throw Errors.refused(
                "Moving the values of " + table.name() + " needs a primary key to find its rows by. Add one.");
    }
}

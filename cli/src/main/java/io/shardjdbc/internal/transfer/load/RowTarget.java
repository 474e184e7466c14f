package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.cache.offload.OffloadedPages;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.BulkWriter;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowLines;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the shards of one table's rows as a source gives them, counts them, and passes them on. For one thread. */
public final class RowTarget {
    private final Table table;
    private final RowFormat format;
    private final RowPlacer placer;
    private final Progress progress;
    private final Set<Shard> dateShards = new HashSet<>();
    private @Nullable Destination destination;
    private @Nullable List<Shard> given;
    private @Nullable OffloadedPages offloaded;
    private @Nullable ChildRows children;
    private long rows;

    private record Destination(BulkWriter writer, Databases databases) {}

    /** As it is made, it writes nothing. */
    RowTarget(Table table, RowFormat format, Progress progress) {
        this.table = table;
        this.format = format;
        this.placer = new RowPlacer(table, format);
        this.progress = progress;
    }

    void writeTo(BulkWriter writer, Databases databases) {
        destination = new Destination(writer, databases);
    }

    void offloadWith(Offload offload) throws SQLException {
        offloaded = OffloadedPages.storing(offload, table, format.columns(), this::place);
    }

    /** For a table under a {@code parent} rule, whose parents are loaded. */
    void lookUpParents(BulkConnections bulk) throws SQLException {
        children = new ChildRows(bulk, table, format, this::write);
    }

    /** Likewise, where they are not. */
    void onlyCount() {
        given = List.of();
    }

    /** Whether the source must tell where rows go, by {@link #useShard}. */
    public boolean needsShards() {
        return !RowPlacer.canPlace(table) && children == null && given == null;
    }

    public RowFormat format() {
        return format;
    }

    /** The rows that follow go to this shard, whatever their keys. */
    public void useShard(int index) throws SQLException {
        flushValues();
        given = List.of(table.shard(index));
    }

    public void addRow(@Nullable Object[] row) throws SQLException {
        if (offloaded != null) {
            offloaded.add(row);
        } else {
            place(row);
        }
    }

    /** Takes one of the {@link RowLines}. */
    public void addLine(byte[] line) throws SQLException {
        if (offloaded != null || children != null) {
            addRow(RowLines.decode(line));
            return;
        }
        for (Shard shard : given != null ? given : placer.placesOfLine(line)) {
            if (destination != null) {
                writerFor(shard, destination).addLine(shard, format, line);
            }
        }
        count();
    }

    private void place(@Nullable Object[] row) throws SQLException {
        if (children != null) {
            children.add(row);
        } else {
            write(row, given != null ? given : placer.placesOf(row));
        }
    }

    private void write(@Nullable Object[] row, List<Shard> shards) throws SQLException {
        for (Shard shard : shards) {
            if (destination != null) {
                writerFor(shard, destination).add(shard, format, row);
            }
        }
        count();
    }

    private BulkWriter writerFor(Shard shard, Destination to) throws SQLException {
        if (table.layout().isOpenEnded() && dateShards.add(shard)) {
            DateShards.create(table.layout(), shard.index(), to.databases());
        }
        return to.writer();
    }

    private void count() {
        if (++rows % RowSource.ROWS_PER_ADVANCE == 0) {
            progress.advance(RowSource.ROWS_PER_ADVANCE);
        }
    }

    private void flushValues() throws SQLException {
        if (offloaded != null) {
            offloaded.flush();
        }
    }

    /** Returns how many rows there were, once all are committed. */
    long finish() throws SQLException {
        flushValues();
        if (children != null) {
            children.flush();
        }
        if (destination != null) {
            destination.writer().flush();
        }
        progress.advance(rows % RowSource.ROWS_PER_ADVANCE);
        return rows;
    }
}

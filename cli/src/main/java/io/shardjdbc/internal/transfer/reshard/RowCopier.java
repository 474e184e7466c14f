package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Parallel;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.transfer.bulk.BatchInserter;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFilter;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import io.shardjdbc.rules.Rule;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one table's rows to its new shards and index tables, and takes them out again.
 *
 * <p>The copies are of different ages, so a row may collide with an outdated one, or lack its parent. Such a row goes into the
 * {@link ChangeLog}, where the other has an entry too, and is tried again.
 */
final class RowCopier {
    /** Bounds the memory of the rows that are written together. */
    private static final long BATCH_BYTES = 8 << 20;

    final TableMove move;
    final NewShards shards;
    final ChangeLog log;

    private final BulkConnections bulk;
    private final RowPlacer placer;
    private final @Nullable ParentPlaces parents;
    private final List<RowCopier> children = new ArrayList<>();
    private long putOff;
    private volatile @Nullable SQLException lastObstacle;

    /** @param parent that of the table which the new layout's {@code parent} rule names */
    RowCopier(MoveTables tables, TableMove move, @Nullable RowCopier parent) throws SQLException {
        this.bulk = tables.bulk();
        this.move = move;
        this.shards = new NewShards(tables, move);
        this.log = new ChangeLog(tables, move);
        this.placer = new RowPlacer(move.to, move.read);
        this.parents = parent == null ? null : new ParentPlaces(bulk, move, parent);
        if (parent != null) {
            parent.children.add(this);
        }
    }

    /** How many rows it has put into the log so far. */
    long putOff() {
        return putOff;
    }

    /** Why the last of those could not be written. */
    @Nullable
    SQLException lastObstacle() {
        return lastObstacle;
    }

    /**
     * Writes rows in the format {@link TableMove#read}, which must not come over the command's writing connections.
     *
     * @param again whether they have changed since the first copy
     * @param written hears of each batch once it is committed
     */
    void write(RowSource rows, boolean again, SqlConsumer<List<@Nullable Object[]>> written) throws SQLException {
        List<@Nullable Object[]> batch = new ArrayList<>();
        long[] bytes = {0};
        SqlAction flush = () -> {
            if (!batch.isEmpty()) {
                write(batch, again);
                written.accept(batch);
            }
            batch.clear();
            bytes[0] = 0;
        };
        rows.forEach(row -> {
            batch.add(row);
            bytes[0] += RowFormat.bytes(row);
            if (bytes[0] >= BATCH_BYTES) {
                flush.run();
            }
        });
        flush.run();
    }

    private void write(List<@Nullable Object[]> rows, boolean again) throws SQLException {
        Set<@Nullable Object[]> left = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
        Map<Shard, List<@Nullable Object[]>> byShard = place(rows, left);
        Map<Node, Map<Shard, List<@Nullable Object[]>>> byNode = new LinkedHashMap<>();
        for (Map.Entry<Shard, List<@Nullable Object[]>> each : byShard.entrySet()) {
            Shard table = shards.tableOf(each.getKey());
            byNode.computeIfAbsent(table.node(), node -> new LinkedHashMap<>()).put(table, each.getValue());
        }
        new Parallel(bulk.nodes().workers()).all(List.copyOf(byNode.values()), tables -> {
            for (Map.Entry<Shard, List<@Nullable Object[]>> table : tables.entrySet()) {
                insert(table.getKey(), move.stored, table.getValue(), again, left);
            }
        });
        for (Map.Entry<UniqueKey, Shard> index : shards.indexTables().entrySet()) {
            UniqueKey key = index.getKey();
            List<@Nullable Object[]> entered = Each.filter(rows, row -> !left.contains(row) && hasEntry(key, row));
            insert(index.getValue(), move.read.with(key.entryColumns(move.to.key())), entered, again, left);
        }
        putOff(move.read.project(List.copyOf(left), move.identity));
        for (RowCopier child : again ? children : List.<RowCopier>of()) {
            child.putOff(Objects.requireNonNull(child.parents).strays(byShard, child.shards));
        }
    }

    private void putOff(List<@Nullable Object[]> identities) throws SQLException {
        if (!identities.isEmpty()) {
            log.add(identities);
            putOff += identities.size();
        }
    }

    private Map<Shard, List<@Nullable Object[]>> place(List<@Nullable Object[]> rows, Set<@Nullable Object[]> orphans)
            throws SQLException {
        Map<Shard, List<@Nullable Object[]>> byShard = new LinkedHashMap<>();
        List<Integer> ofParents = parents == null ? List.of() : parents.of(rows);
        for (int i = 0; i < rows.size(); i++) {
            @Nullable Object[] row = rows.get(i);
            if (parents != null && ofParents.get(i) == Rule.NO_SHARD) {
                orphans.add(row);
                lastObstacle = parents.orphan(row);
                continue;
            }
            for (Shard shard : parents == null ? placer.placesOf(row) : List.of(move.to.shard(ofParents.get(i)))) {
                if (move.to.isSharded() || !move.stays(shard)) {
                    byShard.computeIfAbsent(shard, first -> new ArrayList<>()).add(row);
                }
            }
        }
        return byShard;
    }

    private boolean hasEntry(UniqueKey key, @Nullable Object[] row) {
        return key.entryKey().stream().allMatch(column -> row[move.read.indexOf(column)] != null);
    }

    /** @param singlesOut whether to find the rows that collide. Otherwise all are left, which is quicker if many do. */
    private void insert(
            Shard table,
            RowFormat format,
            List<@Nullable Object[]> rows,
            boolean singlesOut,
            Set<@Nullable Object[]> left)
            throws SQLException {
        if (rows.isEmpty() || tryInsert(table, format, move.read.project(rows, format))) {
            return;
        }
        if (singlesOut && rows.size() > 1) {
            insert(table, format, rows.subList(0, rows.size() / 2), true, left);
            insert(table, format, rows.subList(rows.size() / 2, rows.size()), true, left);
        } else {
            left.addAll(rows);
        }
    }

    private boolean tryInsert(Shard table, RowFormat format, List<@Nullable Object[]> rows) throws SQLException {
        Connection connection = bulk.connection(table.node());
        connection.setAutoCommit(false);
        try {
            BatchInserter.writeAll(connection, table.qualifiedName(), format, RowSource.of(rows));
            connection.commit();
            return true;
        } catch (SQLException e) {
            if (!connection.isClosed()) {
                connection.rollback();
            }
            if (!new CaptureDialect(bulk.dialect()).isCollision(e)) {
                throw e;
            }
            lastObstacle = Errors.of(
                    "Rows of %s share a unique value under the new layout. Remove those duplicates. The node said: %s"
                            .formatted(move.name(), e.getMessage()),
                    e.getSQLState(),
                    e.getErrorCode());
            return false;
        } finally {
            if (!connection.isClosed()) {
                connection.setAutoCommit(true);
            }
        }
    }

    /** Removes the copies of the rows with these identities. Entries go first, since only their rows lead to them. */
    void delete(List<@Nullable Object[]> identities) throws SQLException {
        RowPlacer byIdentity = TableMove.keepsEqualKeysTogether(move.to) ? new RowPlacer(move.to, move.identity) : null;
        Map<Integer, List<@Nullable Object[]>> byShard =
                byIdentity == null ? null : identities.stream().collect(Collectors.groupingBy(byIdentity::indexOf));
        for (Map.Entry<Shard, Shard> shard : shards.withRows().entrySet()) {
            List<@Nullable Object[]> there =
                    byShard == null ? identities : byShard.get(shard.getKey().index());
            if (there != null) {
                RowFilter filter = RowFilter.matching(move.identity, there);
                deleteEntries(filter, shard.getValue());
                delete(filter, shard.getValue());
            }
        }
    }

    private void deleteEntries(RowFilter rows, Shard table) throws SQLException {
        for (Map.Entry<UniqueKey, Shard> index : shards.indexTables().entrySet()) {
            RowFormat entry = move.read.with(Stream.concat(index.getKey().entryKey().stream(), Stream.of(move.to.key()))
                    .distinct()
                    .toList());
            for (List<@Nullable Object[]> some :
                    RowFilter.inPortions(rows.list(bulk.connection(table.node()), entry, table, ""))) {
                delete(RowFilter.matching(entry, some), index.getValue());
            }
        }
    }

    private void delete(RowFilter filter, Shard table) throws SQLException {
        filter.delete(bulk.connection(table.node()), bulk.dialect(), "DELETE FROM " + table.qualifiedName());
    }

    void deleteAll() throws SQLException {
        for (Shard table : shards.filled()) {
            bulk.execute(table.node(), "TRUNCATE TABLE " + table.qualifiedName());
        }
    }
}

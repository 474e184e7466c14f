package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.cache.offload.OffloadedPages;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.backup.Manifest.RowFile;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowLines;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot's rows to a backup's files, from all nodes at once. */
record RowDump(
        Cluster cluster, BulkConnections bulk, ClusterSnapshot snapshot, BackupWriter writer, Progress progress) {
    /** @param from how a query names the shard */
    private record Scan(Table table, Shard shard, String from) {}

    /** Returns the file of each shard. */
    Map<Shard, RowFile> rows(Collection<Table> tables, Map<String, List<Shard>> shards) throws SQLException {
        progress.stage("rows");
        Map<Node, List<Scan>> scans = new HashMap<>();
        long estimate = 0;
        for (Node node : bulk.nodes().all()) {
            Map<String, PlainTable> listed = new HashMap<>();
            PlainTable.list(bulk.connection(node), bulk.dialect(), bulk.layout().otherSchemas())
                    .forEach(table -> listed.put(table.name(), table));
            for (Table table : tables) {
                for (Shard shard :
                        Each.filter(shards.getOrDefault(table.name(), List.of()), each -> each.node() == node)) {
                    PlainTable found =
                            listed.getOrDefault(shard.name(), new PlainTable(shard.name(), shard.qualifiedName(), 0));
                    scans.computeIfAbsent(node, first -> new ArrayList<>()).add(new Scan(table, shard, found.from()));
                    estimate += found.estimatedRows();
                }
            }
        }
        progress.expect(estimate);
        Map<Shard, RowFile> files = new ConcurrentHashMap<>();
        AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
        cluster.transactions().parallel.all(List.copyOf(scans.values()), ofNode -> {
            try {
                for (int i = 0; i < ofNode.size() && failure.get() == null; i++) {
                    Scan scan = ofNode.get(i);
                    files.put(
                            scan.shard(),
                            writer.write(scan.shard().index(), file -> read(scan, file), progress::advance));
                }
            } catch (SQLException | UncheckedIOException e) {
                failure.compareAndSet(null, e);
            }
        });
        if (failure.get() instanceof SQLException e) {
            throw cluster.catalog().logical(e);
        } else if (failure.get() instanceof UncheckedIOException e) {
            throw e;
        }
        return files;
    }

    private void read(Scan scan, RowLines.LineSink file) throws SQLException {
        Table table = scan.table();
        RowFormat format = RowFormat.stored(table, bulk.dialect());
        Connection connection = snapshot.connection(scan.shard().node());
        if (table.config().offload().isEmpty()) {
            format.scanLines(connection, scan.from(), file);
            return;
        }
        OffloadedPages values = OffloadedPages.loading(
                cluster.caching().offload(), table, format.columns(), row -> file.accept(RowLines.encode(row)));
        format.scan(connection, scan.from()).forEach(values::add);
        values.flush();
    }

    RowFile tokens(Node holder) throws SQLException {
        return writer.write(
                0,
                file -> cluster.retries()
                        .stored()
                        .forEach(
                                holder,
                                snapshot.connection(holder),
                                token -> file.accept(RowLines.encode(
                                        new Object[] {token.id(), token.content(), token.expiresAt()}))),
                rows -> {});
    }
}

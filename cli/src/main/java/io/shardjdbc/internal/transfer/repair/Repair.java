package io.shardjdbc.internal.transfer.repair;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.RecordStore;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.StoppedTables;
import io.shardjdbc.internal.catalog.StoppedTables.Loss;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.SumGaps;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.failover.CounterCheck;
import io.shardjdbc.internal.failover.LossSearch;
import io.shardjdbc.internal.ids.Ids;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.HostReport;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.verify.Findings;
import io.shardjdbc.internal.transfer.verify.TableChecks;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Takes the rows as they are, and makes all that is derived from them agree. The tables stay stopped until the last step, so a run
 * that is cut short can simply be repeated.
 */
public record Repair(Cluster cluster, BulkConnections bulk, TransferListener listener, Progress progress) {
    /** Lost rows may have had ids that nobody remembers. A column of less than four bytes has none to spare. */
    private static final long SKIPPED_IDS = 1000;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The tables that were stopped. */
    public record Repaired(List<String> resumed, List<String> stopped) {}

    /** The named nodes are taken to have lost commits. */
    public Repaired run(List<String> named) throws SQLException {
        Catalog catalog = cluster.catalog();
        bulk.excludeOtherCommands(catalog);
        Map<Node, String> runs = new HashMap<>();
        for (Node node : bulk.nodes().all()) {
            HostReport report = node.inspect();
            if (report != null) {
                runs.put(node, report.run());
            }
        }
        Map<String, Loss> losses = stop(named);
        List<TableLayout> tables = Each.map(losses.keySet(), bulk.layout()::of);
        if (tables.isEmpty()) {
            return new Repaired(List.of(), List.of());
        }
        awaitWriters(tables);
        for (Node node : bulk.nodes().all()) {
            for (Node other : bulk.nodes().all().subList(0, node.index())) {
                closeSums(node, other);
            }
        }
        progress.stage("broadcast tables");
        new BroadcastCopies(bulk, listener).mend(losses);
        Set<String> stopped = new TreeSet<>();
        for (Map.Entry<String, Loss> loss : losses.entrySet()) {
            progress.stage(loss.getKey());
            if (!rebuild(bulk.layout().of(loss.getKey()), loss.getValue())) {
                stopped.add(loss.getKey());
            }
        }
        List<String> resumed = Each.filter(losses.keySet(), table -> !stopped.contains(table));
        forgetEarlierRuns(runs);
        cluster.caching().changing(resumed, () -> {
            catalog.stoppedTables().resume(resumed);
            return true;
        });
        progress.stage("foreign keys");
        new Orphans(bulk, listener).list(resumed);
        return new Repaired(resumed, List.copyOf(stopped));
    }

    /** Records what no process has yet, and returns why each table is stopped. */
    private Map<String, Loss> stop(List<String> named) throws SQLException {
        Catalog catalog = cluster.catalog();
        cluster.transactions().recover();
        cluster.losses.settle();
        LossSearch search = new LossSearch(
                        bulk.layout(), catalog.clusterId(), cluster.transactions(), catalog.committedRecords())
                .everywhere();
        for (String name : named) {
            Node node = Each.find(bulk.nodes().all(), each -> each.name().equals(name));
            if (node == null) {
                throw Errors.configuration("There is no node " + name + " in this configuration.");
            }
            search.lost(node, "shard repair was told so", List.of());
        }
        catalog.stoppedTables().record(search.losses());
        Map<String, Loss> losses = StoppedTables.in(catalog.committedRecords());
        losses.values().stream().map(Loss::reason).distinct().forEach(listener::note);
        return losses;
    }

    /** Returns once every process knows that the tables are stopped, and all transactions that wrote them have ended. */
    private void awaitWriters(List<TableLayout> tables) throws SQLException {
        cluster.catalog().stoppedTables().restoreEpochs();
        try (Locks locks = new Locks(cluster.catalog(), bulk.databases(), false, Cancellation.NEVER)) {
            locks.fence(Each.map(tables, TableLayout::name), true);
        }
        for (TableLayout table : tables) {
            bulk.databases().awaitWriters(bulk.databases().found(table));
        }
        if (!cluster.transactions().awaitCommits(PATIENCE)) {
            throw Errors.refused("Transactions are in doubt, which shard status lists. Repair when they have ended.");
        }
    }

    /** The sums tell which tables the half-lost transactions wrote, but not which rows. */
    private void closeSums(Node node, Node other) throws SQLException {
        SumGaps sums = new SumGaps(cluster.transactions());
        for (List<SumGaps.SumGap> gaps = sums.between(node, other);
                gaps != null && !gaps.isEmpty();
                gaps = sums.between(node, other)) {
            for (SumGaps.SumGap gap : gaps) {
                listener.note(
                        "Cannot mend: node %s has lost its part (%s) of transactions whose part on node %s (%s) stands."
                                .formatted(
                                        gap.lacking(),
                                        tables(gap.lackingTables()),
                                        gap.having(),
                                        tables(gap.havingTables())));
                sums.close(gap);
            }
        }
    }

    private String tables(long bits) {
        Records records = cluster.catalog().lastRecords();
        List<String> names =
                Each.filter(records.all(RecordKind.TABLE).keySet(), table -> (TableBits.named(table) & bits) != 0);
        if ((bits & TableBits.LOCAL) != 0) {
            names.add("tables of the default node alone");
        }
        return names.isEmpty() ? "tables that are gone" : String.join(", ", names);
    }

    /** False if the rows have faults that only their owner can settle. */
    private boolean rebuild(TableLayout layout, Loss loss) throws SQLException {
        Findings findings = new Findings(listener);
        List<Shard> missing =
                Each.filter(layout.permanent(), shard -> !bulk.databases().exists(shard));
        if (!missing.isEmpty()) {
            findings.add(layout.name(), "physical tables are missing", Each.map(missing, Shard::place));
            return false;
        }
        Table table = bulk.table(layout);
        TableChecks checks = new TableChecks(bulk, table, findings, progress);
        checks.shapes();
        if (findings.count() == 0) {
            checks.placement();
            checks.copies();
            for (UniqueKey key : Each.filter(table.uniqueKeys(), table::needsIndexTable)) {
                checks.duplicates(key);
            }
        }
        if (findings.count() > 0) {
            return false;
        }
        if (table.uniqueKeys().stream().anyMatch(key -> key.indexTable() != null || table.needsIndexTable(key))) {
            try (Locks locks = new Locks(cluster.catalog(), bulk.databases(), false, Cancellation.NEVER)) {
                locks.change(List.of(table.name()));
                new IndexTables(bulk.databases()).rebuild(layout);
            }
            listener.note(table.name() + ": rebuilt the index tables");
        }
        Identity identity = table.identity();
        if (identity != null) {
            raiseCounter(table, identity, loss);
            listener.note(table.name() + ": raised the counter");
        }
        return true;
    }

    private void raiseCounter(Table table, Identity identity, Loss loss) throws SQLException {
        Ids ids = cluster.ids();
        long skipped = identity.column().type().length() < Integer.BYTES ? 0 : SKIPPED_IDS;
        if (table.config().autoId() != null) {
            ids.skipNamed(table, loss.lastId(), skipped);
        } else if (!table.layout().hasCentralIds()) {
            IdCounters.advance(
                    bulk, cluster.catalog(), table, IdCounters.next(bulk, table).add(BigInteger.valueOf(skipped)));
        } else {
            ids.moveAbove(table, loss.lastId());
            if (loss.nodes().contains(identity.node().name())) {
                ids.moveAbove(
                        table,
                        new CounterCheck(bulk.databases(), table, identity)
                                        .last()
                                        .orElse(0)
                                + skipped);
            }
        }
    }

    /** What was seen of them would stop the tables again. */
    private void forgetEarlierRuns(Map<Node, String> runs) throws SQLException {
        for (Map.Entry<Node, String> run : runs.entrySet()) {
            new RecordStore(bulk.databases(), run.getKey()).remove(RecordKind.SEEN, "");
            cluster.catalog().stoppedTables().noteSearched(run.getKey(), run.getValue(), true);
        }
    }
}

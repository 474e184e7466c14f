package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.RecordStore;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Sightings;
import io.shardjdbc.internal.catalog.StoppedTables;
import io.shardjdbc.internal.catalog.StoppedTables.Loss;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.SumGaps;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.transaction.ReplicationDialect.CatchUp;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.HostReport;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for proof that nodes have lost commits. The search changes nothing, and may run beside writers. A node that has lost one commit
 * may have lost any, so all tables that depend on it are affected. For one thread.
 */
public final class LossSearch {
    private static final Logger LOG = LoggerFactory.getLogger(LossSearch.class);

    private final Layout layout;
    private final String clusterId;
    private final Transactions transactions;
    private final Databases databases;
    private final Map<Node, Records> stored = new HashMap<>();
    private final List<Sightings> sightings = new ArrayList<>();
    private final Map<String, Loss> losses = new TreeMap<>();
    private final List<SqlAction> precautions = new ArrayList<>();
    private final List<CounterCheck> counters = new ArrayList<>();
    private Records records;
    private boolean complete = true;

    /** @param records serve if the default node does not answer */
    public LossSearch(Layout layout, String clusterId, Transactions transactions, Records records) {
        this.layout = layout;
        this.clusterId = clusterId;
        this.transactions = transactions;
        this.databases = Databases.committed(layout);
        this.records = records;
        // An epoch is raised on the default node first, so that one is read last.
        layout.otherNodes().forEach(this::read);
        read(layout.defaultNode());
        this.records = stored.getOrDefault(layout.defaultNode(), records);
    }

    private void read(Node node) {
        attempt(() -> {
            stored.put(node, node.withControlRetrying(connection -> RecordStore.readOn(layout, node, connection)));
        });
    }

    /** By table. */
    public Map<String, Loss> losses() {
        return losses;
    }

    /** False if a node did not answer, or commits that are in doubt were in the way. */
    public boolean isComplete() {
        return complete;
    }

    /** Moves on the sequences that may have gone back, where nothing proves it. */
    void takePrecautions() {
        precautions.forEach(step -> SqlAction.attempt(step, LOG, "Could not move a sequence on"));
    }

    /** Those of the examined node, unless another process has searched its present run already. */
    List<CounterCheck> unsearchedCounters(Node node, HostReport report) {
        return audit(node).get("run").equals(report.run()) ? List.of() : counters;
    }

    private Fields audit(Node node) {
        return stored.getOrDefault(node, Records.NONE).content(RecordKind.AUDIT, "");
    }

    /** Compares the sums of all nodes, and examines those that no process has searched in their present run. */
    public LossSearch everywhere() {
        List<Node> answering = Each.filter(layout.nodes().all(), stored::containsKey);
        for (Node node : answering) {
            attempt(() -> {
                HostReport report = node.inspect();
                if (report != null
                        && !report.audited().isEmpty()
                        && !report.audited().equals(report.run())) {
                    examine(node, report, report.audited(), Sightings.NONE, () -> {});
                }
            });
            answering.subList(0, answering.indexOf(node)).forEach(other -> compareSums(node, other, () -> {}));
        }
        return this;
    }

    /**
     * @param own what this process had seen before the node's present run
     * @param recovery finishes the commits that are in doubt
     */
    void examine(Node node, HostReport report, String earlierRun, Sightings own, Runnable recovery) {
        Fields audit = audit(node);
        boolean searched = audit.get("run").equals(report.run());
        if (!stored.containsKey(node) || (searched && audit.isTrue("repaired"))) {
            return;
        }
        sightings.add(own);
        if (!searched) {
            stored.values().forEach(there -> sightings.add(Sightings.in(there)));
        }
        for (Node other : layout.nodes().all()) {
            if (other != node && stored.containsKey(other)) {
                compareSums(node, other, recovery);
            }
        }
        List<Sightings> reached = new ArrayList<>();
        attempt(() -> reached.addAll(comparePositions(node, report)));
        compareEpochs(node);
        for (TableLayout table : dependents(node)) {
            if (table.hasCentralIds() && !losses.containsKey(table.name())) {
                attempt(() -> examine(table, node, report, earlierRun, reached));
            }
        }
    }

    private void compareSums(Node node, Node other, Runnable recovery) {
        attempt(() -> {
            SumGaps sums = new SumGaps(transactions);
            List<SumGaps.SumGap> gaps = sums.between(node, other);
            if (gaps == null) {
                recovery.run();
                gaps = sums.between(node, other);
            }
            complete &= gaps != null;
            for (SumGaps.SumGap gap : gaps == null ? List.<SumGaps.SumGap>of() : gaps) {
                lost(
                        gap.lacking(),
                        "it lacks its part of transactions that node " + gap.having() + " has",
                        named(gap.havingTables()));
            }
        });
    }

    /** The listed tables that these {@link TableBits} may stand for. */
    private List<TableLayout> named(long tables) {
        return Each.filter(recorded(), table -> (TableBits.named(table.name()) & tables) != 0);
    }

    /** Returns the sightings whose positions the node has reached. */
    private List<Sightings> comparePositions(Node node, HostReport report) throws SQLException {
        List<Sightings> reached = new ArrayList<>();
        for (Sightings each : sightings) {
            Sightings.LogPosition seen = each.of(node);
            CatchUp progress = seen == null || !report.continues(seen.run())
                    ? CatchUp.UNKNOWN
                    : node.withControl(connection -> report.dialect().progress(connection, seen.position()));
            if (progress == CatchUp.BEHIND) {
                lost(node, "its log ends before a position that its primary had reached", List.of());
            } else if (progress == CatchUp.REACHED) {
                reached.add(each);
            }
        }
        return reached;
    }

    private void compareEpochs(Node node) {
        List<TableLayout> changed = Each.filter(
                layout.tables(),
                table -> stored.values().stream()
                        .anyMatch(there -> there.epoch(table.name()) > records.epoch(table.name())));
        if (node == layout.defaultNode() && !changed.isEmpty()) {
            lost(node, "it lacks a change of tables that other nodes have", changed);
        }
    }

    private void examine(TableLayout listed, Node node, HostReport report, String earlierRun, List<Sightings> reached)
            throws SQLException {
        Table table =
                isSteady(listed, records) ? new TableAssembler(databases).find(listed, listed.model(), records) : null;
        if (table == null) {
            return;
        }
        String proof = null;
        Identity identity = table.identity();
        if (identity != null
                && node == identity.node()
                && wentBack(new CounterCheck(databases, table, identity), report, earlierRun, reached)) {
            proof = "the counter of " + table.name() + " would give ids again";
        } else if (new EntryCheck(databases, transactions, table).findsRowWithoutEntry()) {
            proof = "an index table of " + table.name() + " disagrees with the rows";
        }
        if (proof != null && !Locks.isChanging(layout, clusterId, listed.name())) {
            Records now = databases.records();
            if (isSteady(listed, now) && now.epoch(listed.name()) == records.epoch(listed.name())) {
                lost(node, proof, List.of());
            }
        }
    }

    /** A sequence that is below its draws after a mere restart, or although the log is whole, was set back by the user. */
    private boolean wentBack(CounterCheck counter, HostReport report, String earlierRun, List<Sightings> reached)
            throws SQLException {
        counters.add(counter);
        TableLayout table = counter.table().layout();
        Predicate<Sightings> current = seen -> {
            Catalog.Draw draw = seen.of(table.name());
            return draw != null && draw.epoch() >= records.epoch(table.name());
        };
        if (counter.identity().sequence() == null) {
            return counter.wentBack(lastId(table, current), false);
        }
        Predicate<Sightings> doubtful = current.and(seen -> report.replaces(earlierRun));
        precautions.add(() -> counter.skipDoubtfulIds(lastId(table, doubtful)));
        long unexplained = lastId(table, doubtful.and(seen -> !reached.contains(seen)));
        return counter.wentBack(unexplained, report.isRestoredSince(earlierRun));
    }

    /** While a table is stopped, changed or moved, what is derived from its rows need not agree with them. */
    private static boolean isSteady(TableLayout table, Records records) throws SQLException {
        return records.get(RecordKind.LOST, table.name()) == null
                && !records.isMidChange(table.name())
                && LayoutRecord.differing(table, records) == null;
    }

    /** Takes the node to have lost commits. {@code more} are affected beside the tables that depend on it. */
    public void lost(Node node, String proof, List<TableLayout> more) {
        String reason = "Node %s has lost commits: %s.".formatted(node, proof);
        for (TableLayout table :
                Stream.concat(dependents(node).stream(), more.stream()).toList()) {
            losses.merge(table.name(), new Loss(reason, Set.of(node.name()), lastId(table, seen -> true)), Loss::and);
        }
    }

    private long lastId(TableLayout table, Predicate<Sightings> counts) {
        return sightings.stream()
                .filter(counts)
                .flatMap(seen -> Stream.ofNullable(seen.of(table.name())))
                .mapToLong(Catalog.Draw::id)
                .max()
                .orElse(0);
    }

    private List<TableLayout> dependents(Node node) {
        return Each.filter(
                recorded(),
                table -> table.nodes().contains(node)
                        || (StoppedTables.mayDependOn(table, node, layout) && derivesOn(table, node)));
    }

    /** Whether the node has the table's counter or index entries, or that cannot be told. */
    private boolean derivesOn(TableLayout listed, Node node) {
        try {
            Table table = new TableAssembler(databases).find(listed, listed.model(), records);
            Identity identity = table == null ? null : table.identity();
            return table == null
                    || (identity != null && identity.node() == node)
                    || table.nodesWithEntries().contains(node);
        } catch (SQLException e) {
            return true;
        }
    }

    private List<TableLayout> recorded() {
        return Each.filter(layout.tables(), table -> records.hasTable(table.name()));
    }

    private void attempt(SqlAction step) {
        try {
            step.run();
        } catch (SQLException e) {
            LOG.debug("A search for lost commits is incomplete", e);
            // An account need not be able to read every table.
            complete &= layout.ddl().isDenied(e);
        }
    }
}

package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Sightings;
import io.shardjdbc.internal.catalog.StoppedTables;
import io.shardjdbc.internal.catalog.StoppedTables.Loss;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.HostReport;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a node searched for lost commits whenever its database is in another {@link HostReport#run} than the one that was last
 * searched: after a failover, a restore or a restart. Every new connection tells the run before it is used, and statements on the
 * node's tables wait for the search. Thread-safe.
 */
public final class LossWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LossWatch.class);

    /** For restores beneath open connections, and searches that could not be finished. */
    private static final Duration PAUSE = Duration.ofSeconds(3);

    /** A run that has yet to be searched, what this process had seen before it, and the tables whose counters it has moved on since. */
    private record Doubt(HostReport report, String earlierRun, Sightings own, Set<String> skipped) {}

    private final Catalog catalog;
    private final Transactions transactions;
    private final Nodes nodes;
    private final StoppedTables stopped;
    private final Witness witness;
    private final Periodic upkeep;
    private final Map<Node, String> runs = new ConcurrentHashMap<>();
    private final Map<Node, Doubt> doubts = new ConcurrentHashMap<>();
    private final Map<Node, Object> turns = new ConcurrentHashMap<>();

    public LossWatch(Catalog catalog, Transactions transactions) {
        this.catalog = catalog;
        this.transactions = transactions;
        this.nodes = catalog.layout().nodes();
        this.stopped = catalog.stoppedTables();
        this.witness = new Witness(catalog);
        this.upkeep = nodes.every(PAUSE, this::keepUp);
    }

    /** Call it before any statement is planned. A lone node cannot disagree with another, and is left alone. */
    public void start() {
        if (FailoverDialect.of(nodes.dialect()) == null) {
            return;
        }
        nodes.whenAdded(node -> watch(nodes.known().size() == 1 ? List.of(nodes.defaultNode(), node) : List.of(node)));
        if (nodes.known().size() > 1) {
            watch(nodes.known());
        }
    }

    private void watch(List<Node> watched) {
        watched.forEach(node -> node.hosts().listen(report -> heard(node, report)));
        // A cluster that has just been founded was not yet marked when its first connection opened.
        if (!runs.containsKey(nodes.defaultNode())) {
            inspect(nodes.defaultNode());
        }
        upkeep.start();
    }

    private synchronized void heard(Node node, HostReport report) {
        String earlier = Objects.requireNonNullElse(runs.put(node, report.run()), report.audited());
        if (!earlier.isEmpty() && !earlier.equals(report.run())) {
            witness.leave(node);
            doubts.put(node, new Doubt(report, earlier, witness.sightings(), ConcurrentHashMap.newKeySet()));
            CompletableFuture<Boolean> verdict = new CompletableFuture<>();
            stopped.awaitSearch(node, verdict);
            var unused = nodes.inBackground(() -> searchQuietly(node, verdict)).thenAccept(verdict::complete);
        } else if (!doubts.containsKey(node)) {
            witness.follow(node, report);
        }
    }

    private void keepUp() {
        var unused = transactions.parallel.each(List.copyOf(runs.keySet()), this::inspect);
        settle();
    }

    private void inspect(Node node) {
        if (!node.isDown()) {
            SqlAction.attempt(node::inspect, LOG, "Could not ask node " + node + " who it is");
        }
    }

    /** Returns once the searches that are due have been made, or have failed again. */
    public void settle() {
        doubts.keySet().forEach(node -> searchQuietly(node, new CompletableFuture<>()));
    }

    private void searchQuietly(Node node, CompletableFuture<Boolean> verdict) {
        synchronized (turns.computeIfAbsent(node, first -> new Object())) {
            Doubt doubt = doubts.get(node);
            if (doubt != null) {
                SqlAction.attempt(
                        () -> search(node, doubt, verdict), LOG, "Could not finish the search of node " + node);
            }
        }
    }

    private void search(Node node, Doubt doubt, CompletableFuture<Boolean> verdict) throws SQLException {
        LossSearch search = new LossSearch(catalog.layout(), catalog.clusterId(), transactions, catalog.lastRecords());
        search.examine(node, doubt.report, doubt.earlierRun, doubt.own, transactions::recover);
        Map<String, Loss> losses = search.losses();
        if (losses.isEmpty()) {
            search.takePrecautions();
            if (doubt.report.succeeds(doubt.earlierRun)) {
                search.unsearchedCounters(node, doubt.report).forEach(counter -> skipOnce(counter, doubt));
            }
        }
        stopped.found(node, losses);
        if (node.isDown()) {
            // So that its next connection holds up the statements again.
            runs.replace(node, doubt.report.run(), doubt.earlierRun);
        } else if (!nodes.defaultNode().isDown()) {
            // Another process may have had better evidence.
            catalog.committedRecords();
        }
        verdict.complete(true);
        if (!losses.isEmpty()) {
            if (stopped.record(losses)) {
                LOG.error(
                        "Node {} has lost commits. Until shard repair has run, these tables are stopped: {}",
                        node,
                        losses.keySet());
                catalog.tell(losses.keySet());
            }
            stopped.found(node, Map.of());
        }
        if (search.isComplete()) {
            stopped.noteSearched(node, doubt.report.run(), false);
            resolve(node, doubt);
        }
    }

    /** A search that is incomplete is repeated. */
    private static void skipOnce(CounterCheck counter, Doubt doubt) {
        String table = counter.table().name();
        SqlAction skip = () -> {
            counter.skipUnseenIds();
            doubt.skipped.add(table);
        };
        if (!doubt.skipped.contains(table)) {
            SqlAction.attempt(skip, LOG, "Could not move on the counter of " + table);
        }
    }

    private synchronized void resolve(Node node, Doubt doubt) {
        if (doubts.remove(node, doubt)) {
            witness.forget(node);
            witness.follow(node, doubt.report);
        }
    }

    @Override
    public void close() {
        upkeep.stop();
        witness.close();
    }
}

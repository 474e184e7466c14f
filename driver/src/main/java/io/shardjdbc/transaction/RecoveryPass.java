package io.shardjdbc.transaction;

import io.shardjdbc.node.Node;
import io.shardjdbc.node.SqlConsumer;
import io.shardjdbc.transaction.Decisions.Verdict;
import io.shardjdbc.transaction.RecoveryReport.InDoubt;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One look at every node: finishes what is prepared and decided, and deletes the decisions that nothing needs. */
final class RecoveryPass {
    /** Lets a live coordinator finish its own branches, which H2 does not tolerate others doing. */
    private static final long COURTESY_MILLIS = 250;

    private final Transactions cluster;
    private final Map<Node, Map<String, String>> expired = new ConcurrentHashMap<>();

    /** Lacks the nodes that could not be asked. */
    private final Map<Node, Set<TransactionId>> prepared = new ConcurrentHashMap<>();

    private final Set<Node> troubled = ConcurrentHashMap.newKeySet();
    private final List<String> problems = new CopyOnWriteArrayList<>();
    private final AtomicInteger committed = new AtomicInteger();
    private final AtomicInteger rolledBack = new AtomicInteger();

    RecoveryPass(Transactions cluster) {
        this.cluster = cluster;
    }

    RecoveryReport run() {
        // Decisions are read first. Their branches were all prepared by then, so one that is not listed has finished.
        onEachNode(node -> expired.put(node, cluster.decisions.expired(node)));
        onEachNode(this::list);
        Map<TransactionId, Verdict> verdicts = verdicts();
        if (!verdicts.isEmpty() && Recovery.pause(COURTESY_MILLIS)) {
            onEachNode(node -> finish(node, verdicts));
        }
        deleteExpired();
        return report();
    }

    /** Changes nothing. */
    RecoveryReport look() {
        onEachNode(this::list);
        return report();
    }

    private void onEachNode(SqlConsumer<Node> step) {
        List<Node> reachable = new ArrayList<>(cluster.nodes.all());
        reachable.removeAll(troubled);
        cluster.parallel.each(reachable, node -> attempt(node, step));
    }

    private void attempt(Node node, SqlConsumer<Node> step) {
        try {
            step.accept(node);
        } catch (SQLException e) {
            troubled.add(node);
            problems.add("Recovery failed on node " + node + ": " + e.getMessage());
        }
    }

    private void list(Node node) throws SQLException {
        prepared.put(node, cluster.recovery.preparedOn(node));
    }

    private Map<TransactionId, Verdict> verdicts() {
        Set<TransactionId> ids = new HashSet<>();
        prepared.values().forEach(ids::addAll);
        Map<TransactionId, Verdict> verdicts = new HashMap<>();
        for (TransactionId id : ids) {
            if (!troubled.contains(id.decider())) {
                attempt(id.decider(), decider -> verdicts.put(id, cluster.decisions.verdict(id, 1)));
            }
        }
        return verdicts;
    }

    private void finish(Node node, Map<TransactionId, Verdict> verdicts) throws SQLException {
        Set<TransactionId> known = prepared.getOrDefault(node, new HashSet<>());
        if (!known.isEmpty()) {
            known.retainAll(cluster.recovery.preparedOn(node));
        }
        for (TransactionId id : List.copyOf(known)) {
            Verdict verdict = verdicts.getOrDefault(id, Verdict.WAIT);
            if (verdict != Verdict.WAIT && cluster.recovery.tryFinish(id, node, verdict == Verdict.COMMIT)) {
                known.remove(id);
                node.wrote();
                (verdict == Verdict.COMMIT ? committed : rolledBack).incrementAndGet();
            }
        }
    }

    private void deleteExpired() {
        Set<String> listedNodes = new HashSet<>();
        Set<String> needed = new HashSet<>();
        prepared.forEach((node, ids) -> {
            listedNodes.add(TransactionId.tag(node.name()));
            ids.forEach(id -> needed.add(id.text()));
        });
        onEachNode(node -> {
            List<String> done = new ArrayList<>();
            expired.getOrDefault(node, Map.of()).forEach((id, nodes) -> {
                boolean allListed = nodes.isEmpty() || listedNodes.containsAll(Arrays.asList(nodes.split(",")));
                if (allListed && !needed.contains(id) && cluster.parseId(id) != null) {
                    done.add(id);
                }
            });
            done.sort(null);
            cluster.decisions.delete(node, done);
        });
    }

    private RecoveryReport report() {
        List<InDoubt> inDoubt = new ArrayList<>();
        for (Node node : cluster.nodes.all()) {
            prepared.getOrDefault(node, Set.of()).forEach(id -> inDoubt.add(new InDoubt(id.text(), node.name())));
        }
        return new RecoveryReport(committed.get(), rolledBack.get(), inDoubt, problems);
    }
}

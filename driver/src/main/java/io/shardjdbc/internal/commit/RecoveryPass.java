package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.commit.Decisions.Verdict;
import io.shardjdbc.internal.commit.RecoveryReport.InDoubt;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlConsumer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One look at every node: finishes what is prepared and decided, and deletes the decisions that nothing needs. */
final class RecoveryPass {
    private static final Duration PAUSE = Duration.ofMillis(150);
    private static final int MOST_THREADS = 8;

    private final Transactions transactions;
    private final Map<Node, Map<String, String>> expired = new ConcurrentHashMap<>();

    /** Lacks the nodes that could not be asked. */
    private final Map<Node, Set<TransactionId>> prepared = new ConcurrentHashMap<>();

    private final Set<Node> troubled = ConcurrentHashMap.newKeySet();
    private final List<String> problems = new CopyOnWriteArrayList<>();
    private final AtomicInteger committed = new AtomicInteger();
    private final AtomicInteger rolledBack = new AtomicInteger();

    RecoveryPass(Transactions transactions) {
        this.transactions = transactions;
    }

    RecoveryReport run() {
        // Decisions are read first. Their branches were all prepared by then, so one that is not listed has finished.
        onEachNode(node -> expired.put(node, transactions.decisions.expired(node)));
        onEachNode(this::list);
        if (anyOutlasts()) {
            Map<TransactionId, Verdict> verdicts = verdicts();
            if (anyOutlasts()) {
                onEachNode(node -> finish(node, verdicts));
            }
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
        List<Node> reachable = new ArrayList<>(transactions.nodes.all());
        reachable.removeAll(troubled);
        Queue<Node> left = new ConcurrentLinkedQueue<>(reachable);
        transactions.parallel.each(Collections.nCopies(Math.min(reachable.size(), MOST_THREADS), left), queue -> {
            for (Node node = queue.poll(); node != null; node = queue.poll()) {
                attempt(node, step);
            }
        });
    }

    /**
     * Most prepared branches belong to live commits, and are gone a moment later. That matters again after the verdicts,
     * which come just when a coordinator is about to finish its own branches, or has died and is being disconnected.
     */
    private boolean anyOutlasts() {
        if (nonePrepared() || !transactions.nodes.ticker().sleep(PAUSE)) {
            return false;
        }
        onEachNode(node -> {
            Set<TransactionId> known = prepared.getOrDefault(node, Set.of());
            if (!known.isEmpty()) {
                known.retainAll(transactions.recovery.preparedOn(node));
            }
        });
        return !nonePrepared();
    }

    private boolean nonePrepared() {
        return prepared.values().stream().allMatch(Set::isEmpty);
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
        prepared.put(node, transactions.recovery.preparedOn(node));
    }

    private Map<TransactionId, Verdict> verdicts() {
        Set<TransactionId> ids = new HashSet<>();
        prepared.values().forEach(ids::addAll);
        Map<TransactionId, Verdict> verdicts = new HashMap<>();
        for (TransactionId id : ids) {
            if (!troubled.contains(id.decider())) {
                attempt(id.decider(), decider -> verdicts.put(id, transactions.decisions.verdict(id, 1)));
            }
        }
        return verdicts;
    }

    private void finish(Node node, Map<TransactionId, Verdict> verdicts) throws SQLException {
        Set<TransactionId> known = prepared.getOrDefault(node, new HashSet<>());
        for (TransactionId id : List.copyOf(known)) {
            Verdict verdict = verdicts.getOrDefault(id, Verdict.WAIT);
            if (verdict != Verdict.WAIT && transactions.recovery.tryFinish(id, node, verdict == Verdict.COMMIT)) {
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
                if (allListed && !needed.contains(id) && transactions.parseId(id) != null) {
                    done.add(id);
                }
            });
            done.sort(null);
            transactions.decisions.delete(node, done);
        });
    }

    private RecoveryReport report() {
        List<InDoubt> inDoubt = new ArrayList<>();
        for (Node node : transactions.nodes.all()) {
            prepared.getOrDefault(node, Set.of()).forEach(id -> inDoubt.add(new InDoubt(id.text(), node.name())));
        }
        return new RecoveryReport(committed.get(), rolledBack.get(), inDoubt, problems);
    }
}

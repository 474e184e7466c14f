package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.deadlock.DeadlockDetector;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.transaction.BranchName;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Parallel;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the commits of one cluster share in this process, and its recovery. Thread-safe. */
public final class Transactions implements AutoCloseable {
    public final Nodes nodes;
    public final Configuration config;
    public final TwoPhaseDialect twoPhase;
    public final boolean atomic;

    public final Parallel parallel;
    public final CommitSums sums;
    public final CommitGate gate;
    public final LandingCommits landing;
    public final OwedCommits owed = new OwedCommits(this);
    public final DeadlockDetector deadlocks;
    final NodeDriver driver;
    final Decisions decisions;
    final Deciders deciders;
    final Recovery recovery;

    /** By the manager's name for them, the transactions that are prepared on connections that are still open. */
    public final Map<String, ManagedCommit.Preparer> preparedFor = new ConcurrentHashMap<>();

    private final String prefix;
    private final Pattern idFormat;
    private final String process = UUID.randomUUID().toString().replace("-", "").substring(10);
    private final AtomicLong lastNumber = new AtomicLong();
    private final AtomicBoolean recovering = new AtomicBoolean();
    private final Map<String, Node> nodesByTag = new ConcurrentHashMap<>();
    private final Set<Node> ableToPrepare = ConcurrentHashMap.newKeySet();

    /** Begins to finish what dead processes have left prepared, and goes on doing so in the background. */
    public Transactions(Catalog catalog) throws SQLException {
        this(catalog.layout().nodes(), catalog.layout().config(), catalog.clusterId(), catalog::version);
        if (nodes.all().size() > 1) {
            recovery.start();
        }
        nodes.whenAdded(node -> {
            nodesByTag.put(TransactionId.tag(node.name()), node);
            recovery.keepRunning();
        });
    }

    private Transactions(Nodes nodes, Configuration config, String clusterId, SqlSupplier<Long> schemaVersion)
            throws SQLException {
        this.nodes = nodes;
        this.config = config;
        this.twoPhase = TwoPhaseDialect.of(nodes.dialect());
        this.atomic = config.atomicCommit();

        this.parallel = new Parallel(nodes.workers());
        this.driver = NodeDriver.of(nodes.dialect(), config.nodes().get(0).url());
        this.decisions = new Decisions(nodes.dialect(), driver);
        this.sums = new CommitSums(nodes, config, clusterId, driver);
        this.gate = new CommitGate(nodes.ticker(), sums);
        this.landing = new LandingCommits(nodes.ticker());
        this.deadlocks = new DeadlockDetector(nodes);
        this.deciders = new Deciders(twoPhase, nodes.defaultNode(), schemaVersion);
        this.prefix = TransactionId.prefix(clusterId);
        this.idFormat = Pattern.compile(Pattern.quote(prefix) + "([0-9a-f]{8})\\.[0-9a-f]+");
        for (Node node : nodes.known()) {
            Node other = nodesByTag.put(TransactionId.tag(node.name()), node);
            if (other != null) {
                throw Errors.configuration(
                        "The names of nodes " + other + " and " + node + " have the same checksum. Rename one.");
            }
        }
        this.recovery = new Recovery(this);
    }

    /** Returns once what was left prepared at the start is finished, or after a short while. */
    public void awaitFirstRecovery() {
        recovery.awaitFirstPass();
    }

    /** One pass of recovery, now. */
    public RecoveryReport recover() {
        return new RecoveryPass(this).run();
    }

    /** Begins a pass of recovery on another thread, unless the last that it began is still under way. */
    public void recoverSoon() {
        if (recovering.compareAndSet(false, true)) {
            nodes.workers().execute(() -> {
                try {
                    recover();
                } finally {
                    recovering.set(false);
                }
            });
        }
    }

    /** The branches that are prepared at this moment. Changes nothing, and starts no recovery. */
    public static RecoveryReport inDoubt(Nodes nodes, Configuration config, String clusterId) throws SQLException {
        return new RecoveryPass(onlooker(nodes, config, clusterId)).look();
    }

    /** One that starts no recovery, and need not be closed. */
    public static Transactions onlooker(Nodes nodes, Configuration config, String clusterId) throws SQLException {
        return new Transactions(nodes, config, clusterId, () -> 0L);
    }

    public void noteDoubt() {
        recovery.noteDoubt();
    }

    /** Runs a pass of recovery if a commit of this process has ended in doubt since the last. */
    public void settleDoubts() {
        recovery.settleDoubts();
    }

    /**
     * Waits until every commit, in any process, that has inserted its decision by now has ended on every node, and ends
     * those whose process is dead. Holds up no writer. Returns false if that takes too long.
     */
    public boolean awaitCommits(Duration patience) throws SQLException {
        return new CommitBarrier(this, nodes.ticker().after(patience)).await();
    }

    /**
     * Refuses unless every node can take part in an atomic commit, or the configuration does not ask for one. Cheap
     * once it has passed. A node that is down is checked when a commit needs it.
     *
     * @param forWhat what needs it, as in "Broadcast table country"
     */
    public void requireAtomicCommit(String forWhat) throws SQLException {
        if (!atomic
                || nodes.all().size() == 1
                || ableToPrepare.size() == nodes.all().size()) {
            return;
        }
        for (Node node : nodes.all()) {
            try {
                if (!ableToPrepare.contains(node)) {
                    refuseIf(obstacle(node), node, forWhat + " needs commits that span nodes");
                }
            } catch (SQLException e) {
                if (!Connecting.isUnreachable(e)) {
                    throw e;
                }
            }
        }
    }

    /** Creates the driver's tables of decisions and sums on every node, for applications whose own account may not. */
    public void createTables() throws SQLException {
        if (atomic && nodes.all().size() > 1) {
            parallel.all(nodes.all(), decisions::createTable);
            parallel.all(nodes.all(), sums::table);
        }
    }

    /** Why the node cannot take part in an atomic commit, and the remedy; null if it can. */
    public @Nullable String obstacle(Node node) throws SQLException {
        return node.withControlRetrying(connection -> Optional.ofNullable(twoPhase.obstacle(connection)))
                .orElse(null);
    }

    Pipeline pipeline() {
        return new Pipeline(driver);
    }

    /** Prepares an empty transaction on the node and rolls it back. Recovery would do that too, had this process died. */
    public void rehearse(Node node) throws SQLException {
        BranchName name = newId(node).branchOn(node);
        Link link = node.helpers().borrowOrOverflow(Cancellation.NEVER);
        try {
            link.configurePlain();
            link.setAutoCommit(twoPhase.needsStart());
            twoPhase.start(link.connection(), name);
            twoPhase.prepare(link.connection(), name);
            link.setAutoCommit(twoPhase.needsStart() || twoPhase.finishesInAutoCommit());
            twoPhase.finishOwn(link.connection(), name, false);
        } finally {
            link.discard();
        }
    }

    /** Asks on the branch's own connection, since a pool of the application's may have no other to give. */
    void requirePrepare(Participant branch) throws SQLException {
        if (ableToPrepare.contains(branch.node())) {
            return;
        }
        String obstacle;
        try {
            obstacle = twoPhase.obstacle(branch.connection());
        } catch (SQLException e) {
            throw branch.broken(e);
        }
        refuseIf(obstacle, branch.node(), "The transaction wrote to several nodes, and was rolled back");
    }

    private void refuseIf(@Nullable String obstacle, Node node, String situation) throws SQLException {
        if (obstacle != null) {
            throw Errors.refused("%s: node %s cannot prepare a transaction, because %s, or give up atomic commits with"
                            .formatted(situation, node, obstacle)
                    + " commit: per-node.");
        }
        ableToPrepare.add(node);
    }

    public TransactionId newId(Node decider) {
        // Rising numbers keep a process's inserts into the table of decisions together.
        String number = HexFormat.of().toHexDigits(lastNumber.incrementAndGet());
        return new TransactionId(prefix + TransactionId.tag(decider.name()) + "." + process + number, decider);
    }

    /** Null for the transactions of other software, other clusters and nodes that this configuration lacks. */
    @Nullable
    TransactionId parseId(String text) {
        Matcher id = idFormat.matcher(text);
        Node decider = id.matches() ? nodesByTag.get(id.group(1)) : null;
        return decider == null ? null : new TransactionId(text, decider);
    }

    @Override
    public void close() {
        recovery.stop();
        sums.stop();
    }
}

package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table {@code shard_commit_sums}, by which a reader knows that the states it sees of two nodes have the same
 * transactions. Thread-safe.
 *
 * <p>For each pair of nodes on which a transaction wrote rows, it adds one random number on both, as a part of itself. So
 * two snapshots have equal sums for each other if every such transaction is in both or in neither, and otherwise only by a
 * chance of 1 in 2^62. The key says which tables were written on each side, so that a reader can leave out the others.
 *
 * <p>The key also has the connection and the era. So no commit waits for another's row, even a prepared one's, or finds
 * its row changed since its own snapshot, and rows of past eras can be folded together out of everyone's way.
 */
public final class CommitSums {
    private static final Logger LOG = LoggerFactory.getLogger(CommitSums.class);
    private static final Duration ERA = Duration.ofSeconds(10);

    public final SnapshotDialect dialect;
    private final Nodes nodes;
    private final NodeDriver driver;
    private final boolean checked;
    private volatile int[] tags;
    private final long process = ThreadLocalRandom.current().nextLong();
    private final Set<Node> written = ConcurrentHashMap.newKeySet();
    private final Set<Node> created = ConcurrentHashMap.newKeySet();
    private final Periodic tidying;

    CommitSums(Nodes nodes, Configuration config, String clusterId, NodeDriver driver) {
        this.nodes = nodes;
        this.driver = driver;
        this.dialect = SnapshotDialect.of(nodes.dialect());
        this.checked = config.atomicSnapshot() && config.atomicCommit();
        this.tags =
                nodes.known().stream().mapToInt(node -> tag(clusterId, node)).toArray();
        nodes.whenAdded(node -> tags = IntStream.concat(IntStream.of(tags), IntStream.of(tag(clusterId, node)))
                .toArray());
        this.tidying = nodes.every(ERA, () -> written.forEach(this::tidyQuietly));
    }

    /** Whether reads compare the sums. Commits add to them regardless, for the processes whose reads do. */
    public boolean areChecked() {
        return checked;
    }

    /** Clusters may share a database, and each has its own names for the nodes. */
    private static int tag(String clusterId, Node node) {
        return Integer.parseUnsignedInt(TransactionId.tag(clusterId + node.name()), 16) >>> 1;
    }

    int tag(Node node) {
        return tags[node.index()];
    }

    /** The table's full name. It is created if the node lacks it. */
    public String table(Node node) throws SQLException {
        if (!exists(node)) {
            throw outOfReach(node, "no such table");
        }
        return node.qualify(SnapshotDialect.SUMS);
    }

    /** False if the node lacks the table and this account may not create it. No commit has added to it then. */
    private boolean exists(Node node) throws SQLException {
        try {
            return created.contains(node) || node.withControlRetrying(connection -> create(connection, node));
        } catch (SQLException e) {
            // Its replica may still answer.
            if (!Connecting.isUnreachable(e) || node.replicas().isEmpty()) {
                throw e;
            }
            return true;
        }
    }

    private boolean create(Connection connection, Node node) throws SQLException {
        String table = node.qualify(SnapshotDialect.SUMS);
        List<String> read = List.of(dialect.readSums(table, TableBits.NONE));
        if (Queries.errorOf(connection, read) != null
                && Queries.errorOf(connection, dialect.createSums(table)) != null) {
            // The loser of a race to create it may fail too.
            SQLException unreadable = Queries.errorOf(connection, read);
            if (unreadable != null && TwoPhaseDialect.of(nodes.dialect()).isMissingTable(unreadable)) {
                return false;
            } else if (unreadable != null) {
                throw outOfReach(node, String.valueOf(unreadable.getMessage()));
            }
        }
        created.add(node);
        return true;
    }

    private static SQLException outOfReach(Node node, String cause) {
        return Errors.configuration(
                ("Work that spans nodes needs the table %s on node %s, which this account can neither"
                                + " read nor create (%s). Connect once with the account that owns the tables, and grant it as the"
                                + " other shard_ tables.")
                        .formatted(SnapshotDialect.SUMS, node, cause));
    }

    /** The sums that concern these tables, as the connection sees them. */
    public NodeSums read(Connection connection, Node node, long tables) throws SQLException {
        String query = query(node, tables);
        return read(connection, node, query == null ? List.of() : List.of(query));
    }

    /** Null if the node has no sums yet. */
    public @Nullable String query(Node node, long tables) throws SQLException {
        return exists(node) ? dialect.readSums(node.qualify(SnapshotDialect.SUMS), tables) : null;
    }

    /** An expression whose values on these nodes add up to 0 in one state of the tables. Null if there is none. */
    public @Nullable String balance(Node node, List<Node> all, long tables) throws SQLException {
        List<Integer> peers = Each.map(Each.filter(all, peer -> !peer.equals(node)), this::tag);
        return exists(node) ? dialect.balance(node.qualify(SnapshotDialect.SUMS), tag(node), peers, tables) : null;
    }

    /** Runs texts, whose rows, if any, are like those of {@link #query}. */
    public NodeSums read(Connection connection, Node node, List<String> texts) throws SQLException {
        List<NodeSums.PairSum> totals = new ArrayList<>();
        for (String text : texts) {
            try (PreparedStatement statement = connection.prepareStatement(text)) {
                for (boolean hasRows = statement.execute();
                        hasRows || statement.getUpdateCount() >= 0;
                        hasRows = statement.getMoreResults()) {
                    ResultSet rows = hasRows ? statement.getResultSet() : null;
                    while (rows != null && rows.next()) {
                        totals.add(total(rows));
                    }
                }
            }
        }
        return new NodeSums(tag(node), totals);
    }

    private static NodeSums.PairSum total(ResultSet row) throws SQLException {
        return new NodeSums.PairSum(
                row.getInt(1),
                row.getLong(2),
                row.getLong(3),
                row.getBigDecimal(4).toBigInteger());
    }

    /** A number that grows with each commit that moved a row of one of the tables out of a shard on the node. */
    public BigInteger moves(Connection connection, Node node, long tables) throws SQLException {
        return checked ? read(connection, node, tables).sum(total -> total.peer() == tag(node)) : BigInteger.ZERO;
    }

    /** Adds in the connection's transaction. */
    void add(Connection connection, Node node, List<NodeSums.PairSum> totals) throws SQLException {
        addition(connection, node, totals).send(connection);
    }

    /** What {@link #add} would send, for the caller to send on that connection with other writes. */
    Pipeline addition(Connection connection, Node node, List<NodeSums.PairSum> totals) throws SQLException {
        long writer = process ^ System.identityHashCode(connection);
        long era = era();
        Pipeline pipeline = new Pipeline(driver);
        List<String> rows = Each.map(
                totals,
                total -> pipeline.values(
                        total.peer(),
                        total.ownTables(),
                        total.peerTables(),
                        writer,
                        era,
                        new BigDecimal(total.amount())));
        pipeline.add(dialect.addToSums(table(node), rows));
        if (written.add(node)) {
            tidying.start();
            // Processes that each live for less than an era must tidy too.
            nodes.workers().execute(() -> tidyQuietly(node));
        }
        return pipeline;
    }

    private static long era() {
        return Instant.now().getEpochSecond() / ERA.toSeconds();
    }

    private void tidyQuietly(Node node) {
        SqlAction.attempt(() -> tidy(node), LOG, "Could not tidy the sums of commits on node " + node);
    }

    /** Folds the rows of past eras, each kind in one transaction, so that every snapshot has the same sums. */
    private void tidy(Node node) throws SQLException {
        record SumKey(int peer, long ownTables, long peerTables) {}
        record OldRow(NodeSums.PairSum total, long writer, long era) {}
        String table = table(node);
        String select = "SELECT peer, own_tables, peer_tables, total, writer, era FROM " + table + " WHERE era < ?";
        String delete = "DELETE FROM " + table
                + " WHERE peer = ? AND own_tables = ? AND peer_tables = ? AND writer = ? AND era = ? AND total = ?";
        Decisions.onHelper(node, link -> {
            Connection connection = link.connection();
            Map<SumKey, List<OldRow>> kinds = new HashMap<>();
            Queries.RowAction collect = row -> kinds.computeIfAbsent(
                            new SumKey(row.getInt(1), row.getLong(2), row.getLong(3)), first -> new ArrayList<>())
                    .add(new OldRow(total(row), row.getLong(5), row.getLong(6)));
            Queries.forEach(connection, select, collect, era() - 1);
            kinds.values().removeIf(rows -> rows.size() < 2);
            for (Map.Entry<SumKey, List<OldRow>> each : kinds.entrySet()) {
                SumKey kind = each.getKey();
                link.setAutoCommit(false);
                BigInteger sum = BigInteger.ZERO;
                for (OldRow row : each.getValue()) {
                    BigDecimal amount = new BigDecimal(row.total.amount());
                    Object[] key = {kind.peer, kind.ownTables, kind.peerTables, row.writer, row.era, amount};
                    if (Queries.update(connection, delete, key) != 1) {
                        // Another process is at it. What was deleted is rolled back.
                        return false;
                    }
                    sum = sum.add(row.total.amount());
                }
                add(connection, node, List.of(new NodeSums.PairSum(kind.peer, kind.ownTables, kind.peerTables, sum)));
                connection.commit();
            }
            return true;
        });
    }

    void stop() {
        tidying.stop();
    }
}

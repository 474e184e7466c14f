package io.shardjdbc.internal.transfer.backup;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Standstill;
import io.shardjdbc.internal.commit.CommitSums;
import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One state of all nodes, as a transaction on each. A {@link Standstill} sees to it that no commit is in it without those
 * that came before, and the {@link CommitSums} that each is in it on all of its nodes or on none.
 */
final class ClusterSnapshot implements AutoCloseable {
    /** Less than a statement in a transaction waits at a fence. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofMillis(5);

    private final BulkConnections bulk;
    private final Catalog catalog;
    private final Transactions transactions;
    private final Map<Node, Link> links = new HashMap<>();
    private List<Shard> shards = List.of();

    /** Holds nothing yet. */
    ClusterSnapshot(Cluster cluster, BulkConnections bulk) {
        this.bulk = bulk;
        this.catalog = cluster.catalog();
        this.transactions = cluster.transactions();
    }

    /** From its return until it is closed, DDL that would change the rows of those shards waits. */
    void take(List<String> tables, List<Shard> toRead) throws SQLException {
        shards = toRead;
        for (Node node : bulk.nodes().all()) {
            links.put(node, BulkConnections.borrow(node));
            connection(node).setTransactionIsolation(transactions.sums.dialect.repeatableRead());
            connection(node).setAutoCommit(false);
            // Its snapshot begins with a query of this table.
            transactions.sums.table(node);
        }
        List<String> managed = Each.filter(tables, catalog::isManaged);
        if (links.size() == 1 || managed.isEmpty()) {
            agree();
        } else if (transactions.atomic) {
            Standstill.during(catalog, bulk.databases(), managed, this::agree);
        } else {
            takeBetweenTransactions(managed);
        }
        transactions.parallel.all(bulk.nodes().all(), node -> {
            for (String table : namesOn(node)) {
                Queries.any(connection(node), "SELECT 1 FROM " + table + " WHERE 1 = 0");
            }
        });
    }

    /** Commits that are not atomic add to no sums, so none may be under way. */
    private void takeBetweenTransactions(List<String> managed) throws SQLException {
        try (Locks locks = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            locks.fence(managed, true);
            bulk.databases().awaitWriters(shards);
            agree();
        }
    }

    private void agree() throws SQLException {
        Deadline deadline = bulk.nodes().ticker().after(PATIENCE);
        // The sums leave out index entries, by which another row may have got the key of one that is still there.
        boolean landed = links.size() == 1 || transactions.awaitCommits(PATIENCE);
        while (!landed || !beginAll()) {
            if (!landed || !deadline.pause(POLL)) {
                throw Errors.deadlock(
                        "The nodes have no one state, since a transaction is committed on some and not on others."
                                + " Try again when `shard status` lists none in doubt. If it lists none now, run `shard repair`.");
            }
            transactions.recoverSoon();
        }
    }

    /** Whether the new snapshots agree. */
    private boolean beginAll() throws SQLException {
        Collection<NodeSums> all = new ConcurrentLinkedQueue<>();
        CommitSums sums = transactions.sums;
        transactions.parallel.all(bulk.nodes().all(), node -> {
            connection(node).rollback();
            List<String> begin =
                    sums.dialect.begin(sums.dialect.repeatableRead(), namesOn(node), sums.query(node, TableBits.ALL));
            all.add(sums.read(connection(node), node, begin));
        });
        return all.stream().noneMatch(NodeSums::predatesATable)
                && all.stream()
                        .allMatch(one -> all.stream()
                                .allMatch(other -> toward(one, other).equals(toward(other, one))));
    }

    private static BigInteger toward(NodeSums node, NodeSums peer) {
        return node.toward(peer, TableBits.ALL, TableBits.ALL);
    }

    private List<String> namesOn(Node node) throws SQLException {
        return Each.map(Each.filter(shards, shard -> shard.node() == node), Shard::qualifiedName);
    }

    Connection connection(Node node) {
        return Objects.requireNonNull(links.get(node)).connection();
    }

    @Override
    public void close() {
        links.values().forEach(Link::discard);
    }
}

package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Tells whether a row has left one of some shards while they were visited one after another, in which case it may have
 * been missed in both its old shard and its new.
 *
 * <p>A transaction that moves a row changes a sum on the node that the row leaves, in the same commit. If the row was
 * gone from there before the watch began, that commit was decided, and the watch waits until the row has arrived. If it
 * went later, the sum differs afterwards.
 */
public final class MoveWatch {
    private final StatementRun run;
    private final Set<Node> nodes = new TreeSet<>(Comparator.comparingInt(Node::index));
    private long tables;
    private BigInteger before = BigInteger.ZERO;

    public MoveWatch(StatementRun run, Locator locator, List<Source> sources) throws SQLException {
        this.run = run;
        for (Source source : run.cluster.transactions().sums.areChecked() ? sources : List.<Source>of()) {
            List<Node> own = locator.nodesWhereRowsMayMove(source);
            nodes.addAll(own);
            tables |= own.isEmpty() ? TableBits.NONE : Footprints.of(source.table());
        }
    }

    public boolean isNeeded() {
        return !nodes.isEmpty();
    }

    /**
     * In place of watching, where locks see no further than the transaction's snapshots. A row would be in neither if its
     * old node's were taken after the move and its new node's before, so the nodes are entered as for a plain read.
     */
    public void agreeOnSnapshots() throws SQLException {
        if (nodes.size() > 1) {
            NodeChoice.expect(run, List.copyOf(nodes), Access.PRIMARY, false);
        }
    }

    public void begin() throws SQLException {
        // Most tables' rows never move, and a sum that is still zero afterwards was zero before.
        before = neverMoved().get() ? BigInteger.ZERO : sum();
        if (before.signum() != 0) {
            new LatestRows(run).awaitCommits(nodes);
        }
    }

    /** Whether no row has moved since {@link #begin}. */
    public boolean wasCalm() throws SQLException {
        BigInteger after = sum();
        neverMoved().set(after.signum() == 0);
        return after.equals(before);
    }

    private AtomicBoolean neverMoved() throws SQLException {
        return run.compiled.remember(MoveWatch.class, true, AtomicBoolean.class, AtomicBoolean::new);
    }

    private BigInteger sum() throws SQLException {
        BigInteger sum = BigInteger.ZERO;
        for (Node node : nodes) {
            SqlFunction<Connection, BigInteger> read =
                    connection -> run.cluster.transactions().sums.moves(connection, node, tables);
            sum = sum.add(
                    new LatestRows(run).needHelper()
                            ? run.session.withHelper(node, helper -> read.apply(helper.connection()))
                            : run.session.on(node, read));
        }
        return sum;
    }
}

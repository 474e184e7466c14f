package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitGate;
import io.shardjdbc.internal.node.Node;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A try at reading one state in a single round trip, for a brief statement that sends each node one query. The query
 * carries the node's balance of sums toward the others, and the balances cancel if the nodes had the same commits.
 */
public final class CarriedSums implements AutoCloseable {
    private final Map<Node, String> expressions;
    private final Map<Integer, BigDecimal> balances = new HashMap<>();
    private final ReadHabits habits;
    private final CommitGate.Turn turn;

    private CarriedSums(Map<Node, String> expressions, ReadHabits habits, CommitGate.Turn turn) {
        this.expressions = expressions;
        this.habits = habits;
        this.turn = turn;
    }

    /** Null if a node cannot give its balance. */
    static @Nullable CarriedSums of(SessionState session, Footprint footprint, List<Node> nodes) throws SQLException {
        Map<Node, String> expressions = new HashMap<>();
        for (Node node : nodes) {
            String balance = session.transactions.sums.balance(node, nodes, footprint.reads);
            // After LOCK TABLES, a connection can read no other table.
            if (balance == null || session.slots.primary(node).pinned || expressions.put(node, balance) != null) {
                return null;
            }
        }
        return new CarriedSums(
                expressions,
                footprint.habits,
                session.transactions.gate.forBriefReader(footprint.reads, Agreement.FIRST_SPELL));
    }

    /** Two more columns for each row of the node's query. */
    public String columns(Node node) {
        return node.index() + ", " + Objects.requireNonNull(expressions.get(node));
    }

    /** Takes those columns' values. */
    public void saw(int node, BigDecimal balance) {
        balances.put(node, balance);
    }

    /** Whether the rows are of one state. */
    public boolean agree() {
        BigDecimal total = balances.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        boolean agreed = balances.size() == expressions.size() && total.signum() == 0;
        if (!agreed) {
            habits.sumsDisagreed();
        }
        return agreed;
    }

    @Override
    public void close() {
        turn.close();
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitGate;
import io.shardjdbc.internal.node.Node;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A try at reading one state with no round trip of its own, for a statement that sends each node one last query. The query
 * carries the node's balance of sums toward the others, and the balances cancel if the nodes had the same commits.
 */
public final class CarriedSums implements AutoCloseable {
    /** A query takes its snapshot as it begins, so commits need not wait for the end of a long one. */
    private static final Duration HOLD = Duration.ofMillis(5);

    private final Map<Node, String> expressions;
    private final Map<Node, BigDecimal> balances = new ConcurrentHashMap<>();
    private final ReadHabits habits;
    private CommitGate.@Nullable Turn turn;

    private CarriedSums(Map<Node, String> expressions, ReadHabits habits) {
        this.expressions = expressions;
        this.habits = habits;
    }

    /** Null if a node cannot give its balance, or is listed twice. */
    static @Nullable CarriedSums of(SessionState session, Footprint footprint, List<Node> nodes) throws SQLException {
        Map<Node, String> expressions = new HashMap<>();
        for (Node node : nodes) {
            String balance = session.transactions.sums.balance(node, nodes, footprint.reads);
            // After LOCK TABLES, a connection can read no other table.
            if (balance == null || session.slots.primary(node).pinned || expressions.put(node, balance) != null) {
                return null;
            }
        }
        return new CarriedSums(expressions, footprint.habits);
    }

    /** Waits for this process's commits that are landing, and briefly holds back those to come. */
    CarriedSums betweenCommits(CommitGate gate, long tables) {
        turn = gate.forBriefReader(tables, Agreement.FIRST_SPELL, HOLD);
        return this;
    }

    /** An expression for the node's query. Its value has fewer than 41 digits. */
    public String balance(Node node) {
        return Objects.requireNonNull(expressions.get(node));
    }

    /** Takes that expression's value, on any thread. */
    public void saw(Node node, BigDecimal balance) {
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
        if (turn != null) {
            turn.close();
        }
    }
}

package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the commits that one node has and another has lost, beside any writers.
 *
 * <p>A commit that shows in one node's {@link CommitSums} is decided, so on its other nodes it is prepared or committed. Once
 * all that is then prepared on one of those has ended, its sum must be at least as large.
 */
public record SumGaps(Transactions transactions) {
    private static final int ATTEMPTS = 3;
    private static final Duration PATIENCE = Duration.ofMillis(100);
    private static final Duration POLL = Duration.ofMillis(5);

    /** By how much a node's sum falls short, for the commits that wrote these {@link TableBits} on either side. */
    public record SumGap(Node lacking, long lackingTables, Node having, long havingTables, BigInteger amount) {}

    private record Written(long onFirst, long onSecond) {}

    /** Null if commits that are under way have left the question open. */
    public @Nullable List<SumGap> between(Node first, Node second) throws SQLException {
        Set<Written> open = null;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Map<Written, BigInteger> before = read(first, second, true);
            boolean secondIsWhole = outlastsPrepared(second);
            Map<Written, BigInteger> theirs = read(second, first, false);
            if (open == null) {
                open = new HashSet<>(before.keySet());
                open.addAll(theirs.keySet());
            }
            open.removeIf(key -> excess(before, theirs, key).signum() == 0);
            if (open.isEmpty()) {
                return List.of();
            }
            boolean firstIsWhole = outlastsPrepared(first);
            Map<Written, BigInteger> after = read(first, second, true);
            List<SumGap> gaps = new ArrayList<>();
            for (Written key : open) {
                BigInteger secondLacks = excess(before, theirs, key);
                BigInteger firstLacks = excess(theirs, after, key);
                if (secondIsWhole && secondLacks.signum() > 0) {
                    gaps.add(new SumGap(second, key.onSecond, first, key.onFirst, secondLacks));
                } else if (firstIsWhole && firstLacks.signum() > 0) {
                    gaps.add(new SumGap(first, key.onFirst, second, key.onSecond, firstLacks));
                }
            }
            if (!gaps.isEmpty()) {
                return gaps;
            }
        }
        return null;
    }

    /** Whether the branches that are now prepared on the node all end soon. */
    public boolean outlastsPrepared(Node node) throws SQLException {
        Set<TransactionId> left = transactions.recovery.preparedOn(node);
        Deadline deadline = transactions.nodes.ticker().after(PATIENCE);
        while (!left.isEmpty() && deadline.pause(POLL)) {
            left.retainAll(transactions.recovery.preparedOn(node));
        }
        return left.isEmpty();
    }

    private static BigInteger excess(Map<Written, BigInteger> some, Map<Written, BigInteger> others, Written key) {
        return some.getOrDefault(key, BigInteger.ZERO).subtract(others.getOrDefault(key, BigInteger.ZERO));
    }

    private Map<Written, BigInteger> read(Node node, Node peer, boolean isFirst) throws SQLException {
        CommitSums sums = transactions.sums;
        Map<Written, BigInteger> totals = new HashMap<>();
        for (NodeSums.PairSum total : Decisions.onHelper(
                        node, link -> sums.read(link.connection(), node, TableBits.ALL))
                .totals()) {
            if (total.peer() == sums.tag(peer)) {
                long own = total.ownTables();
                long theirs = total.peerTables();
                totals.put(isFirst ? new Written(own, theirs) : new Written(theirs, own), total.amount());
            }
        }
        return totals;
    }

    /** Lets reads take the lost commits as whole. Nobody may be writing those tables. */
    public void close(SumGap gap) throws SQLException {
        CommitSums sums = transactions.sums;
        NodeSums.PairSum missing =
                new NodeSums.PairSum(sums.tag(gap.having), gap.lackingTables, gap.havingTables, gap.amount);
        gap.lacking.withControl(connection -> {
            sums.add(connection, gap.lacking, NodeSums.withTally(List.of(missing)));
            return true;
        });
    }
}

package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.error.Each;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** One node's {@link CommitSums} in one state. Totals only grow from a state to a later one. Thread-safe. */
public final class NodeSums {
    /** Of the commits that wrote some tables here and some on the peer. */
    record PairSum(int peer, long ownTables, long peerTables, BigInteger amount) {}

    private record Question(int peer, long ownTables, long peerTables) {}

    private final int tag;
    private final List<PairSum> totals;
    /** A state serves all readers until the next commit, and they ask the same of it. */
    private final Map<Question, BigInteger> answers = new ConcurrentHashMap<>();

    private final BigInteger tally;

    NodeSums(int tag, List<PairSum> totals) {
        this.tag = tag;
        this.totals = totals;
        this.tally = sum(total -> total.peer == SnapshotDialect.TALLY);
    }

    /** How many kinds of commits there have been. */
    public int kinds() {
        return totals.size();
    }

    List<PairSum> totals() {
        return totals;
    }

    /** All that must be added to a node for these amounts to be. Every reader gets the tally, and no comparison counts it. */
    static List<PairSum> withTally(List<PairSum> amounts) {
        List<PairSum> all = new ArrayList<>(amounts);
        BigInteger sum = BigInteger.ZERO;
        for (PairSum each : amounts) {
            sum = sum.add(each.amount);
        }
        all.add(new PairSum(SnapshotDialect.TALLY, TableBits.ALL, TableBits.NONE, sum));
        return all;
    }

    /** Two states of a node that have the same tally have the same sums. */
    public BigInteger tally() {
        return tally;
    }

    /** Of the commits that wrote any of {@code own} here and any of {@code theirs} on the peer. */
    public BigInteger toward(NodeSums peer, long own, long theirs) {
        return answers.computeIfAbsent(
                new Question(peer.tag, own, theirs),
                first -> sum(total ->
                        total.peer == peer.tag && (total.ownTables & own) != 0 && (total.peerTables & theirs) != 0));
    }

    /** Whether both states have the same commits among those that wrote any of the tables here and elsewhere. */
    public boolean isSameAs(NodeSums other, long tables) {
        Predicate<PairSum> spans = total -> (total.ownTables & tables) != 0 && (total.peerTables & tables) != 0;
        return equals(other) || sum(spans).equals(other.sum(spans));
    }

    /** See {@link SnapshotDialect#REBUILT}. */
    public boolean predatesATable() {
        return Each.any(totals, total -> total.peer == SnapshotDialect.REBUILT);
    }

    BigInteger sum(Predicate<PairSum> counts) {
        BigInteger sum = BigInteger.ZERO;
        for (PairSum total : totals) {
            if (counts.test(total)) {
                sum = sum.add(total.amount);
            }
        }
        return sum;
    }
}

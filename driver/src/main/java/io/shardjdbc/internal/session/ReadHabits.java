package io.shardjdbc.internal.session;

import io.shardjdbc.internal.node.Node;
import java.time.Duration;
import java.util.List;

/** How a statement's last executions went, which chooses the cheapest way to one state. No answer rests on it. */
public final class ReadHabits {
    /** Well within the time for which commits wait for a query. */
    private static final Duration BRIEF = Agreement.FIRST_SPELL.dividedBy(2);

    private static final int STREAK = 8;

    private List<Node> nodes = List.of();
    private int timesTheSame;
    private boolean brief;
    private int restsFromCarrying;
    private boolean carriesLast;
    private volatile boolean fewRowsEverywhere;

    /** The nodes that it has needed every time of late, whose snapshots had best begin together. */
    synchronized List<Node> usualNodes() {
        return timesTheSame == STREAK && !(carriesLast && restsFromCarrying <= 1) ? nodes : List.of();
    }

    synchronized void needed(List<Node> used) {
        boolean same = used.size() == nodes.size() && nodes.containsAll(used);
        timesTheSame = same ? Math.min(timesTheSame + 1, STREAK) : 0;
        nodes = used;
    }

    public synchronized void took(long nanos) {
        brief = nanos < BRIEF.toNanos();
    }

    synchronized boolean isBrief() {
        return brief;
    }

    /** Sums can ride on a query's own rows only if each node has some, and cost a little for each row. */
    public boolean hadFewRowsEverywhere() {
        return fewRowsEverywhere;
    }

    public void hadFewRowsEverywhere(boolean had) {
        fewRowsEverywhere = had;
    }

    /** Notes that its last queries can carry the sums, so that the other nodes need no snapshots. */
    synchronized void carriedLast() {
        carriesLast = true;
    }

    /** Whether to try {@link CarriedSums}, which may waste a whole execution. */
    synchronized boolean triesCarrying() {
        restsFromCarrying = Math.max(0, restsFromCarrying - 1);
        return restsFromCarrying == 0;
    }

    synchronized void sumsDisagreed() {
        restsFromCarrying = STREAK;
    }
}

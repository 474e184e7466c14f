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

    /** The nodes that it has needed every time of late, whose snapshots had best begin together. */
    synchronized List<Node> usualNodes() {
        return timesTheSame == STREAK ? nodes : List.of();
    }

    synchronized void needed(List<Node> used) {
        boolean same = used.size() == nodes.size() && nodes.containsAll(used);
        timesTheSame = same ? Math.min(timesTheSame + 1, STREAK) : 0;
        nodes = used;
    }

    public synchronized void took(long nanos) {
        brief = nanos < BRIEF.toNanos();
    }

    /** Whether to try {@link CarriedSums}, which may waste a whole execution, and holds back commits meanwhile. */
    synchronized boolean triesCarrying() {
        restsFromCarrying = Math.max(0, restsFromCarrying - 1);
        return brief && restsFromCarrying == 0;
    }

    synchronized void sumsDisagreed() {
        restsFromCarrying = STREAK;
    }
}

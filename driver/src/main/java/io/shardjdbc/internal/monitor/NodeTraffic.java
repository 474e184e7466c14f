package io.shardjdbc.internal.monitor;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one statement has sent to the nodes, and what that took. It is kept by node, or for EXPLAIN ROUTE ANALYZE by
 * physical statement. Several threads may add to it, but only one at a time for each node.
 */
public final class NodeTraffic {
    private static final int LONGEST_SQL = 4000;

    /** Some requests to one node. */
    public static final class Requests {
        public final String step;
        public final String node;
        public final String sql;
        private final boolean itemised;
        private final @Nullable Requests outer;
        private long requests;
        private long nanos;
        private long rowsRead;
        private long rowsWritten;

        private Requests(String step, String node, String sql, boolean itemised, @Nullable Requests outer) {
            this.step = step;
            this.node = node;
            this.sql = sql;
            this.itemised = itemised;
            this.outer = outer;
        }

        public void answered(long after) {
            add(1, after, 0, 0);
        }

        /**
         * Counts rows that the driver has read.
         *
         * @param after how long they took to arrive, if that was not part of the answer's time
         */
        public void read(long rows, long after) {
            add(0, after, rows, 0);
        }

        /** Takes an update count, which is negative if there is none. */
        public void wrote(long count) {
            add(0, 0, 0, Math.max(count, 0));
        }

        private void add(long moreRequests, long moreNanos, long read, long written) {
            for (Requests each = this; each != null; each = each.outer) {
                each.requests += moreRequests;
                each.nanos += moreNanos;
                each.rowsRead += read;
                each.rowsWritten += written;
            }
        }

        /** Whether it is worth timing each row, and counting those that nobody reads. */
        public boolean isItemised() {
            return itemised;
        }

        public long rows() {
            return rowsRead + rowsWritten;
        }

        public long nanos() {
            return nanos;
        }
    }

    /** The step of a request that reads no rows, and so is none of the route's. */
    public static final String PROBE = "probe";

    private final boolean itemised;
    private final boolean ofStatement;
    private final @Nullable NodeTraffic outer;
    private final List<Requests> tallies = new ArrayList<>(2);
    private @Nullable String currentStep;

    private NodeTraffic(boolean itemised, boolean ofStatement, @Nullable NodeTraffic outer) {
        this.itemised = itemised;
        this.ofStatement = ofStatement;
        this.outer = outer;
    }

    /** For what a connection sends outside any statement that is timed. Nobody reads it. */
    public static NodeTraffic stray() {
        return new NodeTraffic(false, false, null);
    }

    public static NodeTraffic itemised() {
        return new NodeTraffic(true, true, null);
    }

    /** For a statement that starts now. If that is within another, it counts for both. */
    public NodeTraffic inner() {
        return new NodeTraffic(false, true, ofStatement ? this : null);
    }

    /** Runs work whose requests are all one step of the route, whatever sends them. */
    public <T extends @Nullable Object> T as(String step, SqlSupplier<T> work) throws SQLException {
        String before = currentStep;
        currentStep = step;
        try {
            return work.get();
        } finally {
            currentStep = before;
        }
    }

    /** Where to count a request. */
    public synchronized Requests tally(String usualStep, String node, String sql) {
        String step = currentStep != null ? currentStep : usualStep;
        if (outer != null) {
            Requests tally = outer.tally(step, node, sql);
            // An analysis wants the request under its own step, and has no use for sums by node.
            if (tally.itemised) {
                return tally;
            }
            return find("", node, "", tally);
        }
        return itemised
                ? find(step, node, sql.length() > LONGEST_SQL ? sql.substring(0, LONGEST_SQL) + " ..." : sql, null)
                : find("", node, "", null);
    }

    private Requests find(String step, String node, String sql, @Nullable Requests around) {
        for (int i = 0; i < tallies.size(); i++) {
            Requests known = tallies.get(i);
            if (known.node.equals(node) && known.step.equals(step) && known.sql.equals(sql)) {
                return known;
            }
        }
        Requests tally = new Requests(step, node, sql, itemised, around);
        tallies.add(tally);
        return tally;
    }

    /** In the order in which they began. */
    public synchronized List<Requests> tallies() {
        return List.copyOf(tallies);
    }

    /** For the slow log. Empty if nothing was sent. */
    String summary() {
        List<Requests> byNode = tallies().stream()
                .sorted(Comparator.comparing(tally -> tally.node))
                .toList();
        StringBuilder text = new StringBuilder(" -- rows moved: "
                + byNode.stream().mapToLong(tally -> tally.rowsRead).sum());
        for (Requests tally : byNode) {
            text.append("; %s: %s ms, %s sent, %s rows read, %s written"
                    .formatted(
                            tally.node,
                            TimeUnit.NANOSECONDS.toMillis(tally.nanos),
                            tally.requests,
                            tally.rowsRead,
                            tally.rowsWritten));
        }
        return byNode.isEmpty() ? "" : text.toString();
    }
}

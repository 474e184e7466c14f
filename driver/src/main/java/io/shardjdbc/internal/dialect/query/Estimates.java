package io.shardjdbc.internal.dialect.query;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads from a server's EXPLAIN how large and how costly it expects a query to be. */
public record Estimates(Dialect dialect) {
    /** Scanning this many rows takes about as long as moving one between nodes. */
    private static final double SCANNED_PER_MOVED = 20;

    /** The share of rows that is taken to pass conditions which no index serves, where the server does not say. */
    private static final double PASSING = 0.25;

    private static final Pattern POSTGRES_TOP = Pattern.compile("\\(cost=[0-9.]+\\.\\.([0-9.]+) rows=([0-9]+)");

    /** {@code effort} is the server's work, in units of moving one row. */
    public record Estimate(double rows, double effort) {
        public double cost() {
            return rows + effort;
        }

        public Estimate times(int shards) {
            return new Estimate(rows * shards, effort * shards);
        }
    }

    public boolean areOffered() {
        return dialect != Dialect.H2;
    }

    /** What goes before the query. */
    public String explain() {
        return dialect.isMySqlFamily() ? "EXPLAIN FORMAT=TRADITIONAL " : "EXPLAIN ";
    }

    public Estimate read(ResultSet plan) throws SQLException {
        if (dialect.isMySqlFamily()) {
            return readSteps(plan);
        }
        Matcher top = POSTGRES_TOP.matcher(plan.next() ? plan.getString(1) : "");
        return top.find()
                ? new Estimate(Double.parseDouble(top.group(2)), Double.parseDouble(top.group(1)))
                : new Estimate(0, 0);
    }

    /** Each step is a table, with the rows that are read of it for each row of the earlier steps in its block. */
    private static Estimate readSteps(ResultSet steps) throws SQLException {
        Map<Long, Double> rowsOfBlock = new LinkedHashMap<>();
        double scanned = 0;
        while (steps.next()) {
            long block = steps.getLong("id");
            double read = rowsOfBlock.getOrDefault(block, 1.0) * Math.max(1, steps.getDouble("rows"));
            scanned += read;
            rowsOfBlock.put(
                    block, String.valueOf(steps.getString("Extra")).contains("Using where") ? read * PASSING : read);
        }
        // MySQL repeats the query in a note, which is not for the application.
        steps.getStatement().clearWarnings();
        return new Estimate(rowsOfBlock.values().stream().findFirst().orElse(0.0), scanned / SCANNED_PER_MOVED);
    }
}

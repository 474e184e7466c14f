package io.shardjdbc.internal.cli.demo;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.cli.sql.ResultPrinter;
import io.shardjdbc.internal.cli.sql.ResultPrinter.Format;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.tool.Figures;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Shows what the driver does on one connection. Every figure is read from the databases. */
record Tour(Connection connection, PrintWriter out, PrintWriter err) {
    private static final int BAR_WIDTH = 40;
    private static final int ROUTE_WIDTH = 100;

    void heading(String text) {
        out.printf("%n== %s%n%n", text);
        out.flush();
    }

    /** Counts on the nodes themselves, past the driver. */
    void rowsPerShard() throws SQLException {
        Layout layout =
                connection.unwrap(StatementDispatcher.class).cluster().catalog().layout();
        for (TableLayout table : layout.tables()) {
            if (table.config().placement() instanceof TablePlacement.Sharded sharded) {
                out.printf("%s, by %s%n", table.name(), sharded.key());
                Map<Shard, Long> counts = new LinkedHashMap<>();
                for (Shard shard : Databases.committed(layout).withRows(table)) {
                    counts.put(shard, count(shard));
                }
                // The driver keeps tables ready for today's dates, which the shop does not reach.
                counts.values().removeIf(rows -> rows == 0);
                long largest = Collections.max(counts.values());
                counts.forEach((shard, rows) -> out.printf(
                        "  %s  %-16s %s %7s%n",
                        shard.node(), shard.name(), ProgressBar.bar(rows, largest, BAR_WIDTH), Figures.count(rows)));
            }
        }
    }

    /** Prints the statement, its route and its answer. */
    void query(String title, String sql) throws SQLException, IOException {
        heading(title);
        out.printf("%s%n%n", sql);
        try (Statement statement = connection.createStatement()) {
            try (ResultSet route = statement.executeQuery("EXPLAIN ROUTE " + sql)) {
                while (route.next()) {
                    out.printf(
                            "  %s -> %s: %s%n",
                            route.getString("step"), route.getString("node"), shortened(route.getString("sql")));
                }
            }
            out.println();
            new ResultPrinter(out, err, Format.TABLE, false).run(statement, sql);
        }
    }

    private static long count(Shard shard) throws SQLException {
        String sql = "SELECT COUNT(*) FROM " + shard.quotedName();
        return Long.parseLong(
                shard.node().withHelper(node -> Queries.column(node, sql)).get(0));
    }

    private static String shortened(String sql) {
        String line = sql.replaceAll("\\s+", " ");
        return line.length() <= ROUTE_WIDTH ? line : line.substring(0, ROUTE_WIDTH) + "...";
    }
}

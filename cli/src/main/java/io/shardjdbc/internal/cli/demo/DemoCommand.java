package io.shardjdbc.internal.cli.demo;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.tool.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Loads a shop through the driver into two embedded databases, and shows where rows and statements go. */
@Command(name = "demo", description = "Shards a shop over two embedded databases and queries it. Needs no server.")
public final class DemoCommand extends BaseCommand {
    @Option(names = "--redis", paramLabel = "URL", description = "A real Redis, in place of the in-process store.")
    private @Nullable String redisUrl;

    @Override
    public Integer call() throws SQLException, IOException {
        Path folder = Files.createTempDirectory("shard-demo-");
        String url = "jdbc:shard:" + Shop.writeConfig(folder);
        try (Connection connection = DriverManager.getConnection(url)) {
            show(connection);
        } finally {
            ShardDriver.shutdown(url);
            delete(folder);
        }
        return ExitCode.OK;
    }

    private void show(Connection connection) throws SQLException, IOException {
        Tour tour = new Tour(connection, out(), err());
        tour.heading("The configuration; the application only changes its URL to jdbc:shard:shard.yaml");
        out().println(Shop.CONFIG);
        out().flush();
        long rows = new Shop().load(connection, err());

        tour.heading("Where the " + Figures.count(rows, "row") + " went");
        tour.rowsPerShard();

        tour.query("A point read goes to one shard", "SELECT * FROM users WHERE id = 4711");
        tour.query(
                "A page is merged from all shards",
                "SELECT id, user_id, total FROM orders ORDER BY total DESC, id LIMIT 5 OFFSET 20");
        tour.query(
                "An aggregate asks only the shards of its dates",
                "SELECT page, COUNT(*) AS visits FROM visits WHERE happened >= DATE '2026-03-15'\n"
                        + "GROUP BY page ORDER BY page");
        tour.query(
                "Tables split alike are joined on their shards",
                "SELECT u.city, COUNT(*) AS orders, SUM(o.total) AS revenue\n"
                        + "FROM users u JOIN orders o ON o.user_id = u.id GROUP BY u.city ORDER BY revenue DESC");
        tour.query(
                "Any other join gathers just the rows that it needs",
                "SELECT o.id, p.title, o.total FROM orders o JOIN products p ON p.sku = o.sku\n"
                        + "WHERE o.user_id = 4711 ORDER BY o.id");

        tour.heading("With Redis: offloaded columns, cached results and counters");
        new CacheDemo(out(), redisUrl).run();
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }
}

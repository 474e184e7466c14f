package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.cli.Main;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How long an application's statements wait while {@code shard reshard} runs as a process of its own, with a heap of 256 MB. */
public final class ReshardRows {
    private static final int THREADS = 2;

    private ReshardRows() {}

    public static List<Row> all() {
        return List.of(new Row(
                "reshard",
                "the longest statement or commit of transfers while 4 shards on 2 nodes become 6 on 3",
                "under 1,000 ms",
                ReshardRows::longestWaits));
    }

    private static List<Figure> longestWaits(Bench bench) throws Exception {
        List<Figure> figures = new ArrayList<>();
        for (int rows : List.of(bench.scaled(200_000), bench.scaled(2_000_000))) {
            try (Fixture db = bench.nodes(3).yaml(wallets(4, "[db0, db1]")).create()) {
                figures.addAll(reshard(bench, db, rows));
            }
        }
        // The waits first, side by side.
        figures.sort(Comparator.comparing(Figure::unit));
        return figures;
    }

    private static String wallets(int shards, String nodes) {
        return "tables: {wallets: {key: id, rule: {type: mod, count: %d}, nodes: %s}}".formatted(shards, nodes);
    }

    private static List<Figure> reshard(Bench bench, Fixture db, int rows) throws Exception {
        Sql.execute(
                db.sharded(),
                "CREATE TABLE wallets (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, balance BIGINT NOT NULL)");
        Jdbc.load(bench.engine(), db.sharded(), "wallets", rows, id -> List.of(id, "wallet " + id, 0));
        Path six = db.writeConfig("six.yaml", wallets(6, "[db0, db1, db2]"));
        long took;
        Duration longest;
        try (BackgroundTransfers transfers =
                new BackgroundTransfers(db::connect, THREADS, rows, BackgroundTransfers.LockOrder.BY_ID)) {
            transfers.awaitCommits(bench.scaled(1000));
            transfers.takeLongestWait();
            long began = System.nanoTime();
            FreshJvm.run(
                    System.getProperty("java.class.path"),
                    List.of("-Xmx256m"),
                    Main.class,
                    "reshard",
                    "--config=" + db.config(),
                    "--to=" + six);
            took = System.nanoTime() - began;
            transfers.awaitCommits(bench.scaled(1000));
            longest = transfers.takeLongestWait();
        }
        Jdbc.expect(rows, Sql.number(db.sharded(), "SELECT COUNT(*) FROM wallets"));
        Jdbc.expect(0, Sql.number(db.sharded(), "SELECT SUM(balance) FROM wallets"));
        String size = Figures.count(rows, "row");
        return List.of(
                Figure.single(size, longest.toNanos() / 1e6, "ms"), Figure.single("moving " + size, took / 1e9, "s"));
    }
}

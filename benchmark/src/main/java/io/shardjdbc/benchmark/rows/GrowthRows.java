package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** How the driver's time grows with the number of shards and with the size of a statement. */
public final class GrowthRows {
    private record ManyShards(Accounts accounts) {}

    private interface Sized {
        Work of(int size) throws SQLException;
    }

    private GrowthRows() {}

    public static List<Row> all() {
        return List.of(
                new Row("many-shards-read", "a point read with 4,096 shards", "1x", GrowthRows::manyShardsRead),
                new Row(
                        "many-shards-start-up",
                        "fresh JVM to first row with 4,096 shards and 2,000 other tables",
                        "1x",
                        GrowthRows::manyShardsStartUp),
                new Row("in-list-growth", "an IN list ten times as long", "10x", GrowthRows::inList),
                new Row("batch-growth", "a batch ten times as large", "10x", GrowthRows::batch),
                new Row("result-growth", "an ordered result ten times as large", "10x", GrowthRows::result),
                new Row("large-delete", "delete 500,000 rows of a table with an index table", "", GrowthRows::delete));
    }

    private static List<Figure> manyShardsRead(Bench bench) throws Exception {
        Accounts few = Accounts.of(bench);
        Accounts many = manyShards(bench);
        // Many tables cost the server something too, which the last contender shows.
        return bench.rounds()
                .onSeparateCores()
                .compare(List.of(
                        new Contender(
                                "16 shards", Workloads.pointRead(few, few.db().sharded())),
                        new Contender(
                                "4,096 shards",
                                Workloads.pointRead(many, many.db().sharded())),
                        new Contender(
                                "4,096 hand-routed", Workloads.pointReadByHand(many, many.connectToNodes(bench)))));
    }

    private static List<Figure> manyShardsStartUp(Bench bench) throws Exception {
        return bench.fewRounds()
                .compare(List.of(
                        new Contender("16 shards", startUp(Accounts.of(bench))),
                        new Contender("4,096 shards", startUp(manyShards(bench)))));
    }

    private static List<Figure> inList(Bench bench) throws Exception {
        Connection connection = Accounts.of(bench).db().sharded();
        return tenfold(bench, bench.scaled(2_000), size -> {
            String sql = "SELECT balance, name FROM accounts WHERE id IN (%s)"
                    .formatted(String.join(", ", Collections.nCopies(size, "?")));
            long[] ids = LongStream.rangeClosed(1, size).toArray();
            long answer = firstAccounts(size);
            return number -> Jdbc.expect(answer, Jdbc.query(connection, sql, ids));
        });
    }

    private static List<Figure> batch(Bench bench) throws Exception {
        try (Connection connection = Accounts.of(bench).db().connect()) {
            return tenfold(bench, Accounts.SHARDS * bench.scaled(128), size -> Workloads.batch(connection, size));
        }
    }

    private static List<Figure> result(Bench bench) throws Exception {
        Connection connection = Accounts.of(bench).db().sharded();
        String sql = "SELECT balance, name FROM accounts WHERE id <= ? ORDER BY id";
        return tenfold(bench, bench.scaled(10_000), size -> {
            long answer = firstAccounts(size);
            return number -> Jdbc.expect(answer, Jdbc.query(connection, sql, size));
        });
    }

    private static List<Figure> delete(Bench bench) throws Exception {
        try (Connection plain = bench.server().server().createDatabase().connect();
                Fixture db = bench.nodes(4)
                        .yaml("tables: {orders: {key: user_id, rule: {type: mod, count: 16}}}")
                        .create()) {
            return new Rounds(Duration.ZERO, Duration.ZERO, bench.isQuick() ? 1 : 3)
                    .compare(List.of(
                            new Contender("plain database", deleteOrders(bench, plain)),
                            new Contender(Contender.DRIVER, deleteOrders(bench, db.sharded()))));
        }
    }

    private static Work deleteOrders(Bench bench, Connection connection) throws SQLException {
        int rows = bench.scaled(500_000);
        Sql.execute(connection, "CREATE TABLE orders (id BIGINT PRIMARY KEY, user_id BIGINT NOT NULL, total BIGINT)");
        return new Work() {
            @Override
            public void prepare(int number) throws SQLException {
                Jdbc.load(bench.engine(), connection, "orders", rows, id -> List.of(id, id / 20, id % 500));
            }

            @Override
            public long run(int number) throws SQLException {
                return Jdbc.expect(rows, Jdbc.update(connection, "DELETE FROM orders WHERE total >= 0"));
            }
        };
    }

    private static List<Figure> tenfold(Bench bench, int size, Sized work) throws Exception {
        return bench.rounds()
                .contrast(List.of(
                        new Contender(size + " rows", work.of(size)),
                        new Contender(10 * size + " rows", work.of(10 * size))));
    }

    private static long firstAccounts(int count) {
        return LongStream.rangeClosed(1, count).map(Accounts::answer).sum();
    }

    private static Work startUp(Accounts accounts) {
        return Workloads.firstRow(FreshJvm.driverClassPath(), accounts.db().url(), Accounts.POINT_READ);
    }

    private static Accounts manyShards(Bench bench) throws Exception {
        return bench.shared(ManyShards.class, () -> {
                    Accounts accounts = Accounts.create(bench, bench.scaled(4096));
                    for (int i = 0; i < bench.scaled(2000); i++) {
                        Sql.execute(accounts.db().node(0), "CREATE TABLE other" + i + " (id INT)");
                    }
                    return new ManyShards(accounts);
                })
                .accounts();
    }
}

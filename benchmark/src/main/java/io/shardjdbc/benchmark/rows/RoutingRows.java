package io.shardjdbc.benchmark.rows;

import static io.shardjdbc.benchmark.harness.Contender.DRIVER;
import static io.shardjdbc.benchmark.harness.Contender.HAND_ROUTED;
import static io.shardjdbc.benchmark.harness.Contender.SHARDINGSPHERE;
import static io.shardjdbc.benchmark.rows.Accounts.SHARDS;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Sharding;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Everyday statements, routed by hand, by this driver and by ShardingSphere, on the same physical tables. */
public final class RoutingRows {
    static final int BATCH = 2048;

    private interface OnConnection {
        Work on(Connection connection) throws SQLException;
    }

    private final Bench bench;
    private final Accounts accounts;
    private final ShardingSphere rival;

    private RoutingRows(Bench bench) throws Exception {
        this.bench = bench;
        accounts = Accounts.of(bench);
        Fixture db = accounts.db();
        Sharding sharding = new Sharding(SHARDS, Map.of("accounts", "id", "entries", "id"), List.of());
        rival = new ShardingSphere(db, List.of(db.nodeUrl(0), db.nodeUrl(1)), Accounts.THREADS, sharding);
    }

    public static List<Row> all() {
        return List.of(
                new Row("point-read", "prepare, bind, read one row by key, close", "1.05x", b -> of(b).pointRead()),
                new Row(
                        "literal-read",
                        "the same with a new literal in the text each time",
                        "1.15x",
                        b -> of(b).literalRead()),
                new Row("update", "update one row, autocommit", "1.05x", b -> of(b).update()),
                new Row("batch", "batch of 2,048 inserts and a commit over both nodes", "1.10x", b -> of(b).batch()),
                new Row("top-10", "top 10 by an indexed column over all shards", "0.70x", b -> of(b).top()),
                new Row("scan", "read all rows", "0.90x", b -> of(b).scan()),
                new Row("start-up", "fresh JVM to first row", "3x", b -> of(b).startUp()),
                new Row("threads", "100 point reads on each of 16 threads", "", b -> of(b).threads()));
    }

    private static RoutingRows of(Bench bench) throws Exception {
        return bench.shared(RoutingRows.class, () -> new RoutingRows(bench));
    }

    private List<Figure> pointRead() throws Exception {
        return compare(
                bench.rounds().onSeparateCores(),
                Workloads.pointReadByHand(accounts, accounts.connectToNodes(bench)),
                connection -> Workloads.pointRead(accounts, connection));
    }

    private List<Figure> literalRead() throws Exception {
        List<String> starts = Accounts.perShard(Accounts.POINT_READ.replace("?", ""));
        List<Connection> nodes = accounts.connectToNodes(bench);
        return compare(
                bench.rounds().onSeparateCores(),
                number -> {
                    long id = accounts.key(number);
                    int shard = Accounts.shard(id);
                    return Jdbc.queryText(nodes.get(shard % 2), starts.get(shard) + id);
                },
                connection -> Workloads.literalRead(accounts, connection));
    }

    private List<Figure> update() throws Exception {
        List<String> perShard = Accounts.perShard(Accounts.VISIT);
        List<Connection> nodes = accounts.connectToNodes(bench);
        return compare(
                bench.rounds().onSeparateCores(),
                number -> {
                    long id = accounts.key(number);
                    int shard = Accounts.shard(id);
                    return Jdbc.update(nodes.get(shard % 2), perShard.get(shard), id);
                },
                connection -> Workloads.update(accounts, connection));
    }

    private List<Figure> batch() throws Exception {
        List<String> perShard = Accounts.perShard(Workloads.INSERT);
        List<Connection> nodes = accounts.connectToNodes(bench);
        for (Connection node : nodes) {
            node.setAutoCommit(false);
        }
        return compare(
                bench.rounds().onSeparateCores(),
                number -> {
                    long first = Workloads.reserveEntries(BATCH);
                    long inserted = 0;
                    for (int shard = 0; shard < SHARDS; shard++) {
                        inserted += Workloads.insert(
                                nodes.get(shard % 2), perShard.get(shard), first + shard, BATCH / SHARDS, SHARDS);
                    }
                    for (Connection node : nodes) {
                        node.commit();
                    }
                    return inserted;
                },
                connection -> Workloads.batch(connection, BATCH));
    }

    private List<Figure> top() throws Exception {
        return compare(bench.rounds(), Workloads.topTenByHand(accounts.connectToNodes(bench)), Workloads::topTen);
    }

    private List<Figure> scan() throws Exception {
        String sql = "SELECT balance, name FROM accounts";
        List<String> perShard = Accounts.perShard(sql);
        List<Connection> nodes = accounts.connectToNodes(bench);
        return compare(
                bench.rounds(),
                number -> {
                    long digest = 0;
                    for (int shard = 0; shard < SHARDS; shard++) {
                        digest += Jdbc.query(nodes.get(shard % 2), perShard.get(shard));
                    }
                    return digest;
                },
                connection -> number -> Jdbc.query(connection, sql));
    }

    private List<Figure> startUp() throws Exception {
        String sql = Accounts.POINT_READ;
        Work byHand = Workloads.firstRow(
                FreshJvm.plainClassPath(),
                accounts.db().nodeUrl(0),
                Accounts.perShard(sql).get(0));
        return bench.fewRounds()
                .compare(contenders(
                        byHand,
                        Workloads.firstRow(
                                FreshJvm.driverClassPath(), accounts.db().url(), sql),
                        Workloads.firstRow(ShardingSphere.classPath(), rival.url(), sql)));
    }

    private List<Figure> threads() throws Exception {
        List<Work> byHand = new ArrayList<>();
        List<Work> ours = new ArrayList<>();
        List<Work> theirs = new ArrayList<>();
        List<Connection> rivalConnections = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(Accounts.THREADS);
        try {
            for (int i = 0; i < Accounts.THREADS; i++) {
                rivalConnections.add(rival.connect());
                byHand.add(Workloads.pointReadByHand(accounts, accounts.connectToNodes(bench)));
                ours.add(Workloads.pointRead(accounts, bench.own(accounts.db().connect())));
                theirs.add(rival.work(Workloads.pointRead(accounts, rivalConnections.get(i))));
            }
            return bench.rounds()
                    .compare(contenders(
                            Workloads.together(threads, byHand),
                            Workloads.together(threads, ours),
                            Workloads.together(threads, theirs)));
        } finally {
            threads.shutdownNow();
            for (Connection connection : rivalConnections) {
                connection.close();
            }
        }
    }

    private List<Figure> compare(Rounds rounds, Work byHand, OnConnection work) throws Exception {
        try (Connection ours = accounts.db().connect();
                Connection theirs = rival.connect()) {
            return rounds.compare(contenders(byHand, work.on(ours), rival.work(work.on(theirs))));
        }
    }

    private static List<Contender> contenders(Work byHand, Work ours, Work theirs) {
        return List.of(
                new Contender(HAND_ROUTED, byHand), new Contender(DRIVER, ours), new Contender(SHARDINGSPHERE, theirs));
    }
}

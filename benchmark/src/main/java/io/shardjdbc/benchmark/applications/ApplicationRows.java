package io.shardjdbc.benchmark.applications;

import static io.shardjdbc.benchmark.harness.Contender.DRIVER;
import static io.shardjdbc.benchmark.harness.Contender.PLAIN;
import static io.shardjdbc.benchmark.harness.Contender.SHARDINGSPHERE;

import io.shardjdbc.benchmark.applications.TerminalGroup.Load;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.NodeRequests;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Sharding;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.benchmark.rows.ShardingSphere;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.TcpProxy;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Times an application on a plain database, through this driver and through ShardingSphere, and counts its requests. */
public final class ApplicationRows {
    private static final int NODES = 4;
    private static final int COUNTED_OPERATIONS = 400;
    private static final Rounds ROUNDS = new Rounds(Duration.ofSeconds(2), 20_000, Duration.ofMillis(30), 15, false);

    /** Before the warm-up of the rounds, for the two contenders that have much code to compile. */
    private static final Duration WARM_UP = Duration.ofSeconds(Integer.getInteger("warm-up", 6));

    private final Bench bench;
    private final Function<Bench, Application> application;
    private final Load load;

    private ApplicationRows(Bench bench, Function<Bench, Application> application, Load load) {
        this.bench = bench;
        this.application = application;
        this.load = load;
    }

    public static List<Row> all() {
        return List.of(
                row(
                        "generated-id",
                        "insert with a generated id and an index table, autocommit",
                        "2.5x",
                        bench -> new Articles(),
                        new Load(1, 1)),
                row("orders", "take an order, on 4 threads", "3x", OrderTaking::new, new Load(4, 100)),
                row(
                        "child-batch",
                        "batch of 128 rows under a two-column foreign key, just after its 100,000 parents were loaded",
                        "2x",
                        Shipments::new,
                        new Load(1, 10)),
                row(
                        "tpcc",
                        "TPC-C's mix, by warehouse, on 4 threads",
                        "1.2x",
                        Tpcc::new,
                        new Load(TpccData.WAREHOUSES, 100)),
                row("wiki", "a wiki's reads and edits on busy rows, on 4 threads", "4x", Wiki::new, new Load(4, 200)),
                ScaleOut.row());
    }

    private static Row row(String name, String work, String goal, Function<Bench, Application> application, Load load) {
        return new Row(name, work, goal, bench -> new ApplicationRows(bench, application, load).measure());
    }

    private List<Figure> measure() throws Exception {
        Application onPlain = application.apply(bench);
        Application onDriver = application.apply(bench);
        Application onRival = application.apply(bench);
        try (Fixture db = bench.nodes(NODES)
                        .plainBesideNodes()
                        .yaml(onDriver.sharding().yaml(""))
                        .create();
                Fixture rivalDb = rivalNodes(onRival.shardingForRival())) {
            Installation plain = Installation.of(onPlain, new Installer(bench.engine(), db.plain(), true));
            Installation ours = Installation.of(onDriver, new Installer(bench.engine(), db.sharded(), true));
            Installation theirs = Installation.of(onRival, new Installer(bench.engine(), rivalDb.sharded(), false));
            List<Figure> figures = time(db, plain, ours, rivalDb, theirs);
            figures.add(plainRequests(db, onPlain));
            figures.addAll(nodeRequests(db, onDriver));
            plain.check();
            ours.check();
            figures.add(Figure.single(
                    SHARDINGSPHERE + " breaks", theirs.brokenInvariants().size(), "invariants"));
            // Repeats, wrong answers and broken invariants are worth a word only where there are some.
            return figures.stream().filter(figure -> figure.median() > 0).toList();
        }
    }

    /**
     * This driver makes, fills and checks ShardingSphere's tables, without index tables. Nothing but a timeout ends a
     * deadlock across nodes there.
     */
    private Fixture rivalNodes(Sharding sharding) throws SQLException {
        return bench.nodes(NODES)
                .urlOptions(
                        bench.engine().isMySqlFamily()
                                ? "?sessionVariables=innodb_lock_wait_timeout=1"
                                : "?options=-c%20lock_timeout=1s")
                .yaml(sharding.yaml("unique: per-shard"))
                .create();
    }

    private List<Figure> time(Fixture db, Installation plain, Installation ours, Fixture rivalDb, Installation theirs)
            throws Exception {
        List<String> rivalUrls =
                IntStream.range(0, NODES).mapToObj(rivalDb::nodeUrl).toList();
        ShardingSphere rival =
                new ShardingSphere(rivalDb, rivalUrls, 16, theirs.application().shardingForRival());
        try (TerminalGroup onPlain = new TerminalGroup(plain.application(), load, db.plainDatabase()::connect);
                TerminalGroup onDriver = new TerminalGroup(ours.application(), load, db::connect);
                TerminalGroup onRival =
                        new TerminalGroup(theirs.application(), load, rival::connect).countingWrongAnswers()) {
            warmUp(onDriver);
            warmUp(rival.work(onRival));
            Rounds rounds = bench.isQuick() ? bench.rounds() : ROUNDS;
            List<Figure> figures = new ArrayList<>((load.threads() == 1 ? rounds.onSeparateCores() : rounds)
                    .contrast(List.of(
                            new Contender(PLAIN, plain.timed(onPlain)),
                            new Contender(DRIVER, ours.timed(onDriver)),
                            new Contender(SHARDINGSPHERE, theirs.timed(rival.work(onRival))))));
            figures.set(0, figures.get(0).dividedBy(load.burst()));
            figures.add(Figure.single(PLAIN + " repeats", 100 * onPlain.repeatsPerOperation(), "%"));
            figures.add(Figure.single(DRIVER + " repeats", 100 * onDriver.repeatsPerOperation(), "%"));
            figures.add(Figure.single(SHARDINGSPHERE + " repeats", 100 * onRival.repeatsPerOperation(), "%"));
            figures.add(Figure.single(SHARDINGSPHERE + " gives", (double) onRival.wrongAnswers(), "wrong answers"));
            return figures;
        }
    }

    private void warmUp(Work work) throws Exception {
        long end = System.nanoTime() + (bench.isQuick() ? 0 : WARM_UP.toNanos());
        for (int number = -1; System.nanoTime() - end < 0; number--) {
            work.run(number);
        }
    }

    private Figure plainRequests(Fixture db, Application onPlain) throws Exception {
        try (TcpProxy proxy = TcpProxy.to(bench.server().port())) {
            String url = new Server(bench.engine(), proxy.port())
                    .url(db.plainDatabase().name());
            try (TerminalGroup terminals = new TerminalGroup(
                    onPlain, load, () -> DriverManager.getConnection(url, Server.USER, Server.PASSWORD))) {
                double requests = NodeRequests.perOperation(List.of(proxy), terminals, countedBursts())[0];
                return Figure.single(PLAIN + " gets", requests / load.burst(), "requests");
            }
        }
    }

    private List<Figure> nodeRequests(Fixture db, Application onDriver) throws Exception {
        try (NodeRequests requests = new NodeRequests(db, NODES);
                TerminalGroup terminals = new TerminalGroup(onDriver, load, requests::connect)) {
            return requests.count(new Contender(DRIVER, terminals), countedBursts()).stream()
                    .map(figure -> figure.dividedBy(load.burst()))
                    .toList();
        }
    }

    private int countedBursts() {
        return Math.max(1, (bench.isQuick() ? 40 : COUNTED_OPERATIONS) / load.burst());
    }
}

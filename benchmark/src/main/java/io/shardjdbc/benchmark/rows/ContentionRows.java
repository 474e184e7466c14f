package io.shardjdbc.benchmark.rows;

import static io.shardjdbc.benchmark.harness.Contender.DRIVER;
import static io.shardjdbc.benchmark.rows.BackgroundTransfers.CREDIT;
import static io.shardjdbc.benchmark.rows.BackgroundTransfers.rollBackIfRetryable;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.benchmark.rows.BackgroundTransfers.LockOrder;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.LongStream;

/** What reading one state and finding deadlocks cost while other clients write. */
public final class ContentionRows {
    private static final String TABLES = "tables: {wallets: {key: id, rule: {type: mod, count: 16}}}";
    private static final String SUM = "SELECT SUM(balance) FROM wallets";
    private static final int WALLETS = 1000;
    private static final int WRITERS = 4;
    private static final int HOT_WALLETS = 20;
    private static final int HOT_WRITERS = 16;
    private static final int DEADLOCKS = 15;

    private final Bench bench;
    private final Fixture db;

    private ContentionRows(Bench bench) throws SQLException {
        this.bench = bench;
        db = bench.own(bench.nodes(2).plainBesideNodes().yaml(TABLES).create());
        db.both("CREATE TABLE wallets (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, balance BIGINT NOT NULL)");
        for (Connection connection : List.of(db.plain(), db.sharded())) {
            Jdbc.load(bench.engine(), connection, "wallets", WALLETS, id -> List.of(id, Accounts.name(id), 0));
        }
    }

    public static List<Row> all() {
        return List.of(
                new Row(
                        "busy-sum",
                        "SUM of 1,000 rows while 4 threads transfer among them",
                        "2x",
                        b -> of(b).busySum()),
                new Row(
                        "busy-snapshot",
                        "REPEATABLE READ transactions that read a row on each of two nodes, beside those transfers",
                        "under 1%",
                        b -> of(b).busySnapshot()),
                new Row(
                        "hot-rows",
                        "commits while 16 threads transfer among 20 rows in random order",
                        "0.033x or more",
                        b -> of(b).hotRows()),
                new Row(
                        "deadlock",
                        "from a deadlock across nodes to its victim's error",
                        "300 ms",
                        b -> of(b).deadlock()));
    }

    private static ContentionRows of(Bench bench) throws Exception {
        return bench.shared(ContentionRows.class, () -> new ContentionRows(bench));
    }

    private List<Figure> busySum() throws Exception {
        String perNodeUrl = Fixture.url(db.writeConfig("per-node.yaml", "snapshot: per-node\n" + TABLES));
        try (Connection perNode = DriverManager.getConnection(perNodeUrl);
                Connection atomic = db.connect()) {
            // Before the writers start, so that the longest time is not that of loading classes.
            Sql.number(perNode, SUM);
            Sql.number(atomic, SUM);
            LongAccumulator longestPerNode = new LongAccumulator(Math::max, 0);
            LongAccumulator longest = new LongAccumulator(Math::max, 0);
            List<Contender> contenders = List.of(
                    new Contender("snapshot: per-node", timed(longestPerNode, number -> Sql.number(perNode, SUM))),
                    new Contender(DRIVER, timed(longest, number -> Jdbc.expect(0, Sql.number(atomic, SUM)))));
            List<Figure> figures = new ArrayList<>();
            Figure transfers =
                    besideTransfers(() -> figures.addAll(bench.briefRounds().contrast(contenders)));
            figures.add(Figure.single("longest", longest.get() / 1e6, "ms"));
            figures.add(Figure.single("longest per-node", longestPerNode.get() / 1e6, "ms"));
            figures.add(transfers);
            return figures;
        }
    }

    private static Work timed(LongAccumulator longest, Work work) {
        return number -> {
            long started = System.nanoTime();
            long answer = work.run(number);
            longest.accumulate(System.nanoTime() - started);
            return answer;
        };
    }

    /** A plain database never fails a transaction that only reads, so every 40001 is an extra one. */
    private List<Figure> busySnapshot() throws Exception {
        try (Connection reader = db.connect()) {
            reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);
            List<Figure> figures = new ArrayList<>();
            Figure transfers = besideTransfers(() -> {
                long end = System.nanoTime() + length(Duration.ofSeconds(6)).toNanos();
                int tried = 0;
                int failed = 0;
                do {
                    failed += readsTwoNodes(reader, Jdbc.key(tried++, WALLETS - 1)) ? 0 : 1;
                } while (System.nanoTime() - end < 0);
                return figures.addAll(List.of(
                        Figure.single("of", tried, "transactions"),
                        Figure.single("40001 in", 100.0 * failed / tried, "%")));
            });
            figures.add(transfers);
            return figures;
        }
    }

    private static boolean readsTwoNodes(Connection reader, long id) throws SQLException {
        try {
            for (long each : List.of(id, id + 1)) {
                Jdbc.query(reader, "SELECT balance, name FROM wallets WHERE id = ?", each);
            }
            reader.commit();
            return true;
        } catch (SQLException e) {
            rollBackIfRetryable(reader, e);
            return false;
        }
    }

    /** Returns the writers' rate, which shows whether the work has stopped them. */
    private Figure besideTransfers(Callable<?> work) throws Exception {
        try (BackgroundTransfers transfers = new BackgroundTransfers(db::connect, WRITERS, WALLETS, LockOrder.BY_ID)) {
            return Figure.single("transfers", transfers.rateDuring(work), "a second");
        }
    }

    private List<Figure> hotRows() throws Exception {
        double plain = hotCommits(db.plainDatabase()::connect);
        double sharded = hotCommits(db::connect);
        return List.of(
                Figure.single("plain database", plain, "a second"),
                Figure.single(DRIVER, sharded / plain, Figure.RATIO),
                Figure.single("that is", sharded, "a second"));
    }

    private double hotCommits(Callable<Connection> connect) throws Exception {
        try (BackgroundTransfers transfers =
                new BackgroundTransfers(connect, HOT_WRITERS, HOT_WALLETS, LockOrder.RANDOM)) {
            return transfers.rateDuring(() -> {
                Thread.sleep(length(Duration.ofSeconds(6)).toMillis());
                return null;
            });
        }
    }

    private List<Figure> deadlock() throws Exception {
        double[] millis = new double[bench.isQuick() ? 1 : DEADLOCKS];
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Connection first = db.connect();
                Connection second = db.connect()) {
            first.setAutoCommit(false);
            second.setAutoCommit(false);
            for (int round = 0; round < millis.length; round++) {
                long held = 1L + round % 2;
                long other = 3 - held;
                Jdbc.update(first, CREDIT, 0, held);
                Jdbc.update(second, CREDIT, 0, other);
                Future<OptionalLong> waiter = threads.submit(() -> failureTime(first, other));
                // The cycle closes at another point of the first one's wait each time.
                Thread.sleep(20L * round);
                long closed = System.nanoTime();
                long[] victims = LongStream.concat(failureTime(second, held).stream(), waiter.get().stream())
                        .toArray();
                Jdbc.expect(1, victims.length);
                millis[round] = (victims[0] - closed) / 1e6;
            }
        } finally {
            threads.shutdownNow();
        }
        return List.of(
                Figure.of(DRIVER, millis, "ms"),
                Figure.single("longest", Arrays.stream(millis).max().orElseThrow(), "ms"));
    }

    /** Asks for a wallet and ends the transaction. Empty if it got the wallet. */
    private static OptionalLong failureTime(Connection connection, long wallet) throws SQLException {
        try {
            Jdbc.update(connection, CREDIT, 0, wallet);
            connection.commit();
            return OptionalLong.empty();
        } catch (SQLException e) {
            long failed = System.nanoTime();
            rollBackIfRetryable(connection, e);
            return OptionalLong.of(failed);
        }
    }

    private Duration length(Duration full) {
        return bench.isQuick() ? full.dividedBy(10) : full;
    }
}

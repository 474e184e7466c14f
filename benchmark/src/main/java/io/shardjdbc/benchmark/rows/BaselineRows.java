package io.shardjdbc.benchmark.rows;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.IsolatedDriver;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import java.io.File;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Another build of the driver and this one, in turns. Each has its own class loader and its own copy of the database's
 * driver, so that neither runs code that the JVM has compiled for other work. Each fills its own nodes with the same
 * rows, since an older build refuses nodes that a newer one has marked.
 */
public final class BaselineRows {
    private interface OnAccounts {
        Work on(Accounts accounts, Connection connection) throws SQLException;
    }

    private record LoadedBuild(IsolatedDriver driver, Accounts accounts) {
        Connection connect() throws Exception {
            return driver.connect(accounts.db().url());
        }
    }

    private final Bench bench;
    private final LoadedBuild baseline;
    private final LoadedBuild current;

    private BaselineRows(Bench bench, String jars) throws Exception {
        this.bench = bench;
        baseline = load(jars + File.pathSeparator + FreshJvm.librariesClassPath());
        current = load(System.getProperty("java.class.path"));
    }

    /** {@code jars} is the class path of the other build's driver and rules. */
    public static List<Row> all(String jars) {
        return List.of(
                new Row(
                        "point-read",
                        "prepare, bind, read one row by key, close",
                        "",
                        b -> of(b, jars).precisely(Workloads::pointRead)),
                new Row(
                        "literal-read",
                        "the same with a new literal each time",
                        "",
                        b -> of(b, jars).precisely(Workloads::literalRead)),
                new Row(
                        "batch",
                        "batch of 2,048 inserts and a commit",
                        "",
                        b -> of(b, jars)
                                .precisely((accounts, connection) -> Workloads.batch(connection, RoutingRows.BATCH))),
                new Row(
                        "one-node-read",
                        "point-read in fewer rounds",
                        "1x",
                        b -> of(b, jars).briefly(Workloads::pointRead)),
                new Row(
                        "update",
                        "update one row, autocommit",
                        "1x",
                        b -> of(b, jars).briefly(Workloads::update)),
                new Row(
                        "one-node-commit",
                        "two updates on one node and a commit",
                        "1x",
                        b -> of(b, jars)
                                .briefly((accounts, connection) -> Workloads.twoUpdates(accounts, connection, 2))),
                new Row(
                        "top-10",
                        "top 10 by an indexed column over all shards",
                        "0.70x",
                        b -> of(b, jars).top()));
    }

    private static BaselineRows of(Bench bench, String jars) throws Exception {
        return bench.shared(BaselineRows.class, () -> new BaselineRows(bench, jars));
    }

    private LoadedBuild load(String classPath) throws Exception {
        Accounts accounts = Accounts.onEmptyNodes(bench, Accounts.SHARDS);
        String name = ShardDriver.class.getName();
        IsolatedDriver driver = new IsolatedDriver(classPath, name);
        driver.load(DriverManager.getDriver(accounts.db().nodeUrl(0)).getClass().getName());
        bench.own(() -> driver.load(name)
                .getMethod("shutdown", String.class)
                .invoke(null, accounts.db().url()));
        LoadedBuild build = new LoadedBuild(driver, accounts);
        try (Connection connection = build.connect()) {
            accounts.fill(bench, connection);
        }
        return build;
    }

    private List<Figure> precisely(OnAccounts work) throws Exception {
        return compare(bench.manyRounds().onSeparateCores(), List.of(), work);
    }

    private List<Figure> briefly(OnAccounts work) throws Exception {
        return compare(bench.briefRounds().onSeparateCores(), List.of(), work);
    }

    private List<Figure> top() throws Exception {
        Work byHand = Workloads.topTenByHand(current.accounts().connectToNodes(bench));
        return compare(
                bench.briefRounds(),
                List.of(new Contender(Contender.HAND_ROUTED, byHand)),
                (accounts, connection) -> Workloads.topTen(connection));
    }

    private List<Figure> compare(Rounds rounds, List<Contender> references, OnAccounts work) throws Exception {
        try (Connection theirs = baseline.connect();
                Connection ours = current.connect()) {
            List<Contender> contenders = new ArrayList<>(references);
            contenders.add(new Contender("baseline", work.on(baseline.accounts(), theirs)));
            contenders.add(new Contender("this build", work.on(current.accounts(), ours)));
            return rounds.compare(contenders);
        }
    }
}

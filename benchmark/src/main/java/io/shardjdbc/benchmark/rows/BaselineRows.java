package io.shardjdbc.benchmark.rows;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.IsolatedDriver;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.rows.RoutingRows.OnConnection;
import java.io.File;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;

/**
 * Another build of the driver and this one, in turns on the same tables. Each has its own class loader and its own copy
 * of the database's driver, so that neither runs code that the JVM has compiled for other work.
 */
public final class BaselineRows {
    private final Bench bench;
    private final Accounts accounts;
    private final IsolatedDriver baseline;
    private final IsolatedDriver current;

    private BaselineRows(Bench bench, String jars) throws Exception {
        this.bench = bench;
        accounts = Accounts.of(bench);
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
                        b -> of(b, jars).pointRead()),
                new Row(
                        "literal-read",
                        "the same with a new literal each time",
                        "",
                        b -> of(b, jars).literalRead()),
                new Row(
                        "batch",
                        "batch of 2,048 inserts and a commit",
                        "",
                        b -> of(b, jars).batch()));
    }

    private static BaselineRows of(Bench bench, String jars) throws Exception {
        return bench.shared(BaselineRows.class, () -> new BaselineRows(bench, jars));
    }

    private IsolatedDriver load(String classPath) throws Exception {
        String name = ShardDriver.class.getName();
        IsolatedDriver build = new IsolatedDriver(classPath, name);
        build.load(DriverManager.getDriver(accounts.db().nodeUrl(0)).getClass().getName());
        bench.own(() -> build.load(name)
                .getMethod("shutdown", String.class)
                .invoke(null, accounts.db().url()));
        return build;
    }

    private List<Figure> pointRead() throws Exception {
        return compare(connection -> Workloads.pointRead(accounts, connection));
    }

    private List<Figure> literalRead() throws Exception {
        return compare(connection -> Workloads.literalRead(accounts, connection));
    }

    private List<Figure> batch() throws Exception {
        return compare(connection -> Workloads.batch(connection, RoutingRows.BATCH));
    }

    private List<Figure> compare(OnConnection work) throws Exception {
        try (Connection theirs = baseline.connect(accounts.db().url());
                Connection ours = current.connect(accounts.db().url())) {
            return bench.manyRounds()
                    .onSeparateCores()
                    .compare(List.of(
                            new Contender("baseline", work.on(theirs)), new Contender("this build", work.on(ours))));
        }
    }
}

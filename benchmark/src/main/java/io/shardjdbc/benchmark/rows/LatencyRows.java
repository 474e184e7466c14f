package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Whether nodes are asked at once: time in round trips, with a millisecond of delay in front of each of 8 nodes. */
public final class LatencyRows {
    private static final int NODES = 8;

    private final Bench bench;
    private final Fixture db;
    private final Contender roundTrip;

    private LatencyRows(Bench bench) throws SQLException {
        this.bench = bench;
        db = bench.own(bench.nodes(NODES)
                .proxied()
                .yaml("tables: {t: {key: id, rule: {type: mod, count: " + NODES + "}}}")
                .create());
        Sql.execute(db.sharded(), "CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(9), visits BIGINT)");
        Jdbc.load(bench.engine(), db.sharded(), "t", NODES, id -> List.of(id, "a", 0));
        for (int node = 0; node < NODES; node++) {
            db.proxy(node).delay(Duration.ofMillis(1));
        }
        Connection one = bench.own(DriverManager.getConnection(db.nodeUrl(0), Server.USER, Server.PASSWORD));
        roundTrip = new Contender("one round trip", number -> Jdbc.query(one, "SELECT id, name FROM t_0"));
    }

    public static List<Row> all() {
        return List.of(
                new Row("distant-read", "a read over 8 nodes, each 1 ms away", "1x", b -> of(b).read()),
                new Row("distant-commit", "a commit over the same 8 nodes", "4x", b -> of(b).commit()));
    }

    private static LatencyRows of(Bench bench) throws Exception {
        return bench.shared(LatencyRows.class, () -> new LatencyRows(bench));
    }

    private List<Figure> read() throws Exception {
        Connection sharded = db.sharded();
        long answer = Jdbc.query(sharded, "SELECT id, name FROM t ORDER BY id");
        return inRoundTrips(number -> Jdbc.expect(answer, Jdbc.query(sharded, "SELECT id, name FROM t")));
    }

    private List<Figure> commit() throws Exception {
        try (Connection sharded = db.connect()) {
            sharded.setAutoCommit(false);
            return inRoundTrips(new Work() {
                @Override
                public void prepare(int number) throws SQLException {
                    Jdbc.expect(NODES, Jdbc.update(sharded, "UPDATE t SET visits = visits + 1"));
                }

                @Override
                public long run(int number) throws SQLException {
                    sharded.commit();
                    return 0;
                }
            });
        }
    }

    private List<Figure> inRoundTrips(Work work) throws Exception {
        return bench.rounds().contrast(List.of(roundTrip, new Contender(Contender.DRIVER, work)));
    }
}

package io.shardjdbc.benchmark.tpch;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.NodeRequests;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.benchmark.rows.ShardingSphere;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** TPC-H's queries on four nodes, beside a plain database on the same server. Every answer is compared with that one's. */
public final class TpchRows {
    private static final Rounds ROUNDS = new Rounds(Duration.ofMillis(300), 0, Duration.ofMillis(100), 3, false);

    private final Fixture db;
    private final List<TpchQuery> queries;
    private final List<Figure> ratios = new ArrayList<>();
    private final List<Figure> rivalRatios = new ArrayList<>();
    private double plainMillis;
    private int rivalFailures;
    private int rivalMistakes;

    private TpchRows(Fixture db, List<TpchQuery> queries) {
        this.db = db;
        this.queries = queries;
    }

    public static List<Row> all() {
        return List.of(new Row(
                "tpch",
                "TPC-H at scale 0.1, each table sharded by its primary key on four nodes",
                "mean 1.5x, worst 10x",
                TpchRows::measure));
    }

    private static List<Figure> measure(Bench bench) throws Exception {
        try (Fixture db = bench.nodes(TpchData.NODES)
                .plainBesideNodes()
                .yaml(TpchData.sharding().yaml(""))
                .create()) {
            // Below 0.01 the generator repeats keys.
            TpchData.load(bench.engine(), bench.isQuick() ? 0.01 : 0.1, List.of(db.plain(), db.sharded()));
            TpchRows row = new TpchRows(db, TpchQuery.all());
            row.time(bench.isQuick() ? bench.fewRounds() : ROUNDS);
            List<Figure> figures = row.summary();
            figures.addAll(row.requests());
            return figures;
        }
    }

    private void time(Rounds rounds) throws Exception {
        ShardingSphere rival = new ShardingSphere(
                db,
                IntStream.range(0, TpchData.NODES).mapToObj(db::nodeUrl).toList(),
                TpchData.NODES,
                TpchData.sharding());
        try (Connection other = rival.connect()) {
            for (TpchQuery query : queries) {
                db.both(query.setUp().toArray(String[]::new));
                Work plain = work(db.plain(), query.sql());
                List<Contender> contenders = new ArrayList<>(List.of(
                        new Contender("plain", plain), new Contender(query.name(), work(db.sharded(), query.sql()))));
                Work rivals = rival.work(work(other, query.forShardingSphere(db.engine())));
                if (isRight(rivals, plain.run(0))) {
                    contenders.add(new Contender(Contender.SHARDINGSPHERE + " on " + query.name(), rivals));
                }
                List<Figure> figures = rounds.compare(contenders);
                plainMillis += figures.get(0).median() / (figures.get(0).unit().equals("ms") ? 1 : 1000);
                ratios.add(figures.get(1));
                rivalRatios.addAll(figures.subList(2, figures.size()));
            }
        }
    }

    private boolean isRight(Work rival, long answer) throws Exception {
        try {
            boolean right = rival.run(0) == answer;
            rivalMistakes += right ? 0 : 1;
            return right;
        } catch (SQLException | RuntimeException refused) {
            rivalFailures++;
            return false;
        }
    }

    private static Work work(Connection connection, String sql) {
        return number -> Sql.rows(connection, sql).hashCode();
    }

    private List<Figure> summary() {
        double logMean = ratios.stream()
                .mapToDouble(ratio -> Math.log(ratio.median()))
                .average()
                .orElseThrow();
        List<Figure> figures = new ArrayList<>(List.of(
                Figure.single("plain, all queries", plainMillis, "ms"),
                Figure.single("geometric mean", Math.exp(logMean), Figure.RATIO),
                Figure.single(
                        "worst",
                        ratios.stream().mapToDouble(Figure::median).max().orElseThrow(),
                        Figure.RATIO)));
        figures.addAll(ratios);
        figures.add(Figure.single(Contender.SHARDINGSPHERE + " cannot run", rivalFailures, "queries"));
        figures.add(Figure.single(Contender.SHARDINGSPHERE + " answers differently", rivalMistakes, "queries"));
        figures.addAll(rivalRatios);
        return figures;
    }

    private List<Figure> requests() throws Exception {
        try (NodeRequests requests = new NodeRequests(db, TpchData.NODES);
                Connection counted = requests.connect()) {
            Work all = number -> {
                for (TpchQuery query : queries) {
                    Sql.rows(counted, query.sql());
                }
                return 0;
            };
            return requests.count(new Contender("all queries", all), 1);
        }
    }
}

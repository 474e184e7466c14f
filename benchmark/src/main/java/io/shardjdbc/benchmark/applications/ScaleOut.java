package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.applications.TerminalGroup.Load;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.NodeRequests;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.testkit.Fixture;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Counts how the requests of inserts with a generated id spread as nodes are added. Nothing is timed. */
final class ScaleOut {
    private static final List<Integer> NODE_COUNTS = List.of(2, 4, 8, 16);
    private static final int THREADS = 16;

    private ScaleOut() {}

    static Row row() {
        return new Row(
                "scale-out",
                "the busiest node's requests for an insert with a generated id, on 16 threads",
                "falls; 1.3x an even share on 4 nodes",
                ScaleOut::measure);
    }

    private static List<Figure> measure(Bench bench) throws Exception {
        Load load = new Load(THREADS, bench.isQuick() ? 400 : 3_000);
        List<Figure> figures = new ArrayList<>();
        for (int nodes : NODE_COUNTS) {
            DoubleSummaryStatistics requests = requests(bench, nodes, load);
            figures.add(Figure.single("of " + nodes + " nodes the busiest", requests.getMax(), "requests"));
            figures.add(Figure.single("all", requests.getSum(), "requests"));
            figures.add(Figure.single("over an even share", requests.getMax() / requests.getAverage(), Figure.RATIO));
        }
        return figures;
    }

    private static DoubleSummaryStatistics requests(Bench bench, int nodes, Load load) throws Exception {
        Application articles = new Articles();
        try (Fixture db = bench.nodes(nodes).yaml(articles.sharding().yaml("")).create()) {
            Installation installation = Installation.of(articles, new Installer(bench.engine(), db.sharded(), true));
            List<Figure> perNode;
            try (NodeRequests requests = new NodeRequests(db, nodes);
                    TerminalGroup terminals = new TerminalGroup(articles, load, requests::connect)) {
                perNode = requests.count(new Contender(Contender.DRIVER, terminals), 1);
            }
            installation.check();
            return perNode.stream()
                    .mapToDouble(figure -> figure.median() / load.burst())
                    .summaryStatistics();
        }
    }
}

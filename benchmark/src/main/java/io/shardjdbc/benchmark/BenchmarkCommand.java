package io.shardjdbc.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.benchmark.applications.ApplicationRows;
import io.shardjdbc.benchmark.cache.CacheRows;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.overhead.OverheadRows;
import io.shardjdbc.benchmark.rows.BaselineRows;
import io.shardjdbc.benchmark.rows.ContentionRows;
import io.shardjdbc.benchmark.rows.GrowthRows;
import io.shardjdbc.benchmark.rows.ImportRows;
import io.shardjdbc.benchmark.rows.JoinRows;
import io.shardjdbc.benchmark.rows.LatencyRows;
import io.shardjdbc.benchmark.rows.MemoryRows;
import io.shardjdbc.benchmark.rows.ReshardRows;
import io.shardjdbc.benchmark.rows.RoutingRows;
import io.shardjdbc.benchmark.rows.TransactionRows;
import io.shardjdbc.benchmark.server.ServerRows;
import io.shardjdbc.benchmark.tpch.TpchRows;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.testkit.Engine;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures the chosen rows, prints them as Markdown tables, and draws the chart. */
@Command(name = "benchmark/run", mixinStandardHelpOptions = true)
public final class BenchmarkCommand extends BaseCommand {
    private static final List<Row> ON_SERVERS = Stream.of(
                    RoutingRows.all(),
                    TransactionRows.all(),
                    ContentionRows.all(),
                    JoinRows.all(),
                    ApplicationRows.all(),
                    TpchRows.all(),
                    GrowthRows.all(),
                    LatencyRows.all(),
                    MemoryRows.all(),
                    CacheRows.all(),
                    ImportRows.all(),
                    ReshardRows.all(),
                    ServerRows.all())
            .flatMap(List::stream)
            .toList();

    /** Names that stand for several rows. Those of concurrency show what the guarantees beside other clients cost. */
    private static final Map<String, List<String>> GROUPS = Map.of(
            "concurrency",
            List.of(
                    "one-node-read",
                    "update",
                    "one-node-commit",
                    "top-10",
                    "busy-sum",
                    "busy-snapshot",
                    "hot-rows",
                    "deadlock"),
            "applications",
            ApplicationRows.all().stream().map(Row::name).toList(),
            ServerRows.GROUP,
            ServerRows.all().stream().map(Row::name).toList());

    @Parameters(
            paramLabel = "ROW",
            description = "The rows to measure, or the group applications, concurrency or server; without any, all.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--on", split = ",", paramLabel = "DATABASE", description = "mariadb or postgresql; default: both.")
    private List<Engine> engines = List.of(Engine.MARIADB, Engine.POSTGRESQL);

    @Option(names = "--list", description = "Name the rows.")
    private boolean list;

    @Option(names = "--quick", description = "Only show that the rows run, on a hundredth of the data.")
    private boolean quick;

    @Option(names = "--chart", paramLabel = "FILE", description = "Default: ${DEFAULT-VALUE}.")
    private Path chart = Path.of("benchmark/target/chart.svg");

    @Option(
            names = "--baseline",
            paramLabel = "JARS",
            description = "Compare with another build instead: its driver's and rules' jars, as a class path.")
    private String baseline = "";

    private final List<Result> results = new ArrayList<>();
    private boolean failed;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new BenchmarkCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .execute(arguments));
    }

    @Override
    public Integer call() throws SQLException, IOException {
        List<Row> onServers = baseline.isEmpty()
                ? ON_SERVERS
                : Stream.concat(BaselineRows.all(baseline).stream(), ContentionRows.all().stream())
                        .toList();
        List<Row> serverless = baseline.isEmpty() ? OverheadRows.all() : List.of();
        List<Row> all = Stream.concat(onServers.stream(), serverless.stream()).toList();
        if (list) {
            all.forEach(row -> out().printf("%-22s %s%n", row.name(), row.work()));
            return ExitCode.OK;
        }
        for (String name : names) {
            if (!GROUPS.containsKey(name)
                    && all.stream().noneMatch(row -> row.name().equals(name))) {
                throw wrongUsage("There is no row " + name + "; --list names them.");
            }
        }
        out().printf(
                        "Java %s on %s, %d cores.%s%n",
                        System.getProperty("java.version"),
                        System.getProperty("os.arch"),
                        Runtime.getRuntime().availableProcessors(),
                        quick ? " A quick run: the figures mean nothing." : "");
        for (Engine engine : engines) {
            measure(engine.name(), engine, onServers);
        }
        measure("Without a server", Engine.H2, serverless);
        if (baseline.isEmpty()) {
            Files.writeString(chart, Chart.svg(results));
        }
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private void measure(String heading, Engine engine, List<Row> rows) throws SQLException {
        List<Row> chosen = rows.stream()
                .filter(row -> names.isEmpty()
                        || names.contains(row.name())
                        || names.stream()
                                .anyMatch(name ->
                                        GROUPS.getOrDefault(name, List.of()).contains(row.name())))
                .filter(row -> engine.isMySqlFamily() || !row.name().startsWith(ServerRows.GROUP))
                .toList();
        if (chosen.isEmpty()) {
            return;
        }
        out().printf("%n### %s%n%n%s%n", heading, Result.MARKDOWN_HEADER);
        try (Bench bench = new Bench(engine, quick)) {
            for (Row row : chosen) {
                try {
                    Result result = new Result(engine, row, row.measurement().take(bench));
                    results.add(result);
                    out().println(result.markdown());
                } catch (Exception e) {
                    // The other rows are still worth having.
                    failed = true;
                    out().printf("| `%s` | %s | failed | | |%n", row.name(), row.work());
                    e.printStackTrace(err());
                    err().flush();
                }
            }
        }
    }
}

package io.shardjdbc.benchmark.overhead;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Row;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link PointRead}, and takes the idle node's cost from the driver's. A shared lock would show on two threads. */
public final class OverheadRows {
    private OverheadRows() {}

    public static List<Row> all() {
        return List.of(new Row(
                "overhead",
                "the driver's own share of a prepared point read",
                "1,000 ns, 500 B",
                OverheadRows::measure));
    }

    private static List<Figure> measure(Bench bench) throws RunnerException {
        RunResult node = run(bench, "node", 1);
        RunResult driver = run(bench, "driver", 1);
        return List.of(
                Figure.single("one thread", nanos(driver) - nanos(node), "ns"),
                Figure.single("two threads", nanos(run(bench, "driver", 2)) - nanos(node), "ns"),
                Figure.single("allocated", bytes(driver) - bytes(node), "B"));
    }

    private static RunResult run(Bench bench, String method, int threads) throws RunnerException {
        TimeValue iteration = TimeValue.milliseconds(bench.scaled(1000));
        return new Runner(new OptionsBuilder()
                        .include(PointRead.class.getName() + "." + method)
                        .mode(Mode.AverageTime)
                        .timeUnit(TimeUnit.NANOSECONDS)
                        .threads(threads)
                        .forks(1)
                        .warmupIterations(5)
                        .warmupTime(iteration)
                        .measurementIterations(5)
                        .measurementTime(iteration)
                        .addProfiler(GCProfiler.class)
                        .shouldFailOnError(true)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .runSingle();
    }

    private static double nanos(RunResult result) {
        return result.getPrimaryResult().getScore();
    }

    private static double bytes(RunResult result) {
        return Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }
}

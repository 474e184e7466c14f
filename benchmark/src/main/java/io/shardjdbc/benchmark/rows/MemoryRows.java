package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.rows.SmallHeap.Job;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.util.List;

/** Jobs that would not fit if memory grew with them, each in a JVM with a heap of 128 MB. */
public final class MemoryRows {
    private record Events(Fixture db, int rows) {}

    private MemoryRows() {}

    public static List<Row> all() {
        return List.of(
                new Row("stream-heap", "5 million rows read in order", "flat", b -> onEvents(b, Job.STREAM)),
                new Row(
                        "deep-page-heap",
                        "the last page of those rows, by OFFSET",
                        "flat",
                        b -> onEvents(b, Job.DEEP_PAGE)),
                new Row(
                        "by-text-heap",
                        "COUNT(DISTINCT), a top 10 of groups and a sort, by the text of 1.2 million of those rows",
                        "flat",
                        b -> run(events(b).db(), Job.BY_TEXT, b.scaled(1_200_000))),
                new Row(
                        "texts-heap",
                        "a million different SQL texts",
                        "flat",
                        b -> run(Accounts.of(b).db(), Job.TEXTS, b.scaled(1_000_000))));
    }

    private static List<Figure> onEvents(Bench bench, Job job) throws Exception {
        Events events = events(bench);
        return run(events.db(), job, events.rows());
    }

    private static Events events(Bench bench) throws Exception {
        return bench.shared(Events.class, () -> {
            Fixture db = bench.own(bench.nodes(2)
                    .yaml("tables: {events: {key: id, rule: {type: mod, count: 16}}}")
                    .create());
            int rows = bench.scaled(5_000_000);
            Sql.execute(db.sharded(), "CREATE TABLE events (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL)");
            Jdbc.load(bench.engine(), db.sharded(), "events", rows, id -> List.of(id, "event " + id));
            return new Events(db, rows);
        });
    }

    private static List<Figure> run(Fixture db, Job job, int size) throws IOException {
        long started = System.nanoTime();
        List<Double> megabytes = FreshJvm.run(
                        FreshJvm.driverClassPath(),
                        List.of("-Xmx128m"),
                        SmallHeap.class,
                        db.url(),
                        job.name(),
                        String.valueOf(size))
                .lines()
                .map(bytes -> Long.parseLong(bytes) / 1e6)
                .toList();
        return List.of(
                Figure.single("whole process", (System.nanoTime() - started) / 1e9, "s"),
                Figure.single("live heap after a tenth", megabytes.get(0), "MB"),
                Figure.single("at the end", megabytes.get(1), "MB"));
    }
}

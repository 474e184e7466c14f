package io.shardjdbc.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.history.HistoryRun.RunLength;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;

/** One quick run; or, for {@code history.minutes}, one longer run after another, on new nodes and with the next seed. */
class HistoryTest {
    /** The default adds the key and reshards while another process is cut off from the default node. */
    private static final long SEED = Long.getLong("history.seed", 12568);

    private static final int MINUTES = Integer.getInteger("history.minutes", 0);
    private static final RunLength QUICK = new RunLength(5, 3, Duration.ofMillis(150), Duration.ofSeconds(1), true);
    private static final RunLength THOROUGH =
            new RunLength(12, 15, Duration.ofMillis(800), Duration.ofSeconds(12), false);

    private static final Map<Engine, Future<HistoryReport>> QUICK_RUNS = new EnumMap<>(Engine.class);

    /** A run spends much of its time waiting for the driver's timers, so those of all databases overlap. */
    @BeforeAll
    static void startQuickRuns() {
        if (MINUTES == 0) {
            ExecutorService threads = Executors.newCachedThreadPool();
            Engine.tested(Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL)
                    .forEach(engine -> QUICK_RUNS.put(engine, threads.submit(() -> run(engine, SEED))));
            threads.shutdown();
        }
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void processesSeeOneDatabaseThroughFaultsAndChanges(Engine engine) throws Exception {
        Instant end = Instant.now().plus(Duration.ofMinutes(MINUTES));
        List<String> failures = new ArrayList<>();
        long seed = SEED;
        do {
            HistoryReport report = MINUTES == 0 ? QUICK_RUNS.get(engine).get() : run(engine, seed);
            String summary = "%s, seed %d: %s".formatted(engine, seed, report.summary());
            System.out.println(summary);
            if (!report.anomalies().isEmpty()) {
                Path file =
                        Files.createDirectories(Path.of("target", "history")).resolve(engine + "-" + seed + ".txt");
                Files.write(file, report.inFull());
                failures.add("%s, in %s\n%s"
                        .formatted(summary, file.toAbsolutePath(), String.join("\n", report.examples())));
            }
            seed++;
        } while (Instant.now().isBefore(end));
        assertThat(failures).isEmpty();
    }

    private static HistoryReport run(Engine engine, long seed) throws SQLException {
        try (Fixture db = Fixture.builder(engine).nodes(BankLayout.NODES).create();
                HistoryRun run = new HistoryRun(db, seed, MINUTES == 0 ? QUICK : THOROUGH)) {
            return run.run();
        }
    }
}

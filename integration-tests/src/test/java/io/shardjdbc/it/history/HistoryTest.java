package io.shardjdbc.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.history.HistoryRun.RunLength;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One quick run; or, for {@code history.minutes}, one longer run after another, on new nodes and with the next seed. */
class HistoryTest {
    /** The default adds the key and reshards while another process is cut off from the default node. */
    private static final long SEED = Long.getLong("history.seed", 12568);

    private static final int MINUTES = Integer.getInteger("history.minutes", 0);
    private static final RunLength QUICK = new RunLength(5, 5, Duration.ofMillis(200), Duration.ofSeconds(2));
    private static final RunLength THOROUGH = new RunLength(12, 15, Duration.ofMillis(800), Duration.ofSeconds(12));

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void processesSeeOneDatabaseThroughFaultsAndChanges(Engine engine) throws SQLException, IOException {
        Instant end = Instant.now().plus(Duration.ofMinutes(MINUTES));
        List<String> failures = new ArrayList<>();
        long seed = SEED;
        do {
            HistoryReport report = run(engine, seed);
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

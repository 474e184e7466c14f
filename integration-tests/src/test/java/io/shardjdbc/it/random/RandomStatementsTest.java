package io.shardjdbc.it.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.differential.Verdict;
import io.shardjdbc.it.differential.Verdict.Kind;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Random statements on random schemas, compared with a plain database. {@code ./test random} runs more of them. */
class RandomStatementsTest {
    private static final int STATEMENTS = Integer.getInteger("random.statements", 300);
    private static final long SEED = Long.getLong("random.seed", 1);

    /** Setting up a schema costs as much as a few hundred statements, so a long run stays longer on each. */
    private static final int STATEMENTS_PER_SCHEMA = Math.max(150, STATEMENTS / 125);

    @OnEngines
    void noneIsAnsweredWronglyAndFewAreRefused(Engine engine) throws SQLException, IOException {
        Findings findings = explore(engine);

        Path report = Files.createDirectories(Path.of("target", "random")).resolve(engine + ".txt");
        Files.writeString(report, findings.report());
        String summary = "%s, seed %d: %s; see %s".formatted(engine, SEED, findings.summary(), report.toAbsolutePath());
        System.out.println(summary);
        assertThat(findings.of(Kind.WRONG_ANSWER, Kind.WRONG_COLUMNS, Kind.WRONG_ERROR, Kind.CRASH))
                .withFailMessage("%s%n%s", summary, findings.report())
                .isZero();
        assertThat(findings.of(Kind.REFUSED)).as("refused in %s", summary).isLessThanOrEqualTo(STATEMENTS / 100);
        assertThat(findings.of(Kind.UNSETTLED)).as("unsettled in %s", summary).isLessThanOrEqualTo(STATEMENTS / 2000);
        assertThat(findings.of(Kind.LONG_BY_PLAN))
                .as("of a longer or shorter type in %s", summary)
                .isLessThanOrEqualTo(engine.isMySqlFamily() ? STATEMENTS / 50 : 0);
        // A generator of invalid SQL would agree with any driver.
        assertThat(findings.of(Kind.REJECTED)).as("invalid in %s", summary).isLessThanOrEqualTo(STATEMENTS / 10);
    }

    private static Findings explore(Engine engine) throws SQLException {
        Findings findings = new Findings();
        // The two drivers for MariaDB get different statements.
        Random random = new Random(SEED * 31 + engine.name().hashCode());
        for (int done = 0; done < STATEMENTS; done += STATEMENTS_PER_SCHEMA) {
            Schema schema = Schema.random(engine, Dice.rolling(random));
            Set<String> shrunk = new HashSet<>();
            try (World world = new World(schema)) {
                for (int i = done; i < Math.min(STATEMENTS, done + STATEMENTS_PER_SCHEMA); i++) {
                    Generated statement = Generated.of(schema, Dice.rolling(random));
                    Verdict verdict = world.run(statement);
                    findings.count(verdict);
                    // A second difference of one kind on one schema mostly has the same cause.
                    if (findings.wantsExample(verdict) && shrunk.add(verdict.signature())) {
                        findings.addExample(verdict, world.shrink(statement, verdict));
                    }
                }
            }
        }
        return findings;
    }
}

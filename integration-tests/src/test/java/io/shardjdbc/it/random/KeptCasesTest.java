package io.shardjdbc.it.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.differential.Verdict;
import io.shardjdbc.testkit.Fixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Shrunk cases that once differed, as the random run's report prints them, with a blank line between two. */
class KeptCasesTest {
    static List<Case> cases() throws IOException {
        List<Case> cases = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/kept-cases"))) {
            for (Path file : files.sorted().toList()) {
                Stream.of(Files.readString(file).strip().split("\n\n+"))
                        .map(Case::parse)
                        .filter(kept -> kept.engine().isTested())
                        .forEach(cases::add);
            }
        }
        return cases;
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("cases")
    void answersAsThePlainDatabaseDoes(Case kept) throws SQLException {
        try (Fixture db = Case.open(kept.engine(), kept.nodes(), kept.config(), kept.setup())) {
            Verdict verdict = kept.trial().run(db);
            assertThat(verdict.agrees())
                    .withFailMessage("%s%n%s", kept, verdict.detail())
                    .isTrue();
        }
    }
}

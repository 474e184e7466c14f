package io.shardjdbc.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Commands parse and print; the work is done by packages that could serve any caller. */
class BoundaryTest {
    private static final Path INTERNAL = Path.of("src/main/java/io/shardjdbc/internal");
    private static final String OWN = "io.shardjdbc.internal.";
    private static final Pattern NAMES =
            Pattern.compile("\\b([a-z]+\\.)+[A-Z]\\w+(?=[;.])|\\bSystem\\.(out|err|console)\\b");

    @Test
    void theWorkKnowsNoCommandLineAndNoTerminal() throws IOException {
        assertThat(namesIn("tool", "transfer", "admin", "advise"))
                .isNotEmpty()
                .noneMatch(name -> name.matches("(picocli|org\\.jline|System)\\..*|.*\\.cli\\..*|java\\.io\\.Print.*"));
    }

    @Test
    void commandsReachTheWorkOnlyThroughItsEntries() throws IOException {
        assertThat(namesIn("cli/transfer", "cli/admin", "cli/advise", "cli/common"))
                .filteredOn(name ->
                        name.startsWith(OWN) && !name.startsWith(OWN + "cli.") && !name.startsWith(OWN + "tool."))
                .map(name -> name.substring(OWN.length()))
                .containsOnly(
                        "transfer.Transfers",
                        "advise.Advisor",
                        "advise.Advice",
                        "admin.MaintenancePass",
                        "admin.check.ClusterCheck",
                        "admin.status.StatusSurvey",
                        "admin.status.Status");
    }

    /** The qualified class names, and the uses of the standard streams, in the sources of these packages. */
    private static List<String> namesIn(String... packages) throws IOException {
        List<String> names = new ArrayList<>();
        for (String folder : packages) {
            try (Stream<Path> files = Files.walk(INTERNAL.resolve(folder))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    NAMES.matcher(Files.readString(file))
                            .results()
                            .map(MatchResult::group)
                            .forEach(names::add);
                }
            }
        }
        return names;
    }
}

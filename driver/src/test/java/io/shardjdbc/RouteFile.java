package io.shardjdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A file of cases between blank lines. Each has a comment, a statement, a line of four dashes and what is expected. */
public final class RouteFile {
    /** Gives the lines that belong under a statement. */
    public interface Describer {
        List<String> describe(String statement) throws SQLException;
    }

    private RouteFile() {}

    public static Path resource(String name) throws URISyntaxException {
        return Path.of(RouteFile.class.getResource("/routes").toURI()).resolve(name);
    }

    static List<Path> all() throws IOException, URISyntaxException {
        try (Stream<Path> files = Files.list(resource(""))) {
            return files.filter(file -> file.toString().endsWith(".txt"))
                    .sorted()
                    .toList();
        }
    }

    public static void check(Path file, Describer describer) throws IOException {
        List<String> cases = new ArrayList<>();
        for (String text : Files.readString(file).strip().split("\\R{2,}", -1)) {
            List<String> input =
                    text.lines().takeWhile(line -> !line.equals("----")).toList();
            assertThat(input.get(0)).as("A case starts with its reason").startsWith("# ");
            String statement =
                    input.stream().filter(line -> !line.startsWith("# ")).collect(Collectors.joining("\n"));
            cases.add(String.join("\n", input) + "\n----\n" + answer(describer, statement) + "\n");
        }
        Path actual = Path.of("target", "routes").resolve(file.getFileName()).toAbsolutePath();
        Files.createDirectories(actual.getParent());
        Files.writeString(actual, String.join("\n", cases));
        assertThat(actual).hasSameTextualContentAs(file);
    }

    private static String answer(Describer describer, String statement) {
        try {
            return String.join("\n", describer.describe(statement));
        } catch (SQLException e) {
            return "error " + e.getSQLState() + ": " + e.getMessage();
        }
    }
}

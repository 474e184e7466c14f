package io.shardjdbc.it.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.differential.Trial.Mode;
import io.shardjdbc.it.differential.Verdict.Kind;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Strict;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;

/**
 * The shop in {@code resources/conformance}, whose every case must answer as a plain database does. A line of its files
 * may start with a tag, as {@code cases.sql} explains; the rest is a {@link Step}.
 */
public final class ConformanceSuite {
    private static final String GROUP = "-- group: ";
    private static final Pattern TAGGED =
            Pattern.compile("(?:(mysql|postgres|not h2|rejected by mysql|needs owner): )?(.*)");
    private static final Pattern WRITE = Pattern.compile("(?i)(insert|update|delete|replace)\\b.*");
    private static final Pattern CREATE_TABLE = Pattern.compile("CREATE TABLE (\\w+)");

    private static final List<String> TABLES = CREATE_TABLE
            .matcher(resource("setup.sql"))
            .results()
            .map(created -> created.group(1))
            .distinct()
            .toList();

    private record Case(String group, Step step, Kind expected) {}

    private ConformanceSuite() {}

    /** For a {@code @TestFactory}. {@code configure} may change the configuration's text from {@code tables:} on. */
    public static Stream<DynamicContainer> tests(UnaryOperator<String> configure, Engine... engines) {
        return Engine.tested(engines).map(engine -> {
            try {
                return DynamicContainer.dynamicContainer(engine.name(), tests(engine, configure));
            } catch (SQLException e) {
                throw new IllegalStateException("The shop could not be set up on " + engine, e);
            }
        });
    }

    /** The shop's nodes, still empty. */
    public static Fixture fixture(Engine engine, UnaryOperator<String> configure) throws SQLException {
        return Fixture.builder(engine)
                .yaml(configure.apply(resource("tables.yaml")))
                .file("store-cities.txt", resource("store-cities.txt"))
                .file("ticket-ranges.txt", resource("ticket-ranges.txt"))
                .create();
    }

    public static String[] setup(Engine engine) {
        return read("setup.sql", engine).stream().map(each -> each.step().sql()).toArray(String[]::new);
    }

    /** The cases, over any two connections to shops that are set up. */
    public static Stream<DynamicTest> cases(Engine engine, Connection plain, Connection sharded) {
        return read("cases.sql", engine).stream()
                .map(each -> DynamicTest.dynamicTest(
                        each.group() + ": " + each.step(), () -> check(engine, plain, sharded, each)));
    }

    private static Stream<DynamicTest> tests(Engine engine, UnaryOperator<String> configure) throws SQLException {
        Fixture db = fixture(engine, configure);
        try {
            db.both(setup(engine));
            Strict.handOver(db, TABLES);
        } catch (SQLException | RuntimeException e) {
            close(db);
            throw e;
        }
        return cases(engine, db.plain(), db.sharded()).onClose(() -> close(db));
    }

    private static void check(Engine engine, Connection plain, Connection sharded, Case each) throws SQLException {
        Step step = each.step();
        boolean write = WRITE.matcher(step.sql()).matches();
        List<Step> steps = new ArrayList<>(List.of(step));
        if (write) {
            TABLES.stream()
                    .filter(table -> step.sql().matches(".*\\b" + table + "\\b.*"))
                    .forEach(table -> steps.add(Step.parse("SELECT * FROM " + table)));
        }

        for (boolean bind : step.hasValues() ? List.of(false, true) : List.of(false)) {
            Verdict verdict = new Trial(write ? Mode.TRANSACTION : Mode.AUTOCOMMIT, bind, steps).run(plain, sharded);
            assertThat(verdict.kind())
                    .withFailMessage(
                            "%s [%s, %s%s] %s",
                            verdict.kind(), engine, each.group(), bind ? ", bound" : "", verdict.detail())
                    .isEqualTo(each.expected());
        }
    }

    private static List<Case> read(String file, Engine engine) {

        List<Case> cases = new ArrayList<>();
        String group = "";
        for (String line : resource(file)
                .replace(" public.", " " + Strict.SCHEMA + ".")
                .lines()
                .toList()) {
            Matcher tagged = TAGGED.matcher(line);
            if (line.startsWith(GROUP)) {
                group = line.substring(GROUP.length());
            } else if (!line.isBlank() && !line.startsWith("--") && tagged.matches()) {
                String tag = Objects.requireNonNullElse(tagged.group(1), "");
                if (runsOn(engine, tag)) {
                    cases.add(new Case(group, Step.parse(tagged.group(2)), expected(engine, group, tag)));
                }
            }
        }
        return cases;
    }

    private static boolean runsOn(Engine engine, String tag) {
        return switch (tag) {
            case "mysql" -> engine.isMySqlFamily();
            case "postgres" -> engine == Engine.POSTGRESQL;
            case "not h2" -> engine != Engine.H2;
            default -> true;
        };
    }

    private static Kind expected(Engine engine, String group, String tag) {
        if (tag.equals("needs owner") && Strict.ON && engine == Engine.POSTGRESQL) {
            return Kind.REFUSED;
        }
        return group.endsWith("errors") || (tag.equals("rejected by mysql") && engine.isMySql())
                ? Kind.REJECTED
                : Kind.SAME;
    }

    private static String resource(String name) {
        try (InputStream in = ConformanceSuite.class.getResourceAsStream("/conformance/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void close(Fixture db) {
        try {
            db.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}

package io.shardjdbc;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Pins the routes in {@code routes/*.txt}. A lost push-down still gives the right answer, so no oracle notices it.
 * Uses only JDBC, so that it holds however the driver is arranged inside.
 */
class PinnedRoutesTest {
    private static final String BIND = "\nbind: ";
    private static final String RUN = "run: ";

    private static final ShardDataSource SOURCE = new ShardDataSource();

    @BeforeAll
    static void createTables() throws Exception {
        SOURCE.setConfig(Files.readString(RouteFile.resource("shard.yaml")));
        try (Connection connection = SOURCE.getConnection();
                Statement statement = connection.createStatement()) {
            for (String sql : Files.readAllLines(RouteFile.resource("schema.sql"))) {
                statement.execute(sql);
            }
        }
    }

    @AfterAll
    static void close() {
        SOURCE.close();
    }

    @TestFactory
    Stream<DynamicTest> statementsKeepTheirRoutes() throws Exception {
        return RouteFile.all().stream()
                .map(file -> dynamicTest(
                        file.getFileName().toString(), () -> RouteFile.check(file, PinnedRoutesTest::route)));
    }

    /** Each case has a connection of its own, since a route can depend on the node that was used last. */
    private static List<String> route(String text) throws SQLException {
        try (Connection connection = SOURCE.getConnection()) {
            if (text.startsWith(RUN)) {
                return run(connection, text.substring(RUN.length()));
            }
            String[] parts = text.split(BIND, 2);
            String explain = "EXPLAIN ROUTE " + parts[0];
            if (parts.length == 1) {
                try (Statement statement = connection.createStatement()) {
                    return steps(statement.executeQuery(explain));
                }
            }
            try (PreparedStatement statement = connection.prepareStatement(explain)) {
                String[] values = parts[1].split(", ", -1);
                for (int i = 0; i < values.length; i++) {
                    statement.setObject(i + 1, value(values[i]));
                }
                return steps(statement.executeQuery());
            }
        }
    }

    /** For the refusals that only execution finds. */
    private static List<String> run(Connection connection, String sql) throws SQLException {
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            return List.of("not refused");
        } finally {
            connection.rollback();
        }
    }

    private static @Nullable Object value(String text) {
        if (text.equals("NULL")) {
            return null;
        }
        if (text.startsWith("[")) {
            return Stream.of(text.substring(1, text.length() - 1).split(" "))
                    .map(Integer::valueOf)
                    .toArray(Integer[]::new);
        }
        return text.startsWith("'") ? text.substring(1, text.length() - 1) : Long.valueOf(text);
    }

    private static List<String> steps(ResultSet rows) throws SQLException {
        List<String> steps = new ArrayList<>();
        while (rows.next()) {
            steps.add(rows.getString("step") + " @" + rows.getString("node") + ": " + rows.getString("sql"));
        }
        return steps;
    }
}

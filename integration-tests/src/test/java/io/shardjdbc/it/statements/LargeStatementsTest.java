package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardjdbc.internal.plan.Planner;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements of sizes at which planning would never end if its work doubled with each part. */
class LargeStatementsTest {
    private static Fixture fixture(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}");
        db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
        return db;
    }

    private static String list(int count, String separator, IntFunction<String> part) {
        return IntStream.rangeClosed(1, count).mapToObj(part).collect(joining(separator));
    }

    private static String nestedIn(int depth) {
        return "SELECT id FROM t WHERE id IN (".repeat(depth) + "1, 2" + ")".repeat(depth);
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void deeplyNestedSubqueriesAreAnswered(Engine engine) throws SQLException {
        try (Fixture db = fixture(engine)) {
            db.assertSame(nestedIn(30));
        }
    }

    @Test
    void deepLongAndWideStatementsGetARoute() throws SQLException {
        try (Fixture db = fixture(Engine.H2)) {
            String one = "SELECT * FROM t WHERE id = 1";
            for (String sql : List.of(
                    nestedIn(100).replace("1, 2", "1"),
                    "SELECT * FROM (".repeat(200) + one + ") x".repeat(200),
                    "WITH c0 AS (" + one + "), "
                            + list(3000, ",", i -> "c%d AS (SELECT * FROM c%d)".formatted(i, i - 1)) + " TABLE c3000",
                    "WITH c0 AS (" + one + "), "
                            + list(60, ",", i -> "c%d AS (SELECT * FROM c%d a, c%2$d b)".formatted(i, i - 1))
                            + " TABLE c60",
                    list(1000, " UNION ", i -> one),
                    "SELECT 1 FROM t t0 " + list(100, " ", i -> "JOIN t t%d ON t%1$d.id = t%d.id".formatted(i, i - 1))
                            + " WHERE t0.id = 1",
                    one + " AND " + list(2000, " AND ", i -> "v <> " + i))) {
                assertThat(Answer.of(db.sharded(), "EXPLAIN ROUTE " + sql).rows())
                        .as(sql.substring(0, 80))
                        .hasSize(1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancelAndAbortStopPlanning(boolean aborts) throws Exception {
        // The missing table fails it at once if planning ever ends.
        String sql = "SELECT 1 FROM t t0 " + list(900, " ", i -> "JOIN t t%d ON t%1$d.v = t%d.v".formatted(i, i - 1))
                + " JOIN missing ON 1 = 1";
        try (Fixture db = fixture(Engine.H2);
                Connection connection = db.connect()) {
            Statement statement = connection.createStatement();
            FutureTask<Boolean> execution = new FutureTask<>(() -> statement.execute(sql));
            Thread thread = new Thread(execution);
            thread.start();
            while (thread.isAlive() && !isPlanning(thread.getStackTrace())) {
                Thread.onSpinWait();
            }
            if (aborts) {
                connection.abort(Runnable::run);
            } else {
                statement.cancel();
            }
            Throwable failure = catchThrowableOfType(ExecutionException.class, execution::get)
                    .getCause();
            assertThat(failure).isInstanceOf(SQLException.class).hasMessageContaining("cancelled");
            assertThat(isPlanning(failure.getStackTrace())).isTrue();
        }
    }

    private static boolean isPlanning(StackTraceElement[] stack) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().equals(Planner.class.getName()));
    }
}

package io.shardjdbc.it.server;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

class RouteAnalysisTest {
    private static final String ANALYZE = "EXPLAIN ROUTE ANALYZE ";
    private static final String TABLES = """
            tables:
              users: {key: id, rule: {type: mod, count: 2}}
              orders: {key: id, rule: {type: mod, count: 2}}
            """;
    private static final String[] SHOP = {
        "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(20) UNIQUE)",
        "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT)",
        "INSERT INTO users VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "INSERT INTO orders VALUES (1, 2), (2, 1), (3, 2), (4, 3), (5, 2)"
    };

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void eachStepHasItsRowsAndTimeAndNothingIsWritten(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Connection sharded = db.sharded();
            Sql.execute(sharded, SHOP);

            assertThat(steps(sharded, "SELECT * FROM users WHERE id = ?", 1)).containsExactly("direct db1 1");
            assertThat(steps(sharded, "SELECT id FROM orders ORDER BY id LIMIT 2"))
                    .containsExactlyInAnyOrder("merge db0 2", "merge db1 2");
            assertThat(steps(sharded, "SELECT * FROM users WHERE email = 'c'"))
                    .hasSize(2)
                    .endsWith("direct db1 1")
                    .first()
                    .asString()
                    .matches("look up db. 1");
            assertThat(steps(
                            sharded,
                            "SELECT o.id, u.email FROM orders o JOIN users u ON u.id = o.user_id WHERE o.id = 1"))
                    .map(step -> step.substring(0, step.length() - 2))
                    .containsExactly("fetch db1", "stitch db0");
            assertThat(steps(
                            sharded,
                            "SELECT u.email, COUNT(*) FROM orders o JOIN users u ON u.id = o.user_id GROUP BY u.email"))
                    .anyMatch(step -> step.matches("fetch db1 [1-9]"))
                    .last()
                    .asString()
                    .matches("gather db. 3");
            String sleep = engine == POSTGRESQL ? "pg_sleep(0.05)" : "SLEEP(0.05)";
            assertThat(Sql.rows(sharded, ANALYZE + "SELECT " + sleep + " FROM users WHERE id = 1")
                            .get(0)
                            .replaceFirst(".*\\|", ""))
                    .satisfies(millis -> assertThat(Double.parseDouble(millis)).isGreaterThan(45));

            Sql.execute(
                    sharded,
                    "CREATE TABLE calls (n INT)",
                    engine == POSTGRESQL
                            ? "CREATE FUNCTION noted() RETURNS INT LANGUAGE sql AS $$INSERT INTO calls VALUES (1) RETURNING 1$$"
                            : "CREATE FUNCTION noted() RETURNS INT DETERMINISTIC BEGIN INSERT INTO calls VALUES (1); RETURN 1; END");
            assertThat(steps(sharded, "SELECT noted() FROM users WHERE id = 2")).containsExactly("direct db0 1");
            sharded.setAutoCommit(false);
            Sql.execute(sharded, "INSERT INTO calls VALUES (7)");
            assertThat(steps(sharded, "SELECT noted()")).containsExactly("untouched db0 1");
            sharded.setAutoCommit(true);
            for (String write : List.of(
                    "DELETE FROM users",
                    "INSERT INTO calls VALUES (2)",
                    "DROP TABLE orders",
                    "SELECT id INTO copy FROM users",
                    "SELECT nextval('s')",
                    "WITH gone AS (DELETE FROM calls RETURNING n) SELECT * FROM gone")) {
                assertThat(db.assertRefused(ANALYZE + write).getMessage()).contains("changes nothing");
            }
            assertThat(Sql.rows(sharded, "SELECT n FROM calls")).containsExactly("7");
            assertThat(Sql.number(sharded, "SELECT COUNT(*) FROM users")).isEqualTo(3);
        }
    }

    @OnEngines(MARIADB)
    void aServersUserAnalysesOnlyWhatItMayRead(Engine engine) throws Exception {
        String users =
                "users: {web: {password: web-pw}, clerk: {password: clerk-pw, read-only: true, tables: {users: []}}}\n";
        try (Fixture db = Fixture.create(engine, 2, "database: shop\n" + users + TABLES);
                Served served = Served.start(db.config());
                Connection web = served.connect("");
                Connection clerk = served.connect("mariadb", "clerk", "shop")) {
            Sql.execute(web, SHOP);
            assertThat(steps(clerk, "SELECT id FROM orders WHERE id > ?", 0))
                    .containsExactlyInAnyOrder("merge db0 2", "merge db1 3");
            assertThat(Served.failure(clerk, ANALYZE + "SELECT * FROM users").getMessage())
                    .contains("denied");
            assertThat(Served.failure(clerk, ANALYZE + "SELECT * FROM mysql.user")
                            .getMessage())
                    .contains("denied");
        }
    }

    /** Each as its label, node and rows. */
    private static List<String> steps(Connection connection, String query, Object... parameters) throws SQLException {
        return Sql.rows(connection, ANALYZE + query, parameters).stream()
                .map(row -> row.replaceFirst("(?s)^([^|]*)\\|([^|]*)\\|.*\\|(\\d+)\\|[^|]*$", "$1 $2 $3"))
                .toList();
    }
}

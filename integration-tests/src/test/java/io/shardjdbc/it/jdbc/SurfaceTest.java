package io.shardjdbc.it.jdbc;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that share one fixture for each engine. Those that write undo it, or use a table of their own. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("engines")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SurfaceTest {
    @Parameter
    Engine engine;

    Fixture db;

    static Stream<Engine> engines() {
        return Engine.tested(Engine.MARIADB, Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2);
    }

    @BeforeParameterizedClassInvocation
    void createTables() throws SQLException {
        db = Fixture.create(engine, 2, """
                tables:
                  t: {key: id, rule: {type: mod, count: 4}}
                  typed: {key: id, rule: {type: mod, count: 2}}
                  written: {key: id, rule: {type: mod, count: 2}}
                  hashed: {key: id, rule: {type: murmur, count: 4}}
                  monthly: {key: at, rule: {type: month, begin: 2024-01-01, count: 2}}
                """);
        db.both(
                "CREATE TABLE t (id INT PRIMARY KEY, g VARCHAR(10), v INT)",
                "INSERT INTO t VALUES (1, 'x', 10), (2, 'x', 10), (3, 'y', NULL), (4, 'y', 40), (5, 'z', 7), (6, 'x', 1)");
    }

    @AfterParameterizedClassInvocation
    void dropDatabases() throws Exception {
        db.close();
    }

    /** Creates the sharded table {@code written} afresh. */
    final void written(String columns) throws SQLException {
        db.both("DROP TABLE IF EXISTS written", "CREATE TABLE written (" + columns + ")");
    }
}

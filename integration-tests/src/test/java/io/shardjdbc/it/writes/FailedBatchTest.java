package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;

class FailedBatchTest {
    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void aBatchLeavesWhatTheNodesDriverWouldLeave(Engine engine) throws SQLException {
        try (Fixture db = Fixture.builder(engine)
                .urlOptions(engine.usesConnectorJ() ? "?rewriteBatchedStatements=true" : "")
                .yaml("tables: {t: {key: id, rule: {type: mod, count: 4}}}")
                .create()) {
            db.both("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v TINYINT UNIQUE)");
            for (String sql : List.of(
                    "INSERT INTO t (id) VALUES (?)",
                    "INSERT INTO t VALUES (10 + ?, NULL)",
                    "INSERT INTO t (id) VALUES (?) ON DUPLICATE KEY UPDATE v = 1000")) {
                db.both("DELETE FROM t", "INSERT INTO t VALUES (2, 2)");
                assertThat(outcome(db.sharded(), sql)).as(sql).isEqualTo(outcome(db.plain(), sql));
                db.assertSameTables("t");
            }
            assertThat(keyLabel(db.sharded())).isEqualTo(keyLabel(db.plain()));
        }
    }

    private static String outcome(Connection connection, String sql) throws SQLException {
        try (PreparedStatement batch = connection.prepareStatement(sql)) {
            for (int id = 1; id <= 4; id++) {
                batch.setInt(1, id);
                batch.addBatch();
            }
            return Arrays.toString(batch.executeBatch());
        } catch (BatchUpdateException e) {
            return e.getSQLState();
        }
    }

    private static String keyLabel(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "INSERT INTO t (v) VALUES (77) ON DUPLICATE KEY UPDATE v = 78", Statement.RETURN_GENERATED_KEYS);
            return statement.getGeneratedKeys().getMetaData().getColumnLabel(1);
        }
    }
}

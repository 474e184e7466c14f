package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** SQL_CALC_FOUND_ROWS, FOUND_ROWS(), ROW_COUNT() and SHOW WARNINGS. */
class LastStatementTest {
    private static Fixture create(Engine engine) throws SQLException {
        Fixture db = Fixture.builder(engine)
                .nodes(2)
                .urlOptions("?allowMultiQueries=true")
                .yaml("tables: {t: {key: id, rule: {type: mod, count: 4}}}")
                .create();
        db.both(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, s VARCHAR(4), d DECIMAL(4, 1))",
                "CREATE TABLE whole (id INT PRIMARY KEY)",
                "INSERT INTO t (id, v, s) VALUES (1, 1, '1a'), (2, 1, '2'), (3, 2, '3c'), (4, 2, '4'), (5, 3, '5'),"
                        + " (6, 3, '6f'), (7, 3, '7')",
                "INSERT INTO whole VALUES (1), (2), (3)",
                "CREATE VIEW late AS SELECT id FROM t WHERE v > 1");
        return db;
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void countsAreThoseOfTheLogicalStatement(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            for (String query : List.of(
                    "SELECT SQL_CALC_FOUND_ROWS * FROM t WHERE v > 1 ORDER BY id LIMIT 2",
                    "SELECT SQL_CALC_FOUND_ROWS id FROM t ORDER BY s DESC LIMIT 20, 2",
                    "SELECT SQL_CALC_FOUND_ROWS id FROM t WHERE id = 3 LIMIT 0",
                    "SELECT DISTINCT SQL_CALC_FOUND_ROWS v FROM t ORDER BY v LIMIT 1",
                    "SELECT SQL_CALC_FOUND_ROWS v, COUNT(*) n FROM t GROUP BY v HAVING n < 3 ORDER BY v LIMIT 1",
                    "SELECT SQL_CALC_FOUND_ROWS MAX(v) FROM t LIMIT 1",
                    "SELECT SQL_CALC_FOUND_ROWS a.*, b.* FROM t a JOIN t b ON a.v = b.v ORDER BY a.id, b.id LIMIT 3",
                    "SELECT SQL_CALC_FOUND_ROWS v FROM t UNION SELECT id + 2 FROM whole ORDER BY 1 LIMIT 2",
                    "(SELECT SQL_CALC_FOUND_ROWS v FROM t) UNION ALL (SELECT id FROM whole) ORDER BY 1 LIMIT 2",
                    "SELECT SQL_CALC_FOUND_ROWS id FROM whole ORDER BY id LIMIT 1",
                    "SELECT SQL_CALC_FOUND_ROWS id FROM late ORDER BY id LIMIT 1",
                    "SELECT SQL_CALC_FOUND_ROWS * FROM t WHERE v > 1 ORDER BY id LIMIT 1, 2 FOR UPDATE",
                    "SELECT SQL_CALC_FOUND_ROWS id FROM t ORDER BY id LIMIT 20, 2 FOR UPDATE",
                    "SELECT id FROM t WHERE v = 3",
                    "SELECT id FROM t ORDER BY id LIMIT 2, 3",
                    "SELECT id FROM t WHERE id = 99")) {
                db.assertSame(query);
                db.assertSame("SELECT FOUND_ROWS(), ROW_COUNT()");
            }
            db.assertSame("SELECT SQL_CALC_FOUND_ROWS id + ? FROM t WHERE v > ? ORDER BY id LIMIT ?, ?", 9, 1, 1, 2);
            db.assertSame("SELECT FOUND_ROWS() AS total");
            db.assertSame("SELECT FOUND_ROWS()");

            for (String write : List.of(
                    "UPDATE t SET v = 3 WHERE v > 1",
                    "UPDATE t SET id = id + 101 WHERE id > 5",
                    "INSERT INTO t (id) VALUES (1), (8) ON DUPLICATE KEY UPDATE v = 9",
                    "DELETE FROM t WHERE id > 100",
                    "SET @x = 1")) {
                db.assertSame(write);
                db.assertSame("SELECT SQL_SMALL_RESULT ROW_COUNT() + 0, row_count()");
            }
            db.both("DELETE FROM t WHERE id > 4", "SET @n = ROW_COUNT()");
            db.both("UPDATE t SET v = @n");
            // Before execute, Connector/J sends MySQL a query of its own.
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                try (Statement insert = connection.createStatement()) {
                    insert.executeUpdate("INSERT INTO t (id, v) VALUES (ROW_COUNT() + 20, ROW_COUNT())");
                }
            }
            db.both("UPDATE t SET v = v + 1 WHERE id < 4; INSERT INTO whole VALUES (ROW_COUNT() + 30)");
            db.assertSameTables("t", "whole");

            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.setAutoCommit(false);
                Sql.update(connection, "DELETE FROM t");
                connection.commit();
            }
            db.assertSame("SELECT ROW_COUNT()");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J})
    void rowsCountThoughTheyHaveNotBeenRead(Engine engine) throws SQLException {
        try (Fixture db = create(engine);
                Statement statement = db.sharded().createStatement()) {
            for (String table : List.of("t", "whole")) {
                try (ResultSet rows = statement.executeQuery("SELECT id FROM " + table + " WHERE id < 4 ORDER BY id")) {
                    rows.next();
                    assertThat(Sql.number(db.sharded(), "SELECT FOUND_ROWS()")).isEqualTo(3);
                    assertThat(List.of(rows.getInt(1), rows.next(), rows.getInt(1)))
                            .containsExactly(1, true, 2);
                }
            }
            statement.executeQuery("SELECT id FROM whole").close();
            assertThat(Sql.number(db.sharded(), "SELECT FOUND_ROWS()")).isEqualTo(3);
            statement.executeQuery("SELECT id FROM t").close();
            db.assertRefused("SELECT FOUND_ROWS()");

            db.both("CREATE PROCEDURE page() SELECT SQL_CALC_FOUND_ROWS id FROM whole LIMIT 1", "BEGIN");
            try (CallableStatement call = db.sharded().prepareCall("{call page()}")) {
                call.execute();
            }
            assertThat(Sql.number(db.sharded(), "SELECT FOUND_ROWS()")).isEqualTo(3);
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void warningsAreThoseOfEveryShard(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            for (String sql : List.of(
                    "SELECT id, CAST(s AS SIGNED) FROM t",
                    "SELECT CAST(s AS SIGNED) FROM t WHERE id = 3",
                    "SELECT COUNT(DISTINCT v) FROM t WHERE CAST(s AS SIGNED) > 2",
                    "UPDATE t SET v = 0",
                    "INSERT INTO t (id, d) VALUES (10, 1.25)",
                    "INSERT IGNORE INTO t (id, s) VALUES (11, 'too long')",
                    "INSERT IGNORE INTO t (id) VALUES (1), (2), (12)",
                    "CREATE TABLE IF NOT EXISTS t (id INT PRIMARY KEY)")) {
                db.assertSameInAnyOrder(sql);
                db.assertSameInAnyOrder("SHOW WARNINGS");
                db.assertSame("SHOW COUNT(*) WARNINGS");
                db.assertSame("SHOW ERRORS");
            }
            db.assertSame("SHOW WARNINGS LIMIT 1, 1");
            db.assertSame("SELECT 1");
            db.assertSame("SHOW WARNINGS");

            db.assertSameError("INSERT INTO t (id) VALUES (3)");
            db.assertSame("SHOW ERRORS");
            db.assertSame("SHOW COUNT(*) ERRORS");

            for (String condition : List.of("id = 3", "id IN (3, 4)")) {
                try (Statement stream = db.sharded().createStatement()) {
                    stream.setFetchSize(engine.usesConnectorJ() ? Integer.MIN_VALUE : 1);
                    Answer.of(stream.executeQuery("SELECT CAST(s AS SIGNED) FROM t WHERE " + condition));
                }
                assertThat(Sql.rows(db.sharded(), "SHOW WARNINGS"))
                        .singleElement()
                        .asString()
                        .contains("1292", "'3c'");
            }
        }
    }
}

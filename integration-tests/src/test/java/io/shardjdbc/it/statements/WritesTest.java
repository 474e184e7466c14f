package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WritesTest {
    @OnEngines
    void countsArePerLogicalStatement(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine);
                PreparedStatement batch = db.sharded().prepareStatement("UPDATE t SET v = 0 WHERE g = ?")) {
            for (String group : List.of("x", "none", "y")) {
                batch.setString(1, group);
                batch.addBatch();
            }
            assertThat(batch.executeBatch()).containsExactly(3, 0, 2);
            assertThat(Sql.update(db.sharded(), "INSERT INTO b VALUES ('w')")).isEqualTo(1);
        }
    }

    @OnEngines({H2, MARIADB, POSTGRESQL})
    void aBatchForOneShardUnderACheckedKeyFailsAsInOneDatabase(Engine engine) throws SQLException {
        String tables = "tables: {parent: {key: id, rule: &two {type: mod, count: 2}}, child: {key: id, rule: *two}}";
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            db.both(
                    "CREATE TABLE parent (id INT PRIMARY KEY)",
                    "CREATE TABLE child (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES parent (id))",
                    "INSERT INTO parent VALUES (1)");
            assertThat(batchWithADuplicate(db.sharded())).isEqualTo(batchWithADuplicate(db.plain()));
            db.assertSameTables("child");
        }
    }

    private static String batchWithADuplicate(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        Sql.update(connection, "INSERT INTO child VALUES (4, 1)");
        try (PreparedStatement batch = connection.prepareStatement("INSERT INTO child VALUES (?, 1)")) {
            for (int id : List.of(2, 4, 6)) {
                batch.setInt(1, id);
                batch.addBatch();
            }
            BatchUpdateException failure = catchThrowableOfType(BatchUpdateException.class, batch::executeBatch);
            connection.commit();
            return failure.getSQLState() + Arrays.toString(failure.getUpdateCounts());
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void anUpsertKeepsItsLastParametersWhenItsRowsAreSplit(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            String clause = engine.isMySqlFamily()
                    ? "ON DUPLICATE KEY UPDATE v = t.v + ?"
                    : "ON CONFLICT (id) DO UPDATE SET v = t.v + ?";
            db.assertSame("INSERT INTO t VALUES (?, ?, ?), (?, ?, ?) " + clause, 1, "x", 0, 2, "x", 0, 5);
            assertThat(Sql.column(db.sharded(), "SELECT v FROM t WHERE id < 3")).containsExactly("15", "15");
            String moving = engine.isMySqlFamily()
                    ? "ON DUPLICATE KEY UPDATE t_id = VALUES(t_id)"
                    : "ON CONFLICT (id) DO UPDATE SET t_id = EXCLUDED.t_id";
            db.assertSame("INSERT INTO m VALUES (1, 3), (4, 1) " + moving);
            db.assertSame("SELECT * FROM m WHERE t_id = 3");
            db.assertSameTables("t", "m");
        }
    }

    @OnEngines
    void rowsThatTheDatabaseWorksOutGoToTheirOwnShards(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            Small.assertSame(db, """
                    INSERT INTO t SELECT 7, 'z', 0
                    INSERT INTO u SELECT id + 11, id FROM t
                    INSERT INTO w SELECT id + 11, v FROM t
                    INSERT INTO t VALUES (20 + 1, 'z', (SELECT MAX(id) FROM u))
                    INSERT INTO t (id) VALUES (22.6)
                    INSERT INTO t SELECT id + 100, g, v FROM t WHERE id < 0
                    SELECT * FROM t WHERE id = 7
                    SELECT * FROM t WHERE id = 21
                    SELECT * FROM t WHERE id = 23
                    SELECT * FROM u WHERE id = 12""");
            db.assertSameTables("t", "u", "w");
        }
    }

    @OnEngines
    void aRowFollowsItsKey(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.assertSame("UPDATE m SET t_id = 2 WHERE id = 1");
            db.assertSame("UPDATE m SET t_id = ? WHERE id = ?", 3, 1);
            assertThat(Sql.column(db.node(1), "SELECT id FROM m_3")).containsExactly("1");
            Small.assertSame(db, """
                    SELECT * FROM m WHERE t_id = 3
                    SELECT * FROM m WHERE id = 1
                    UPDATE m SET t_id = t_id + 1
                    UPDATE t SET id = id + 101 WHERE g = 'x'
                    SELECT * FROM t WHERE id = 102""");
            db.assertSameError("UPDATE t SET id = 4 WHERE id = 3");
            db.assertSameTables("t", "m");
        }
    }

    @OnEngines
    void subqueriesInAWriteSeeEveryShard(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            Small.assertSame(db, """
                    UPDATE t SET v = (SELECT COUNT(*) FROM u WHERE u.t_id = t.id)
                    UPDATE w SET t_id = (SELECT MAX(v) FROM t) WHERE id IN (SELECT t_id FROM u)
                    DELETE FROM b WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.g = b.g)
                    DELETE FROM t WHERE t.id IN (SELECT t_id FROM w)""");
            if (!engine.isMySqlFamily()) {
                db.assertSame("MERGE INTO u USING t ON t.id = u.id WHEN MATCHED THEN UPDATE SET t_id = t.v"
                        + " WHEN NOT MATCHED THEN INSERT VALUES (t.id, 0)");
            }
            db.assertSameTables("t", "u", "w", "b");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void aLimitCountsRowsOfAllShards(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.assertSame("UPDATE t SET v = 0 ORDER BY id DESC LIMIT 2");
            db.assertSame("DELETE FROM t ORDER BY v DESC, id LIMIT ?", 1);
            db.assertSame("DELETE t, u FROM t JOIN u ON u.t_id = t.id WHERE u.id = 3");
            db.assertSameTables("t", "u");
            assertThat(Sql.update(db.sharded(), "DELETE FROM b LIMIT 1")).isEqualTo(1);
            assertThat(Sql.rows(db.node(0), "SELECT * FROM b"))
                    .hasSize(2)
                    .isEqualTo(Sql.rows(db.node(1), "SELECT * FROM b"));
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void returnedRowsKeepTheOrderOfTheInsert(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            assertThat(Sql.column(db.sharded(), "INSERT INTO t (id) VALUES (13), (10), (11), (14) RETURNING id"))
                    .containsExactly("13", "10", "11", "14");
            assertThat(Sql.column(
                            db.sharded(),
                            "INSERT INTO u SELECT id + 20, id FROM t WHERE id < 7 ORDER BY id DESC RETURNING t_id"))
                    .containsExactly("6", "4", "3", "2", "1");
            db.assertSame("INSERT INTO m SELECT id, id FROM w WHERE id < 0 RETURNING *");
            db.assertSame("DELETE FROM m WHERE id IN (SELECT t_id FROM w) RETURNING *");
        }
    }

    @OnEngines
    void broadcastCopiesStayIdentical(Engine engine) throws SQLException {
        String random = engine == Engine.POSTGRESQL ? "random()" : "RAND()";
        try (Fixture db = Fixture.create(engine, 3, "tables: {b: {broadcast: true}}")) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE b (n INT, r DOUBLE PRECISION, made TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6))",
                    "INSERT INTO b (n, r) VALUES (1, " + random + "), (1, 0)",
                    "INSERT INTO b (n) VALUES (2), (2)",
                    "INSERT INTO b VALUES (3, 0, CURRENT_TIMESTAMP(6))",
                    "ALTER TABLE b ADD COLUMN seen TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6)",
                    "INSERT INTO b (n) VALUES (4)",
                    "UPDATE b SET r = " + random + " WHERE n > 1");
            String dump = "SELECT * FROM b ORDER BY n, r";
            List<String> first = Sql.rows(db.node(0), dump);
            assertThat(first).hasSize(6).isEqualTo(Sql.rows(db.node(1), dump)).isEqualTo(Sql.rows(db.node(2), dump));
        }
    }

    @OnEngines
    void rowsWithoutAKeyAreToldApartByAllTheirValues(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {n: {key: k, rule: {type: mod, count: 4}}}")) {
            db.both(
                    "CREATE TABLE n (k INT, s VARCHAR(5), f REAL)",
                    "INSERT INTO n VALUES (1, 'a', 0.1), (1, 'a', 0.1), (1, 'A', NULL), (2, 'a', 0.1), (2, NULL, 1e20)");
            db.assertSame("UPDATE n SET k = k + 1 WHERE f IS NOT NULL");
            db.assertSame("SELECT * FROM n WHERE k = 2");
            db.assertSameTables("n");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, POSTGRESQL, H2})
    void aSequenceIsReadOnTheDefaultNodeWhereverTheRowGoes(Engine engine) throws SQLException {
        String next = engine == Engine.POSTGRESQL ? "nextval('s')" : "NEXT VALUE FOR s";
        try (Fixture db = Small.create(engine)) {
            db.both("CREATE SEQUENCE s START WITH 101");
            Small.assertSame(db, """
                    INSERT INTO t (id) VALUES (#)
                    INSERT INTO t (id, v) VALUES (7, #)
                    INSERT INTO w VALUES (#, 1)
                    UPDATE t SET v = # WHERE id = 3""".replace("#", next));
            db.assertSameTables("t", "w");
        }
    }

    @OnEngines
    void eachDatabasesOwnUpsertsLeaveTheSameRows(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.both("ALTER TABLE u ADD CONSTRAINT u_t FOREIGN KEY (t_id) REFERENCES t (id)");
            Small.assertSame(
                    db,
                    switch (engine) {
                        case H2 -> """
                        MERGE INTO m (id, t_id) KEY (id) VALUES (1, 3), (9, 1)
                        MERGE INTO u (id) KEY (id) VALUES (1), (9)""";
                        case POSTGRESQL -> """
                        INSERT INTO m VALUES (1, 3), (9, 1) ON CONFLICT DO NOTHING RETURNING id
                        INSERT INTO m AS x VALUES (2, 3) ON CONFLICT ON CONSTRAINT m_pkey DO UPDATE SET t_id = x.t_id + 1""";
                        default -> """
                        REPLACE INTO m VALUES (1, 3), (9, 1)
                        INSERT IGNORE INTO u VALUES (1, 1), (8, 99), (9, 1)
                        INSERT INTO m SELECT id, t_id FROM w x ON DUPLICATE KEY UPDATE t_id = x.t_id""";
                    });
            db.assertSameTables("m", "u");
        }
    }

    @Test
    void aSelectedNullIsNoRequestForAnIdOnPostgres() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, "tables: {s: {key: k, rule: {type: mod, count: 2}}}")) {
            db.both("CREATE TABLE s (id SERIAL PRIMARY KEY, k INT)", "INSERT INTO s (k) VALUES (1), (2)");
            db.assertSameError("INSERT INTO s (id, k) SELECT NULL, k FROM s");
            db.assertSame("INSERT INTO s (id, k) VALUES (DEFAULT, (SELECT MAX(k) FROM s))");
            db.assertSame("INSERT INTO s (id, k) VALUES ((DEFAULT), (SELECT MAX(k) FROM s))");
            db.assertSame("INSERT INTO s (k) SELECT k FROM s ORDER BY id");
            db.assertSameTables("s");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO s VALUES (9223372036854775900, 2)", "UPDATE s SET id = 9223372036854775900"})
    void noSmallIdIsGeneratedAfterOneBeyondALong(String write) throws SQLException {
        try (Fixture db = Fixture.create(Engine.MARIADB, 2, "tables: {s: {key: k, rule: {type: mod, count: 2}}}")) {
            db.both("CREATE TABLE s (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, k INT)");
            db.both("INSERT INTO s (k) VALUES (1)", write);
            db.assertFails("54000", "INSERT INTO s (k) VALUES (3)");
            db.assertSameTables("s");
        }
    }
}

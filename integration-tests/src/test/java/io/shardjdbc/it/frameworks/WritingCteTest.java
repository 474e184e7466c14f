package io.shardjdbc.it.frameworks;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The form in which Hibernate changes several tables at once on PostgreSQL. */
class WritingCteTest {
    private static final String COLUMNS = "name CHAR(4), at TIMESTAMPTZ, bits BIT(3), tags TEXT[], price NUMERIC(6,2)";

    private Fixture db;

    @BeforeEach
    void createTables() throws SQLException {
        db = Fixture.create(Engine.POSTGRESQL, 2, """
                tables:
                  parent: {key: id, rule: {type: mod, count: 2}}
                  child: {key: id, rule: {type: mod, count: 2}}
                """);
        db.both(
                "CREATE TABLE parent (id SERIAL PRIMARY KEY, " + COLUMNS + ")",
                "CREATE TABLE child (id INT PRIMARY KEY, parent_id INT REFERENCES parent)",
                "CREATE TABLE archive (id INT, " + COLUMNS + ")",
                "INSERT INTO parent VALUES (DEFAULT, 'a', '2024-01-01 00:00:00.5Z', B'101', '{x,\"y,\"}', 1.5)",
                "INSERT INTO parent (name, price) VALUES ('b''', 2), ('c', 3)",
                "INSERT INTO child VALUES (2, 1)");
    }

    @AfterEach
    void dropDatabases() throws Exception {
        db.close();
    }

    @Test
    void rowsPassFromOnePartToTheNextUnchanged() throws SQLException {
        db.assertSame(
                "WITH p AS (INSERT INTO parent (name) VALUES (?) RETURNING id) INSERT INTO child SELECT ?, id FROM p RETURNING *",
                "d",
                7);
        db.assertSame(
                "WITH u (n, price) AS (UPDATE parent SET price = price * ? RETURNING name, price),"
                        + " old AS (SELECT SUM(price) AS total FROM parent) SELECT n, price, total FROM u, old ORDER BY n",
                2);
        db.assertSame("WITH c AS (DELETE FROM child), moved AS (DELETE FROM parent WHERE id < 4 RETURNING *)"
                + " INSERT INTO archive SELECT * FROM moved");
        db.assertSameTables("parent", "child", "archive");
    }

    @Test
    void aFailureInALaterPartUndoesTheEarlierOnes() throws SQLException {
        db.assertSameError(
                "WITH u AS (UPDATE parent SET price = 0 RETURNING id) INSERT INTO child SELECT id, id FROM u");
        db.assertSameError("WITH u AS (UPDATE parent SET price = 0) SELECT * FROM u");
        db.assertSameTables("parent", "child");
    }

    @Test
    void aPartThatCouldTellTheOrderIsRefused() throws SQLException {
        db.assertRefused("WITH u AS (UPDATE parent SET price = 0 RETURNING id) SELECT price FROM parent");
        db.assertRefused(
                "WITH d AS (DELETE FROM parent RETURNING id) DELETE FROM child WHERE parent_id IN (SELECT id FROM d)");
        db.assertRefused(
                "WITH u AS (UPDATE parent SET price = 0 RETURNING name COLLATE \"C\" AS n) SELECT n FROM u ORDER BY n");
        db.assertSameTables("parent", "child");
    }
}

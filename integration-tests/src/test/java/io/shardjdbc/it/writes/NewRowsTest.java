package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** What the driver works out about an insert's rows beforehand is what the insert itself would have made of them. */
class NewRowsTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: 4}}
              u: {key: id, rule: {type: mod, count: 3}}
              b: {broadcast: true}""";

    @OnEngines(POSTGRESQL)
    void aFunctionThatReturnsASetMakesARowOfEachValue(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)",
                    "CREATE TABLE u (n SERIAL, id INT, v TEXT UNIQUE)",
                    "CREATE TABLE b (n SERIAL, v TEXT)",
                    "CREATE FUNCTION pair() RETURNS SETOF INT LANGUAGE sql AS 'VALUES (70), (71)'");
            db.assertSame("INSERT INTO t VALUES (unnest(ARRAY[1, 2, 3]), unnest(ARRAY['a', 'b', 'c']))");
            db.assertSame("INSERT INTO t VALUES (10 + pg_catalog.generate_series(1, ?), 'x') RETURNING *", 3);
            db.assertSame("INSERT INTO t VALUES (generate_series(1, 0), 'none')");
            db.assertSame("INSERT INTO t VALUES (pair(), DEFAULT)");
            db.assertSame("INSERT INTO t VALUES (generate_series(2, 5), 'y') ON CONFLICT (id) DO UPDATE SET v = 'z'");
            db.assertSame("INSERT INTO u (id, v) VALUES (1, regexp_split_to_table('p q r', ' '))");
            db.assertSame("INSERT INTO b (v) VALUES (unnest(ARRAY['a', 'b']))");
            db.assertSameError("INSERT INTO t VALUES (40, 'a'), (41, unnest(ARRAY['b']))");
            db.assertSameError("UPDATE t SET id = generate_series(1, 2)");
            db.assertSameTables("t", "u", "b");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void aBadValueInAKeyFailsOrWarnsAsTheModeSays(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE)");
            for (String row :
                    List.of("CAST('12abc' AS SIGNED), 1", "1 + 'x', 1", "1, CAST('7z' AS SIGNED)", "1, 1 DIV 0")) {
                db.assertSameError("INSERT INTO t VALUES (" + row + ")");
            }
            assertSameWarnings(db, "INSERT IGNORE INTO t VALUES (CAST('12abc' AS SIGNED), 1)");
            db.both("SET sql_mode = ''");
            assertSameWarnings(db, "INSERT INTO t VALUES (CAST('13abc' AS SIGNED), 2)");
            db.assertSameTables("t");
        }
    }

    private static void assertSameWarnings(Fixture db, String sql) throws SQLException {
        assertThat(warnings(db.sharded(), sql)).isNotEmpty().isEqualTo(warnings(db.plain(), sql));
    }

    private static List<Integer> warnings(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            List<Integer> codes = new ArrayList<>();
            for (SQLWarning each = statement.getWarnings(); each != null; each = each.getNextWarning()) {
                codes.add(each.getErrorCode());
            }
            return codes;
        }
    }

    @OnEngines(POSTGRESQL)
    void aKeyOfAnotherTypeIsTakenOnlyIfItCanBeAssigned(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, day DATE UNIQUE)");
            db.assertSameError("INSERT INTO t VALUES ('1' || '2', NULL)");
            db.assertSameError("INSERT INTO t VALUES (1 = 1, NULL)");
            db.assertSameError("INSERT INTO t VALUES (1, '2020-01-' || '02')");
            db.assertSame("INSERT INTO t VALUES (2.6 + 1, TIMESTAMP '2020-01-02 10:00' + INTERVAL '1 day')");
            db.assertSameTables("t");
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void anIdentityTakesAValueOnlyWhenOverridden(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v INT)");
            String merge = "MERGE INTO t USING (SELECT 50 AS k) s ON t.id = s.k WHEN NOT MATCHED THEN INSERT ";
            db.assertSameError(merge + "(id, v) VALUES (s.k, 1)");
            db.assertSameError(merge + "VALUES (s.k, 1)");
            db.assertSame(merge + "(v, id) OVERRIDING USER VALUE VALUES (2, s.k)");
            db.assertSame(merge + "(id, v) VALUES (DEFAULT, 3)");
            db.assertSame("INSERT INTO t (id, v) OVERRIDING USER VALUE VALUES (60, 4), (61, 5)");
            db.assertSame("INSERT INTO t (id, v) OVERRIDING USER VALUE SELECT 62, 6");
            db.assertSame(merge + "(id, v) OVERRIDING SYSTEM VALUE VALUES (s.k, 7)");
            db.assertSameError(
                    "MERGE INTO t USING (SELECT 50 AS k) s ON t.id = s.k WHEN MATCHED THEN UPDATE SET v = 1, id = 9");
            if (engine == POSTGRESQL) {
                db.assertSame("UPDATE t SET (v, id) = (8, DEFAULT) WHERE id = 50");
            }
            db.assertSameTables("t");
        }
    }

    @OnEngines(POSTGRESQL)
    void theConflictClauseAndReturningSeeTheWith(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "CREATE TABLE u (id INT PRIMARY KEY, v INT UNIQUE)");
            for (String table : List.of("t", "u")) {
                db.both("INSERT INTO " + table + " VALUES (1, 1), (2, 2)");
                String insert = " INSERT INTO " + table + " VALUES (1, 10), (3, (SELECT n + 1 FROM c))";
                db.assertSame(
                        "WITH c AS (SELECT 7 + ? AS n)" + insert
                                + " ON CONFLICT (id) DO UPDATE SET v = (SELECT n FROM c) + ?",
                        1,
                        20);
                db.assertSame(
                        "WITH c AS (SELECT 7 AS n) INSERT INTO " + table + " VALUES (8, 80) RETURNING (TABLE c), id");
                db.assertRefused("WITH c AS (SELECT MAX(v) AS n FROM t)" + insert
                        + " ON CONFLICT (id) DO UPDATE SET v = (SELECT n FROM c)");
            }
            db.assertSameTables("t", "u");
        }
    }

    @OnEngines(POSTGRESQL)
    void aTableWithNoColumnsTakesRows(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE b ()", "INSERT INTO b DEFAULT VALUES");
            db.assertSame("SELECT COUNT(*) FROM b");
            assertThat(Sql.number(db.node(1), "SELECT COUNT(*) FROM b")).isEqualTo(1);
        }
    }
}

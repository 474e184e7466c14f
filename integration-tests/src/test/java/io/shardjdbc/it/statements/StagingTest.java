package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StagingTest {
    private static final String TABLES = """
            tables:
              big: {key: id, rule: {type: mod, count: 4}}
              part: {key: big_id, rule: {type: mod, count: 4}, unique: per-shard}
              small: {key: id, rule: {type: murmur, count: 3}}
            """;

    /** Too many rows to travel inside a statement that has a subquery. */
    private static final String THROUGH_TABLES =
            "SELECT COUNT(*) FROM big a WHERE EXISTS (SELECT 1 FROM big b WHERE b.id = a.v + 1 + a.id - a.id)";

    private static Fixture create(Engine engine, String yaml) throws SQLException {
        Fixture db = Fixture.builder(engine)
                .nodes(2)
                .nodeOptions("pool: {maximumPoolSize: 1}")
                .yaml(yaml + TABLES)
                .create();
        db.both(
                "CREATE TABLE big (id INT PRIMARY KEY, v INT, s VARCHAR(20))",
                "CREATE TABLE part (id INT PRIMARY KEY, big_id INT, n INT)",
                "CREATE TABLE small (id INT PRIMARY KEY, name VARCHAR(20))",
                rows("big", 1200, "(%1$d, %1$d %% 7, 'row %1$d')"),
                rows("part", 1200, "(%1$d, %1$d, %1$d %% 5)"),
                rows("small", 7, "(%1$d - 1, 'name %1$d')"));
        return db;
    }

    private static String rows(String table, int count, String format) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(format::formatted)
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
    }

    @OnEngines
    void littleMovesWhenShardsCanFilterJoinAndAggregate(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "limits: {staged-rows: 1200}\n");
                Connection strict = DriverManager.getConnection(
                        Fixture.url(db.writeConfig("strict.yaml", "limits: {staged-rows: 60}\n" + TABLES)))) {
            for (String sql : """
                    SELECT name, s FROM big JOIN small ON small.id = big.v WHERE big.id < 10 ORDER BY s
                    SELECT name, s FROM big JOIN small ON small.id = big.id ORDER BY s
                    SELECT s FROM big WHERE id IN (SELECT id FROM small) ORDER BY s
                    SELECT s FROM big WHERE EXISTS (SELECT 1 FROM small WHERE small.id = big.id) ORDER BY s
                    SELECT s FROM big WHERE id = (SELECT id FROM small ORDER BY name DESC LIMIT 1)
                    SELECT name, SUM(big.id), COUNT(*) FROM big JOIN small ON small.id = big.v GROUP BY name ORDER BY name
                    SELECT name, SUM(n) FROM big JOIN part ON big_id = big.id JOIN small ON small.id = v GROUP BY name ORDER BY name
                    SELECT s, name FROM big LEFT JOIN small ON small.id = big.v ORDER BY big.id DESC LIMIT 5
                    SELECT name FROM small WHERE id > (SELECT AVG(v) FROM big) ORDER BY name
                    SELECT name, s FROM big, small WHERE (small.id = v AND big.id < 4 AND name < 'name 3') OR (v = small.id AND s = 'row 9') ORDER BY s
                    SELECT name, s FROM big, small WHERE (small.id = big.id AND name = 'name 2') OR (big.id = small.id AND v > 4) ORDER BY s
                    SELECT name, COUNT(big.id), MAX(s) FROM small LEFT JOIN big ON v = small.id + 3 GROUP BY name ORDER BY name
                    SELECT name FROM small WHERE NOT EXISTS (SELECT 1 FROM big WHERE v = small.id + 3) ORDER BY name
                    SELECT name, s FROM big JOIN small ON small.id = v WHERE NOT EXISTS (SELECT 1 FROM part WHERE big_id = big.id AND n + id > 9) ORDER BY s
                    SELECT COUNT(*) FROM (SELECT DISTINCT v FROM big) d""".lines().toList()) {
                assertThat(Sql.rows(strict, sql)).as(sql).isEqualTo(Sql.rows(db.plain(), sql));
            }
        }
    }

    @OnEngines
    void pastTheLimitAStatementStopsAndChangesNothing(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "limits: {staged-rows: 1200}\n")) {
            assertThat(db.assertFails("54000", THROUGH_TABLES).getMessage())
                    .containsIgnoringCase("from big")
                    .contains("shard key", "limits.staged-rows");
            db.sharded().setAutoCommit(false);
            db.assertFails("54000", "UPDATE big SET v = (SELECT MAX(n) FROM part, small WHERE part.id = big.v + 1)");
            db.assertSameTables("big");
        }
    }

    @OnEngines({MARIADB, POSTGRESQL, H2})
    void whatJoinsNothingIsNotLimited(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "limits: {staged-rows: 10}\n")) {
            db.assertSame("SELECT COUNT(DISTINCT s) FROM big");
            db.assertSame("SELECT s, COUNT(*) AS n FROM big GROUP BY s ORDER BY n DESC, s LIMIT 10");
            db.assertSame("SELECT s FROM big ORDER BY s");
            db.assertSame("SELECT s FROM big UNION SELECT name FROM small ORDER BY 1");
            db.assertSame("SELECT MAX(r) FROM (SELECT RANK() OVER (ORDER BY s) AS r FROM big) d");
            db.assertSame("SELECT s, RANK() OVER (ORDER BY n) FROM big JOIN part ON big_id = big.id ORDER BY s");
        }
    }

    @OnEngines
    void aTransactionSeesItsOwnWritesAndCanStillCommit(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.both("CREATE TABLE home (id INT PRIMARY KEY)");
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.setAutoCommit(false);
            }
            db.both("UPDATE big SET v = 5000 WHERE id < 5", "INSERT INTO home VALUES (3), (4)");
            db.assertSame(THROUGH_TABLES);
            db.assertSame(THROUGH_TABLES + " AND a.v + 0 IN (SELECT id FROM home)");
            db.assertSame("INSERT INTO home SELECT id + 10 FROM big a WHERE a.v + 0 IN (SELECT v FROM big)");
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.commit();
                connection.setReadOnly(true);
            }
            db.assertSame(THROUGH_TABLES);
            db.assertSame("SELECT name, s FROM big JOIN small ON small.id = big.id");
            db.assertSameTables("big", "home");
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void stagedRowsAreGoneAfterSuccessFailureAndTimeout(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.assertSame(THROUGH_TABLES);
            db.assertSameError(THROUGH_TABLES + " AND 1 / (a.v - (SELECT MIN(v) FROM big)) > 0");
            try (Statement slow = db.sharded().createStatement()) {
                slow.setQueryTimeout(1);
                assertThatThrownBy(() -> slow.executeQuery(THROUGH_TABLES
                                .replace("big a", "big a, big c, big d, big e")
                                .replace("COUNT(*)", "SUM(a.id * 1.0 * c.id * d.id * e.id)")))
                        .isInstanceOf(SQLException.class);
            }
            db.assertSame(THROUGH_TABLES);
            String left = engine == Engine.POSTGRESQL
                    ? "SELECT COUNT(*) FROM pg_class WHERE relname LIKE 'shard_stage%'"
                    : "SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME LIKE 'SHARD_STAGE%'";
            assertThat(Sql.number(db.node(0), left) + Sql.number(db.node(1), left))
                    .isZero();
        }
    }

    @OnEngines
    void everyTypeSurvivesStagingAndMoving(Engine engine) throws SQLException {
        List<String> types = (switch (engine) {
                    case POSTGRESQL -> """
                            numeric | 1.50 | 'NaN'
                            real | 0.1 | 16777216
                            double precision | 0.30000000000000004 | '-Infinity'
                            char(5) | 'a ' | ''
                            text COLLATE "C" | 'a''\\"{,}' | 'NULL'
                            bytea | '\\x00ff' | ''
                            bit(3) | B'101' | B'000'
                            json | '{"a":  1}' | 'null'
                            jsonb | '{"a": [1.0]}' | 'null'
                            uuid | 'ffffffff-0000-0000-0000-000000000001' | '00000000-0000-0000-0000-000000000002'
                            int[] | '[2:3]={1,NULL}' | '{}'
                            mood | 'sad' | 'glad'
                            timestamptz | '2025-03-30 01:30:00.123456+05' | 'infinity'
                            date | '0044-03-15 BC' | '2025-01-01'
                            interval | '1 month -2 days' | '0'
                            inet | '10.0.0.1' | '::1/64'
                            boolean | true | false""";
                    case H2 -> """
                            NUMERIC(30, 10) | 1.5 | -0.0000000001
                            REAL | 0.1 | 16777216
                            CHAR(5) | 'a ' | ''
                            VARCHAR_IGNORECASE(5) | 'a' | 'B'
                            VARBINARY(5) | X'00ff' | X''
                            JSON | JSON '{"a": 1}' | JSON 'null'
                            UUID | 'ffffffff-0000-0000-0000-000000000001' | '00000000-0000-0000-0000-000000000002'
                            INT ARRAY | ARRAY[1, NULL] | ARRAY[]
                            ENUM('sad', 'glad') | 'sad' | 'glad'
                            TIMESTAMP(9) WITH TIME ZONE | '2025-03-30 01:30:00.123456789+05' | '1000-01-01 00:00:00Z'
                            INTERVAL DAY | INTERVAL '3' DAY | INTERVAL '-1' DAY
                            BOOLEAN | TRUE | FALSE""";
                    default -> """
                            DECIMAL(65, 30) | 1.5 | -0.000000000000000000000000000001
                            BIGINT UNSIGNED | 18446744073709551615 | 0
                            TINYINT(1) | 1 | 5
                            FLOAT | 16777216 | 16777218
                            DOUBLE | 0.30000000000000004 | -1e308
                            CHAR(5) CHARACTER SET latin1 | 'é' | ''
                            TEXT COLLATE utf8mb4_bin | 'a''\\\\"😀\\0' | 'null'
                            VARBINARY(5) | X'00ff' | X''
                            BLOB | X'5c27' | X''
                            BIT(9) | b'100000001' | b'0'
                            JSON | '{"a":  1}' | 'null'
                            UUID | 'ffffffff-0000-1000-8000-000000000001' | '00000000-0000-1000-8000-000000000002'
                            ENUM('sad', 'glad') | 'sad' | 'glad'
                            SET('b', 'a') | 'a,b' | ''
                            TIMESTAMP(6) NULL | '2025-03-30 05:30:00.123456' | '1970-01-02 00:00:00'
                            DATETIME(3) | '9999-12-31 23:59:59.999' | '1000-01-01'
                            TIME | '23:59:59' | '00:00:01'
                            YEAR | 2155 | 1901""";
                })
                .lines()
                .filter(line -> !(engine.isMySql() && line.startsWith("UUID")))
                .toList();
        try (Fixture db = Fixture.create(engine, 2, "tables: {v: {key: id, rule: {type: mod, count: 4}}}")) {
            if (engine == Engine.POSTGRESQL) {
                db.both("CREATE TYPE mood AS ENUM ('sad', 'glad')");
            }
            for (String line : types) {
                String[] type = line.split(" \\| ", -1);
                db.both(
                        "CREATE TABLE v (id INT, x " + type[0] + ")",
                        "INSERT INTO v VALUES (1, %s), (2, %s), (3, NULL)".formatted(type[1], type[2]));
                db.assertSame("SELECT id, x, ROW_NUMBER() OVER (ORDER BY id) AS n FROM v");
                if (!type[0].equals("json")) {
                    db.assertSame("SELECT id, x FROM v ORDER BY x DESC, id");
                    db.assertSame("SELECT x, COUNT(*) FROM v GROUP BY x");
                    db.assertSame("SELECT a.id, b.id FROM v a JOIN v b ON a.x = b.x");
                }
                db.assertSame("UPDATE v SET id = id + 1");
                db.assertSameTables("v");
                db.both("DROP TABLE v");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aMillionRowsAreStagedInASmallHeap(Engine engine) throws Exception {
        int rows = engine.affordable(1_000_000);
        try (Fixture db = Fixture.create(engine, 2, "tables: {big: {key: id, rule: {type: mod, count: 2}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE big (id INT PRIMARY KEY, v INT, s VARCHAR(60))");
            for (int shard = 0; shard < 2; shard++) {
                Sql.execute(
                        db.node(shard),
                        "INSERT INTO big_%1$d SELECT 2 * seq + %1$d, seq, CONCAT(seq, REPEAT('x', 50)) FROM %2$s"
                                .formatted(shard, Sql.numbers(engine, rows / 2)));
            }
            try (ChildJvm child = ChildJvm.start(List.of("-Xmx128m"), Stager.class, db.url())) {
                child.awaitSuccess();
                assertThat(child.lines()).contains(String.valueOf(rows));
            }
        }
    }

    /** Runs an aggregate that shards cannot compute in parts. */
    public static final class Stager {
        private Stager() {}

        public static void main(String[] arguments) throws SQLException {
            try (Connection connection = DriverManager.getConnection(arguments[0])) {
                System.out.println(Sql.column(connection, "SELECT COUNT(s), STDDEV_POP(v) FROM big")
                        .get(0));
            }
        }
    }

    @OnEngines
    void aTransactionThatHasStagedRowsCanStillGetANewDateTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 1, "tables: {e: {key: k, rule: {type: month, begin: 2020-01-01}}}")) {
            db.both("CREATE TABLE e (id INT PRIMARY KEY, k DATE NOT NULL)", "INSERT INTO e VALUES (1, '2020-01-31')");
            db.both("BEGIN", "UPDATE e SET k = COALESCE(NULL, DATE '2020-06-30')", "COMMIT");
            db.assertSameTables("e");
        }
    }

    @Test
    void stagingInAnH2TransactionHoldsUpNeitherItNorOthers() throws SQLException {
        String join = "SELECT COUNT(*) FROM t JOIN u ON u.t_id = t.v";
        try (Fixture db = Small.create(Engine.H2);
                Connection other = db.connect()) {
            db.both("CREATE SEQUENCE s", "BEGIN", "DELETE FROM w WHERE t_id IN (SELECT v FROM t)");
            assertThat(Sql.rows(other, join)).isEqualTo(Sql.rows(db.plain(), join));
            db.assertSame("UPDATE t SET id = id + 10, v = NEXT VALUE FOR s WHERE id = 1");
            db.assertSame(join);
        }
    }
}

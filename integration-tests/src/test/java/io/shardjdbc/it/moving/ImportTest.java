package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.Trap;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportTest {
    private static final String SHOP = Shop.yaml("{type: mod, count: 4}", "[db0, db1]");

    @Test
    void theDriversOwnKeysTakeNoNameThatH2MadeUpInTheSource() throws SQLException {
        try (Fixture db = Fixture.create(H2, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            // H2 begins such a name with one digit of a hash, so these are all that it would try first.
            String checks = IntStream.range(0, 16)
                    .mapToObj(", CONSTRAINT CONSTRAINT_%1$X CHECK (id <> %1$d)"::formatted)
                    .collect(Collectors.joining());
            Sql.execute(db.plain(), "CREATE TABLE t (id INT" + checks + ")", "INSERT INTO t VALUES (20), (21)");

            assertThat(Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("Imported 2 rows");
            db.assertSameTables("t");
        }
    }

    @OnEngines
    void aDatabaseArrivesWithItsKeysAndCounters(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, SHOP)) {
            Shop.create(db.plain(), engine);
            Sql.execute(db.plain(), "CREATE VIEW big AS SELECT * FROM orders WHERE total > 100");
            if (engine == H2) {
                Sql.execute(
                        db.plain(),
                        "CREATE ALIAS hex FOR 'java.lang.Long.toHexString'",
                        "GRANT SELECT ON orders TO PUBLIC");
            }

            assertThat(Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl(), "--dry-run"))
                    .contains("Would import 723 rows of 5 tables");
            assertThat(db.node(0)
                            .getMetaData()
                            .getTables(db.node(0).getCatalog(), db.node(0).getSchema(), "%", null)
                            .next())
                    .isFalse();

            assertThat(Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("Imported 723 rows");
            assertThat(Sql.number(db.node(1), "SELECT COUNT(*) FROM users_3")).isEqualTo(Shop.USERS / 4);
            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("already has rows");
            Cli.run(0, "verify", "-c", db.config(), "--against", db.plainUrl());
            db.assertSameTables("big");
            Shop.assertBehavesAlike(db.plain(), db.sharded());
            db.both("DROP INDEX by_total" + (engine.isMySqlFamily() ? " ON orders" : ""));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void whatTheSourceCommitsBetweenTwoTablesIsInNeither(Engine engine) throws Exception {
        String tables =
                "tables: {a: {key: id, rule: {type: mod, count: 2}}, b: {key: id, rule: {type: mod, count: 2}}}";
        try (Fixture db = Fixture.create(engine, 2, tables);
                Database source = Server.shared(engine).createDatabase();
                Connection writer = source.connect();
                TcpProxy proxy = TcpProxy.to(source.server().port())) {
            Sql.execute(
                    writer,
                    "CREATE TABLE a (id INT PRIMARY KEY, paid INT)",
                    "CREATE TABLE b (id INT PRIMARY KEY, received INT)",
                    "INSERT INTO a VALUES (1, 0)",
                    "INSERT INTO b VALUES (1, 0)");
            Trap secondScan = proxy.trapRequest(engine.isMySqlFamily() ? "`received` AS CHAR" : "\"received\" FROM");
            Future<String> importing = CompletableFuture.supplyAsync(() -> Cli.run(
                    0,
                    "import",
                    "-c",
                    db.config(),
                    "--from",
                    source.url().replace(":" + source.server().port(), ":" + proxy.port())));

            secondScan.await();
            Sql.execute(writer, "BEGIN", "UPDATE a SET paid = 5", "UPDATE b SET received = 5", "COMMIT");
            secondScan.pass();

            assertThat(importing.get()).contains("Imported 2 rows");
            assertThat(Sql.rows(db.sharded(), "SELECT paid, received FROM a, b"))
                    .containsExactly("0|0");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void everyTypeArrivesExactlyAndSurvivesAReshardAndABackup(Engine engine, @TempDir Path backup) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}");
                Fixture copy = Fixture.create(engine, 1, "")) {
            Sql.execute(
                    db.plain(),
                    switch (engine) {
                        case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER ->
                            new String[] {
                                "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                                "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, big BIGINT UNSIGNED, f FLOAT, d DOUBLE, n DECIMAL(40,20), b BIT(64), e ENUM('b','a'),"
                                        + " s SET('x','y'), j JSON, u " + (engine.isMySql() ? "CHAR(36)" : "UUID")
                                        + ", bin BLOB, txt TEXT, l VARCHAR(5) CHARACTER SET latin1, ts TIMESTAMP(6) NULL,"
                                        + " v VARCHAR(20) CHARACTER SET utf8mb4, c CHAR(4), z INT(4) ZEROFILL, da DATE, wide VARCHAR(3) CHARACTER SET utf16,"
                                        + " dt DATETIME(6), tm TIME(3), y YEAR, p POINT, g INT AS (y + 1) STORED, hidden INT INVISIBLE DEFAULT 4)",
                                "INSERT INTO t (id, f, d, n, b, e, s, j, u, bin, txt, l, ts, dt, tm, y, p) VALUES (0, 16777215.5, 0.1e-300, 1.00000000000000000001,"
                                        + " ~0, 'a', 'x,y', '{\"a\":  1}', UUID(), 0x00FF275C, 'a\\\\b\\t''😀?', 'é', '2024-03-10 02:30:00.000001', '0000-00-00', '-838:59:59', 1901, POINT(1, 2))",
                                "INSERT INTO t (id, big) VALUES (3, NULL), (4, 0), (5, 18446744073709551615)",
                                "UPDATE t SET v = CONCAT('\\\\N\\t\\n\\r\\0ÿ😀', id), c = ' a', z = 7, d = -1.2345678901234567e-5, da = '2023-00-00', wide = 'ü' WHERE id IN (0, 3)",
                                "UPDATE t SET v = '' WHERE id = 4",
                                "CREATE TABLE short (v VARCHAR(9) NOT NULL, n TINYINT(1) NOT NULL) CHARSET utf8mb4",
                                "INSERT INTO short VALUES ('', 2), ('ÿ😀', -1), ('a\\tb', 0)"
                            };
                        case POSTGRESQL ->
                            new String[] {
                                "CREATE TYPE mood AS ENUM ('sad', 'ok')",
                                "CREATE DOMAIN positive AS INT CHECK (VALUE > 0)",
                                "CREATE FUNCTION seven() RETURNS INT LANGUAGE sql AS 'SELECT 7'",
                                "CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, f REAL, d FLOAT8, n NUMERIC, b VARBIT, e mood, o positive DEFAULT seven(),"
                                        + " j JSON, u UUID, bin BYTEA, txt TEXT, c CHAR(4), ts TIMESTAMPTZ, dt TIMESTAMP, i INTERVAL, a INT[], r TSTZRANGE, g INT GENERATED ALWAYS AS (o + 1) STORED)",
                                "INSERT INTO t (f, d, n, b, e, j, u, bin, txt, c, ts, dt, i, a, r) VALUES ('NaN', 0.1e-300, 1.500, '0101', 'ok', '{\"a\":  null}', gen_random_uuid(),"
                                        + " '\\x00ff5c', E'\\\\N\\t\\r\\n\\\\.😀', 'a', '2024-03-10 02:30:00.000001+05', '0044-03-15 BC', '1 mon -1 day', '[2:3]={1,NULL}', '[2020-01-01,infinity)')",
                                "INSERT INTO t (txt) VALUES (''), (NULL), ('\\N')"
                            };
                        case H2 ->
                            new String[] {
                                "CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, f REAL, n DECFLOAT, e ENUM('b','a'), j JSON, u UUID, bin BLOB,"
                                        + " txt CLOB, ts TIMESTAMP(9) WITH TIME ZONE, i INTERVAL DAY, a INT ARRAY, ok BOOLEAN, g REAL GENERATED ALWAYS AS (f + 1))",
                                "INSERT INTO t (f, n, e, j, u, bin, txt, ts, i, a, ok) VALUES (0.1, 1e100, 'a', JSON '{\"a\":null}', RANDOM_UUID(), X'00FF', '😀',"
                                        + " '2024-03-10 02:30:00.000000001-05', INTERVAL '3' DAY, ARRAY[1, NULL], TRUE)",
                                "INSERT INTO t (txt) VALUES (''), (NULL), ('x')"
                            };
                    });
            String draw = engine == Engine.POSTGRESQL ? "SELECT nextval('numbers')" : "SELECT NEXT VALUE FOR numbers";
            if (!engine.isMySql()) {
                Sql.execute(db.plain(), "CREATE SEQUENCE numbers START WITH 50", draw);
            }
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            db.assertSameTables("t");
            if (!engine.isMySql()) {
                assertThat(Sql.number(db.sharded(), draw)).isGreaterThan(50);
            }

            Path three = db.writeConfig("three.yaml", "tables: {t: {key: id, rule: {type: mod, count: 3}}}");
            Cli.run(0, "reshard", "-c", db.config(), "--to", three);
            Cli.run(0, "verify", "-c", three, "--against", db.plainUrl());

            Cli.run(0, "backup", "-c", three, "--to", backup);
            Cli.run(0, "restore", "-c", copy.config(), "--from", backup);
            Cli.run(0, "verify", "-c", copy.config(), "--against", db.plainUrl());
            if (!engine.isMySql()) {
                assertThat(Sql.number(copy.sharded(), draw)).isGreaterThan(51);
            }
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void unsignedIdsBeyondALongArriveAndAreNeverGivenAgain(Engine engine) throws SQLException {
        String halves = "{key: id, rule: {type: mod, count: 2}}";
        try (Fixture db = Fixture.create(engine, 2, "tables: {split: " + halves + ", emptied: " + halves + "}")) {
            for (String table : List.of("split", "emptied", "whole", "spent")) {
                Sql.execute(
                        db.plain(),
                        "CREATE TABLE " + table + " (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY)",
                        "INSERT INTO " + table + " VALUES (1), (9223372036854775808), (9223372036854775901)");
            }
            Sql.execute(
                    db.plain(),
                    "DELETE FROM emptied WHERE id > 1",
                    "DELETE FROM whole WHERE id > 1",
                    "INSERT INTO spent VALUES (18446744073709551615)");
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            Cli.run(0, "adopt", "-c", db.config());
            db.assertSame("SELECT id FROM split WHERE id = 9223372036854775901");
            db.assertFails("54000", "INSERT INTO split VALUES (NULL)");
            db.assertFails("54000", "INSERT INTO emptied VALUES (NULL)");
            db.both("INSERT INTO split VALUES (9223372036854775903)", "INSERT INTO whole VALUES (NULL)");
            db.assertSame("SELECT LAST_INSERT_ID()");
            db.assertSameTables("split", "emptied", "whole", "spent");

            Path joined = db.writeConfig("joined.yaml", "tables: {emptied: " + halves + "}");
            Cli.run(0, "reshard", "-c", db.config(), "--to", joined);
            try (Connection sharded = DriverManager.getConnection(Fixture.url(joined))) {
                Sql.execute(sharded, "INSERT INTO split VALUES (NULL)");
                assertThat(Sql.column(sharded, "SELECT MAX(id) FROM split")).containsExactly("9223372036854775904");
            }
        }
    }

    @Test
    void tablesThatAMigrationMadeAreFilledAndTheirCachesFollow() throws SQLException {
        Engine engine = Engine.POSTGRESQL;
        String yaml = """
                redis: {url: "%s", durability: relaxed}
                tables:
                  author: {key: id, rule: {type: mod, count: %d}, counters: []}
                  article: {key: author, rule: {type: mod, count: %2$d}, offload: [body], soft-delete: {column: gone, deleted: 1}}
                """;
        try (Fixture db = Fixture.create(engine, 2, yaml.formatted(RedisServer.sharedUrl(), 2))) {
            db.both(
                    "CREATE TABLE author (id INT PRIMARY KEY)",
                    "CREATE TABLE article (id INT PRIMARY KEY, author INT, body TEXT, gone INT, FOREIGN KEY (author) REFERENCES author (id))");
            db.assertSame("SELECT COUNT(*) FROM author");
            Sql.execute(
                    db.plain(),
                    "INSERT INTO author VALUES (1), (2)",
                    "INSERT INTO article VALUES (1, 2, 'kept', 0), (2, 1, 'deleted', 1)");
            assertThat(Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("shard offload");
            db.assertSame("SELECT COUNT(*) FROM author");

            db.both("INSERT INTO article VALUES (3, 2, '" + "in Redis ".repeat(200) + "', 0)");
            Path three = db.writeConfig("three.yaml", yaml.formatted(RedisServer.sharedUrl(), 3));
            Cli.run(0, "reshard", "-c", db.config(), "--to", three);
            Cli.run(0, "verify", "-c", three, "--against", db.plainUrl());
            Sql.execute(db.plain(), "UPDATE article SET body = 'other' WHERE id = 3");
            assertThat(Cli.run(1, "verify", "-c", three, "--against", db.plainUrl()))
                    .contains("differs in body: id = 3");
        }
    }

    @Test
    void whatTheShardsCannotKeepOfAForeignKeyIsReported() throws SQLException {
        try (Fixture db =
                Fixture.create(Engine.POSTGRESQL, 2, "tables: {staff: {key: id, rule: {type: mod, count: 2}}}")) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE staff (id INT PRIMARY KEY, boss INT, mentor INT)",
                    "INSERT INTO staff VALUES (1, 2, 99), (2, NULL, NULL)",
                    "ALTER TABLE staff ADD CONSTRAINT orphaned FOREIGN KEY (mentor) REFERENCES staff NOT VALID",
                    "ALTER TABLE staff ADD CONSTRAINT deferred FOREIGN KEY (boss) REFERENCES staff INITIALLY DEFERRED");
            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("The rows are imported", "ADD CONSTRAINT \"orphaned\"");
            db.assertSameTables("staff");
            db.assertSameError("INSERT INTO staff VALUES (3, 77, NULL)");
        }
    }

    /** The driver and the commands each turn a key into what its rule takes, and must agree. */
    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void anImportedRowIsFoundByAKeyOfAnyType(Engine engine) throws SQLException {
        boolean mySql = engine.isMySqlFamily();
        Map<String, IntFunction<String>> keys = new LinkedHashMap<>();
        keys.put("CHAR(12)", i -> "'Straße" + i + "'");
        keys.put("DECIMAL(8,2)", i -> i + (i % 2 == 0 ? ".50" : ""));
        if (!engine.isMySql()) {
            keys.put("UUID", i -> "'" + new UUID(0x1234_5678_9abc_4defL + i, 0x8abc_0000_0000_0000L + i) + "'");
        }
        keys.put(
                engine == Engine.POSTGRESQL ? "BYTEA" : "VARBINARY(8)",
                i -> (engine == Engine.POSTGRESQL ? "'\\xfe0" : "X'fe0") + i + "'");
        keys.put("DATE", i -> "'2024-02-2" + i + "'");
        keys.put(mySql ? "DATETIME(3)" : "TIMESTAMP(3)", i -> "'2024-01-31 23:30:0" + i + ".5'");
        keys.put(
                mySql ? "TIMESTAMP NULL" : "TIMESTAMP WITH TIME ZONE",
                i -> "'2024-01-31 23:30:0" + i + (mySql ? "'" : "-05'"));
        List<String> types = List.copyOf(keys.keySet());
        String tables = IntStream.range(0, types.size())
                .mapToObj(
                        t -> "t" + t + ": {key: k, rule: {type: murmur, count: 3, exact: " + (t == 0 && !mySql) + "}}")
                .collect(Collectors.joining(", ", "tables: {", "}"));
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            for (int t = 0; t < types.size(); t++) {
                Sql.execute(
                        db.plain(),
                        "CREATE TABLE t" + t + " (k " + types.get(t) + ")",
                        "INSERT INTO t" + t + " VALUES " + values(keys.get(types.get(t))));
            }
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            for (int t = 0; t < types.size(); t++) {
                for (int i = 0; i < 6; i++) {
                    db.assertSame("SELECT COUNT(*) FROM t" + t + " WHERE k = "
                            + keys.get(types.get(t)).apply(i));
                }
                db.both("INSERT INTO t" + t + " VALUES " + values(keys.get(types.get(t))));
            }
            Cli.run(0, "verify", "-c", db.config(), "--against", db.plainUrl());
        }
    }

    private static String values(IntFunction<String> key) {
        return IntStream.range(0, 6).mapToObj(key).collect(Collectors.joining("), (", "(", ")"));
    }

    @OnEngines({MARIADB, MYSQL})
    void aRowWithNoShardStopsItAndLeavesNothing(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {events: {key: at, rule: {type: month, begin: 2025-01-01}}}")) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE events (at DATE)",
                    "INSERT INTO events VALUES ('2025-01-05'), ('2025-04-01'), ('2024-12-31')");
            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl(), "--dry-run"))
                    .contains("events", "at = 2024-12-31");
            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("events", "at = 2024-12-31", "23514");

            Path earlier = db.writeConfig(
                    "earlier.yaml", "tables: {events: {key: at, rule: {type: month, begin: 2024-12-01}}}");
            Cli.run(0, "import", "-c", earlier, "--from", db.plainUrl());
            Cli.run(0, "verify", "-c", earlier, "--against", db.plainUrl());
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void killedAtAnyStageItFinishesWhenRunAgain(Engine engine) throws SQLException {
        try (Fixture db = Fixture.builder(engine).nodes(2).proxied().yaml(SHOP).create()) {
            Shop.create(db.plain(), engine);
            Object[] command = {"import", "-c", db.config(), "--from", db.plainUrl()};
            Cli.killAt(db.proxy(1), "users_3", command);
            Cli.killAt(db.proxy(1), "u119@example.com", command);
            db.assertRefused("SELECT COUNT(*) FROM users");
            // What the next run reads is another snapshot.
            Sql.execute(db.plain(), "DELETE FROM users WHERE id = 2");
            Cli.killAt(db.proxy(1), "placed_by", command);
            Cli.run(0, command);
            Cli.run(0, "verify", "-c", db.config(), "--against", db.plainUrl());
            Shop.assertBehavesAlike(db.plain(), db.sharded());
        }
    }

    @Test
    void aLargeTableOnPostgresEndsWithItsKeysThoughKilledWhileItHasNone() throws SQLException {
        try (Fixture db = Fixture.builder(Engine.POSTGRESQL)
                .nodes(2)
                .proxied()
                .yaml("tables: {t: {key: k, rule: {type: mod, count: 4}}}")
                .create()) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE t (id SERIAL, k INT, v INT, PRIMARY KEY (k, id), CONSTRAINT one_v UNIQUE (k, v))",
                    "INSERT INTO t (k, v) SELECT n % 8, n FROM generate_series(1, 12000) n",
                    "ANALYZE t");
            Object[] command = {"import", "-c", db.config(), "--from", db.plainUrl()};

            Cli.killAt(db.proxy(1), "ADD CONSTRAINT", command);
            Cli.run(0, command);

            Cli.run(0, "check", "-c", db.config());
            for (int k = 1; k <= 4; k++) {
                assertThat(db.assertSameError("INSERT INTO t VALUES (?, ?, 0)", k, k)
                                .getMessage())
                        .contains("t_pkey");
                assertThat(db.assertSameError("INSERT INTO t VALUES (0, ?, ?)", k, k)
                                .getMessage())
                        .contains("one_v");
            }
            db.assertSame("INSERT INTO t (k) VALUES (3) RETURNING id");
            db.assertSameTables("t");
        }
    }
}

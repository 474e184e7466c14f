package io.shardjdbc.it.keys;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;

class NullKeysTest {
    private static final String RANGES = "{key: k, rule: {type: range, ranges: {0-2: 0, 3-4: 2}, default: %d}}";
    private static final String BY_MONTH = "{key: d, rule: {type: month, begin: 2026-01-01}}";

    private static void assertRoutedTo(Fixture db, String shard, String query) throws SQLException {
        assertThat(Sql.rows(db.sharded(), "EXPLAIN ROUTE " + query))
                .singleElement()
                .asString()
                .containsIgnoringCase(shard);
        db.assertSame(query);
    }

    private static void assertSucceeds(Cli command) {
        assertThat(command.code()).as(command.out() + command.err()).isZero();
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void rowsWithoutAKeyAreWrittenFoundAndJoined(Engine engine) throws SQLException {
        String tables = "tables: {a: %s, b: %1$s}".formatted(RANGES.formatted(1));
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            db.both(
                    "CREATE TABLE a (id INT PRIMARY KEY, k INT, v INT)",
                    "CREATE TABLE b (id INT, k INT, a_id INT, FOREIGN KEY (a_id) REFERENCES a (id) ON DELETE CASCADE)",
                    "INSERT INTO a VALUES (1, NULL, 0), (2, 2, 0), (3, 3, 0), (4, NULL, 0)",
                    "INSERT INTO b (id, a_id) VALUES (1, 1)",
                    "INSERT INTO b VALUES (2, 2, 4)");
            assertRoutedTo(db, "a_1", "SELECT * FROM a WHERE k IS NULL");
            for (String query : List.of(
                    "SELECT id FROM a WHERE k IS NULL OR k = 3",
                    "SELECT id FROM a WHERE NOT k IS NULL",
                    "SELECT id FROM a WHERE k = NULL",
                    "SELECT id FROM a WHERE k NOT IN (SELECT k FROM b)",
                    "SELECT id FROM a WHERE k IN (SELECT k FROM b)",
                    "SELECT id, k IN (SELECT k FROM b WHERE k > 0) AS found FROM a",
                    "SELECT a.id FROM a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL",
                    "SELECT * FROM (SELECT a.id, b.k FROM a LEFT JOIN b ON a.k = b.k) d WHERE k IS NULL",
                    "SELECT k, COUNT(*) FROM a GROUP BY k",
                    "SELECT id FROM a ORDER BY id LIMIT 2 FOR UPDATE")) {
                db.assertSame(query);
            }
            String same = "SELECT id FROM a WHERE k " + (engine.isMySqlFamily() ? "<=> ?" : "IS NOT DISTINCT FROM ?");
            db.assertSame(same, (Object) null);
            db.assertSame(same, 3);
            RandomWrites.compare(
                    db,
                    List.of(
                            "INSERT INTO a VALUES (#, NULLIF(#, 1), 0), (#, NULL, 0)",
                            "INSERT INTO b (id, a_id) VALUES (#, #)",
                            "UPDATE a SET k = NULL WHERE id = #",
                            "UPDATE a SET k = # WHERE k IS NULL AND id > #",
                            "UPDATE a SET v = v + 1 WHERE id = #",
                            "UPDATE b SET k = NULLIF(id, #)",
                            "DELETE FROM a WHERE id = #"),
                    List.of("SELECT * FROM a WHERE id = #", "SELECT * FROM b WHERE k IS NULL", "SELECT * FROM a"));
            assertSucceeds(Cli.run(db, "verify"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void datesThatNoRuleExpectsLiveWithTheNulls(Engine engine) throws SQLException {
        String tables = "tables: {e: %s, h: {key: d, rule: {type: murmur, count: 3}}}".formatted(BY_MONTH);
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            List<String> odd = engine.isMySqlFamily() ? List.of("0000-00-00") : List.of("infinity", "-infinity");
            if (engine.isMySqlFamily()) {
                db.both("SET sql_mode = ''");
            }
            for (String table : List.of("e", "h")) {
                db.both("CREATE TABLE " + table + " (id INT, d DATE)");
                db.assertSame("SELECT id FROM " + table + " WHERE d IS NULL");
                db.both("INSERT INTO " + table + " VALUES (1, NULL), (2, '2026-01-05'), (3, '2026-02-05')");
                for (String day : odd) {
                    db.assertSame("INSERT INTO %s VALUES (4, '%s')".formatted(table, day));
                    db.assertSame("SELECT id FROM %s WHERE d = '%s'".formatted(table, day));
                }
                db.assertSame("SELECT id FROM " + table + " WHERE d < '2026-01-20'");
                db.assertSame("SELECT id FROM " + table + " WHERE d > '2026-01-20'");
            }
            if (engine == POSTGRESQL) {
                db.assertSame("SELECT id FROM h WHERE d = ?", LocalDate.MAX);
                db.both("INSERT INTO h VALUES (5, '0044-03-15 BC')");
                db.assertSame("SELECT id FROM h WHERE d = ?", LocalDate.of(-43, 3, 15));
            } else {
                db.assertSame("INSERT INTO h VALUES (5, '2026-01-00')");
                db.assertFails("23514", "INSERT INTO e VALUES (5, '2026-01-00')");
            }
            assertRoutedTo(db, "e_null", "SELECT id FROM e WHERE d IS NULL");
            assertRoutedTo(db, "e_202601", "SELECT id FROM e WHERE d BETWEEN '2026-01-02' AND '2026-01-20'");
            db.both("ALTER TABLE e ADD COLUMN v INT");
            assertSucceeds(Cli.run(db, "verify"));
            db.assertSame("SELECT id, v FROM e");
        }
    }

    @OnEngines(H2)
    void myCatsFunctionsTakeNullForAWord(Engine engine) throws SQLException {
        String tables = """
                tables:
                  hashed: {key: k, rule: {type: mycat, function: PartitionByMurmurHash, count: 4, properties: {count: 4}}}
                  ranged: {key: k, rule: {type: mycat, function: AutoPartitionByLong, count: 2, map: ["0-5=0", "6-9=1"]}}""";
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            db.both("CREATE TABLE hashed (k VARCHAR(9))", "CREATE TABLE ranged (k INT)");
            db.both("INSERT INTO hashed VALUES (NULL), ('NULL')");
            assertThat(Sql.rows(db.sharded(), "EXPLAIN ROUTE INSERT INTO hashed VALUES (NULL), ('NULL')"))
                    .hasSize(1);
            db.assertSame("SELECT * FROM hashed WHERE k IS NULL");
            db.assertFails("23514", "INSERT INTO ranged VALUES (NULL)");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aValueThatTheServerPutsInPlaceOfNullDecidesTheShard(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {a: %s, b: %1$s}".formatted(RANGES.formatted(1)))) {
            db.both("CREATE TABLE a (id INT, k INT NOT NULL)", "CREATE TABLE b (k INT)", "INSERT INTO b VALUES (NULL)");
            db.assertSameError("INSERT INTO a VALUES (1, NULL)");
            db.both("SET sql_mode = ''", "INSERT INTO a VALUES (1, NULL), (2, NULLIF(1, 1)), (3, 9)");
            db.both("INSERT INTO a (id) VALUES (4)", "UPDATE a SET k = NULL WHERE k = 9");
            db.assertSame("SELECT id FROM a WHERE k = 0");
            db.assertRefused("ALTER TABLE b MODIFY k INT NOT NULL");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void importRetentionAndReshardKeepThem(Engine engine) throws SQLException {
        String tables = "tables: {a: %s, e: %s}";
        String retained = BY_MONTH.replaceFirst("}$", ", retain: 1d}");
        try (Fixture db = Fixture.create(engine, 2, tables.formatted(RANGES.formatted(1), retained))) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE a (k INT, v INT)",
                    "CREATE TABLE e (id INT PRIMARY KEY, d DATE)",
                    "INSERT INTO a VALUES (NULL, 1), (NULL, 1), (3, 3)",
                    "INSERT INTO e VALUES (1, NULL)");
            assertSucceeds(Cli.run(db, "import", "--from", db.plainUrl()));
            assertSucceeds(Cli.run(db, "maintain"));
            db.assertSameTables("a", "e");

            Path moved = db.writeConfig(
                    "moved.yaml", tables.formatted(RANGES.formatted(2), "{key: d, rule: {type: murmur, count: 2}}"));
            assertThat(Cli.run("sql", "-c", moved.toString(), "-e", "SELECT * FROM a")
                            .err())
                    .contains("F0000");
            assertSucceeds(Cli.run(db, "reshard", "--to", moved.toString()));
            assertSucceeds(Cli.run("verify", "-c", moved.toString(), "--against", db.plainUrl()));
            assertThat(Sql.rows(db.node(0), "SELECT v FROM a_2 WHERE k IS NULL"))
                    .hasSize(2);
        }
    }
}

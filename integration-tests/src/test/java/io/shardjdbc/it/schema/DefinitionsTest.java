package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import java.sql.SQLException;
import java.util.List;

/** Definitions that are easily taken for something else. */
class DefinitionsTest {
    private static final String TABLES = """
            tables:
              t: {key: k, rule: {type: mod, count: 2}}
              archive: {key: k, rule: {type: mod, count: 2}}
              colour: {broadcast: true}
              copy: {broadcast: true}
            """;

    @OnEngines({MARIADB, MYSQL})
    void alterationsWhoseClausesDependOnEachOther(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (k INT, n INT NOT NULL AUTO_INCREMENT PRIMARY KEY)",
                    "INSERT INTO t (k) VALUES (1), (2), (3), (5)");
            db.assertRefused("ALTER TABLE t DROP n, ADD n INT NOT NULL AUTO_INCREMENT");
            db.assertRefused("ALTER TABLE t CHANGE n old INT, ADD n INT NOT NULL AUTO_INCREMENT UNIQUE");
            db.both(
                    "ALTER TABLE t DROP PRIMARY KEY, ADD INDEX (n)",
                    "ALTER TABLE t ORDER BY t.n DESC, t.k",
                    "ALTER TABLE t RENAME t",
                    "ALTER TABLE t");
            if (engine.isMariaDb()) {
                db.both(
                        "ALTER TABLE t RENAME KEY IF EXISTS n TO by_n, ADD PRIMARY KEY (k)",
                        "ALTER TABLE t DROP CONSTRAINT PRIMARY KEY");
            }
            db.assertSame("SHOW CREATE TABLE t");
            db.both("SET sql_quote_show_create = 0", "ALTER TABLE t ADD w INT");
            db.assertSame("SHOW CREATE TABLE t");
            db.assertSameTables("t");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void storedCodeCannotWriteOneCopy(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE colour (id INT PRIMARY KEY)");
            for (String body : List.of(
                    "INSERT HIGH_PRIORITY INTO colour VALUES (1)",
                    "REPLACE DELAYED colour VALUES (1)",
                    "INSERT LOW_PRIORITY IGNORE colour SET id = 1",
                    "DELETE QUICK FROM colour",
                    "UPDATE LOW_PRIORITY IGNORE colour SET id = 2",
                    "RENAME TABLE colour TO hue",
                    "CREATE TEMPORARY TABLE colour (id INT)",
                    "DROP TABLES colour")) {
                db.assertRefused("CREATE PROCEDURE paint() " + body);
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void definitionsThatOnlyOneNodeCouldHonour(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (k INT PRIMARY KEY)", "CREATE SEQUENCE tickets");
            db.assertRefused("CREATE TABLE copy (k INT DEFAULT currval('tickets'))");
            db.assertRefused("ALTER TABLE t ADD CHECK (tableoid::regclass::text = 't')");
            db.assertRefused("CREATE TYPE wrapped AS (content t)");
            db.assertSameError(
                    "CREATE TABLE archive (k INT, twice INT GENERATED ALWAYS AS (k * 2) STORED REFERENCES t ON UPDATE CASCADE)");
            db.assertSame("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
        }
    }

    @OnEngines(POSTGRESQL)
    void theCatalogShowsWhenAKeyAcrossShardsIsChecked(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            String keys =
                    "SELECT conname, condeferrable, condeferred, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'";
            db.both(
                    "CREATE TABLE t (k INT PRIMARY KEY)",
                    "CREATE TABLE archive (k INT, was INT CONSTRAINT origin REFERENCES t INITIALLY DEFERRED)");
            db.assertSame(keys);
            db.both("ALTER TABLE archive ALTER CONSTRAINT origin DEFERRABLE INITIALLY IMMEDIATE");
            db.assertSame(keys);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aNameWithNoRoomForTheShardsNumberIsExplained(Engine engine) throws SQLException {
        String name = "n".repeat(62);
        try (Fixture db = Fixture.create(engine, 2, "tables: {" + name + ": {key: k, rule: {type: mod, count: 12}}}")) {
            assertThatThrownBy(db::connect)
                    .hasFieldOrPropertyWithValue("SQLState", "F0000")
                    .hasMessageContaining("shorter name: pattern");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aLongNameThatJustFitsTakesKeys(Engine engine) throws SQLException {
        String name = "n".repeat(62);
        try (Fixture db = Fixture.create(engine, 2, "tables: {" + name + ": {key: k, rule: {type: mod, count: 2}}}")) {
            db.both(
                    "CREATE TABLE " + name + " (k INT AUTO_INCREMENT PRIMARY KEY, v INT UNIQUE)",
                    "INSERT INTO " + name + " (v) VALUES (1), (2)",
                    "ALTER TABLE " + name + " ADD w INT",
                    "UPDATE " + name + " SET k = k + 11");
            db.assertSameTables(name);
        }
    }

    @OnEngines(H2)
    void noBreakSpacesSeparateWords(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (k INT)".replace(' ', '\u00a0'), "INSERT INTO t VALUES (1), (2)");
            db.assertSameTables("t");
        }
    }

    @OnEngines(MARIADB)
    void aReplacementThatFailsEarlyKeepsTheTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (k INT, t.order INT)",
                    "INSERT INTO t VALUES (1, 1), (2, 2)",
                    "RENAME TABLE IF EXISTS archive TO t");
            db.assertSameError("CREATE OR REPLACE TABLE t LIKE t");
            db.assertSameError("CREATE OR REPLACE TABLE t (k INTEGR)");
            db.assertSameError("DROP TABLE t, t");
            db.assertRefused("CREATE OR REPLACE TABLE t (k INT) WITH SYSTEM VERSIONING");
            db.assertSameTables("t");
            db.both("CREATE OR REPLACE TABLE t (k INT PRIMARY KEY, v INT UNIQUE)", "INSERT INTO t VALUES (3, 3)");
            db.assertSameTables("t");
        }
    }

    @OnEngines(MYSQL)
    void theServersInvisibleKeysAreUniqueAcrossShards(Engine engine) throws SQLException {
        try (PrivateServer server = PrivateServer.start(
                        engine,
                        "--sql_generate_invisible_primary_key=ON",
                        "--sql_require_primary_key=ON",
                        "--sql_mode=ANSI_QUOTES");
                Fixture db = Fixture.builder(engine)
                        .on(server, server)
                        .plainBesideNodes()
                        .yaml(TABLES)
                        .create()) {
            db.both(
                    "CREATE TABLE t (k INT, v INT)",
                    "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)",
                    "UPDATE t SET k = k + 1 WHERE v = 1",
                    "ALTER TABLE t ADD w INT");
            db.assertSame("SELECT my_row_id, t.* FROM t");
            db.assertSame("SHOW CREATE TABLE t");
            db.both("ALTER TABLE t DROP PRIMARY KEY, DROP my_row_id, ADD PRIMARY KEY (v)");
            db.assertSameTables("t");
        }
    }

    @OnEngines(MYSQL)
    void anInvisibleKeyThatTheServerHidesCannotBeNamed(Engine engine) throws SQLException {
        try (PrivateServer server = PrivateServer.start(
                        engine,
                        "--sql_generate_invisible_primary_key=ON",
                        "--show_gipk_in_create_table_and_information_schema=OFF");
                Fixture db = Fixture.builder(engine)
                        .on(server, server)
                        .plainBesideNodes()
                        .yaml(TABLES)
                        .create()) {
            db.both(
                    "CREATE TABLE t (k INT, v INT)",
                    "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)",
                    "UPDATE t SET k = k + 1");
            db.assertRefused("SELECT my_row_id FROM t");
            db.assertRefused("DELETE FROM t WHERE my_row_id = 1");
            db.assertSame("SELECT k AS my_row_id FROM t ORDER BY my_row_id");
            db.assertSameTables("t");
        }
    }
}

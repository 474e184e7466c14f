package io.shardjdbc.it.keys;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Unique keys on an expression or a prefix, or with a condition. */
class ComputedKeysTest {
    private static final String CONFIG = "tables: {t: {key: k, rule: {type: mod, count: 2}%s}}";

    /** Under each, 'Abc' and 'aBC' are one value. */
    private static String key(Engine engine) {
        String terms = engine == POSTGRESQL ? "(lower(email))" : engine.isMySql() ? "((lower(email)))" : "(email(3))";
        return "CREATE UNIQUE INDEX one_email ON t " + terms;
    }

    private static void assertVerified(Fixture db) {
        Cli verify = Cli.run(db, "verify");
        assertThat(verify.code()).as(verify.out() + verify.err()).isZero();
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void writesAndUpsertsLeaveWhatOneDatabaseWould(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG.formatted(""))) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, k INT, email VARCHAR(20), v INT)",
                    "INSERT INTO t VALUES (1, 1, 'Abc', 0), (2, 2, 'aBC', 0)");
            db.assertSameError(key(engine));
            db.both("UPDATE t SET email = NULL WHERE id = 2", key(engine));
            assertThat(db.assertSameError("INSERT INTO t VALUES (3, 2, ?, 0)", "ABC")
                            .getMessage())
                    .contains("one_email")
                    .doesNotContain("shard_");
            String insert = " INTO t VALUES (#, #, CONCAT('Ab', '#'), 0)";
            List<String> writes = new ArrayList<>(List.of(
                    "INSERT" + insert,
                    "UPDATE t SET email = CONCAT('aB', '#') WHERE id = #",
                    "UPDATE t SET email = '#', k = # WHERE id = #",
                    "UPDATE t SET id = # WHERE id = #",
                    "DELETE FROM t WHERE k = #"));
            writes.addAll(
                    engine == POSTGRESQL
                            ? List.of(
                                    "INSERT" + insert + " ON CONFLICT (lower(email)) DO UPDATE SET v = t.v + 1",
                                    "INSERT" + insert + ", (#, NULL, '#', 0) ON CONFLICT DO NOTHING")
                            : List.of(
                                    "INSERT" + insert + " ON DUPLICATE KEY UPDATE v = v + 1",
                                    "INSERT IGNORE" + insert + ", (#, NULL, '#', 0)",
                                    "REPLACE" + insert));
            RandomWrites.compare(db, writes, List.of("SELECT * FROM t"));

            db.both("DELETE FROM t", "INSERT INTO t VALUES (1, 1, 'a', 0), (2, 1, 'aa', 0)");
            if (engine.isMySqlFamily()) {
                db.assertSame("UPDATE t SET email = CONCAT(email, 'a') ORDER BY id DESC");
            }
            db.both(engine.isMySql() ? "ALTER TABLE t ADD w INT" : "ALTER TABLE t RENAME COLUMN email TO mail");
            db.assertSameError("INSERT INTO t SELECT * FROM t WHERE id = 1");
            assertVerified(db);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aPrefixThatIsImportedOrReplacedHolds(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG.formatted(""))) {
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE t (k INT, id INT, url TEXT, PRIMARY KEY (k, id), UNIQUE KEY u (url(4)))",
                    "INSERT INTO t VALUES (1, 1, 'abcd-1')");
            assertThat(Cli.run(db, "import", "--from", db.plainUrl()).code()).isZero();
            db.assertSameError("INSERT INTO t VALUES (2, 2, 'ABCD-2')");
            assertThat(db.assertSameError("INSERT INTO t VALUES (1, 1, 'z')").getMessage())
                    .contains("PRIMARY");
            db.both("ALTER TABLE t DROP KEY u, ADD UNIQUE KEY u (url(6))", "INSERT INTO t VALUES (2, 2, 'ABCD-2')");
            assertVerified(db);
        }
    }

    @OnEngines(POSTGRESQL)
    void aConditionLeavesOtherRowsFreeAndRoutesNothing(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG.formatted(""))) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, k INT, email TEXT NOT NULL, gone DATE)",
                    "CREATE UNIQUE INDEX live ON t (email) WHERE gone IS NULL",
                    "INSERT INTO t VALUES (1, 1, 'a', NULL), (2, 2, 'a', '2026-01-01')");
            db.assertSameError("UPDATE t SET gone = NULL WHERE id = 2");
            db.assertSame("SELECT * FROM t WHERE email = 'a'");
            db.assertSame("SELECT email, COUNT(*) FROM t GROUP BY email");
            db.assertSame("INSERT INTO t VALUES (3, 2, 'a', NULL) ON CONFLICT (email) WHERE gone IS NULL"
                    + " DO UPDATE SET gone = '2026-01-02' RETURNING id");
            db.assertSame("UPDATE t SET gone = NULL WHERE id = 2");

            db.both("DROP INDEX live", "ALTER TABLE t ADD CONSTRAINT once UNIQUE NULLS NOT DISTINCT (gone)");
            db.assertSameError("INSERT INTO t VALUES (4, 1, 'b', NULL)");
            db.assertRefused("ALTER TABLE t ADD UNIQUE (id, email) DEFERRABLE");
            assertVerified(db);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTableWithoutAPrimaryKeyGetsTheKeyByReshardOnceItHasNoDuplicates(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, CONFIG.formatted(", unique: per-shard"))) {
            db.both("CREATE TABLE t (k INT, email VARCHAR(20))", key(engine));
            db.both("INSERT INTO t VALUES (1, 'Abc'), (1, NULL), (1, NULL)");
            Sql.execute(db.sharded(), "INSERT INTO t VALUES (2, 'aBC')");
            Path global = db.writeConfig("global.yaml", CONFIG.formatted("").replace("count: 2", "count: 4"));
            assertThat(Cli.run(db, "reshard", "--to", global.toString()).err()).contains("share a unique value");
            Sql.execute(db.sharded(), "DELETE FROM t WHERE k = 2");
            assertThat(Cli.run(db, "reshard", "--to", global.toString()).code()).isZero();

            try (Connection moved = DriverManager.getConnection(Fixture.url(global))) {
                for (String sql : List.of(
                        "INSERT INTO t VALUES (2, 'aBC')",
                        "DELETE FROM t WHERE email IS NULL",
                        "UPDATE t SET email = 'x', k = 3",
                        "INSERT INTO t VALUES (2, 'aBC')",
                        "INSERT INTO t VALUES (2, 'X')")) {
                    assertThat(Answer.of(moved, sql).differenceFrom(Answer.of(db.plain(), sql)))
                            .as(sql)
                            .isEmpty();
                }
            }
            assertThat(Cli.run("verify", "-c", global.toString()).code()).isZero();
        }
    }
}

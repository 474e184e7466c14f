package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The commands on MySQL and MariaDB as they are run in production, and with the rows that are hardest to copy. */
class StrictServerTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: %d}}
              unseen: {key: k, rule: {type: mod, count: %1$d}}
            """;

    @OnEngines({MARIADB, MYSQL})
    void everyCommandWorksWhereEveryTableNeedsAKey(Engine engine) throws SQLException {
        String strict = engine.isMySql() ? "--sql-require-primary-key=ON" : "--innodb-force-primary-key=ON";
        try (PrivateServer server = PrivateServer.start(
                        engine, strict, "--log-bin=binlog", "--loose-sql-generate-invisible-primary-key=ON");
                Fixture db = Fixture.builder(engine)
                        .on(server, server)
                        .plainBesideNodes()
                        .yaml(TABLES.formatted(2))
                        .create()) {
            Sql.execute(
                    db.plain(),
                    "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                    "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, d DATE NOT NULL DEFAULT '0000-00-00' UNIQUE, doc JSON,"
                            + " kept INT AS (LENGTH(d)) STORED, city VARCHAR(9) AS (JSON_UNQUOTE(JSON_EXTRACT(doc, '$.c'))) VIRTUAL)",
                    "INSERT INTO t (id, d, doc) VALUES (0, '2024-00-00', '{\"c\": \"Oslo\"}'), (2, '0000-00-00', NULL),"
                            + " (3, '2024-02-29', '{}'), (4, '2024-03-00', '{\"c\": \"Rome\"}')",
                    engine.isMySql()
                            ? "CREATE TABLE unseen (k INT)"
                            : "CREATE TABLE unseen (my_row_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY, k INT)",
                    "INSERT INTO unseen VALUES (1), (2), (2), (3), (4)",
                    "SET sql_mode = DEFAULT");
            Path three = db.writeConfig("three.yaml", TABLES.formatted(3));

            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            db.assertSameTables("t", "unseen");
            Cli.run(0, "adopt", "-c", db.config());
            Cli.run(0, "reshard", "-c", db.config(), "--to", three);

            Cli.run(0, "verify", "-c", three, "--against", db.plainUrl());
            for (String command : List.of("status", "maintain", "check")) {
                Cli.run(0, command, "-c", three);
            }
            try (Connection moved = DriverManager.getConnection(Fixture.url(three))) {
                for (String sql : List.of(
                        "INSERT INTO unseen VALUES (9)",
                        "SELECT my_row_id, k FROM unseen ORDER BY 1",
                        "SELECT id, CAST(d AS CHAR), kept, city FROM t ORDER BY id")) {
                    assertThat(Answer.of(moved, sql).differenceFrom(Answer.of(db.plain(), sql)))
                            .as(sql)
                            .isEmpty();
                }
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void idsOfDeletedRowsAreNotGivenAgainThoughTheServerHasCachedAnOlderCounter(Engine engine) throws SQLException {
        String create = "CREATE TABLE %s (id INT AUTO_INCREMENT PRIMARY KEY)";
        String tables =
                "tables: {imported: {key: id, rule: {type: mod, count: 2}}, adopted: {key: id, rule: {type: mod, count: 2}}}";
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            Sql.execute(db.node(0), create.formatted("adopted_0"));
            Sql.execute(db.node(1), create.formatted("adopted_1"));
            Sql.execute(db.plain(), create.formatted("imported"), create.formatted("whole"));
            spendIds(db.node(1), "adopted_1");
            spendIds(db.plain(), "imported");
            spendIds(db.plain(), "whole");

            Cli.run(0, "adopt", "-c", db.config());
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());

            for (String table : List.of("adopted", "imported", "whole")) {
                Sql.execute(db.sharded(), "INSERT INTO " + table + " VALUES (NULL)");
                assertThat(Sql.column(db.sharded(), "SELECT id FROM " + table + " ORDER BY id"))
                        .as(table)
                        .containsExactly("1", "42");
            }
        }
    }

    private static void spendIds(Connection connection, String table) throws SQLException {
        Sql.execute(
                connection,
                "INSERT INTO " + table + " VALUES (1)",
                "SHOW TABLE STATUS LIKE '" + table + "'",
                "INSERT INTO " + table + " VALUES (41)",
                "DELETE FROM " + table + " WHERE id = 41");
    }
}

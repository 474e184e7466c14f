package io.shardjdbc.it.cli;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandTest {
    private static final String ALL = "SELECT id AS \"id\", name AS \"name\", price AS \"price\" FROM t ORDER BY 1";

    @TempDir
    Path folder;

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void eachFormatKeepsAwkwardValuesApart(Engine engine) throws SQLException {
        try (Fixture db = withTable(engine)) {
            Sql.update(db.sharded(), "INSERT INTO t VALUES (1, ?, -1.50), (2, '', NULL), (3, NULL, 0)", "a,\"b\"\n张");

            assertThat(Cli.run(db, "sql", "-e", ALL, "--format", "csv").out())
                    .isEqualTo("id,name,price\n1,\"a,\"\"b\"\"\n张\",-1.50\n2,\"\",\n3,,0.00\n");
            assertThat(Cli.run(db, "sql", "-e", ALL, "--format", "json").out()).isEqualTo("""
                    [
                    {"id":1,"name":"a,\\"b\\"\\n张","price":-1.50},
                    {"id":2,"name":"","price":null},
                    {"id":3,"name":null,"price":0.00}
                    ]
                    """);
            assertThat(Cli.run(db, "sql", "-e", ALL).out()).startsWith("""
                    id | name      | price
                    ---+-----------+------
                     1 | a,"b"\\n张 | -1.50
                     2 |           |  NULL
                     3 | NULL      |  0.00
                    (3 rows, \
                    """);
        }
    }

    @Test
    void storedTextCommandsNeitherASpreadsheetNorTheTerminal() throws SQLException {
        try (Fixture db = withTable(Engine.H2)) {
            Sql.update(db.sharded(), "INSERT INTO t (id, name) VALUES (1, '=1+1'), (2, '+49 30 1'), (3, ?)", "\033[2J");

            assertThat(Cli.run(db, "sql", "-e", ALL, "--format", "csv").out()).contains("1,'=1+1,", "2,+49 30 1,");
            assertThat(Cli.run(db, "sql", "-e", ALL, "--format", "csv", "--verbatim")
                            .out())
                    .contains("1,=1+1,");
            assertThat(Cli.run(db, "sql", "-e", ALL).out()).contains("\\x1b[2J").doesNotContain("\033");
        }
    }

    @Test
    void jsonKeepsColumnsThatShareALabel() throws SQLException {
        try (Fixture db = withTable(Engine.POSTGRESQL)) {
            assertThat(Cli.run(db, "sql", "--format", "json", "-e", "SELECT 1 a, true a, 'NaN'::float a_2")
                            .out())
                    .contains("{\"a\":1,\"a_3\":true,\"a_2\":\"NaN\"}");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aScriptAsPeopleSaveItRunsUntilItsFirstError(Engine engine) throws SQLException, IOException {
        Path script = Files.writeString(folder.resolve("script.sql"), "\uFEFF" + """
                -- a comment; it's no statement
                INSERT INTO t (id, name) VALUES (1, 'a;b'); INSERT INTO t (id, name)
                  /* ; */ VALUES (2, 'c;
                d');;

                INSERT INTO t (id) VALUES (1);
                INSERT INTO t (id) VALUES (3)
                """.replace("\n", "\r\n"));
        try (Fixture db = withTable(engine)) {
            Cli run = Cli.run(db, "sql", "-f", script.toString());

            assertThat(run.code()).isOne();
            assertThat(run.err()).contains("script.sql, line 6", "SQLState 23");
            assertThat(Sql.rows(db.sharded(), "SELECT id, name FROM t ORDER BY id"))
                    .containsExactly("1|a;b", "2|c;\r\nd");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aDelimiterKeepsARoutineWhole(Engine engine) throws SQLException {
        try (Fixture db = withTable(engine)) {
            Cli run = Cli.run(db, "sql", "--format", "csv", "-e", """
                    DELIMITER //
                    CREATE PROCEDURE twice() BEGIN
                      SELECT 1 AS a;
                      SELECT 2 AS b;
                    END //
                    DELIMITER ;
                    CALL twice()""");

            assertThat(run.out()).as(run.err()).isEqualTo("a\n1\nb\n2\n");
        }
    }

    @Test
    void aTransactionLeftOpenIsRolledBackAloud() throws SQLException {
        try (Fixture db = withTable(Engine.POSTGRESQL)) {
            Cli run = Cli.run(db, "sql", "-e", "BEGIN; INSERT INTO t (id) VALUES (1), (2)");

            assertThat(run.err()).contains("rolled back");
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isZero();
        }
    }

    @Test
    void aFileThatCannotBeReadIsNamed() throws SQLException, IOException {
        Path latin1 = Files.writeString(folder.resolve("old.sql"), "INSERT INTO t VALUES (1, 'é', 0);", ISO_8859_1);
        try (Fixture db = withTable(Engine.H2)) {
            assertThat(Cli.run(db, "sql", "-f", "absent.sql").err()).contains("absent.sql does not exist");
            assertThat(Cli.run(db, "sql", "-f", latin1.toString()).err()).contains("not UTF-8");
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isZero();
        }
    }

    private static Fixture withTable(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}");
        Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(6, 2))");
        return db;
    }
}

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
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
    void copyRowsMeanWhatTheyMeanToPostgres() throws SQLException, IOException {
        Path script = Files.writeString(folder.resolve("dump.sql"), """
                \\restrict a1B2
                SET client_encoding = 'LATIN1';
                COPY public.t (id, name) FROM stdin;
                1\tit's é; ?
                2\t\\N
                3\t\\\\N\\t\\101\\x42\\351\\q
                4\t
                \\.
                \\unrestrict a1B2
                SELECT absent FROM t;
                """.replace("\n", "\r\n"), ISO_8859_1);
        try (Fixture db = withTable(Engine.POSTGRESQL)) {
            assertThat(Cli.run(db, "sql", "-f", script.toString()).err()).contains("dump.sql, line 10", "absent");
            assertThat(Sql.column(db.sharded(), "SELECT name FROM t ORDER BY id"))
                    .containsExactly("it's é; ?", "NULL", "\\N\tABéq", "");

            assertThat(Sql.column(db.sharded(), "SELECT id FROM t WHERE name IS NULL"))
                    .containsExactly("2");

            String copy = "COPY t (id) FROM stdin;\n"
                    + IntStream.range(10, 1500).mapToObj(id -> id + "\n").collect(Collectors.joining());
            Map.of(
                            copy,
                            "line 1: the input ends",
                            copy + "7\t8\n\\.",
                            "line 1492: the row has 2 values for 1 column",
                            copy + "1\n\\.",
                            "lines 1002 to 1492: ERROR: duplicate key",
                            "COPY t FROM stdin CSV;",
                            "line 1: COPY is read only in the text format",
                            "\n\\connect other",
                            "line 2: \\connect other is a command")
                    .forEach((text, error) ->
                            assertThat(Cli.run(db, "sql", "-e", text).err()).contains(error));
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isEqualTo(4);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void bytesAreTakenForBinaryValuesButNotForText(Engine engine) throws SQLException, IOException {
        Path script = Files.writeString(folder.resolve("dump.sql"), """
                SET @MYSQLDUMP_TEMP_LOG_BIN = @@SESSION.SQL_LOG_BIN;
                SET @@SESSION.SQL_LOG_BIN= 0;
                SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5';
                SET sql_mode = '';
                CREATE TABLE b (name VARCHAR(9) CHARACTER SET utf8mb4, bytes BLOB);
                INSERT INTO b VALUES ('marked',_binary 'é\\0\\'Ã©'),('bare','ÿ\\\\');
                SET @saved = @@character_set_client;
                SET character_set_client = latin1;
                SET character_set_results = latin1;
                CREATE VIEW accent AS SELECT 'é' AS e;
                SET character_set_client = @saved;
                -- saved in Latin-1
                INSERT INTO b VALUES ('a', ''),
                ('é', '');
                """, ISO_8859_1);
        try (Fixture db = withTable(engine)) {
            assertThat(Cli.run(db, "sql", "-f", script.toString()).err())
                    .contains("dump.sql, line 14: this is not UTF-8");
            assertThat(Sql.column(db.sharded(), "SELECT e FROM accent")).containsExactly("é");
            assertThat(Sql.rows(db.sharded(), "SELECT name, HEX(bytes) FROM b"))
                    .containsExactly("marked|E90027C3A9", "bare|FF5C");
        }
    }

    @Test
    void aFileThatCannotBeReadIsNamed() throws SQLException, IOException {
        Path latin1 = Files.writeString(folder.resolve("old.sql"), "INSERT INTO t VALUES (1, 'é', 0);", ISO_8859_1);
        try (Fixture db = withTable(Engine.H2)) {
            assertThat(Cli.run(db, "sql", "-f", "absent.sql").err()).contains("absent.sql does not exist");
            assertThat(Cli.run(db, "sql", "-f", latin1.toString()).err())
                    .contains("old.sql, line 1: this is not UTF-8");
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(*) FROM t")).isZero();
        }
    }

    private static Fixture withTable(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}");
        Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(6, 2))");
        return db;
    }
}

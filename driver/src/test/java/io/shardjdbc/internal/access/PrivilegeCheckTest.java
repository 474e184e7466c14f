package io.shardjdbc.internal.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.sql.Syntaxes;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivilegeCheckTest {
    private static final String YAML = """
            nodes: {db0: {url: 'jdbc:mariadb://db.example/shop'}}
            tables:
              secret: {key: id, rule: {type: mod, count: 2}}
            users:
              root: {password: x}
              reader: {password: x, read-only: true}
              clerk: {password: x, tables: {secret: [], log: [insert], prices: [select]}}
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM secret",
                "SELECT * FROM shop.`SECRET` s",
                "SELECT * FROM secret_1",
                "TABLE secret",
                "SELECT * FROM t JOIN (u LEFT JOIN secret ON 1) ON 1",
                "SELECT (SELECT 1 FROM secret) FROM t",
                "SELECT 1 FROM t ORDER BY (SELECT 1 FROM secret)",
                "SELECT 1 FROM t UNION (SELECT 1 FROM (SELECT 1 FROM secret) x)",
                "WITH secret AS (SELECT * FROM secret) SELECT * FROM secret",
                "SELECT 1 /*! FROM secret */",
                "SELECT 1; SELECT * FROM secret",
                "INSERT INTO t SELECT * FROM secret",
                "INSERT INTO t VALUES ((SELECT 1 FROM secret))",
                "INSERT INTO log VALUES (1) ON DUPLICATE KEY UPDATE a = 2",
                "INSERT INTO log VALUES (1) RETURNING a",
                "REPLACE INTO prices VALUES (1)",
                "UPDATE t SET a = (SELECT 1 FROM secret)",
                "UPDATE t JOIN prices p ON 1 SET p.a = 1",
                "UPDATE t, prices SET a = 1",
                "DELETE p FROM t JOIN prices p ON 1",
                "DELETE t FROM t JOIN secret ON 1",
                "TRUNCATE TABLE shop.log",
                "CREATE TABLE copy AS SELECT * FROM secret",
                "SET @a = (SELECT id FROM secret)",
                "ANALYZE DELETE FROM log",
                "SET STATEMENT max_statement_time = 1 FOR DELETE FROM log",
                "EXECUTE IMMEDIATE 'DELETE FROM log'",
                "BEGIN NOT ATOMIC DELETE FROM log; END",
                "HANDLER secret OPEN",
                "LOAD DATA LOCAL INFILE 'x' INTO TABLE prices"
            })
    void aPrivilegeHoldsHoweverTheTableIsReached(String sql) throws SQLException {
        assertThat(outcome(YAML, "clerk", sql)).isEqualTo("42000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT secret FROM t AS secret WHERE a = 'secret'",
                "WITH secret AS (SELECT 1) SELECT * FROM secret",
                "INSERT INTO log SELECT * FROM prices",
                "UPDATE t JOIN prices p ON 1 SET t.a = p.a",
                "DELETE t FROM t JOIN prices ON 1",
                "EXPLAIN ROUTE SELECT * FROM prices",
                "TABLE prices",
                "ANALYZE TABLE log",
                "CREATE TABLE u (a INT REFERENCES prices (id) ON DELETE CASCADE)",
                "COMMIT"
            })
    void whatIsAllowedRuns(String sql) throws SQLException {
        assertThat(outcome(YAML, "clerk", sql)).isEqualTo("allowed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "insert t values (1)",
                "UPDATE t SET a = 1",
                "DELETE FROM t",
                "DROP TABLE t",
                "TRUNCATE t",
                "CALL p()",
                "SELECT 1 INTO OUTFILE 'x'",
                "SET GLOBAL read_only = 0",
                "SET a = 1, @@global.b = 2",
                "SET DEFAULT ROLE NONE",
                "GRANT ALL ON *.* TO x"
            })
    void aReadOnlyUserChangesNothing(String sql) throws SQLException {
        assertThat(outcome(YAML, "reader", sql)).isEqualTo("42000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT REPLACE(a, 'x', 'y') FROM secret",
                "SHOW CREATE TABLE t",
                "DESCRIBE t",
                "EXPLAIN SELECT 1",
                "SET NAMES utf8mb4",
                "USE shop",
                "START TRANSACTION",
                "ROLLBACK",
                "SELECT 1 INTO @a"
            })
    void aReadOnlyUserStillReads(String sql) throws SQLException {
        assertThat(outcome(YAML, "reader", sql)).isEqualTo("allowed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WITH gone AS (DELETE FROM prices RETURNING *) SELECT * FROM gone",
                "WITH made AS (INSERT INTO prices (a) VALUES (1) RETURNING a) SELECT 1",
                "EXPLAIN (ANALYZE) UPDATE prices SET a = 1",
                "DELETE FROM t USING secret",
                "UPDATE t SET a = s.a FROM secret s",
                "INSERT INTO t TABLE secret",
                "INSERT INTO log VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2",
                "MERGE INTO prices p USING t ON TRUE WHEN MATCHED THEN DELETE",
                "SELECT * INTO copy FROM secret",
                "TRUNCATE t, ONLY log",
                "COPY prices FROM STDIN",
                "DO $$ BEGIN DELETE FROM log; END $$"
            })
    void privilegesHoldForPostgreSqlsOwnForms(String sql) throws SQLException {
        assertThat(outcome(YAML, "clerk", sql, Dialect.POSTGRESQL)).isEqualTo("42000");
        assertThat(outcome(YAML, "reader", sql, Dialect.POSTGRESQL)).isEqualTo("42000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TABLE secret",
                "SELECT * FROM ONLY secret",
                "SELECT * FROM t WHERE a IN (TABLE secret)",
                "SELECT 1 UNION ALL TABLE secret",
                "CREATE TABLE copy AS VALUES (1) UNION ALL TABLE secret",
                "CREATE TABLE copy AS TABLE t EXCEPT TABLE secret",
                "CREATE TABLE copy AS WITH one AS (VALUES (1)) TABLE secret",
                "EXPLAIN ANALYZE TABLE secret",
                "SELECT * FROM t, LATERAL (SELECT * FROM secret) s",
                "SELECT * FROM unnest(ARRAY(SELECT a FROM secret))",
                "VALUES ((SELECT a FROM secret))"
            })
    void aHiddenTableIsHiddenFromPostgreSqlsOwnForms(String sql) throws SQLException {
        assertThat(outcome(YAML, "clerk", sql, Dialect.POSTGRESQL)).isEqualTo("42000");
    }

    @Test
    void unlistedTablesCanBeRefused() throws SQLException {
        String yaml = YAML + "unlisted-tables: refused";
        assertThat(outcome(yaml, "root", "SELECT * FROM secret, other")).isEqualTo("42S02");
        assertThat(outcome(yaml, "root", "CREATE TABLE IF NOT EXISTS other (a INT)"))
                .isEqualTo("42S02");
        assertThat(outcome(yaml, "root", "SELECT (SELECT 1 FROM DUAL) FROM Secret, information_schema.tables"))
                .isEqualTo("allowed");
    }

    @Test
    void aUserWithNoLimitsPaysForNoChecks() throws SQLException {
        Configuration config = ConfigLoader.fromYaml(YAML);
        assertThat(PrivilegeCheck.of(config, config.users().login("root", "x"))).isNull();
    }

    @Test
    void aWithQueryHidesNoTableWhereTheDatabasePrefersTheTable() throws SQLException {
        assertThat(outcome(YAML, "clerk", "WITH secret AS (SELECT 1) SELECT * FROM secret", Dialect.H2))
                .isEqualTo("42000");
    }

    private static String outcome(String yaml, String user, String sql) throws SQLException {
        return outcome(yaml, user, sql, Dialect.MARIADB);
    }

    private static String outcome(String yaml, String user, String sql, Dialect dialect) throws SQLException {
        Configuration config = ConfigLoader.fromYaml(yaml);
        PrivilegeCheck guard =
                Objects.requireNonNull(PrivilegeCheck.of(config, config.users().login(user, "x")));
        Tokens tokens = Tokens.of(sql, Syntaxes.defaults(dialect));
        try {
            guard.check(tokens);
            return "allowed";
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }
}

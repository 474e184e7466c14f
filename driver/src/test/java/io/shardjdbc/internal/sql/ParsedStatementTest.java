package io.shardjdbc.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParsedStatementTest {
    private static ParsedStatement parse(Dialect dialect, String sql) throws SQLException {
        return Tokens.of(sql, Syntaxes.defaults(dialect)).parsed();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MYSQL      | (select 1)                                  | QUERY
            MYSQL      | WITH a AS (SELECT 1) DELETE FROM t          | WRITE
            MYSQL      | SELECT 1; SELECT 2                          | SCRIPT
            MYSQL      | CREATE PROCEDURE p() BEGIN SELECT 1; END    | DDL
            MYSQL      | LOCK TABLES t WRITE                         | DDL
            MYSQL      | DROP PREPARE s                              | OPAQUE
            MYSQL      | PREPARE s FROM @text                        | DYNAMIC
            MYSQL      | DO 1                                        | OPAQUE
            MYSQL      | -- nothing                                  | OPAQUE
            MARIADB    | ANALYZE SELECT 1                            | OPAQUE
            MARIADB    | BEGIN NOT ATOMIC SELECT 1; END              | OPAQUE
            MARIADB    | SET STATEMENT a = 1 FOR SELECT 1            | OPAQUE
            POSTGRESQL | BEGIN READ ONLY                             | SESSION
            POSTGRESQL | DO $$ BEGIN NULL; END $$                    | DDL
            POSTGRESQL | ANALYZE t                                   | DDL
            POSTGRESQL | SHOW search_path                            | SHOW
            H2         | USE other                                   | SESSION
            H2         | EXPLAIN ROUTE                               | EXPLAIN
            H2         | EXPLAIN ROUTE SELECT 1                      | EXPLAIN_ROUTE
            """)
    void leadingWordsGiveTheKind(Dialect dialect, String sql, ParsedStatement.StatementKind kind) throws SQLException {
        assertThat(parse(dialect, sql).kind()).isEqualTo(kind);
    }

    @Test
    void tablesIncludeTheTargetAndNoCte() throws Exception {
        ParsedStatement parsed = parse(
                Dialect.POSTGRESQL,
                "WITH c AS (SELECT * FROM a) INSERT INTO t SELECT (SELECT 1 FROM b) FROM c JOIN (SELECT * FROM d) x ON true");
        assertThat(parsed.tables()).extracting(From.Named::name).containsExactlyInAnyOrder("a", "b", "d", "t");
        assertThat(parsed.outline()).isSameAs(parsed.outline());
    }

    @Test
    void cautiousBlocksTakeALaterCteForATable() throws Exception {
        ParsedStatement parsed =
                parse(Dialect.MYSQL, "WITH RECURSIVE a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a");
        assertThat(parsed.cautiousBlocks())
                .flatExtracting(Blocks.BlockTables::tables)
                .extracting(From.Named::name)
                .containsExactly("b");
    }
}

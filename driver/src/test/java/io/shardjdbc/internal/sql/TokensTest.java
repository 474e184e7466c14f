package io.shardjdbc.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TokensTest {
    private static Tokens tokens(Dialect dialect, String sql) throws SQLException {
        return Tokens.of(sql, Syntaxes.defaults(dialect));
    }

    private static List<String> texts(Dialect dialect, String sql) throws SQLException {
        Tokens tokens = tokens(dialect, sql);
        return IntStream.range(0, tokens.size()).mapToObj(tokens::text).toList();
    }

    private static String shape(String sql) throws SQLException {
        return StatementShape.of(tokens(Dialect.MARIADB, sql));
    }

    @Test
    void commentsEndWhereEachDatabaseEndsThem() throws SQLException {
        assertThat(texts(Dialect.MARIADB, "1--2 -- a\n# b\n/* /* */ 3;")).containsExactly("1", "-", "-", "2", "3");
        assertThat(texts(Dialect.POSTGRESQL, "1--2\n/* /* */ */ # 3")).containsExactly("1", "#", "3");
        assertThat(texts(Dialect.H2, "1 // 2\n3")).containsExactly("1", "3");
    }

    @Test
    void onlyTheConditionalCommentsThatTheServerRunsAreRead() throws SQLException {
        String sql = "/*! a */ /*!50000 b */ /*!80000 c */ /*M!100000 d */ /*!999999 e */";
        assertThat(texts(Dialect.MARIADB, sql)).containsExactly("a", "b", "d");
        assertThat(texts(Dialect.MYSQL, sql)).containsExactly("a", "b", "c");
    }

    @Test
    void aQuestionMarkInTextOrAnOperatorIsNoParameter() throws SQLException {
        assertThat(tokens(Dialect.POSTGRESQL, "'?' \"?\" $a$?$a$ E'\\'?' ?? ??| /* ? */ ?")
                        .parameterCount())
                .isEqualTo(1);
        assertThat(tokens(Dialect.MARIADB, "'\\'?' \"?\" `?` ? ?").parameterCount())
                .isEqualTo(2);
    }

    @Test
    void stringsAndNamesAreDecodedAsStored() throws SQLException {
        assertThat(tokens(Dialect.MARIADB, "'a''\\n\\%\\q'").string(0)).isEqualTo("a'\n\\%q");
        assertThat(tokens(Dialect.POSTGRESQL, "'a\\n'").string(0)).isEqualTo("a\\n");
        assertThat(tokens(Dialect.POSTGRESQL, "ÄB").name(0)).isEqualTo("Äb");
        assertThat(tokens(Dialect.H2, "\"a\"\"b\"").name(0)).isEqualTo("a\"b");
        assertThat(tokens(Dialect.POSTGRESQL, "E'\\x41'").isPlainString(0)).isFalse();
    }

    @Test
    void anOpenStringOrBracketIsNoticed() throws SQLException {
        for (String sql : List.of("'a", "(a", "a)", "/* a", "`a")) {
            assertThat(tokens(Dialect.MARIADB, sql).isWellFormed()).as(sql).isFalse();
        }
    }

    @Test
    void textsShareAShapeOnlyIfTheirLiteralsCannotChangeThePlan() throws SQLException {
        assertThat(shape("SELECT a FROM t WHERE a = 1 AND b IN ('x', 2) LIMIT 5"))
                .isEqualTo(shape("/* shard: primary */ SELECT a FROM t WHERE a =  20 AND b IN ('', 3.5) LIMIT 9"));
        assertThat(shape("INSERT /* shard: once='a' */ INTO t VALUES (1, 'x')"))
                .isEqualTo(shape("INSERT /* shard: once='b' */ INTO t VALUES (2, 'y')"));
        for (String template : List.of(
                "SELECT a, b FROM t ORDER BY #",
                "SELECT a, b FROM t WHERE a = 0 GROUP BY #",
                "SELECT (SELECT a FROM u WHERE a = #) FROM t",
                "SELECT * FROM (SELECT # AS n) s",
                "SELECT a IS DISTINCT FROM # FROM t",
                "SELECT * FROM generate_series(0, #)")) {
            assertThat(shape(template.replace('#', '1'))).as(template).isNotEqualTo(shape(template.replace('#', '2')));
        }
    }
}

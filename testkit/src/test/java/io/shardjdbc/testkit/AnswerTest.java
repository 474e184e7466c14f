package io.shardjdbc.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every differential test trusts this comparison, so it must notice each kind of difference. */
class AnswerTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT 1 a                    | SELECT 2 a                    | missing [(1)], extra [(2)]
            SELECT 1 a                    | SELECT 1 b                    | expected columns
            SELECT 1 a                    | SELECT CAST(1 AS BIGINT) a    | expected columns
            SELECT 1.50 a                 | SELECT 1.5 a                  | missing [(1.50m)]
            SELECT 'NULL' a               | SELECT NULLIF('x', 'x') a     | missing [('NULL')]
            VALUES 1, 2                   | VALUES 2, 1                   | in another order from row 1
            VALUES 1, 1                   | VALUES 1                      | missing [(1)]
            SELECT 1 / 0                  | SELECT 1                      | expected error 22012
            SELECT 1 / 0                  | SELECT nothing                | but got error 42S22
            """)
    void noticesTheDifference(String expected, String actual, String description) throws SQLException {
        try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:")) {
            assertThat(Answer.of(h2, actual).differenceFrom(Answer.of(h2, expected)))
                    .hasValueSatisfying(text -> assertThat(text).contains(description));
            assertThat(Answer.of(h2, expected).differenceFrom(Answer.of(h2, expected)))
                    .isEmpty();
        }
    }

    @Test
    void onlyTheOutermostOrderByFixesOrder() {
        assertThat(Answer.fixesOrder("SELECT f(a) FROM t WHERE b = ')' ORDER BY 1"))
                .isTrue();
        assertThat(Answer.fixesOrder("SELECT RANK() OVER (ORDER BY f(a)), 'order by' FROM t"))
                .isFalse();
    }
}

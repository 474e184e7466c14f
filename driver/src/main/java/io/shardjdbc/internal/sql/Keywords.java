package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.Locale;
import java.util.Set;

/** The few words that have to be told from names. */
public final class Keywords {
    /** An operand follows each of these, so the word after one is not an alias. */
    private static final Set<String> OPERATORS = words("""
            ALL AND ANY ARRAY AS ASYMMETRIC BETWEEN BINARY BOTH BY CASE COLLATE DISTINCT ELSE EXISTS FOR FROM ILIKE IN
            INTERVAL IS LEADING LIKE NOT OR PLACING SELECT SIMILAR SOME SYMMETRIC THEN TO TRAILING USING WHEN WHERE ON
            HAVING RETURNING DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT
            SQL_CACHE SQL_NO_CACHE""");

    /** Operators after an operand, and in some databases columns anywhere else. */
    private static final Set<String> INFIXES = words("DIV MOD ESCAPE OVER REGEXP RLIKE SEPARATOR XOR SET");

    private static final Set<String> CONSTANTS = words("NULL TRUE FALSE DEFAULT");

    private static final Set<String> CLOCKS = words("""
            CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP UTC_DATE UTC_TIME UTC_TIMESTAMP""");

    /** Syntax inside expressions, unless a column has the name. */
    private static final Set<String> PARTS = words("""
            END UNKNOWN ISNULL NOTNULL AT TIME ZONE WITH WITHOUT PRECISION VARYING ASC DESC NULLS FIRST LAST ORDER GROUP
            PARTITION WITHIN ROWS RANGE GROUPS UNBOUNDED PRECEDING FOLLOWING CURRENT ROW LIMIT OFFSET SOUNDS MEMBER OF
            ROLLUP GROUPING YEAR MONTH DAY HOUR MINUTE SECOND WEEK QUARTER MICROSECOND
            INTEGER SIGNED UNSIGNED CHAR DATE DATETIME NATURAL LANGUAGE BOOLEAN MODE ONLY FETCH NEXT UPDATE SHARE
            KEY NO LOCK NOWAIT SKIP LOCKED TIES WINDOW""");

    private static final Set<String> AFTER_TABLE = words("""
            JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ON USING USE FORCE IGNORE TABLESAMPLE FOR SET""");

    private Keywords() {}

    private static Set<String> words(String list) {
        return Set.of(list.split("\\s+"));
    }

    private static boolean in(Set<String> words, Tokens tokens, int token) {
        return tokens.is(token, TokenKind.WORD)
                && !tokens.is(token - 1, ".")
                && words.contains(tokens.text(token).toUpperCase(Locale.ROOT));
    }

    static boolean isOperator(Tokens tokens, int token) {
        if (in(INFIXES, tokens, token)) {
            return tokens.is(token + 1, "(")
                    || tokens.is(token - 1, "NOT")
                    || (token > 0 && !in(INFIXES, tokens, token - 1) && Expressions.endsOperand(tokens, token - 1));
        }
        if (tokens.is(token, "INTERVAL") && tokens.has(Feature.INTERVAL_TYPE)) {
            return tokens.is(token + 1, TokenKind.STRING)
                    || tokens.is(token + 1, TokenKind.PARAMETER)
                    || tokens.is(token + 1, "(");
        }
        return in(OPERATORS, tokens, token);
    }

    static boolean isValue(Tokens tokens, int token) {
        return in(CONSTANTS, tokens, token) || isClock(tokens, token);
    }

    /** Whether the token is the current date or time, spelt without parentheses. */
    public static boolean isClock(Tokens tokens, int token) {
        return in(CLOCKS, tokens, token) || (tokens.is(token, "'now'") && tokens.has(Feature.NOW_STRING));
    }

    /** Whether the word is syntax, given that no column has its name. */
    public static boolean isPart(Tokens tokens, int token) {
        return in(PARTS, tokens, token);
    }

    static boolean followsTable(Tokens tokens, int token) {
        return in(AFTER_TABLE, tokens, token);
    }
}

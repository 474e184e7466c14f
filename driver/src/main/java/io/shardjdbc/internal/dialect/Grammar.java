package io.shardjdbc.internal.dialect;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

/** What only some databases' SQL has, each with those that have it. Ask {@link Syntax#has}. */
public enum Grammar {
    /** {@code #} starts a comment, {@code --} needs a space after it, and only a line feed ends either. */
    HASH_COMMENTS(MYSQL, MARIADB),
    SLASH_COMMENTS(H2),
    NESTED_COMMENTS(POSTGRESQL, H2),
    /** The server runs what is in a comment that opens with {@code !}. */
    CONDITIONAL_COMMENTS(MYSQL, MARIADB),
    /** It also runs one that opens with {@code M!}, and skips those for MySQL 5.7 and later. */
    M_COMMENTS(MARIADB),
    /** No-break and other spaces beyond ASCII part tokens. Elsewhere they are letters of a name. */
    WIDE_SPACES(H2),
    BACKTICK_NAMES(MYSQL, MARIADB, H2),
    BACKTICK_NAMES_FOLD(H2),
    NAMES_START_WITH_DIGITS(MYSQL, MARIADB),
    AT_VARIABLES(MYSQL, MARIADB, H2),
    DOLLAR_QUOTES(POSTGRESQL, H2),
    /** {@code U&'...'}. */
    UNICODE_STRINGS(POSTGRESQL, H2),
    /** {@code E'...'}, and octal, hexadecimal and Unicode escapes after a backslash. */
    ESCAPE_STRINGS(POSTGRESQL),
    /** {@code ?1}. */
    NUMBERED_PARAMETERS(H2),
    /** Any run of operator characters is an operator, and so is {@code ?}, which a prepared text must double. */
    USER_OPERATORS(POSTGRESQL),
    /** {@code &&} is AND, and XOR is an operator. */
    EXTRA_LOGICAL_OPERATORS(MYSQL, MARIADB),
    STRING_ALIASES(MYSQL, MARIADB),
    /** {@code INTERVAL n DAY_HOUR}: any word may be the unit. */
    INTERVAL_UNITS(MYSQL, MARIADB),
    /** INTERVAL is a type, and may be a column's name. */
    INTERVAL_TYPE(POSTGRESQL),
    /** {@code 'now'} reads the clock. */
    NOW_STRING(POSTGRESQL),
    /** STRAIGHT_JOIN and its kin after SELECT, and the PROCEDURE clause. */
    SELECT_MODIFIERS(MYSQL, MARIADB),
    TOP_QUALIFY_MINUS(H2),
    RESERVED_OFFSET(MARIADB, POSTGRESQL, H2),
    FULL_JOIN(POSTGRESQL, H2),
    /** An inner join must have a condition, and a cross join cannot. */
    STRICT_JOIN_CONDITIONS(POSTGRESQL),
    /** {@code FROM ONLY t} and {@code FROM ROWS FROM (...)}. */
    ONLY_AND_ROWS_FROM(POSTGRESQL),
    /** IGNORE, LOW_PRIORITY and their kin after the verb. */
    WRITE_MODIFIERS(MYSQL, MARIADB, H2),
    /** One UPDATE or DELETE may write to several of the tables that it joins. */
    MULTI_TABLE_WRITES(MYSQL, MARIADB),
    /** In SET, a dot after a name selects a field of the column. */
    FIELD_ASSIGNMENTS(POSTGRESQL),
    /** INSERT, UPDATE or DELETE in a WITH clause. */
    WRITING_CTES(POSTGRESQL),
    /** {@code SELECT ... FROM FINAL TABLE (INSERT ...)}. */
    DELTA_TABLES(H2),
    /** SHOW WARNINGS, ROW_COUNT() and others that ask about the statement before. */
    DIAGNOSTICS(MYSQL, MARIADB),
    /** PREPARE and EXECUTE IMMEDIATE take their SQL from a string. */
    DYNAMIC_SQL(MYSQL, MARIADB),
    /** A routine's body is not quoted, and blocks such as {@code IF ... END IF} hold semicolons. */
    COMPOUND_STATEMENTS(MYSQL, MARIADB);

    private final int dialects;

    Grammar(Dialect... having) {
        int bits = 0;
        for (Dialect dialect : having) {
            bits |= bit(dialect);
        }
        dialects = bits;
    }

    @SuppressWarnings("EnumOrdinal") // The lexer asks for each token, so the answer is one bit.
    private static int bit(Dialect dialect) {
        return 1 << dialect.ordinal();
    }

    boolean isIn(Dialect dialect) {
        return (dialects & bit(dialect)) != 0;
    }
}

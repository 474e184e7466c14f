package io.shardjdbc.internal.dialect;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

/** What only some databases' SQL has or does, each with those that have it. Ask {@link Syntax#has}. */
public enum SqlFeature {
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
    COMPOUND_STATEMENTS(MYSQL, MARIADB),
    /** SET STATEMENT, SET PASSWORD and SET DEFAULT ROLE, which set nothing in the session. */
    SET_BEYOND_SESSION(MYSQL, MARIADB),
    USE(MYSQL, MARIADB, H2),
    END_ABORT_RESET_DISCARD(POSTGRESQL),
    UPDATE_RETURNING(POSTGRESQL),
    /** DO runs a block of code, rather than expressions. */
    DO_BLOCKS(POSTGRESQL),
    /** LOCK TABLES and UNLOCK TABLES. */
    LOCK_TABLES(MYSQL, MARIADB),
    /** LOCK holds tables until the transaction ends. */
    TRANSACTIONAL_LOCK(POSTGRESQL),
    /** ANALYZE before a statement is a kind of EXPLAIN. */
    ANALYZE_EXPLAINS(MYSQL, MARIADB),
    BITS_ARE_NUMBERS(MYSQL, MARIADB),
    /** An item of a select list that has no alias is labelled by its text. */
    LABELS_BY_TEXT(MYSQL, MARIADB, H2),
    /** A missing table is reported before a syntax error that comes after it. */
    PARSER_FINDS_TABLES(H2),
    SCRIPTS_NEED_URL_OPTION(MYSQL, MARIADB),
    /** In autocommit, the statements of one text are one transaction. */
    ATOMIC_SCRIPTS(POSTGRESQL),
    /** The node's driver finds out only afterwards that a statement gives no rows. The others run nothing. */
    EXECUTE_QUERY_RUNS_WRITES(POSTGRESQL),

    /**
     * Ids come from a table's counter. NULL asks for one, and an upsert may use none. The last id, also called
     * {@code @@identity}, is an insert's first generated key, and no sequence sets it.
     */
    AUTO_INCREMENT(MYSQL, MARIADB),
    LAST_INSERT_ID(MYSQL, MARIADB, H2),
    /** IDENTITY() and SCOPE_IDENTITY(). */
    IDENTITY_FUNCTIONS(H2),
    GIVEN_ID_BECOMES_LAST(H2),
    /** What a function draws stays the last id after it returns. */
    FUNCTIONS_SET_LAST_ID(POSTGRESQL),
    /** {@code nextval('s')}, {@code currval('s')} and {@code lastval()}. */
    SEQUENCES_BY_STRING(POSTGRESQL, H2),
    /** {@code NEXTVAL(s)} and {@code LASTVAL(s)}. */
    SEQUENCES_BY_NAME(MARIADB),
    /** Any expression that casts to {@code regclass} may name a sequence. */
    SEQUENCES_BY_EXPRESSION(POSTGRESQL),
    /** An insert may read the id that it has itself just drawn. */
    INSERT_SEES_OWN_ID(POSTGRESQL);

    private final int dialects;

    SqlFeature(Dialect... having) {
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

package io.shardjdbc.internal.dialect;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

/** What only some databases have or do, each with those that have it. Ask {@link Dialect#has}. */
public enum Feature {
    // Syntax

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
    /** A string may hold bytes that are no text, as a dump's binary values do. */
    RAW_BYTES_IN_STRINGS(MYSQL, MARIADB),
    LATIN1_IS_CP1252(MYSQL, MARIADB),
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
    /** A statement that uses no table and raises nothing leaves the warnings of the one before it. */
    WARNINGS_OUTLAST_TABLELESS_STATEMENTS(MARIADB),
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

    // Ids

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
    INSERT_SEES_OWN_ID(POSTGRESQL),

    // Names

    /** An unnamed column's label is its text, which splicing a table's name would change. */
    SPLICING_CHANGES_LABELS(MYSQL, MARIADB),
    /** An unnamed column's label is the name of its function, type or field. */
    LABELS_BY_FUNCTION(POSTGRESQL),
    /** A select list's aliases can be seen from inside other expressions. */
    ALIASES_IN_EXPRESSIONS(MYSQL, MARIADB, H2),
    /** A name in HAVING means an alias rather than the ungrouped column that is spelt like it. */
    HAVING_PREFERS_ALIAS(MYSQL, MARIADB),
    /** An alias must differ from the names of other schemas' tables in the same FROM clause. */
    ALIAS_CLASHES_ACROSS_SCHEMAS(POSTGRESQL),
    /** Case is ignored in the names of WITH queries, whatever is done in those of tables. */
    CTES_IGNORE_CASE(MARIADB),
    /** In WITH RECURSIVE, a query may name one that is declared after it. Elsewhere that name means a table. */
    CTES_SEE_LATER_ONES(MARIADB, POSTGRESQL, H2),
    /** Against the standard, a name means the table if there is one, and not the WITH query. */
    TABLE_HIDES_CTE(H2),
    /** The name of a write's target may mean a WITH query. */
    CTE_HIDES_TARGET(MYSQL, MARIADB),
    /** A function that is called with its schema is the user's, even if the server has one of that name. */
    QUALIFIED_CALL_IS_STORED(MYSQL, MARIADB, H2),
    /** ROWNUM and NEXTVAL are functions without parentheses. */
    PSEUDO_COLUMNS(H2),

    // Groups

    /** Grouping by a table's primary key is what allows a query to select its other columns. */
    GROUPS_BY_KEY(MYSQL, POSTGRESQL),
    /** A number in GROUP BY is a position in the select list. */
    GROUPS_BY_POSITION(MYSQL, MARIADB, POSTGRESQL),
    /** HAVING makes one group of all rows even with no aggregate or GROUP BY. */
    HAVING_ALONE_GROUPS(POSTGRESQL, H2),
    /** ANY and SOME are aggregates unless they follow a comparison. */
    ANY_IS_AGGREGATE(H2),
    /** MariaDB sorts by GROUP BY unless told otherwise, and applications rely on it. */
    SORTS_GROUPS(MARIADB),
    /** A derived table's ORDER BY is ignored unless its rows must be worked out first, as groups must. */
    DROPS_PLAIN_DERIVED_ORDER(MARIADB),
    /** Being grouped makes an integer expression an INT or a BIGINT by its digits, which a query for no rows does not show. */
    RESIZES_GROUPED_INTEGERS(MYSQL),
    /** MySQL adds up a quotient's hidden digits, which a partial sum would round away. */
    HIDES_DIGITS(MYSQL, MARIADB),

    // Values

    /** A union cuts each value to the length that the server reckoned for its expression, which can be short. */
    UNION_CUTS(MYSQL, MARIADB),
    /** JSON functions treat an argument by the expression that made it, as true for a comparison's 1. */
    JSON_SEES_EXPRESSIONS(MYSQL, MARIADB),
    /** A text made from literals yields to any column's collation. */
    LITERALS_YIELD_COLLATION(MYSQL, MARIADB),
    /** An ENUM's type lists its labels, and MIN and MAX compare them as text, although they sort by position. */
    ENUMS_ARE_TEXTS(MYSQL, MARIADB),
    /** A number and a text are compared as doubles. */
    COMPARES_TEXT_AS_DOUBLE(MYSQL),
    /** What COALESCE or CASE picks keeps its own scale, whatever that of the expression's type. */
    DECIMALS_KEEP_OWN_SCALE(H2),
    /** A text such as {@code \x01ff} stands for bytes. */
    HEX_TEXT_IS_BYTES(POSTGRESQL),
    /** A value's offset from UTC is sure to count, whatever the settings of the session and the driver. */
    KEEPS_OFFSETS(POSTGRESQL, H2),
    /** A date may be 0000-00-00, which sorts before all others. */
    ZERO_DATES(MYSQL, MARIADB),
    /** A date or a decimal may be infinite in either direction, and a decimal NaN. */
    INFINITE_VALUES(POSTGRESQL),

    // The clock

    /** {@code now()} is the time at which the transaction began. */
    STOPS_CLOCK_FOR_TRANSACTION(POSTGRESQL),
    /** A session's clock can be set, which also reaches defaults, ON UPDATE columns and triggers. */
    SETTABLE_CLOCK(MYSQL, MARIADB),

    // Running queries

    /** Planning a small query takes longer than running it, and is skipped for a text that comes again. */
    KEEPS_PLANS(POSTGRESQL),
    /** Rows that are part of a statement get an index if the statement looks them up. */
    INDEXES_DERIVED_TABLES(MYSQL, MARIADB),
    /** A row is compared with each parameter of an IN list in turn, so a long list costs more than it saves. */
    SCANS_IN_LISTS(H2),
    /** A session can set a limit for the queries that have none. */
    SESSION_LIMITS_ROWS(MYSQL, MARIADB),
    /** The driver holds all of a result in memory unless it streams. H2 keeps a large one on disk. */
    BUFFERS_IN_HEAP(MYSQL, MARIADB, POSTGRESQL),
    /** A locking read under REPEATABLE READ misses the rows committed since the snapshot. */
    LOCKS_WITHIN_SNAPSHOT(POSTGRESQL, H2),

    // Temporary tables

    /** Staged rows are loaded faster by inserting inline queries than by VALUES. */
    LOADS_INLINE(POSTGRESQL),
    /** A table can be made inside a transaction with no special right, and no harm to other sessions. */
    STAGES_IN_TRANSACTION(MARIADB),
    /** They are denied to a transaction on every node but its first, and to a statement that reads one twice. */
    RESTRICTS_TEMPORARY_TABLES(MYSQL),
    /** A transaction that may be prepared must make real tables instead, which takes a right on the schema. */
    TEMPORARY_TABLES_BAR_PREPARE(POSTGRESQL),
    /** A key or index made in a transaction keeps every other session from making one until that ends. */
    KEYS_LOCK_CATALOG(H2),

    // Writes

    /** A query only warns of a bad value that makes a write fail. */
    WARNS_WHERE_WRITES_FAIL(MYSQL, MARIADB),
    /** Some writes are errors only because of which tables they name together, as copies never are. */
    JUDGES_TABLES_TOGETHER(MYSQL, MARIADB),
    /** IGNORE in a row of VALUES stands for DEFAULT. */
    TAKES_IGNORE_AS_VALUE(MARIADB),
    /** A function in a row of VALUES can make several rows of it. */
    HAS_SET_RETURNING_FUNCTIONS(POSTGRESQL),
    /** RETURNING can name the row before and after the write, as {@code old} and {@code new}. */
    RETURNS_OLD_AND_NEW(POSTGRESQL),
    /** A trigger or a policy can keep a write from a row, with no error. */
    SKIPS_ROWS_SILENTLY(POSTGRESQL),
    /** A foreign key's action is a write like any other, which fires triggers and stamps ON UPDATE columns. */
    CASCADES_AS_STATEMENT(POSTGRESQL, H2),
    /** NO ACTION lets a parent's key go if another row has it by the end of the statement. */
    ACCEPTS_REPLACED_PARENT(POSTGRESQL),
    /** The target of an insert can have an alias. */
    INSERT_TAKES_ALIAS(POSTGRESQL),
    /** The conflict clause of INSERT ... SELECT sees the query's columns beside the target's. */
    UPSERT_SEES_QUERY(MYSQL, MARIADB),
    /** SET goes from left to right, so that an assignment sees those before it. */
    ASSIGNS_IN_ORDER(MYSQL, MARIADB),
    /** A NULL or a bad value may be stored as one of the database's own, such as a zero date or a new id. */
    FILLS_IN_MISSING_VALUES(MYSQL, MARIADB),
    /** The reply to an insert has one id and no other key, and drivers count on from there. */
    REPLIES_WITH_ONE_ID(MYSQL, MARIADB),

    // DDL and the catalog

    /** A database has schemas. Elsewhere the two are one. */
    SCHEMAS(POSTGRESQL, H2),
    /** Where table names match in any case, they are stored in lower case. */
    LOWERS_CASELESS_NAMES(MYSQL, MARIADB),
    /** A name that is configured in mixed case is taken to be used in quotes. */
    MIXED_CASE_MEANS_QUOTED(POSTGRESQL),
    GRANTS_TO_PUBLIC(POSTGRESQL, H2),
    /** A table's grants are kept apart from its definition, and others' are shown only to those who may read the server's own tables. */
    GRANTS_BY_NAME(MYSQL, MARIADB),

    /** A comma in ALTER TABLE does not start another clause. */
    ONE_CLAUSE_PER_ALTER(H2),
    /** ALTER CHECK, ALTER INDEX, RENAME INDEX, ADD PARTITION, and RENAME without TO. */
    EXTRA_ALTER_CLAUSES(MYSQL, MARIADB),
    /** CREATE TABLE and ALTER TABLE declare and drop indexes, with INDEX or KEY. */
    INDEX_CLAUSES(MYSQL, MARIADB, H2),
    RENAME_TO_OWN_NAME(MYSQL, MARIADB),
    RENAME_ACROSS_DATABASES(MYSQL, MARIADB),
    DROP_CASCADES(POSTGRESQL, H2),
    /** DROP TABLE drops the tables that it finds before it complains of the rest. Elsewhere it drops none. */
    PARTIAL_DROPS(MYSQL, MARIADB),
    /** DROP TABLE takes its tables one by one, and passes over a parent whose child is still there. */
    DROPS_IN_ORDER(MARIADB),
    TRUNCATE_LISTS(POSTGRESQL),
    SELECT_INTO_TABLE(POSTGRESQL),

    WRITABLE_VIEWS(MYSQL, MARIADB, POSTGRESQL),
    VIEW_ALGORITHMS(MYSQL, MARIADB),
    TRIGGERS_IN_JAVA(H2),
    TRIGGERS_IN_FUNCTIONS(POSTGRESQL),
    DEFAULT_ON_NULL(H2),

    /** No statement can name an identity column's sequence, so the driver keeps one beside it. */
    HIDDEN_SEQUENCES(H2),

    /** A foreign key needs an index at each end that begins with its columns, and keeps that from being dropped. */
    KEYS_REST_ON_INDEXES(MYSQL, MARIADB),
    /** A foreign key without a name takes that of its index. */
    KEY_NAMED_AFTER_INDEX(MARIADB),
    /** REFERENCES without columns means those of the child's names, and not the primary key. */
    REFERENCES_SAME_NAMES(MARIADB),
    /** In some modes, a foreign key makes the unique key that its parent lacks. */
    MAY_MAKE_PARENT_KEY(H2),
    SET_NULL_NEEDS_NULLABLE(MYSQL, MARIADB),

    PG_CATALOG_SCHEMA(POSTGRESQL, H2),
    /** The catalog is {@code pg_} tables that need no qualifier, and that oids and {@code regclass} tie together. */
    OID_CATALOG(POSTGRESQL),
    /** Every table is a type too, and has an array type. */
    ROW_TYPES(POSTGRESQL),
    /** A catalog's column is labelled as the query spells it. */
    CATALOG_LABELS_AS_SPELT(MARIADB),
    LISTINGS_IGNORE_CASE(MYSQL, MARIADB),
    /** SHOW TABLES and SHOW COLUMNS. */
    SHOW_TABLES(MYSQL, MARIADB, H2),
    /** DESCRIBE, and a SHOW for each kind of object, which LIKE or WHERE may filter. */
    SHOW_OBJECTS(MYSQL, MARIADB),

    // Sessions

    /** SET takes a list of assignments, each of which may have a scope. */
    SET_LISTS(MYSQL, MARIADB),
    /** Each setting is a command of its own, and most are for the whole database. */
    SET_COMMANDS(H2),
    SET_CONSTRAINTS(POSTGRESQL),
    AUTOCOMMIT_VARIABLE(MYSQL, MARIADB, H2),
    CASELESS_USER_VARIABLES(MYSQL, MARIADB),
    /** A connection can change its catalog, which is what USE names. Other drivers ignore the call. */
    CHANGEABLE_CATALOG(MYSQL, MARIADB),
    /** {@code COMMIT TRANSACTION name} ends a prepared transaction. */
    COMMIT_BY_NAME(H2),
    /** START TRANSACTION WITH CONSISTENT SNAPSHOT. */
    CONSISTENT_SNAPSHOT(MYSQL, MARIADB),
    BEGIN_COMMITS(MYSQL, MARIADB),
    /** DDL that says TRANSACTIONAL does not commit. */
    TRANSACTIONAL_CLAUSE(H2),
    /** SET TRANSACTION is for the next transaction, and with SESSION or LOCAL for all to come. */
    MODE_FOR_NEXT_TRANSACTION(MYSQL, MARIADB),
    /** SET TRANSACTION commits, and is for the whole session. */
    MODE_FOR_SESSION_ONLY(H2),
    /** A transaction has mode variables apart from the session's defaults, and may turn read-only at any time. */
    MODE_PER_TRANSACTION(POSTGRESQL),
    /** A transaction takes its snapshot of each table only when it first reads that one. */
    SNAPSHOT_PER_TABLE(H2);

    private final int dialects;

    Feature(Dialect... having) {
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

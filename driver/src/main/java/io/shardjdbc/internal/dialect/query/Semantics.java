package io.shardjdbc.internal.dialect.query;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import java.util.Set;

/** What only some databases do with a query or a write, and which those are. */
public enum Semantics {
    // Names

    /** An unnamed column's label is its text, which splicing a table's name would change. */
    LABELS_BY_TEXT(MYSQL, MARIADB),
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
    /** A text such as {@code \x01ff} stands for bytes. */
    HEX_TEXT_IS_BYTES(POSTGRESQL),
    /** A value's offset from UTC is sure to count, whatever the settings of the session and the driver. */
    KEEPS_OFFSETS(POSTGRESQL, H2),

    // The clock

    /** {@code now()} is the time at which the transaction began. */
    STOPS_CLOCK_FOR_TRANSACTION(POSTGRESQL),
    /** A session's clock can be set, which also reaches defaults, ON UPDATE columns and triggers. */
    SETTABLE_CLOCK(MYSQL, MARIADB),

    // Running queries

    /** Planning a small query takes longer than running it, and is skipped for a text that comes again. */
    KEEPS_PLANS(POSTGRESQL),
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
    REPLIES_WITH_ONE_ID(MYSQL, MARIADB);

    @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
    private final Set<Dialect> dialects;

    Semantics(Dialect... having) {
        dialects = Set.of(having);
    }

    public boolean in(Dialect dialect) {
        return dialects.contains(dialect);
    }

    public boolean in(Syntax syntax) {
        return in(syntax.dialect());
    }
}

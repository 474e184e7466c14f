package io.shardjdbc.internal.dialect.schema;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Syntax;
import java.util.Set;

/** What only some databases do in DDL and in their catalogs, each with those that do it. */
public enum SchemaTrait {
    /** A database has schemas. Elsewhere the two are one. */
    SCHEMAS(POSTGRESQL, H2),
    /** Where table names match in any case, they are stored in lower case. */
    LOWERS_CASELESS_NAMES(MYSQL, MARIADB),
    /** A name that is configured in mixed case is taken to be used in quotes. */
    MIXED_CASE_MEANS_QUOTED(POSTGRESQL),
    GRANTS_TO_PUBLIC(POSTGRESQL, H2),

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
    SHOW_OBJECTS(MYSQL, MARIADB);

    @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
    private final Set<Dialect> dialects;

    SchemaTrait(Dialect... having) {
        dialects = Set.of(having);
    }

    public boolean isIn(Syntax syntax) {
        return dialects.contains(syntax.dialect());
    }
}

package io.shardjdbc.internal.dialect.transaction;

import static io.shardjdbc.internal.dialect.Dialect.H2;
import static io.shardjdbc.internal.dialect.Dialect.MARIADB;
import static io.shardjdbc.internal.dialect.Dialect.MYSQL;
import static io.shardjdbc.internal.dialect.Dialect.POSTGRESQL;

import io.shardjdbc.internal.dialect.Dialect;
import java.util.Set;

/** What only some databases' sessions and session statements have, each with those that have it. */
public enum SessionFeature {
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

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Dialect> dialects;

    SessionFeature(Dialect... having) {
        dialects = Set.of(having);
    }

    public boolean isIn(Dialect dialect) {
        return dialects.contains(dialect);
    }
}

package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;

/**
 * The errors of DDL that no node can raise, because the table or key exists only logically. Each has the state, code and
 * wording of MySQL, MariaDB, PostgreSQL and H2, in that order; where there are three, the first two databases agree.
 */
public enum SchemaError {
    /** Takes the table. */
    TABLE_EXISTS(
            new Form("42S01", 1050, "Table '%s' already exists"),
            new Form("42P07", 0, "ERROR: relation \"%s\" already exists"),
            new Form("42S01", 42101, "Table \"%s\" already exists")),
    /** Takes the table. */
    NAMED_TWICE(
            new Form("42000", 1066, "Not unique table/alias: '%s'"),
            new Form("42712", 0, "ERROR: table name \"%s\" specified more than once"),
            new Form("42S01", 42101, "Table \"%s\" already exists")),
    /** Takes the parent and the child. */
    NO_PARENT(
            new Form("HY000", 1824, "Failed to open the referenced table '%s'"),
            new Form("HY000", 1005, Form.MALFORMED),
            new Form("42P01", 0, "ERROR: relation \"%s\" does not exist"),
            new Form("42S02", 42102, "Table \"%s\" not found")),
    /** Takes the column. */
    NO_CHILD_COLUMN(
            new Form("42000", 1072, "Key column '%s' doesn't exist in table"),
            new Form("42703", 0, "ERROR: column \"%s\" referenced in foreign key constraint does not exist"),
            new Form("42S22", 42122, "Column \"%s\" not found")),
    /** Takes the column, the child, the key and the parent. */
    NO_PARENT_COLUMN(
            new Form("HY000", 3734, Form.MISSING + "column '%s' for constraint '%3$s' in the referenced table '%4$s'"),
            new Form("HY000", 1005, Form.MALFORMED),
            new Form("42703", 0, "ERROR: column \"%s\" referenced in foreign key constraint does not exist"),
            new Form("42S22", 42122, "Column \"%s\" not found")),
    /** Takes the parent, the child and the key. */
    NO_PARENT_KEY(
            new Form("HY000", 1822, Form.MISSING + "index for constraint '%3$s' in the referenced table '%1$s'"),
            new Form("HY000", 1005, Form.MALFORMED),
            new Form(
                    "42830", 0, "ERROR: there is no unique constraint matching given keys for referenced table \"%s\""),
            new Form("90057", 90057, "Constraint \"PRIMARY KEY | UNIQUE\" not found on \"%s\"")),
    /** Takes the parent, the child and the key. */
    NO_UNIQUE_PARENT_KEY(
            new Form("HY000", 6125, Form.MISSING + "unique key for constraint '%3$s' in the referenced table '%1$s'"),
            NO_PARENT_KEY),
    /** Takes the key and the child. */
    COLUMN_COUNTS_DIFFER(
            new Form(
                    "42000",
                    1239,
                    "Incorrect foreign key definition for '%s': Key reference and table reference don't match"),
            new Form("42830", 0, "ERROR: number of referencing and referenced columns for foreign key disagree"),
            new Form("21S02", 21002, "Column count does not match")),
    /** Takes the key, the child, its column and the parent's. */
    TYPES_DIFFER(
            new Form("HY000", 3780, Form.INCOMPATIBLE),
            new Form("HY000", 1005, Form.MALFORMED),
            new Form("42804", 0, "ERROR: foreign key constraint \"%s\" cannot be implemented"),
            new Form("90110", 90110, "Values of the columns of \"%s\" are not comparable")),
    /** Takes the key, the child and the column. */
    SET_NULL_ON_NOT_NULL(
            new Form(
                    "HY000",
                    1830,
                    "Column '%3$s' cannot be NOT NULL: needed in a foreign key constraint '%1$s' SET NULL"),
            TYPES_DIFFER),
    /** Takes the key and the child. */
    ACTION_ON_GENERATED(
            new Form("HY000", 3104, "Cannot define foreign key '%s' with that action on a generated column."),
            new Form("HY000", 1905, "Cannot define foreign key '%s' with that action on a generated column"),
            new Form("42601", 0, "ERROR: invalid action for foreign key constraint \"%s\" containing generated column"),
            new Form("90155", 90155, "Generated column cannot be updatable by a referential constraint \"%s\"")),
    /** Takes the key and the child. */
    CONSTRAINT_EXISTS(
            new Form("HY000", 1826, "Duplicate foreign key constraint name '%s'"),
            new Form("HY000", 1005, "Can't create table `%2$s` (errno: 121 \"Duplicate key on write or update\")"),
            new Form("42710", 0, "ERROR: constraint \"%s\" for relation \"%s\" already exists"),
            new Form("90045", 90045, "Constraint \"%s\" already exists")),
    /** Takes the key, the child and the parent. */
    ORPHANS(
            new Form(
                    "23000",
                    1452,
                    "Cannot add or update a child row: a foreign key constraint fails"
                            + " (`%2$s`, CONSTRAINT `%1$s` FOREIGN KEY REFERENCES `%3$s`)"),
            new Form("23503", 0, "ERROR: insert or update on table \"%2$s\" violates foreign key constraint \"%1$s\""),
            new Form(
                    "23506",
                    23506,
                    "Referential integrity constraint violation: \"%s: %s FOREIGN KEY REFERENCES %s\"")),
    /** Takes the key, the child and the parent. */
    DROP_OF_PARENT(
            new Form(
                    "HY000",
                    3730,
                    "Cannot drop table '%3$s' referenced by a foreign key constraint '%1$s' on table '%2$s'."),
            new Form("23000", 1451, "Cannot delete or update a parent row: a foreign key constraint fails"),
            new Form("2BP01", 0, "ERROR: cannot drop table %3$s because other objects depend on it" + Form.DEPENDS),
            new Form("90107", 90107, "Cannot drop \"%3$s\" because \"%1$s\" depends on it")),
    /** Takes the key, the child and the parent. */
    TRUNCATE_OF_PARENT(
            new Form(
                    "42000",
                    1701,
                    "Cannot truncate a table referenced in a foreign key constraint"
                            + " (`%2$s`, CONSTRAINT `%1$s` FOREIGN KEY REFERENCES `%3$s`)"),
            new Form(
                    "0A000",
                    0,
                    "ERROR: cannot truncate a table referenced in a foreign key constraint\n"
                            + "  Detail: Table \"%2$s\" references \"%3$s\"."),
            new Form("90106", 90106, "Cannot truncate \"%3$s\"")),
    /** Takes the key, the child and the column. */
    DROP_OF_PARENT_COLUMN(
            new Form(
                    "HY000",
                    1829,
                    "Cannot drop column '%3$s': needed in a foreign key constraint '%1$s' of table %2$s"),
            new Form("2BP01", 0, "ERROR: cannot drop column %3$s because other objects depend on it" + Form.DEPENDS),
            new Form("90083", 90083, "Column may be referenced by \"%s\"")),
    /** Takes the key, the child and the index. */
    DROP_OF_NEEDED_INDEX(
            new Form("HY000", 1553, "Cannot drop index '%3$s': needed in a foreign key constraint"),
            new Form(
                    "2BP01", 0, "ERROR: cannot drop constraint %3$s because other objects depend on it" + Form.DEPENDS),
            new Form("90152", 90152, "Constraint \"%3$s\" is used by constraint \"%1$s\"")),
    /** Takes the key, the child, the index and the column. */
    DROP_OF_CHILD_COLUMN(
            new Form("HY000", 1828, "Cannot drop column '%4$s': needed in a foreign key constraint '%1$s'"),
            DROP_OF_NEEDED_INDEX),
    /** Takes the key, the child, its column, the parent's, and the one of them that changes. */
    CHANGE_OF_KEY_COLUMN(
            new Form("HY000", 3780, Form.INCOMPATIBLE),
            new Form("HY000", 1832, "Cannot change column '%5$s': used in a foreign key constraint '%1$s'"),
            new Form("42804", 0, "ERROR: foreign key constraint \"%s\" cannot be implemented"),
            new Form("90083", 90083, "Column may be referenced by \"%s\"")),
    /** Takes the statement's first words. */
    READ_ONLY(
            new Form("25006", 1792, "Cannot execute statement in a READ ONLY transaction"),
            new Form("25006", 0, "ERROR: cannot execute %s in a read-only transaction"),
            new Form("90097", 90097, "The database is read only")),
    /** Takes the table. */
    LOCK_TIMEOUT(
            new Form(
                    "HY000",
                    1205,
                    "Lock wait timeout exceeded: table '%s' is being changed; try restarting transaction"),
            new Form("55P03", 0, "ERROR: could not obtain lock on relation \"%s\", which is being changed"),
            new Form("HYT00", 50200, "Timeout trying to lock table \"%s\", which is being changed"));

    private record Form(String state, int code, String message) {
        static final String MALFORMED =
                "Can't create table `%2$s` (errno: 150 \"Foreign key constraint is incorrectly formed\")";
        static final String MISSING = "Failed to add the foreign key constraint. Missing ";
        static final String INCOMPATIBLE =
                "Referencing column '%3$s' and referenced column '%4$s' in foreign key constraint '%1$s' are incompatible.";
        static final String DEPENDS = "\n  Detail: constraint %1$s on table %2$s depends on it"
                + "\n  Hint: Use DROP ... CASCADE to drop the dependent objects too.";
    }

    @SuppressWarnings("ImmutableEnumChecker") // Records of strings are immutable.
    private final Form mySql, mariaDb, postgres, h2;

    SchemaError(Form mySqlFamily, Form postgres, Form h2) {
        this(mySqlFamily, mySqlFamily, postgres, h2);
    }

    /** A case that only MySQL tells from another. */
    SchemaError(Form mySql, SchemaError elsewhere) {
        this(mySql, elsewhere.mariaDb, elsewhere.postgres, elsewhere.h2);
    }

    SchemaError(Form mySql, Form mariaDb, Form postgres, Form h2) {
        this.mySql = mySql;
        this.mariaDb = mariaDb;
        this.postgres = postgres;
        this.h2 = h2;
    }

    public SQLException on(Dialect dialect, Object... names) {
        Form form = switch (dialect) {
            case MYSQL -> mySql;
            case MARIADB -> mariaDb;
            case POSTGRESQL -> postgres;
            case H2 -> h2;
        };
        return Errors.of(form.message().formatted(names), form.state(), form.code());
    }
}

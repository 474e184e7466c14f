package io.shardjdbc.internal.dialect.query;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;

/** The few words and errors that differ between databases where the driver extends a statement. */
public record QueryDialect(Dialect dialect) {
    private static final int MOST_DIGITS = 65;
    private static final int FLOATING_SCALE = 31;

    /** The weakest lock that keeps a row from being deleted or its key from changing. */
    public String shareLock() {
        return switch (dialect) {
            case MYSQL, MARIADB -> " LOCK IN SHARE MODE";
            case POSTGRESQL -> " FOR KEY SHARE";
            case H2 -> " FOR UPDATE";
        };
    }

    /** The weakest lock that passes over the rows which a transaction has changed. */
    public String lockUnlessLocked() {
        return dialect == Dialect.POSTGRESQL ? " FOR SHARE SKIP LOCKED" : " FOR UPDATE SKIP LOCKED";
    }

    /** Whether a lock falls on every row that the optimizer chooses to scan, and on the gap where a key is absent. */
    public boolean locksWhatItScans() {
        return dialect.isMySqlFamily();
    }

    /** What follows a table's name so that a lock on a list of primary keys falls on no other row. */
    public String throughPrimaryKey() {
        return locksWhatItScans() ? " FORCE INDEX (PRIMARY)" : "";
    }

    /** Likewise for an index table, whose one key is primary on MySQL, and on MariaDB is like that of its table. */
    public String throughEntryKey(boolean primary, String quotedName) {
        return dialect == Dialect.MARIADB && !primary ? " FORCE INDEX (" + quotedName + ")" : throughPrimaryKey();
    }

    /** The weakest lock that keeps a row from changing at all. NOWAIT can follow it. */
    public String lockAgainstChange() {
        return dialect == Dialect.POSTGRESQL || dialect == Dialect.MYSQL ? " FOR SHARE" : shareLock();
    }

    /** PostgreSQL's error for a row that is newer than the transaction's snapshot, and that a write must reckon with. */
    public static SQLException concurrentUpdate() {
        return Errors.of("ERROR: could not serialize access due to concurrent update", "40001", 0);
    }

    /** The lock that an UPDATE takes. */
    public String updateLock() {
        return dialect == Dialect.POSTGRESQL ? " FOR NO KEY UPDATE" : " FOR UPDATE";
    }

    /** What follows the expression of a generated column. */
    public String generatedSuffix() {
        return dialect == Dialect.POSTGRESQL ? " STORED" : "";
    }

    /** What keeps a column out of an insert with no column list. PostgreSQL lets such an insert stop short. */
    public String hiddenSuffix() {
        return dialect == Dialect.H2 ? " INVISIBLE" : "";
    }

    /** The sequence's name is quoted. */
    public String nextValue(String sequence) {
        return dialect == Dialect.POSTGRESQL
                ? "nextval('" + sequence.replace("'", "''") + "')"
                : "NEXT VALUE FOR " + sequence;
    }

    /** The fetch size that makes the connection's driver stream rows. Connector/J has its own signal. */
    public static int streamingFetchSize(Connection connection, int wanted) throws SQLException {
        return connection.getMetaData().getDriverName().startsWith("MySQL") ? Integer.MIN_VALUE : wanted;
    }

    /** H2's LIMIT is missing from its strict modes. */
    public String limit(long rows) {
        return dialect == Dialect.H2 ? " FETCH FIRST " + rows + " ROWS ONLY" : " LIMIT " + rows;
    }

    /** What UNION ALL may do to values, from the mildest up. */
    public enum UnionEffect {
        NONE,
        /** It turns some stored dates into zeros. */
        ZEROES_DATES,
        /** It cuts a value to its declared size or, on H2, takes the padding off a CHAR. */
        CUTS
    }

    /** The worst that it may do to one of these columns in this session. */
    public UnionEffect unionEffect(ResultSetMetaData columns, Syntax session) throws SQLException {
        UnionEffect effect = UnionEffect.NONE;
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            if (dialect == Dialect.H2
                    ? columns.getColumnType(i) == Types.CHAR
                    : dialect.has(Feature.UNION_CUTS) && mayOutgrow(columns, i)) {
                return UnionEffect.CUTS;
            }
            if (session.unionZeroesDates() && columns.getColumnTypeName(i).startsWith("DATE")) {
                effect = UnionEffect.ZEROES_DATES;
            }
        }
        return effect;
    }

    /** Only a table's own column, or a type of a fixed size, is sure to hold its values. */
    private static boolean mayOutgrow(ResultSetMetaData columns, int i) throws SQLException {
        // The drivers name a column's database as its catalog, or else as its schema in the catalog "def".
        String database =
                "def".equals(columns.getCatalogName(i)) ? columns.getSchemaName(i) : columns.getCatalogName(i);
        if (database != null && !database.isEmpty()) {
            return false;
        }
        return switch (columns.getColumnType(i)) {
            case Types.INTEGER, Types.BIGINT, Types.DATE, Types.TIME, Types.TIMESTAMP -> false;
            // With a fixed number of decimals, it has a fixed number of digits too.
            case Types.DOUBLE -> columns.getScale(i) < FLOATING_SCALE;
            // The precision that arithmetic works out is capped, while its results are not.
            case Types.DECIMAL -> columns.getPrecision(i) >= MOST_DIGITS;
            default -> true;
        };
    }

    /**
     * On a database that {@link Feature#KEEPS_PLANS keeps plans}, what goes around a query that ends in an integer column, to find the
     * rows with the values in one array parameter. The subquery hides the array, so that one plan serves all. Its
     * alias is in scope inside the query, and so is a name that no table or column of the user's will have.
     */
    public Cast forEachInArray() {
        return new Cast(
                "SELECT shard_rows.* FROM unnest((SELECT CAST(? AS bigint[]))) AS \"shard:key\", LATERAL (",
                " = \"shard:key\" OFFSET 0) AS shard_rows");
    }

    /** An expression that tells apart texts which the column's collation calls equal. */
    public Cast exactText() {
        return switch (dialect) {
            case MYSQL, MARIADB -> new Cast("CAST(", " AS BINARY)");
            case POSTGRESQL -> new Cast("", " COLLATE \"C\"");
            case H2 -> new Cast("CAST(", " AS VARBINARY)");
        };
    }

    /** COUNT's answer, from a column of counts. */
    public String totalCount(String counts) {
        return "CAST(COALESCE(SUM(" + counts + "), 0) AS " + (dialect.isMySqlFamily() ? "SIGNED)" : "BIGINT)");
    }

    /** SUM's answer, from a column of sums. Left alone, the second SUM would widen the type again. */
    public String totalSum(String sums, ColumnType type) {
        return dialect.isMySqlFamily() ? "SUM(" + sums + ")" : "CAST(SUM(" + sums + ") AS " + type.sql() + ")";
    }

    /** AVG's answer, from columns of sums, counts and averages. Each database's division rounds as its AVG does. */
    public String totalAverage(String sums, ColumnType sum, String counts, String averages, ColumnType average) {
        // PostgreSQL adds up a real in single precision, but averages it in double.
        String total = sum.kind() == Kind.FLOAT ? averages + " * " + counts : sums;
        String quotient = "(SUM(" + total + ") / NULLIF(SUM(" + counts + "), 0))";
        if (dialect == Dialect.H2 && average.sql().startsWith("DECFLOAT(")) {
            // It rounds a quotient twice, to one digit more than its operands have.
            String operand = " AS DECFLOAT(" + (average.length() - 1) + "))";
            quotient = "CAST(SUM(" + total + ")" + operand + " / CAST(NULLIF(SUM(" + counts + "), 0)" + operand;
        }
        return dialect == Dialect.H2 ? "CAST(" + quotient + " AS " + average.sql() + ")" : quotient;
    }

    /** What goes before and after an expression to give it a column's type, as storing it would. */
    public record Cast(String before, String after) {}

    /** On MySQL a TIMESTAMP comes out as the session's local time; {@link #epochSeconds} makes it a moment. */
    public Cast castTo(ColumnType type) {
        if (!dialect.isMySqlFamily()) {
            // A cast to a text of some length would cut it, where storing it fails.
            return new Cast("CAST(", " AS " + (type.kind() == Kind.TEXT ? "VARCHAR" : type.sql()) + ")");
        }
        return switch (type.kind()) {
            case DATE -> new Cast("CAST(", " AS DATE)");
            case DATETIME, INSTANT -> new Cast("CAST(", " AS DATETIME(" + Math.max(0, type.scale()) + "))");
            default -> new Cast("(", ")");
        };
    }

    /** The type in which a dated column is compared with a value, losing none of the value's digits. */
    public ColumnType comparedAs(ColumnType type) {
        boolean instant = type.kind() == Kind.INSTANT;
        String sql = instant && !dialect.isMySqlFamily() ? "TIMESTAMP(6) WITH TIME ZONE" : "TIMESTAMP(6)";
        return new ColumnType(instant ? Kind.INSTANT : Kind.DATETIME, sql, 0, 6, false, null, null);
    }

    public String epochSeconds(String instant) {
        return dialect.isMySqlFamily() ? "UNIX_TIMESTAMP(" + instant + ")" : "EXTRACT(EPOCH FROM " + instant + ")";
    }

    public boolean isSyntaxError(SQLException error) {
        return switch (dialect) {
            case MYSQL, MARIADB -> error.getErrorCode() == 1064;
            case POSTGRESQL -> "42601".equals(error.getSQLState());
            case H2 -> error.getErrorCode() == 42000 || error.getErrorCode() == 42001;
        };
    }

    public boolean isDuplicateKey(SQLException error) {
        return dialect.isMySqlFamily() ? error.getErrorCode() == 1062 : "23505".equals(error.getSQLState());
    }

    /** The error for rows where a count was asked for, or the other way round. */
    public SQLException unexpectedResult(boolean hasRows) {
        String message = hasRows
                ? "The statement returned rows where none were expected. Use executeQuery or execute."
                : "The statement returned no result. Use executeUpdate or execute.";
        return switch (dialect) {
            case MYSQL, MARIADB -> new SQLException(message, hasRows ? "01S03" : "S1009");
            case POSTGRESQL -> new SQLException(message, hasRows ? "0100E" : "02000");
            case H2 -> new SQLException(message, hasRows ? "90001" : "90002", hasRows ? 90001 : 90002);
        };
    }

    /** A foreign key, by the names that an error gives. */
    public record Reference(String name, String child, String childColumns, String parent, String parentColumns) {}

    /** The database's own error for a child row with no parent. */
    public SQLException missingParent(Reference key) {
        return switch (dialect) {
            case MYSQL, MARIADB -> Errors.of("Cannot add or update a child row: " + mySqlText(key), "23000", 1452);
            case POSTGRESQL ->
                Errors.of(
                        "ERROR: insert or update on table \"%s\" violates foreign key constraint \"%s\""
                                .formatted(key.child(), key.name()),
                        "23503",
                        0);
            case H2 -> Errors.of(h2Text(key), "23506", 23506);
        };
    }

    /** The database's own error for a parent row that still has children. */
    public SQLException remainingChild(Reference key) {
        return switch (dialect) {
            case MYSQL, MARIADB -> Errors.of("Cannot delete or update a parent row: " + mySqlText(key), "23000", 1451);
            case POSTGRESQL ->
                Errors.of(
                        "ERROR: update or delete on table \"%s\" violates foreign key constraint \"%s\" on table \"%s\""
                                .formatted(key.parent(), key.name(), key.child()),
                        "23503",
                        0);
            case H2 -> Errors.of(h2Text(key), "23503", 23503);
        };
    }

    private static String mySqlText(Reference key) {
        return "a foreign key constraint fails (`%s`, CONSTRAINT `%s` FOREIGN KEY (%s) REFERENCES `%s` (%s))"
                .formatted(key.child(), key.name(), key.childColumns(), key.parent(), key.parentColumns());
    }

    private static String h2Text(Reference key) {
        return "Referential integrity constraint violation: \"%s: %s FOREIGN KEY(%s) REFERENCES %s(%s)\""
                .formatted(key.name(), key.child(), key.childColumns(), key.parent(), key.parentColumns());
    }

    /** The database's own error for a value given to a column that is GENERATED ALWAYS. */
    public SQLException identityIsGenerated(String column) {
        return dialect == Dialect.H2
                ? Errors.of("Generated column \"" + column + "\" cannot be assigned", "90154", 90154)
                : Errors.of("ERROR: column \"" + column + "\" is GENERATED ALWAYS, and takes only DEFAULT", "428C9", 0);
    }
}

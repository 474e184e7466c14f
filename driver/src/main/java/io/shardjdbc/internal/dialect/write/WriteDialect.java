package io.shardjdbc.internal.dialect.write;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the driver must know of a database to give a write the effects and errors that it would have had whole. */
public record WriteDialect(Dialect dialect) {
    /** What goes around an expression so that a query, like a write, rejects a type that the column does not take. */
    public QueryDialect.Cast assignableTo(ColumnType type) {
        return dialect == Dialect.POSTGRESQL && type.kind() != ColumnType.Kind.TEXT
                ? new QueryDialect.Cast("COALESCE(", ", CAST(NULL AS " + type.sql() + "))")
                : new QueryDialect.Cast("", "");
    }

    /** False if the column's character set is one of the usual ones, and may lack some of the text. Outside strict mode, MySQL replaces what it lacks. */
    public boolean surelyStores(ColumnType type, String text) {
        return switch (Objects.requireNonNullElse(type.charset(), "utf8mb4")) {
            case "utf8mb3", "utf8", "ucs2" -> text.chars().noneMatch(each -> Character.isSurrogate((char) each));
            case "latin1" -> text.chars().allMatch(each -> each < 0x80 || (each >= 0xA0 && each <= 0xFF));
            case "ascii" -> text.chars().allMatch(each -> each < 0x80);
            default -> true;
        };
    }

    /** MySQL's error for a name in ON DUPLICATE KEY UPDATE that both the target and the query have. */
    public static SQLException ambiguousInUpdate(String name) {
        return Errors.of("Column '" + name + "' in UPDATE is ambiguous", "23000", 1052);
    }

    /** Only where there are {@link Feature#HAS_SET_RETURNING_FUNCTIONS such functions}. */
    public static boolean anyReturnsSet(Connection connection, List<String> functions) throws SQLException {
        return Queries.any(
                connection, "SELECT 1 FROM pg_catalog.pg_proc WHERE proretset AND proname = ANY (?)", (Object)
                        functions.toArray(String[]::new));
    }

    /** Whether PostgreSQL's policies admit other rows to INSERT or DELETE than to UPDATE. */
    public static boolean policiesDifferFromUpdate(Connection connection, String qualifiedName, String command)
            throws SQLException {
        boolean inserts = command.equals("INSERT");
        return Queries.any(
                connection,
                """
                SELECT 1 FROM pg_catalog.pg_policy WHERE polrelid = to_regclass(?) AND CAST(polcmd AS text) IN ('w', ?)
                GROUP BY polpermissive, polroles, pg_get_expr(%s, polrelid) HAVING COUNT(DISTINCT polcmd) = 1""".formatted(inserts ? "COALESCE(polwithcheck, polqual)" : "polqual"),
                qualifiedName,
                inserts ? "a" : "d");
    }

    /** Whether an upsert or a key's action fails to serialize on a row that is newer than the transaction's snapshot. */
    public boolean failsOnUnseenRows() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** Whether a statement that waits for a row passes it over if it is deleted and inserted again. */
    public boolean losesReinsertedRows() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** What each row that an upsert changes adds to its count. */
    public int countOfUpsertedRow() {
        return dialect.isMySqlFamily() ? 2 : 1;
    }

    /** What takes the place of a reading of the clock that gave this type and text. */
    public String timeLiteral(String type, String text) {
        // On PostgreSQL a cast can stand in FROM, as a call can. On H2 it would round a time.
        return dialect != Dialect.POSTGRESQL && type.startsWith("TIME")
                ? "(" + type + " '" + text + "')"
                : "CAST('" + text + "' AS " + type + ")";
    }

    /** The variable that makes a lock fail on a row that is newer than the transaction's snapshot; null if there is none. */
    public @Nullable String snapshotIsolationVariable() {
        return dialect == Dialect.MARIADB ? "innodb_snapshot_isolation" : null;
    }

    /** False on a server that is too old to have the variable. */
    public static boolean isOn(Connection connection, String variable) throws SQLException {
        return Queries.any(connection, "SHOW VARIABLES WHERE Variable_name = ? AND Value = 'ON'", variable);
    }

    /**
     * The column's default, for another table. MySQL rejects a zero date there under a mode that the real table was not
     * made in, whereas an expression that is no constant is judged when a row uses it.
     */
    public String portableDefault(String defaultSql, ColumnType type) {
        boolean zero = dialect.isMySqlFamily() && type.kind().isDated() && defaultSql.matches("'[-0-9]*-00[-0-9 :.]*'");
        return zero ? "(CONCAT(" + defaultSql + ", LEFT(NOW(), 0)))" : defaultSql;
    }
}

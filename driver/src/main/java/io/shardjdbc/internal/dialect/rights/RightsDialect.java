package io.shardjdbc.internal.dialect.rights;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.rights.Right.NeededFor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks the server itself, so that roles and grants on patterns count as they will for the application. */
@SuppressWarnings("ImmutableEnumChecker") // The collections are unmodifiable.
public enum RightsDialect {
    MYSQL(
            Set.of("1044", "1142", "1143", "1227", "1370"),
            new Right(
                    "CREATE TEMPORARY TABLES",
                    NeededFor.TEMPORARY_TABLES,
                    "CREATE TEMPORARY TABLE %1$s (a INT PRIMARY KEY)"),
            new Right("CREATE", NeededFor.TABLES, "CREATE TABLE %1$s (a INT, a INT)"),
            new Right("DROP", NeededFor.TABLES, "DROP TABLE %1$s"),
            new Right("ALTER", NeededFor.TABLES, "ALTER TABLE %1$s ADD a INT"),
            new Right("INDEX", NeededFor.PARTS_OF_TABLES, "CREATE INDEX a ON %1$s (a)"),
            new Right(
                    "TRIGGER",
                    NeededFor.PARTS_OF_TABLES,
                    "CREATE TRIGGER %1$s BEFORE INSERT ON %1$s FOR EACH ROW SET @a = 1"),
            new Right("LOCK TABLES", NeededFor.OWN_STATEMENTS, "LOCK TABLES %1$s READ"),
            new Right("CREATE VIEW", NeededFor.OWN_STATEMENTS, "CREATE VIEW %1$s AS SELECT * FROM %1$s_base"),
            new Right("SHOW VIEW", NeededFor.OWN_STATEMENTS, null),
            new Right("REFERENCES", NeededFor.OWN_STATEMENTS, null),
            new Right("CREATE ROUTINE", NeededFor.OWN_STATEMENTS, null),
            new Right("ALTER ROUTINE", NeededFor.OWN_STATEMENTS, "DROP PROCEDURE %1$s"),
            new Right("EXECUTE", NeededFor.OWN_STATEMENTS, "CALL %1$s()")) {
        /** What a role may do is not listed, so with a role the right counts as held. */
        @Override
        boolean isGranted(Connection connection, String right) throws SQLException {
            return Queries.any(connection, """
                    SELECT 1 FROM information_schema.USER_PRIVILEGES
                    WHERE PRIVILEGE_TYPE = ? OR COALESCE(CURRENT_ROLE(), 'NONE') <> 'NONE'
                    UNION ALL SELECT 1 FROM information_schema.SCHEMA_PRIVILEGES
                    WHERE PRIVILEGE_TYPE = ? AND DATABASE() LIKE TABLE_SCHEMA""", right, right);
        }

        @Override
        public @Nullable String obstacleToTriggers(Connection connection) throws SQLException {
            SQLException error = Queries.errorOf(
                    connection,
                    List.of("CREATE TRIGGER %1$s BEFORE INSERT ON %1$s FOR EACH ROW SET @a = 1"
                            .formatted(unusedName())));
            return error != null && error.getErrorCode() == NEEDS_SUPER_UNDER_BINARY_LOG
                    ? "the binary log is on. Set log_bin_trust_function_creators = ON"
                    : null;
        }

        @Override
        String codeOf(SQLException e) {
            return Integer.toString(e.getErrorCode());
        }
    },
    POSTGRESQL(
            Set.of("42501"),
            new Right(
                    "TEMPORARY",
                    NeededFor.TEMPORARY_TABLES,
                    "CREATE TEMPORARY TABLE %1$s (a INT PRIMARY KEY) ON COMMIT DROP"),
            new Right("CREATE", NeededFor.TABLES, "CREATE TABLE %1$s (a INT, a INT)")) {
        @Override
        public boolean mayDrawFrom(Connection connection, String sequence) throws SQLException {
            return Queries.any(connection, "SELECT 1 WHERE has_sequence_privilege(?, 'USAGE, UPDATE')", sequence);
        }

        @Override
        public boolean mayAlter(Connection connection, String table) throws SQLException {
            return Queries.any(
                    connection,
                    "SELECT 1 FROM pg_catalog.pg_class WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE')",
                    table);
        }
    },
    H2(Set.of("90040", "90096"), new Right("ALTER ANY SCHEMA", NeededFor.TABLES, "CREATE TABLE %1$s (a INT, a INT)"));

    /** The rights that change rows. */
    public static final List<String> WRITING = List.of("INSERT", "UPDATE", "DELETE");

    private static final int NEEDS_SUPER_UNDER_BINARY_LOG = 1419;

    private final Set<String> denials;
    private final List<Right> onDatabase;

    RightsDialect(Set<String> denials, Right... onDatabase) {
        this.denials = denials;
        this.onDatabase = List.of(onDatabase);
    }

    public static RightsDialect of(Dialect dialect) {
        return dialect.isMySqlFamily() ? MYSQL : valueOf(dialect.name());
    }

    public List<Right> onDatabase() {
        return onDatabase;
    }

    public boolean has(Connection connection, Right right) throws SQLException {
        String trial = right.trial();
        return trial == null
                ? isGranted(connection, right.name())
                : isAllowed(connection, trial.formatted(unusedName()));
    }

    /** The setting that keeps the account from making triggers and functions despite its rights, and the remedy. */
    public @Nullable String obstacleToTriggers(Connection connection) throws SQLException {
        return null;
    }

    /** Which of SELECT, INSERT, UPDATE and DELETE the account lacks on a table. The names come quoted. */
    public List<String> lackingOn(Connection connection, String table, String anyColumn) throws SQLException {
        Map<String, String> trials = new LinkedHashMap<>();
        trials.put("SELECT", "SELECT * FROM %s WHERE 1 = 0");
        trials.put("INSERT", "EXPLAIN INSERT INTO %s (%s) VALUES (DEFAULT)");
        trials.put("UPDATE", "EXPLAIN UPDATE %s SET %s = DEFAULT WHERE 1 = 0");
        trials.put("DELETE", "EXPLAIN DELETE FROM %s WHERE 1 = 0");
        List<String> lacking = new ArrayList<>();
        for (Map.Entry<String, String> trial : trials.entrySet()) {
            if (!isAllowed(connection, trial.getValue().formatted(table, anyColumn))) {
                lacking.add(trial.getKey());
            }
        }
        return lacking;
    }

    public boolean mayDrawFrom(Connection connection, String sequence) throws SQLException {
        return true;
    }

    /** Whether the rights on the database are enough to change this table. */
    public boolean mayAlter(Connection connection, String table) throws SQLException {
        return true;
    }

    /** As opposed to a server or session that takes no writes from anyone. */
    public boolean isForLackOfRight(SQLException e) {
        return denials.contains(codeOf(e));
    }

    String codeOf(SQLException e) {
        return String.valueOf(e.getSQLState());
    }

    boolean isGranted(Connection connection, String right) throws SQLException {
        return true;
    }

    private boolean isAllowed(Connection connection, String sql) throws SQLException {
        SQLException error = Queries.errorOf(connection, List.of(sql));
        return error == null || !isForLackOfRight(error);
    }

    private static String unusedName() {
        return "shard_trial_" + UUID.randomUUID().toString().replace("-", "");
    }
}

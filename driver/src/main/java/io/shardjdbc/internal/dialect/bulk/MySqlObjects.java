package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.rights.Right;
import io.shardjdbc.internal.dialect.rights.Right.NeededFor;
import io.shardjdbc.internal.dialect.rights.RightsDialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Has the server show each statement. Naming a definer takes an administrator, so the account that runs one is that. */
record MySqlObjects(Connection connection, Dialect dialect) implements ObjectDialect {
    private static final String EVENT = "event";
    private static final String QUOTED = "(?:`(?:[^`]|``)*`|\"(?:[^\"]|\"\")*\")";
    private static final Pattern DEFINER = Pattern.compile(" DEFINER=" + QUOTED + "(?:@" + QUOTED + ")?");

    /** Without this, MariaDB would make an account that a GRANT names, and give it no password. */
    private static final String GRANT_MODE = "SET sql_mode = 'TRADITIONAL'";

    private static final Map<String, String> RIGHTS = Map.of(
            SchemaObject.VIEW,
            "CREATE VIEW",
            SchemaObject.FUNCTION,
            "CREATE ROUTINE",
            SchemaObject.PROCEDURE,
            "CREATE ROUTINE",
            SchemaObject.TRIGGER,
            "TRIGGER",
            EVENT,
            "EVENT");

    /** The last column says whether the account may see the definition. */
    private static final String NAMES = """
            SELECT LOWER(TABLE_TYPE), TABLE_NAME, TRUE FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE = 'SEQUENCE'
            UNION ALL SELECT LOWER(ROUTINE_TYPE), ROUTINE_NAME, ROUTINE_DEFINITION IS NOT NULL FROM information_schema.ROUTINES
                WHERE ROUTINE_SCHEMA = DATABASE()
            UNION ALL SELECT 'view', TABLE_NAME, VIEW_DEFINITION <> '' FROM information_schema.VIEWS WHERE TABLE_SCHEMA = DATABASE()
            UNION ALL SELECT 'event', EVENT_NAME, TRUE FROM information_schema.EVENTS WHERE EVENT_SCHEMA = DATABASE() ORDER BY 1, 2""";

    private static final String GRANTS = """
            SELECT PRIVILEGE_TYPE, NULL, GRANTEE, IS_GRANTABLE FROM information_schema.TABLE_PRIVILEGES
                WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?
            UNION ALL SELECT PRIVILEGE_TYPE, COLUMN_NAME, GRANTEE, IS_GRANTABLE FROM information_schema.COLUMN_PRIVILEGES
                WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?""";

    private static final String HISTORIES = """
            SELECT 'history of', TABLE_NAME, 'only the current rows are read' FROM information_schema.TABLES
            WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE = 'SYSTEM VERSIONED'""";

    private static final String MAY_GRANT = """
            SELECT 1 FROM information_schema.USER_PRIVILEGES WHERE IS_GRANTABLE = 'YES' OR COALESCE(CURRENT_ROLE(), 'NONE') <> 'NONE'
            UNION ALL SELECT 1 FROM information_schema.SCHEMA_PRIVILEGES WHERE IS_GRANTABLE = 'YES' AND DATABASE() LIKE TABLE_SCHEMA""";

    @Override
    public List<SchemaObject> ofSchema() throws SQLException {
        List<SchemaObject> objects = new ArrayList<>();
        Queries.forEach(connection, NAMES, row -> {
            String kind = row.getString(1);
            String name = row.getString(2);
            objects.add(
                    row.getBoolean(3)
                            ? Queries.row(
                                    connection,
                                    "SHOW CREATE " + kind + " " + dialect.quote(name),
                                    shown -> read(kind, name, shown))
                            : SchemaObject.uncarried(kind, name, "the account may not read its definition"));
            objects.addAll(kind.equals(SchemaObject.VIEW) ? ofTable(name, name) : List.of());
        });
        return objects;
    }

    private static SchemaObject read(String kind, String name, ResultSet shown) throws SQLException {
        String settings = switch (kind) {
            case SchemaObject.SEQUENCE -> "";
            case SchemaObject.VIEW -> "SET sql_mode = '', collation_connection = '" + shown.getString(4) + "'";
            case EVENT -> sqlMode(shown.getString(2)) + ", time_zone = '" + shown.getString(3) + "'";
            default -> sqlMode(shown.getString(2));
        };
        String creation = shown.getString(
                switch (kind) {
                    case SchemaObject.SEQUENCE, SchemaObject.VIEW -> 2;
                    case EVENT -> 4;
                    default -> 3;
                });
        return SchemaObject.of(
                kind, name, "", settings, DEFINER.matcher(creation).replaceFirst(""));
    }

    /** MySQL 8 rejects one of MariaDB's default modes, which bears only on GRANT. */
    static String sqlMode(String mode) {
        return "SET sql_mode = '" + mode.replaceFirst("NO_AUTO_CREATE_USER,|,?NO_AUTO_CREATE_USER$", "") + "'";
    }

    @Override
    public List<SchemaObject> ofTable(String physical, String logical) throws SQLException {
        return Queries.list(
                connection,
                GRANTS,
                row -> {
                    String column = row.getString(2) == null ? "" : " (" + dialect.quote(row.getString(2)) + ")";
                    String grantee = row.getString(3);
                    String grant = "GRANT %s%s ON %s TO %s%s"
                            .formatted(
                                    row.getString(1),
                                    column,
                                    dialect.quote(logical),
                                    account(grantee.substring(1, grantee.length() - 1), "'@'"),
                                    row.getString(4).equals("YES") ? " WITH GRANT OPTION" : "");
                    return SchemaObject.of(SchemaObject.GRANT, "", logical, GRANT_MODE, grant);
                },
                physical,
                physical);
    }

    @Override
    public List<SchemaObject> uncarried() throws SQLException {
        List<SchemaObject> objects = Queries.list(connection, HISTORIES, SchemaObject::readUncarried);
        if (!has("TRIGGER")) {
            objects.add(SchemaObject.uncarried(
                    "triggers of", "any table", "the account lacks TRIGGER on the plain database, and is shown none"));
        }
        return objects;
    }

    @Override
    public String account() throws SQLException {
        return account(Queries.row(connection, "SELECT CURRENT_USER()", row -> row.getString(1)), "@");
    }

    /** A role of MariaDB's has no host. */
    private String account(String text, String separator) {
        int at = text.lastIndexOf(separator);
        String host = at < 0 ? "" : text.substring(at + separator.length());
        return dialect.quote(at < 0 ? text : text.substring(0, at)) + (host.isEmpty() ? "" : "@" + dialect.quote(host));
    }

    @Override
    public @Nullable String obstacle(String kind, List<String> accounts) throws SQLException {
        String right = RIGHTS.get(kind);
        if (right != null && !has(right)) {
            return "the account lacks " + right;
        } else if (kind.equals(SchemaObject.GRANT) && !Queries.any(connection, MAY_GRANT)) {
            return "the account lacks GRANT OPTION";
        }
        boolean logged = kind.equals(SchemaObject.TRIGGER) || kind.equals(SchemaObject.FUNCTION);
        return logged ? RightsDialect.MYSQL.obstacleToTriggers(connection) : null;
    }

    /** Reads the grants, since a trial would end the snapshot of a plain database. */
    private boolean has(String right) throws SQLException {
        return RightsDialect.MYSQL.has(connection, new Right(right, NeededFor.OWN_STATEMENTS, null));
    }
}

package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How a database prints its views, and what it does about writes through them. */
public record ViewDialect(Dialect dialect) {
    /**
     * A real view.
     *
     * @param query empty if the account may not see it
     * @param check empty, LOCAL or CASCADED
     */
    public record Printed(String name, String query, String check) {
        private static Printed read(ResultSet row) throws SQLException {
            String check = Objects.requireNonNullElse(row.getString(3), "NONE").toUpperCase(Locale.ROOT);
            return new Printed(
                    row.getString(1),
                    Objects.requireNonNullElse(row.getString(2), "").strip(),
                    check.equals("NONE") ? "" : check);
        }
    }

    /** A name is printed with its schema unless the search path finds it, so the path is set for the one query. */
    private static final String ON_POSTGRES = """
            SELECT set_config('search_path', quote_ident(?), true);
            SELECT relname, pg_get_viewdef(c.oid), substring(CAST(reloptions AS text), '(?i)check_option=([a-z]+)')
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'v' AND nspname = ?;
            SELECT set_config('search_path', ?, true)""";

    /** The views of the node's own schema. */
    public List<Printed> list(Connection connection, @Nullable String schema) throws SQLException {
        String standard = "SELECT TABLE_NAME, VIEW_DEFINITION, CHECK_OPTION FROM INFORMATION_SCHEMA.VIEWS"
                + " WHERE TABLE_SCHEMA = ";
        return switch (dialect) {
            case MYSQL, MARIADB -> Queries.list(connection, standard + "DATABASE()", Printed::read);
            case H2 -> Queries.list(connection, standard + "?", Printed::read, schema);
            case POSTGRESQL -> listOnPostgres(connection, schema);
        };
    }

    private static List<Printed> listOnPostgres(Connection connection, @Nullable String schema) throws SQLException {
        String path = Queries.value(connection, "SHOW search_path");
        try (PreparedStatement statement = connection.prepareStatement(ON_POSTGRES)) {
            statement.setString(1, schema);
            statement.setString(2, schema);
            statement.setString(3, path);
            statement.execute();
            statement.getMoreResults();
            List<Printed> views = new ArrayList<>();
            try (ResultSet rows = statement.getResultSet()) {
                while (rows.next()) {
                    views.add(Printed.read(rows));
                }
            }
            return views;
        }
    }

    /** The statement that would make the view, where the listed query lacks the character sets of its strings; else empty. */
    public String creation(Connection connection, String view) throws SQLException {
        return dialect.isMySqlFamily()
                ? Queries.row(connection, "SHOW CREATE VIEW " + dialect.quote(view), row -> row.getString(2))
                : "";
    }

    /** The syntax of a query that a session with this one has had printed. */
    public Syntax printedIn(Syntax session) {
        return dialect.isMySqlFamily() ? session.asPrinted() : session;
    }

    /** A statement that reads nothing, and fails as a query would for want of the relation or of a right. */
    public static String trialRead(String relation, String column) {
        // Without an order of its own, MariaDB would take the view's, whose positions may not fit.
        return "SELECT " + column + ", 1 FROM " + relation + " WHERE 1 = 0 ORDER BY 2";
    }

    /** As {@link #trialRead}, and it also fails if the view takes no such write. */
    public String trialInsert(String view, List<String> columns) {
        String list = Each.join(columns, ", ", dialect::quote);
        if (dialect.isMySqlFamily()) {
            return "INSERT IGNORE INTO %s (%s) SELECT %s FROM DUAL WHERE 1 = 0"
                    .formatted(view, list, Each.join(columns, ", ", column -> "NULL"));
        }
        return trial(
                "INSERT INTO %s (%s) VALUES (%s)".formatted(view, list, Each.join(columns, ", ", column -> "DEFAULT")));
    }

    public String trialUpdate(String view, List<String> columns) {
        String value = dialect.isMySqlFamily() ? " = NULL" : " = DEFAULT";
        return trial("UPDATE %s SET %s WHERE 1 = 0"
                .formatted(view, Each.join(columns, ", ", column -> dialect.quote(column) + value)));
    }

    public String trialDelete(String view) {
        return trial("DELETE FROM " + view + " WHERE 1 = 0");
    }

    /** PostgreSQL fires a statement's triggers even for no row. H2 finds out only by running it. */
    private String trial(String write) {
        return dialect == Dialect.POSTGRESQL ? "EXPLAIN " + write : write;
    }

    /** Gives a row if the table's policies may treat the view's owner otherwise than the session's role. */
    public static String ownerSeesOtherRows(String viewLiteral, String tableLiteral) {
        return """
                SELECT 1 FROM pg_catalog.pg_class v JOIN pg_catalog.pg_roles o ON o.oid = v.relowner, pg_catalog.pg_class t
                WHERE v.oid = to_regclass(%s) AND t.oid = to_regclass(%s) AND o.rolname <> CURRENT_USER
                  AND COALESCE(CAST(v.reloptions AS text), '') !~* 'security_invoker=(t|on|1|y)'
                  AND (row_security_active(t.oid) OR NOT (o.rolsuper OR o.rolbypassrls
                       OR (t.relowner = o.oid AND NOT t.relforcerowsecurity)))""".formatted(viewLiteral, tableLiteral);
    }

    /** Whether the CHECK OPTION of a view counts when the write goes through another view above it. */
    public boolean keepsInnerChecks() {
        return dialect != Dialect.MARIADB;
    }

    /** Whether a view's column may have a default of its own, rather than show its table's. */
    public boolean hasOwnDefaults() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** Whether a locking read of a view locks its rows, although one of a derived table would not. */
    public boolean locksOnlyThroughViews() {
        return dialect.isMySqlFamily();
    }

    public boolean insertReturnsRows() {
        return dialect == Dialect.POSTGRESQL || dialect == Dialect.MARIADB;
    }

    public SQLException checkFailed(String database, String view) {
        return switch (dialect) {
            case MYSQL -> Errors.of("CHECK OPTION failed '%s.%s'".formatted(database, view), "HY000", 1369);
            case MARIADB -> Errors.of("CHECK OPTION failed `%s`.`%s`".formatted(database, view), "44000", 1369);
            case POSTGRESQL, H2 ->
                Errors.of("ERROR: new row violates check option for view \"" + view + "\"", "44000", 0);
        };
    }
}

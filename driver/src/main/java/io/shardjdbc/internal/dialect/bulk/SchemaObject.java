package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Something in a database besides its tables, their keys and their rows.
 *
 * @param kind such as {@code type}, {@code trigger} or {@code grant}
 * @param name for something without one, such as a grant, its statement
 * @param subject the table, view or routine that it belongs to; empty if none
 * @param settings a SET that must run before {@code creation}; empty if none
 * @param creation empty if there is no statement to be had
 * @param usedByTables whether a table's definition may depend on it
 * @param obstacle why it cannot be carried to the shards; empty if nothing is known against it
 */
public record SchemaObject(
        String kind,
        String name,
        String subject,
        String settings,
        String creation,
        boolean usedByTables,
        String obstacle) {
    public static final String SCHEMA = "schema";
    public static final String SEQUENCE = "sequence";
    public static final String FUNCTION = "function";
    public static final String PROCEDURE = "procedure";
    public static final String VIEW = "view";
    public static final String TRIGGER = "trigger";
    public static final String POLICY = "policy";
    public static final String SETTING = "setting";
    public static final String GRANT = "grant";
    public static final String OWNER = "owner";

    public static SchemaObject of(String kind, String name, String subject, String settings, String creation) {
        return new SchemaObject(
                kind, name.isEmpty() ? creation : name, subject, settings, creation, kind.equals(SEQUENCE), "");
    }

    public static SchemaObject uncarried(String kind, String name, String obstacle) {
        return new SchemaObject(kind, name, "", "", "", false, obstacle);
    }

    /** A trigger, policy, grant or other setting from a table's definition. */
    public static SchemaObject of(TablePart part, String name, String table, String quotedTable, Dialect dialect) {
        String sql = part.sql(dialect.quote(name), quotedTable);
        String mode = part.sqlMode();
        if (part.kind() == PartKind.TRIGGER) {
            return of(TRIGGER, name, table, mode == null ? "" : MySqlObjects.sqlMode(mode), sql);
        } else if (sql.startsWith("CREATE POLICY ")) {
            return of(
                    POLICY,
                    sql.substring("CREATE POLICY ".length(), sql.indexOf(" ON " + quotedTable)),
                    table,
                    "",
                    sql);
        }
        return of(sql.startsWith("GRANT ") ? GRANT : SETTING, "", table, "", sql);
    }

    /** Reads kind, name, subject, creation and whether tables use it. */
    static SchemaObject read(ResultSet row) throws SQLException {
        String creation = row.getString(4).strip().replaceFirst(";$", "");
        String name = row.getString(2);
        return new SchemaObject(
                row.getString(1),
                name.isEmpty() ? creation : name,
                row.getString(3),
                "",
                creation,
                row.getBoolean(5),
                "");
    }

    /** Reads kind, name and obstacle. */
    static SchemaObject readUncarried(ResultSet row) throws SQLException {
        return uncarried(row.getString(1), row.getString(2), row.getString(3));
    }

    public SchemaObject withCreation(String changed) {
        return new SchemaObject(
                kind, name.equals(creation) ? changed : name, subject, settings, changed, usedByTables, obstacle);
    }

    public SchemaObject withObstacle(String found) {
        return new SchemaObject(kind, name, subject, settings, creation, usedByTables, found);
    }

    /** One line that tells it from every other object of its database, such as {@code trigger audit on orders}. */
    public String title() {
        String title =
                name.equals(creation) ? creation : kind + " " + name + (subject.isEmpty() ? "" : " on " + subject);
        return title.replaceAll("\\R", " ");
    }

    /** Whether shards may need it, on whatever node they are. */
    public boolean isForEveryNode() {
        return !creation.isEmpty() && !kind.equals(SEQUENCE) && (usedByTables || kind.equals(FUNCTION));
    }

    /** Leaves the connection with its {@link #settings}. */
    public void make(Connection connection) throws SQLException {
        for (String sql : statements()) {
            Queries.execute(connection, sql);
        }
    }

    /** The syntax in which its statement is written, given that of a new session. */
    public Syntax syntax(Syntax usual) {
        return settings.isEmpty()
                ? usual
                : new Syntax(
                        usual.dialect(),
                        usual.version(),
                        usual.folding(),
                        usual.tablesIgnoreCase(),
                        usual.columnsIgnoreCase(),
                        !settings.contains("NO_BACKSLASH_ESCAPES"),
                        settings.contains("ANSI_QUOTES"),
                        usual.pipesConcatenate(),
                        usual.zeroGeneratesId(),
                        usual.unionZeroesDates(),
                        usual.nullOrder());
    }

    public List<String> statements() {
        return Stream.of(settings, creation).filter(sql -> !sql.isEmpty()).toList();
    }

    /** Returns the statement that puts another sequence of this name where this one is now. */
    public String restart(Connection connection, Dialect dialect, OtherSchemas others) throws SQLException {
        String quoted = others.quoted(name, dialect);
        String next = switch (dialect) {
            case MYSQL, MARIADB -> Queries.value(connection, "SELECT next_not_cached_value FROM " + quoted);
            case POSTGRESQL ->
                Queries.value(
                        connection,
                        "SELECT last_value + is_called::int * seqincrement FROM " + quoted
                                + " s JOIN pg_sequence ON seqrelid = s.tableoid");
            case H2 ->
                Queries.value(
                        connection,
                        "SELECT BASE_VALUE FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_SCHEMA = CURRENT_SCHEMA AND SEQUENCE_NAME = ?",
                        name);
        };
        return "ALTER SEQUENCE " + quoted + " RESTART WITH " + next;
    }
}

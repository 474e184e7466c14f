package io.shardjdbc.internal.dialect.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.Inspector.Code;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every query names its table exactly where it can, since MariaDB otherwise opens all tables of the database. */
record MySqlInspector(Dialect dialect, Connection connection) implements Inspector {
    private static final String THIS_TABLE = " WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?";
    private static final Pattern ON_UPDATE = Pattern.compile("(?i)on update ([a-z_]+(\\(\\d*\\))?)");
    private static final Pattern NEXT_VALUE = Pattern.compile("(?i)nextval\\((.+)\\)");
    private static final Pattern JSON_VALID = Pattern.compile("json_valid\\((.+)\\)");
    private static final String GAP = "(?:\\s|/\\*.*?\\*/|(?:--|#)[^\\n]*\\n)+";
    private static final Pattern TRIGGER_HEAD = Pattern.compile(
            "(?is)^.*?\\bFOR" + GAP + "EACH" + GAP + "ROW\\b(" + GAP + "(FOLLOWS|PRECEDES)\\s+(`[^`]+`|\\S+))?\\s*");
    private static final int COMMAND_DENIED = 1142;
    private static final String TRIGGERS = " FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = DATABASE()"
            + " AND LEFT(TRIGGER_NAME, 11) <> 'shard_move_'";

    @Override
    public boolean exists(String table) throws SQLException {
        return tableType(table) != null;
    }

    private @Nullable String tableType(String table) throws SQLException {
        return Queries.value(connection, "SELECT TABLE_TYPE FROM information_schema.TABLES" + THIS_TABLE, table);
    }

    @Override
    public @Nullable TableShape shape(String table) throws SQLException {
        String type = tableType(table);
        if (type == null) {
            return null;
        }
        List<String> checks = dialect == Dialect.MARIADB ? checkClauses(table) : List.of();
        List<TableShape.ColumnShape> fields = Queries.list(
                connection,
                "SELECT * FROM information_schema.COLUMNS" + THIS_TABLE + " ORDER BY ORDINAL_POSITION",
                row -> field(row, checks),
                table);
        List<String> events = Queries.column(
                connection, "SELECT EVENT_MANIPULATION" + TRIGGERS + " AND EVENT_OBJECT_TABLE = ?", table);
        return fields.isEmpty()
                ? null
                : new TableShape(
                        type.contains("VIEW"), TableShape.Event.namedIn(events), false, fields, indexes(table, fields));
    }

    private List<String> checkClauses(String table) throws SQLException {
        return Queries.column(
                connection,
                "SELECT CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS"
                        + " WHERE CONSTRAINT_SCHEMA = DATABASE() AND TABLE_NAME = ?",
                table);
    }

    private TableShape.ColumnShape field(ResultSet row, List<String> checks) throws SQLException {
        String name = row.getString("COLUMN_NAME");
        String extra = Objects.requireNonNullElse(row.getString("EXTRA"), "");
        String words = extra.toUpperCase(Locale.ROOT);
        ColumnType type = type(row, checks.stream().anyMatch(check -> checksAsJson(check, name)));
        String generated = row.getString("GENERATION_EXPRESSION");
        String defaultSql = defaultSql(row.getString("COLUMN_DEFAULT"), words, type);
        Matcher onUpdate = ON_UPDATE.matcher(extra);
        Matcher nextValue = NEXT_VALUE.matcher(Objects.requireNonNullElse(defaultSql, ""));
        TableShape.IdCounter counter = null;
        if (words.contains("AUTO_INCREMENT") || nextValue.matches()) {
            counter = TableShape.IdCounter.of(nextValue.matches() ? nextValue.group(1) : null);
        }
        return new TableShape.ColumnShape(
                name,
                type,
                "YES".equals(row.getString("IS_NULLABLE")),
                defaultSql,
                generated == null || generated.isEmpty() ? null : expression(generated),
                onUpdate.find() ? onUpdate.group(1) : null,
                words.contains("INVISIBLE"),
                false,
                counter);
    }

    private static boolean checksAsJson(String check, String column) {
        Matcher call = JSON_VALID.matcher(check);
        return call.matches() && ShownTable.unquote(call.group(1)).equals(column);
    }

    /** MySQL's catalog escapes an expression as if it were a string, and shows each of its bytes as a character. */
    private String expression(String shown) {
        return dialect == Dialect.MARIADB
                ? shown
                : new String(shown.replaceAll("\\\\([\\\\'])", "$1").getBytes(ISO_8859_1), UTF_8);
    }

    /** MariaDB shows a default as SQL. MySQL shows a constant bare, and an expression without its parentheses. */
    private @Nullable String defaultSql(@Nullable String shown, String extra, ColumnType type) {
        if (shown == null || dialect == Dialect.MARIADB) {
            return "NULL".equals(shown) ? null : shown;
        }
        if (type.kind() == Kind.BIT || (type.kind() == Kind.BINARY && shown.startsWith("0x"))) {
            return shown;
        }
        if (extra.contains("DEFAULT_GENERATED")) {
            return shown.startsWith("CURRENT_TIMESTAMP") ? shown : "(" + expression(shown) + ")";
        }
        return "'" + shown.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static ColumnType type(ResultSet row, boolean checkedAsJson) throws SQLException {
        String name = row.getString("DATA_TYPE").toLowerCase(Locale.ROOT);
        String sql = row.getString("COLUMN_TYPE");
        Kind kind = checkedAsJson && name.equals("longtext") ? Kind.JSON : kind(name);
        long length = switch (kind) {
            case INTEGER -> integerBytes(name);
            case DECIMAL, BIT -> row.getLong("NUMERIC_PRECISION");
            case TEXT, BINARY, ENUM -> row.getLong("CHARACTER_MAXIMUM_LENGTH");
            default -> 0;
        };
        int scale = switch (kind) {
            case DECIMAL -> row.getInt("NUMERIC_SCALE");
            case TIME, DATETIME, INSTANT -> row.getInt("DATETIME_PRECISION");
            case FLOAT, DOUBLE -> row.getObject("NUMERIC_SCALE") == null ? -1 : row.getInt("NUMERIC_SCALE");
            default -> 0;
        };
        String collation = row.getString("COLLATION_NAME");
        boolean unsigned = collation == null && sql.contains(" unsigned");
        return new ColumnType(kind, sql, length, scale, unsigned, row.getString("CHARACTER_SET_NAME"), collation);
    }

    private static Kind kind(String name) {
        return switch (name) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> Kind.INTEGER;
            case "decimal" -> Kind.DECIMAL;
            case "float" -> Kind.FLOAT;
            case "double" -> Kind.DOUBLE;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Kind.TEXT;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Kind.BINARY;
            case "date" -> Kind.DATE;
            case "time" -> Kind.TIME;
            case "datetime" -> Kind.DATETIME;
            case "timestamp" -> Kind.INSTANT;
            case "uuid" -> Kind.UUID;
            case "enum" -> Kind.ENUM;
            case "json" -> Kind.JSON;
            case "bit" -> Kind.BIT;
            default -> Kind.OTHER;
        };
    }

    private static int integerBytes(String name) {
        return switch (name) {
            case "tinyint" -> 1;
            case "smallint" -> 2;
            case "mediumint" -> 3;
            case "int" -> 4;
            default -> 8;
        };
    }

    private List<TableShape.Index> indexes(String table, List<TableShape.ColumnShape> fields) throws SQLException {
        record Element(
                String index, boolean unique, @Nullable String column, boolean whole, String term) {}
        Map<String, List<Element>> byIndex = new LinkedHashMap<>();
        // SHOW INDEX keeps the order in which the server checks keys, which decides whose duplicate is reported.
        for (Element element : Queries.list(connection, "SHOW INDEX FROM " + dialect.quote(table), row -> {
            boolean whole = row.getObject("Sub_part") == null && !"FULLTEXT".equals(row.getString("Index_type"));
            return new Element(
                    row.getString("Key_name"),
                    row.getInt("Non_unique") == 0,
                    row.getString("Column_name"),
                    whole,
                    term(row));
        })) {
            byIndex.computeIfAbsent(element.index(), name -> new ArrayList<>()).add(element);
        }
        List<TableShape.Index> indexes = new ArrayList<>();
        byIndex.forEach((name, elements) -> {
            List<String> whole = new ArrayList<>();
            List<String> mentioned = new ArrayList<>();
            for (Element element : elements) {
                if (element.column() != null) {
                    mentioned.add(element.column());
                    whole.addAll(element.whole() ? List.of(element.column()) : List.of());
                } else {
                    fields.stream()
                            .map(TableShape.ColumnShape::name)
                            .filter(field -> element.term().contains(dialect.quote(field)))
                            .forEach(mentioned::add);
                }
            }
            boolean plain = whole.size() == elements.size();
            boolean unique = elements.get(0).unique();
            List<String> terms = elements.stream().map(Element::term).toList();
            indexes.add(new TableShape.Index(
                    name,
                    whole,
                    mentioned,
                    unique,
                    name.equals("PRIMARY"),
                    plain,
                    unique && !plain ? new KeyFormula(terms, KeyFormula.ALL_ROWS) : null));
        });
        return indexes;
    }

    /** What a row of SHOW INDEX compares. */
    private String term(ResultSet row) throws SQLException {
        String column = row.getString("Column_name");
        if (column == null) {
            return "(" + expression(row.getString("Expression")) + ")";
        }
        String prefix = row.getString("Sub_part");
        return prefix == null ? dialect.quote(column) : "LEFT(" + dialect.quote(column) + ", " + prefix + ")";
    }

    @Override
    public TableDefinition definition(String table, boolean withCounters) throws SQLException {
        String shown = Queries.list(connection, "SHOW CREATE TABLE " + dialect.quote(table), row -> row.getString(2))
                .get(0);
        List<TablePart> triggers = Queries.list(
                connection,
                "SELECT TRIGGER_NAME, ACTION_TIMING, EVENT_MANIPULATION, DEFINER" + TRIGGERS
                        + " AND EVENT_OBJECT_TABLE = ? AND ACTION_STATEMENT IS NOT NULL ORDER BY ACTION_ORDER",
                this::trigger,
                table);
        return ShownTable.parse(dialect, shown, triggers);
    }

    /** The catalog's copy of the body has lost the escapes in its strings, so it is taken from the original statement. */
    private TablePart trigger(ResultSet row) throws SQLException {
        String name = row.getString(1);
        String event = row.getString(2) + " " + row.getString(3);
        String definer = row.getString(4);
        return Queries.list(connection, "SHOW CREATE TRIGGER " + dialect.quote(name), shown -> {
                    String body = TRIGGER_HEAD.matcher(shown.getString(3)).replaceFirst("");
                    // Naming another definer takes an administrator's right, so it is asked for only where the body
                    // could tell.
                    String as = body.toUpperCase(Locale.ROOT).contains("CURRENT_USER")
                            ? "DEFINER = " + account(definer) + " "
                            : "";
                    String template = "CREATE %sTRIGGER %s %s ON %s FOR EACH ROW %s"
                            .formatted(as, TablePart.NAME, event, TablePart.TABLE, body);
                    return new TablePart(PartKind.TRIGGER, name, template, false, shown.getString(2));
                })
                .get(0);
    }

    private String account(String userAtHost) {
        int at = userAtHost.lastIndexOf('@');
        return dialect.quote(userAtHost.substring(0, at)) + "@" + dialect.quote(userAtHost.substring(at + 1));
    }

    /** The server looks at the account's rights before it looks for the table. */
    @Override
    public boolean mayHideTriggers() throws SQLException {
        if (dialect == Dialect.MARIADB) {
            return false;
        }
        try {
            Queries.execute(connection, "CREATE TRIGGER shard_absent BEFORE INSERT ON shard_absent FOR EACH ROW DO 0");
            return false;
        } catch (SQLException e) {
            return e.getErrorCode() == COMMAND_DENIED;
        }
    }

    @Override
    public List<String> tables(String containing) throws SQLException {
        return Queries.column(
                connection,
                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()"
                        + " AND LOCATE(LOWER(?), LOWER(TABLE_NAME)) > 0",
                containing);
    }

    @Override
    public List<ForeignKey> referencesFrom(List<String> children) throws SQLException {
        String names = placeholders(children);
        List<String> twice = new ArrayList<>(children);
        twice.addAll(children);
        return ForeignKey.read(connection, """
                SELECT k.CONSTRAINT_NAME, k.TABLE_NAME, k.COLUMN_NAME, k.REFERENCED_TABLE_NAME, k.REFERENCED_COLUMN_NAME,
                    r.DELETE_RULE, r.UPDATE_RULE, 'NOT DEFERRABLE'
                FROM information_schema.KEY_COLUMN_USAGE k, information_schema.REFERENTIAL_CONSTRAINTS r
                WHERE k.TABLE_SCHEMA = DATABASE() AND k.TABLE_NAME IN (%s) AND k.REFERENCED_TABLE_SCHEMA = DATABASE()
                    AND r.CONSTRAINT_SCHEMA = DATABASE() AND r.TABLE_NAME IN (%s)
                    AND r.TABLE_NAME = k.TABLE_NAME AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME
                ORDER BY k.CONSTRAINT_NAME, k.ORDINAL_POSITION""".formatted(names, names), twice.toArray());
    }

    @Override
    public @Nullable String ownerOf(PartKind kind, List<String> names) throws SQLException {
        String sql = "SELECT EVENT_OBJECT_TABLE" + TRIGGERS + " AND TRIGGER_NAME IN (" + placeholders(names) + ")";
        return kind == PartKind.TRIGGER ? Queries.value(connection, sql, names.toArray()) : null;
    }

    private static String placeholders(List<String> values) {
        return String.join(", ", Collections.nCopies(values.size(), "?"));
    }

    @Override
    public List<Code> code() throws SQLException {

        List<Code> code = new ArrayList<>();
        for (String sql : List.of(
                "SELECT 'view', TABLE_NAME, '', VIEW_DEFINITION FROM information_schema.VIEWS"
                        + " WHERE TABLE_SCHEMA = DATABASE()",
                "SELECT 'routine', ROUTINE_NAME, '', ROUTINE_DEFINITION FROM information_schema.ROUTINES"
                        + " WHERE ROUTINE_SCHEMA = DATABASE()",
                "SELECT 'trigger', TRIGGER_NAME, EVENT_OBJECT_TABLE, ACTION_STATEMENT" + TRIGGERS)) {
            code.addAll(Queries.list(connection, sql, Code::read));
        }
        return code;
    }
}

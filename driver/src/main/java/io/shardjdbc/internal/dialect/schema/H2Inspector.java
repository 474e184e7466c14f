package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

record H2Inspector(Connection connection, String schema) implements Inspector {
    private static final String THIS_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    private static final Pattern NEXT_VALUE = Pattern.compile("NEXT VALUE FOR (\\S+)|NEXTVAL\\('([^']+)'\\)");

    private record Constraint(String name, String type, List<String> columns) {}

    private <T> List<T> about(String table, String select, String rest, Queries.RowReader<T> reader)
            throws SQLException {
        return Queries.list(connection, select + THIS_TABLE + rest, reader, schema, table);
    }

    private List<String> tableType(String table) throws SQLException {
        return about(table, "SELECT TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES", "", row -> row.getString(1));
    }

    @Override
    public boolean exists(String table) throws SQLException {
        return !tableType(table).isEmpty();
    }

    @Override
    public @Nullable TableShape shape(String table) throws SQLException {
        List<String> type = tableType(table);
        if (type.isEmpty()) {
            return null;
        }
        List<TableShape.Index> indexes = new ArrayList<>();
        for (Constraint constraint : constraints(table)) {
            boolean primary = constraint.type().equals("PRIMARY KEY");
            if (primary || constraint.type().equals("UNIQUE")) {
                indexes.add(index(constraint.name(), constraint.columns(), true, primary));
            }
        }
        indexes.addAll(ownIndexes(table));
        List<String> events = Queries.column(
                connection,
                "SELECT EVENT_MANIPULATION FROM INFORMATION_SCHEMA.TRIGGERS"
                        + " WHERE TRIGGER_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
                schema,
                table);
        return new TableShape(
                type.get(0).equals("VIEW"),
                TableShape.Event.namedIn(events),
                false,
                columns(table, H2Inspector::field),
                indexes);
    }

    private <T> List<T> columns(String table, Queries.RowReader<T> reader) throws SQLException {
        return about(
                table,
                "SELECT *, DATA_TYPE_SQL(TABLE_SCHEMA, TABLE_NAME, 'TABLE', DTD_IDENTIFIER) AS TYPE_SQL"
                        + ", COALESCE(COLUMN_DEFAULT, (SELECT DOMAIN_DEFAULT FROM INFORMATION_SCHEMA.DOMAINS d"
                        + " WHERE d.DOMAIN_SCHEMA = c.DOMAIN_SCHEMA AND d.DOMAIN_NAME = c.DOMAIN_NAME)) AS DEFAULT_SQL"
                        + " FROM INFORMATION_SCHEMA.COLUMNS c",
                " ORDER BY ORDINAL_POSITION",
                reader);
    }

    private List<Constraint> constraints(String table) throws SQLException {
        return about(
                table,
                "SELECT CONSTRAINT_NAME, CONSTRAINT_TYPE, INDEX_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS",
                " ORDER BY CONSTRAINT_TYPE, CONSTRAINT_NAME",
                row -> new Constraint(
                        row.getString(1),
                        row.getString(2),
                        // KEY_COLUMN_USAGE goes on showing a renamed column's old name.
                        row.getString(2).equals("FOREIGN KEY")
                                ? columnsOf(table, "KEY_COLUMN_USAGE", "CONSTRAINT_NAME", row.getString(1))
                                : columnsOf(table, "INDEX_COLUMNS", "INDEX_NAME", row.getString(3))));
    }

    /** Those that the user made, as opposed to those that serve a constraint. */
    private List<TableShape.Index> ownIndexes(String table) throws SQLException {
        return about(
                table,
                "SELECT INDEX_NAME, INDEX_TYPE_NAME FROM INFORMATION_SCHEMA.INDEXES",
                " AND NOT IS_GENERATED AND INDEX_TYPE_NAME <> 'PRIMARY KEY' ORDER BY INDEX_NAME",
                row -> index(
                        row.getString(1),
                        columnsOf(table, "INDEX_COLUMNS", "INDEX_NAME", row.getString(1)),
                        row.getString(2).contains("UNIQUE"),
                        false));
    }

    private static TableShape.Index index(String name, List<String> columns, boolean unique, boolean primary) {
        return new TableShape.Index(name, columns, columns, unique, primary, true, null);
    }

    private List<String> columnsOf(String table, String view, String nameColumn, String name) throws SQLException {
        return Queries.column(
                connection,
                "SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.%s%s AND %s = ? ORDER BY ORDINAL_POSITION"
                        .formatted(view, THIS_TABLE, nameColumn),
                schema,
                table,
                name);
    }

    private static TableShape.ColumnShape field(ResultSet row) throws SQLException {
        String defaultSql = row.getString("DEFAULT_SQL");
        Matcher nextValue = NEXT_VALUE.matcher(Objects.requireNonNullElse(defaultSql, ""));
        TableShape.IdCounter counter = null;
        if ("YES".equals(row.getString("IS_IDENTITY"))) {
            counter = new TableShape.IdCounter(
                    "ALWAYS".equals(row.getString("IDENTITY_GENERATION")),
                    null,
                    null,
                    row.getLong("IDENTITY_START"),
                    row.getLong("IDENTITY_INCREMENT"));
        } else if (nextValue.matches()) {
            counter = TableShape.IdCounter.of(nextValue.group(nextValue.group(1) == null ? 2 : 1));
        }
        String collation = row.getString("COLLATION_NAME");
        return new TableShape.ColumnShape(
                row.getString("COLUMN_NAME"),
                type(row),
                "YES".equals(row.getString("IS_NULLABLE")),
                defaultSql,
                row.getString("GENERATION_EXPRESSION"),
                row.getString("COLUMN_ON_UPDATE"),
                !row.getBoolean("IS_VISIBLE"),
                collation != null && !collation.equals("OFF"),
                counter);
    }

    private static ColumnType type(ResultSet row) throws SQLException {
        Kind kind = kind(row.getString("DATA_TYPE").toUpperCase(Locale.ROOT));
        String sql = row.getString("TYPE_SQL");
        long length = switch (kind) {
            case INTEGER -> row.getLong("NUMERIC_PRECISION") / Byte.SIZE;
            case DECIMAL -> row.getLong("NUMERIC_PRECISION");
            case TEXT, BINARY ->
                sql.contains("(") || sql.equals("CHARACTER") ? row.getLong("CHARACTER_MAXIMUM_LENGTH") : 0;
            default -> 0;
        };
        int scale = switch (kind) {
            case DECIMAL -> row.getInt("NUMERIC_SCALE");
            case TIME, DATETIME, INSTANT -> row.getInt("DATETIME_PRECISION");
            case FLOAT, DOUBLE -> -1;
            default -> 0;
        };
        return new ColumnType(kind, sql, length, scale, false, null, null);
    }

    private static Kind kind(String name) {
        return switch (name) {
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT" -> Kind.INTEGER;
            case "NUMERIC" -> Kind.DECIMAL;
            case "REAL" -> Kind.FLOAT;
            case "DOUBLE PRECISION" -> Kind.DOUBLE;
            case "BOOLEAN" -> Kind.BOOLEAN;
            case "CHARACTER", "CHARACTER VARYING", "CHARACTER LARGE OBJECT", "VARCHAR_IGNORECASE" -> Kind.TEXT;
            case "BINARY", "BINARY VARYING", "BINARY LARGE OBJECT" -> Kind.BINARY;
            case "DATE" -> Kind.DATE;
            case "TIME" -> Kind.TIME;
            case "TIMESTAMP" -> Kind.DATETIME;
            case "TIMESTAMP WITH TIME ZONE" -> Kind.INSTANT;
            case "UUID" -> Kind.UUID;
            case "ENUM" -> Kind.ENUM;
            case "JSON" -> Kind.JSON;
            default -> Kind.OTHER;
        };
    }

    @Override
    public TableDefinition definition(String table, boolean withCounters) throws SQLException {
        List<TablePart> parts = new ArrayList<>(columns(table, row -> column(row, withCounters)));
        for (Constraint constraint : constraints(table)) {
            String name = constraint.name();
            String key = constraint.type() + quoted(constraint.columns());
            parts.add(
                    switch (constraint.type()) {
                        case "CHECK" -> TablePart.constraint(PartKind.CHECK, name, "CHECK (" + checkClause(name) + ")");
                        case "FOREIGN KEY" -> TablePart.constraint(PartKind.FOREIGN_KEY, name, key);
                        default -> TablePart.constraint(PartKind.KEY, name, key);
                    });
        }
        for (TableShape.Index index : ownIndexes(table)) {
            parts.add(TablePart.index(index.name(), index.unique(), quoted(index.columns())));
        }
        return new TableDefinition(Dialect.H2, parts, "");
    }

    private @Nullable String checkClause(String constraint) throws SQLException {
        return Queries.value(
                connection,
                "SELECT CHECK_CLAUSE FROM INFORMATION_SCHEMA.CHECK_CONSTRAINTS"
                        + " WHERE CONSTRAINT_SCHEMA = ? AND CONSTRAINT_NAME = ?",
                schema,
                constraint);
    }

    private static TablePart column(ResultSet row, boolean withCounters) throws SQLException {
        TableShape.ColumnShape field = field(row);
        String domain = row.getString("DOMAIN_NAME");
        StringBuilder sql = new StringBuilder(domain == null ? field.type().sql() : Dialect.H2.quote(domain));
        TableShape.IdCounter counter = field.counter();
        sql.append(field.invisible() ? " INVISIBLE" : "");
        if (field.generatedSql() != null) {
            sql.append(" GENERATED ALWAYS AS (").append(field.generatedSql()).append(')');
        } else if (row.getString("COLUMN_DEFAULT") != null && (counter == null || withCounters)) {
            sql.append(" DEFAULT ").append(field.defaultSql());
        } else if (counter != null && withCounters) {
            sql.append(" GENERATED %s AS IDENTITY (START WITH %s INCREMENT BY %s)"
                    .formatted(counter.always() ? "ALWAYS" : "BY DEFAULT", counter.start(), counter.increment()));
        }
        sql.append(counter == null && row.getBoolean("DEFAULT_ON_NULL") ? " DEFAULT ON NULL" : "");
        sql.append(field.onUpdateSql() == null ? "" : " ON UPDATE " + field.onUpdateSql());
        return TablePart.column(field.name(), sql + (field.nullable() ? " NULL" : " NOT NULL"));
    }

    private static String quoted(List<String> columns) {
        return " (" + Each.join(columns, ", ", Dialect.H2::quote) + ")";
    }

    @Override
    public SearchPath searchPath() throws SQLException {
        String current = connection.getSchema();
        Map<String, String> shadows = new HashMap<>();
        if (!current.equals(schema)) {
            new H2Inspector(connection, current).tables("").forEach(table -> shadows.put(table, current));
        }
        String others = Queries.value(connection, "SELECT CURRENT_PATH");
        return new SearchPath(
                current, current.equals(schema) || String.valueOf(others).contains(Dialect.H2.quote(schema)), shadows);
    }

    @Override
    public List<String> tables(String containing) throws SQLException {
        return Queries.column(
                connection,
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ?"
                        + " AND TABLE_TYPE = 'BASE TABLE' AND LOCATE(LOWER(?), LOWER(TABLE_NAME)) > 0",
                schema,
                containing);
    }

    @Override
    public List<ForeignKey> referencesFrom(List<String> children) throws SQLException {
        return ForeignKey.read(connection, """
                SELECT c.CONSTRAINT_NAME, c.TABLE_NAME, c.COLUMN_NAME, p.TABLE_NAME, p.COLUMN_NAME, DELETE_RULE, UPDATE_RULE,
                  'NOT DEFERRABLE'
                FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS r
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE c
                    ON c.CONSTRAINT_SCHEMA = r.CONSTRAINT_SCHEMA AND c.CONSTRAINT_NAME = r.CONSTRAINT_NAME
                JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE p ON p.CONSTRAINT_SCHEMA = r.CONSTRAINT_SCHEMA
                    AND p.CONSTRAINT_NAME = UNIQUE_CONSTRAINT_NAME AND p.ORDINAL_POSITION = c.POSITION_IN_UNIQUE_CONSTRAINT
                WHERE r.CONSTRAINT_SCHEMA = ? AND c.TABLE_NAME = ANY (?) ORDER BY 1, c.ORDINAL_POSITION
                """, schema, children.toArray());
    }

    @Override
    public @Nullable String ownerOf(PartKind kind, List<String> names) throws SQLException {
        String sql = kind == PartKind.TRIGGER
                ? "SELECT EVENT_OBJECT_TABLE FROM INFORMATION_SCHEMA.TRIGGERS"
                        + " WHERE TRIGGER_SCHEMA = ? AND TRIGGER_NAME = ANY (?)"
                : "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_SCHEMA = ? AND INDEX_NAME = ANY (?)";
        return Queries.value(connection, sql, schema, names.toArray());
    }

    @Override
    public List<Code> code() throws SQLException {
        return Queries.list(connection, """
                SELECT 'view', TABLE_NAME, '', VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA = ?1
                UNION ALL SELECT 'trigger', TRIGGER_NAME, EVENT_OBJECT_TABLE, '' FROM INFORMATION_SCHEMA.TRIGGERS
                WHERE TRIGGER_SCHEMA = ?1""", Code::read, schema);
    }
}

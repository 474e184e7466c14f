package io.shardjdbc.internal.dialect.staging;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** H2 makes a temporary table as cheaply as it reads a parameter, so nothing is staged inline. */
final class H2Staging implements StagingDialect {
    static final StagingDialect INSTANCE = new H2Staging();

    /** H2 gives a scale beyond this to an expression whose scale it does not know. */
    private static final int LARGEST_KNOWN_SCALE = 1000;

    @Override
    public String fetch(String expression, ColumnType type) {
        return expression;
    }

    @Override
    public @Nullable Object read(ResultSet row, int column, ColumnType type) throws SQLException {
        if (type.kind() == Kind.BINARY || type.sql().startsWith("JAVA_OBJECT")) {
            return row.getBytes(column);
        }
        if (type.sql().contains(" ARRAY")) {
            boolean asText = !type.sql().contains("BINARY")
                    && type.sql().indexOf(" ARRAY") == type.sql().lastIndexOf(" ARRAY");
            return asText ? row.getObject(column, String[].class) : row.getObject(column, Object[].class);
        }
        return row.getString(column);
    }

    @Override
    public String placeholder(ColumnType type) {
        return type.kind() == Kind.JSON ? "? FORMAT JSON" : "?";
    }

    @Override
    public void bind(PreparedStatement statement, int index, ColumnType type, @Nullable Object value)
            throws SQLException {
        statement.setObject(index, value);
    }

    @Override
    public String description(String expression) {
        return expression;
    }

    @Override
    public ColumnType describe(ResultSet row, int n) throws SQLException {
        ResultSetMetaData columns = row.getMetaData();
        String name = columns.getColumnTypeName(n + 1);
        int precision = columns.getPrecision(n + 1);
        int scale = columns.getScale(n + 1);
        return switch (name) {
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT" -> type(Kind.INTEGER, name, 0);
            case "NUMERIC", "DECIMAL" ->
                scale > LARGEST_KNOWN_SCALE
                        ? type(Kind.DECIMAL, "DECFLOAT", -1)
                        : type(Kind.DECIMAL, name + "(" + Math.max(precision, scale) + "," + scale + ")", scale);
            case "DECFLOAT" ->
                new ColumnType(Kind.DECIMAL, name + "(" + precision + ")", precision, -1, false, null, null);
            case "REAL" -> type(Kind.FLOAT, name, -1);
            case "DOUBLE PRECISION" -> type(Kind.DOUBLE, name, -1);
            case "BOOLEAN" -> type(Kind.BOOLEAN, name, 0);
            case "CHARACTER" -> type(Kind.TEXT, name + "(" + precision + ")", 0);
            case "CHARACTER VARYING", "VARCHAR_IGNORECASE", "CHARACTER LARGE OBJECT" -> type(Kind.TEXT, name, 0);
            case "BINARY", "BINARY VARYING" -> type(Kind.BINARY, "BINARY VARYING", 0);
            case "BINARY LARGE OBJECT" -> type(Kind.BINARY, name, 0);
            case "DATE" -> type(Kind.DATE, name, 0);
            case "TIME" -> type(Kind.TIME, "TIME(9)", 9);
            case "TIMESTAMP" -> type(Kind.DATETIME, "TIMESTAMP(9)", 9);
            case "TIMESTAMP WITH TIME ZONE" -> type(Kind.INSTANT, "TIMESTAMP(9) WITH TIME ZONE", 9);
            case "TIME WITH TIME ZONE" -> type(Kind.OTHER, "TIME(9) WITH TIME ZONE", 9);
            case "JSON" -> type(Kind.JSON, name, 0);
            case "NULL" -> type(Kind.TEXT, "CHARACTER VARYING", 0);
            default -> type(Kind.OTHER, name.replaceFirst("^INTERVAL (YEAR|MONTH|DAY|HOUR|MINUTE)", "$0(18)"), 0);
        };
    }

    private static ColumnType type(Kind kind, String sql, int scale) {
        return new ColumnType(kind, sql, 0, scale, false, null, null);
    }

    @Override
    public boolean fitsInline(ColumnType type) {
        return false;
    }

    @Override
    public Inline inline(List<Field> fields, List<@Nullable Object[]> rows) {
        throw new IllegalStateException("No type fits inline on H2");
    }

    @Override
    public String createTable(String name, List<String> definitions, TableScope scope) {
        return "CREATE LOCAL TEMPORARY TABLE " + name + " (" + String.join(", ", definitions) + ")"
                + (scope == TableScope.TRANSACTION ? " ON COMMIT DROP TRANSACTIONAL" : "");
    }

    // CREATE INDEX would commit. A unique key with a column that is always NULL is an index that forbids nothing.
    @Override
    public List<String> indexDefinitions(List<Field> indexed) {
        List<String> definitions = new ArrayList<>();
        for (Field field : indexed) {
            Kind kind = field.type().kind();
            if (kind != Kind.JSON && kind != Kind.OTHER && !field.type().sql().contains("LARGE")) {
                definitions.add("UNIQUE (" + field.name() + ", SHARD_NULL)");
            }
        }
        if (!definitions.isEmpty()) {
            definitions.add(0, "SHARD_NULL INT INVISIBLE");
        }
        return definitions;
    }

    // DROP would commit too, so in a transaction the emptied table waits for its end.
    @Override
    public String dropTable(String name, TableScope scope) {
        return (scope == TableScope.TRANSACTION ? "DELETE FROM " : "DROP TABLE IF EXISTS ") + name;
    }

    @Override
    public String identical(String column, ColumnType type) {
        String declared = type.kind() == Kind.TEXT ? "VARBINARY" : type.sql();
        return "CAST(%s AS %s) IS NOT DISTINCT FROM CAST(%s AS %s)"
                .formatted(column, declared, placeholder(type), declared);
    }

    @Override
    public String oneRowWhere(String table, String condition) {
        return " WHERE " + condition + " FETCH FIRST ROW ONLY";
    }
}

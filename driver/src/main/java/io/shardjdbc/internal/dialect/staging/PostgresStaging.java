package io.shardjdbc.internal.dialect.staging;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.error.Errors;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

final class PostgresStaging implements StagingDialect {
    static final StagingDialect INSTANCE = new PostgresStaging();

    /** A generic plan takes an array for ten rows. Past this many, that guess can make a join quadratic. */
    private static final int ROWS_FOR_ANY_PLAN = 200;

    private final AtomicLong distinctTexts = new AtomicLong();

    // A cast would take the padding off a char(n).
    @Override
    public String fetch(String expression, ColumnType type) {
        return type.kind() == Kind.TEXT ? expression : "CAST(" + expression + " AS text)";
    }

    @Override
    public @Nullable Object read(ResultSet row, int column, ColumnType type) throws SQLException {
        return row.getString(column);
    }

    // With no type of its own, the text is read as the type of the column that it meets. A number may not fit that.
    @Override
    public void bind(PreparedStatement statement, int index, ColumnType type, @Nullable Object value)
            throws SQLException {
        if (type.kind() == Kind.INTEGER && value != null) {
            statement.setLong(index, Long.parseLong((String) value));
        } else {
            statement.setObject(index, value, Types.OTHER);
        }
    }

    @Override
    public String description(String expression) {
        return "pg_catalog.format_type(pg_catalog.pg_typeof(%1$s), -1), pg_catalog.pg_collation_for(CAST(%1$s AS text))"
                .formatted(expression);
    }

    @Override
    public ColumnType describe(ResultSet row, int n) throws SQLException {
        String name = row.getString(2 * n + 1);
        String collation = row.getString(2 * n + 2);
        if (name.startsWith("record")) {
            throw Errors.refused("Cannot move an anonymous row value between nodes. Select its fields instead.");
        }
        Kind kind = switch (name) {
            case "smallint", "integer", "bigint" -> Kind.INTEGER;
            case "numeric" -> Kind.DECIMAL;
            case "real" -> Kind.FLOAT;
            case "double precision" -> Kind.DOUBLE;
            case "boolean" -> Kind.BOOLEAN;
            case "text", "character varying", "bpchar" -> Kind.TEXT;
            case "bytea" -> Kind.BINARY;
            case "date" -> Kind.DATE;
            case "timestamp without time zone" -> Kind.DATETIME;
            case "timestamp with time zone" -> Kind.INSTANT;
            case "uuid" -> Kind.UUID;
            default -> Kind.OTHER;
        };
        return new ColumnType(kind, name, 0, -1, false, null, "\"default\"".equals(collation) ? null : collation);
    }

    @Override
    public boolean fitsInline(ColumnType type) {
        return true;
    }

    // It has no packets, so only the heap sets a bound.
    @Override
    public long inlineBytes() {
        return 2 << 20;
    }

    @Override
    public Inline inline(List<Field> fields, List<@Nullable Object[]> rows) {
        return inline(fields, rows, "");
    }

    /**
     * The planner takes such a column to have 200 values. It so expects next to nothing of a join to a few rows, and
     * joins the rest to that by quadratic loops. This function gives no row, but is expected to give a hundred.
     */
    @Override
    public Inline inlineAmongMany(List<Field> fields, List<@Nullable Object[]> rows) {
        return inline(fields, rows, ", json_array_elements('[]')");
    }

    private Inline inline(List<Field> fields, List<@Nullable Object[]> rows, String padding) {
        StringJoiner selected = new StringJoiner(", ");
        StringJoiner arrays = new StringJoiner(", ");
        StringJoiner names = new StringJoiner(", ");
        List<Object> parameters = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            ColumnType type = fields.get(i).type();
            String collation = type.collation() == null ? "" : " COLLATE " + type.collation();
            selected.add("CAST(c%d AS %s)%s AS %s"
                    .formatted(i, type.sql(), collation, fields.get(i).name()));
            arrays.add("unnest(CAST(? AS text[]))");
            names.add("c" + i);
            @Nullable String[] values = new String[rows.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = (String) rows.get(row)[i];
            }
            parameters.add(values);
        }
        String fresh = rows.size() > ROWS_FOR_ANY_PLAN ? " /* " + distinctTexts.incrementAndGet() + " */" : "";
        // OFFSET keeps the casts from being copied into every condition that uses them.
        return new Inline(
                "SELECT " + selected + " FROM ROWS FROM (" + arrays + padding + ") AS shard_rows (" + names
                        + ") OFFSET 0" + fresh,
                parameters);
    }

    // A transaction that has touched a temporary table cannot be prepared. Nobody else sees an uncommitted table.
    @Override
    public String createTable(String name, List<String> definitions, TableScope scope) {
        String kind = scope == TableScope.TRANSACTION ? "UNLOGGED" : "TEMPORARY";
        return "CREATE " + kind + " TABLE " + name + " (" + String.join(", ", definitions) + ")";
    }

    @Override
    public String arrivalOrder() {
        return "bigint GENERATED BY DEFAULT AS IDENTITY";
    }

    // A hash index takes values of any length.
    @Override
    public List<String> afterLoading(String table, List<Field> indexed) {
        List<String> statements = new ArrayList<>();
        for (Field field : indexed) {
            Kind kind = field.type().kind();
            long length = field.type().length();
            boolean unbounded = (kind == Kind.TEXT || kind == Kind.BINARY) && (length == 0 || length > 500);
            if (kind != Kind.JSON && kind != Kind.OTHER) {
                statements.add("CREATE INDEX ON " + table + (unbounded ? " USING hash (" : " (") + field.name() + ")");
            }
        }
        statements.add("ANALYZE " + table);
        return statements;
    }

    @Override
    public String dropTable(String name, TableScope scope) {
        return "DROP TABLE IF EXISTS " + name;
    }

    @Override
    public String identical(String column, ColumnType type) {
        return "CAST(" + column + " AS text) COLLATE \"C\" IS NOT DISTINCT FROM CAST(CAST(? AS " + type.sql()
                + ") AS text)";
    }

    @Override
    public String oneRowWhere(String table, String condition) {
        return " WHERE ctid = (SELECT ctid FROM " + table + " WHERE " + condition + " LIMIT 1)";
    }
}

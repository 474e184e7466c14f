package io.shardjdbc.testkit;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that an application sees of a statement, in a form that can be compared: column labels and types with the rows,
 * or the update count, or the error. Values keep their Java class and decimals their scale.
 */
public record Answer(
        List<String> columns,
        List<String> rows,
        long updateCount,
        @Nullable SQLException failure) {

    // Floating-point sums depend on the order of addition.
    private static final MathContext DOUBLE_DIGITS = new MathContext(12);
    private static final MathContext FLOAT_DIGITS = new MathContext(6);
    private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`");
    private static final Pattern INNERMOST_PARENTHESES = Pattern.compile("\\([^()]*\\)");
    private static final Pattern ORDER_BY = Pattern.compile("(?i)\\border\\s+by\\b");
    private static final int ROWS_SHOWN = 8;

    /** Runs the statement. An error becomes part of the answer. */
    public static Answer of(Connection connection, String sql, @Nullable Object... parameters) {
        try (Statement statement = Sql.run(connection, sql, parameters);
                ResultSet result = statement.getResultSet()) {
            return result == null ? new Answer(List.of(), List.of(), statement.getUpdateCount(), null) : of(result);
        } catch (SQLException e) {
            return new Answer(List.of(), List.of(), -1, e);
        }
    }

    /** Reads the remaining rows. */
    public static Answer of(ResultSet result) throws SQLException {
        ResultSetMetaData metaData = result.getMetaData();
        List<String> columns = new ArrayList<>();
        for (int i = 1; i <= metaData.getColumnCount(); i++) {
            columns.add(metaData.getColumnLabel(i) + " " + JDBCType.valueOf(metaData.getColumnType(i)));
        }
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            StringJoiner row = new StringJoiner(", ", "(", ")");
            for (int i = 1; i <= columns.size(); i++) {
                row.add(cell(result, i));
            }
            rows.add(row.toString());
        }
        return new Answer(columns, rows, -1, null);
    }

    /** The drivers can make no date of a zero month or year, and still give its text. */
    private static String cell(ResultSet result, int column) throws SQLException {
        try {
            return text(result.getObject(column));
        } catch (SQLException | IllegalArgumentException | DateTimeException noObject) {
            return "only as text " + result.getString(column);
        }
    }

    /** Whether the statement has an ORDER BY of its own, outside all subqueries and windows. */
    public static boolean fixesOrder(String sql) {
        String outer = QUOTED.matcher(sql).replaceAll("");
        while (INNERMOST_PARENTHESES.matcher(outer).find()) {
            outer = INNERMOST_PARENTHESES.matcher(outer).replaceAll(" ");
        }
        return ORDER_BY.matcher(outer).find();
    }

    public boolean isRefusal() {
        return failure != null && "0AS00".equals(failure.getSQLState());
    }

    /** The same answer with its rows in a standard order, for statements that fix none. */
    public Answer sorted() {
        return new Answer(columns, rows.stream().sorted().toList(), updateCount, failure);
    }

    /** Says how this answer differs from the expected one. Errors are the same when their state and code are. */
    public Optional<String> differenceFrom(Answer expected) {
        if (failure != null || expected.failure != null) {
            boolean same = failure != null
                    && expected.failure != null
                    && Objects.equals(failure.getSQLState(), expected.failure.getSQLState())
                    && failure.getErrorCode() == expected.failure.getErrorCode();
            return same ? Optional.empty() : Optional.of("expected " + expected + " but got " + this);
        }
        if (updateCount != expected.updateCount) {
            return Optional.of("expected " + expected + " but got " + this);
        }
        if (!columns.equals(expected.columns)) {
            return Optional.of("expected columns " + expected.columns + " but got " + columns);
        }
        if (rows.equals(expected.rows)) {
            return Optional.empty();
        }
        List<String> missing = without(expected.rows, rows);
        List<String> extra = without(rows, expected.rows);
        if (!missing.isEmpty() || !extra.isEmpty()) {
            return Optional.of(
                    "of " + expected.rows.size() + " rows, missing " + some(missing) + ", extra " + some(extra));
        }
        int first = 0;
        while (rows.get(first).equals(expected.rows.get(first))) {
            first++;
        }
        return Optional.of("in another order from row %d: expected %s but got %s"
                .formatted(
                        first + 1,
                        some(expected.rows.subList(first, rows.size())),
                        some(rows.subList(first, rows.size()))));
    }

    @Override
    public String toString() {
        if (failure != null) {
            return "error %s/%d: %s".formatted(failure.getSQLState(), failure.getErrorCode(), failure.getMessage());
        }
        return updateCount >= 0 ? "update count " + updateCount : "rows " + some(rows);
    }

    private static List<String> without(List<String> rows, List<String> others) {
        List<String> rest = new ArrayList<>(rows);
        others.forEach(rest::remove);
        return rest;
    }

    private static String some(List<String> rows) {
        return rows.size() <= ROWS_SHOWN
                ? rows.toString()
                : rows.subList(0, ROWS_SHOWN) + " and " + (rows.size() - ROWS_SHOWN) + " more";
    }

    private static String text(@Nullable Object value) throws SQLException {
        if (value == null) {
            return "NULL";
        } else if (value instanceof String string) {
            return "'" + string + "'";
        } else if (value instanceof Double number && Double.isFinite(number)) {
            return rounded(number, DOUBLE_DIGITS) + "d";
        } else if (value instanceof Float number && Float.isFinite(number)) {
            return rounded(number, FLOAT_DIGITS) + "f";
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString() + "m";
        } else if (value instanceof Integer) {
            return value.toString();
        } else if (value instanceof Long) {
            return value + "L";
        } else if (value instanceof byte[] bytes) {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        } else if (value instanceof Blob blob) {
            return "Blob " + text(blob.getBytes(1, (int) blob.length()));
        } else if (value instanceof Clob clob) {
            return "Clob " + text(clob.getSubString(1, (int) clob.length()));
        } else if (value instanceof SQLXML xml) {
            return "SQLXML " + text(xml.getString());
        } else if (value instanceof Array array) {
            return "Array " + text(array.getArray());
        } else if (value instanceof Object[] elements) {
            StringJoiner list = new StringJoiner(", ", "[", "]");
            for (Object element : elements) {
                list.add(text(element));
            }
            return list.toString();
        }
        return value.getClass().getSimpleName() + " " + value;
    }

    private static String rounded(Number number, MathContext digits) {
        return new BigDecimal(number.toString())
                .round(digits)
                .stripTrailingZeros()
                .toPlainString();
    }
}

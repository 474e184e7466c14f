package io.shardjdbc.testkit;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One-line JDBC for tests. A statement with parameters is prepared; one without is sent as text. */
public final class Sql {
    private Sql() {}

    public static void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Returns the update count. */
    public static int update(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (Statement statement = run(connection, sql, parameters)) {
            return statement.getUpdateCount();
        }
    }

    /** Each row as one string, such as {@code "1|x|NULL"}. */
    public static List<String> rows(Connection connection, String query, @Nullable Object... parameters)
            throws SQLException {
        try (Statement statement = run(connection, query, parameters);
                ResultSet result = statement.getResultSet()) {
            int width = result.getMetaData().getColumnCount();
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    row.add(text(result, column));
                }
                rows.add(String.join("|", row));
            }
            return rows;
        }
    }

    /** The first column of each row. */
    public static List<String> column(Connection connection, String query, @Nullable Object... parameters)
            throws SQLException {
        try (Statement statement = run(connection, query, parameters);
                ResultSet result = statement.getResultSet()) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(text(result, 1));
            }
            return values;
        }
    }

    /** The only value of a query such as {@code SELECT COUNT(*)}. */
    public static long number(Connection connection, String query, @Nullable Object... parameters) throws SQLException {
        List<String> rows = rows(connection, query, parameters);
        if (rows.size() != 1) {
            throw new AssertionError(query + " gave " + rows + " instead of one number");
        }
        return Long.parseLong(rows.get(0));
    }

    /** An item of FROM whose column {@code seq} counts from 1, to at most a million. */
    public static String numbers(Engine engine, int last) {
        String thousand =
                "(WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT i FROM n)";
        return switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J -> "seq_1_to_" + last;
            case MYSQL, MYSQL_MARIADB_DRIVER ->
                "(SELECT a.i * 1000 + b.i + 1 AS seq FROM %1$s a, %1$s b WHERE a.i * 1000 + b.i < %2$d) numbers"
                        .formatted(thousand, last);
            case POSTGRESQL -> "generate_series(1, " + last + ") seq";
            case H2 -> "SYSTEM_RANGE(1, " + last + ") numbers (seq)";
        };
    }

    /** Executes, and leaves the statement for the caller to read and close. */
    static Statement run(Connection connection, String sql, @Nullable Object[] parameters) throws SQLException {
        Statement statement = parameters.length == 0 ? connection.createStatement() : connection.prepareStatement(sql);
        try {
            if (parameters.length == 0) {
                statement.execute(sql);
            } else {
                PreparedStatement prepared = (PreparedStatement) statement;
                for (int i = 0; i < parameters.length; i++) {
                    prepared.setObject(i + 1, parameters[i]);
                }
                prepared.execute();
            }
            return statement;
        } catch (SQLException | RuntimeException e) {
            statement.close();
            throw e;
        }
    }

    private static String text(ResultSet result, int column) throws SQLException {
        String text = result.getString(column);
        return text == null ? "NULL" : text;
    }
}

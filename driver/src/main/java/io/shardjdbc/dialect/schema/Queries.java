package io.shardjdbc.dialect.schema;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the short statements with which the driver reads and keeps its catalog. */
public final class Queries {
    private static final int ROWS_PER_FETCH = 2000;

    private Queries() {}

    /** Turns the current row into a value. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    public static <T> List<T> list(Connection connection, String sql, RowReader<T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            try (ResultSet rows = statement.executeQuery()) {
                List<T> values = new ArrayList<>();
                while (rows.next()) {
                    values.add(reader.read(rows));
                }
                return values;
            }
        }
    }

    public static List<String> strings(Connection connection, String sql, Object... parameters) throws SQLException {
        return list(connection, sql, row -> row.getString(1), parameters);
    }

    /** The first column of the first row, if there is one. */
    public static @Nullable String string(Connection connection, String sql, Object... parameters) throws SQLException {
        List<String> values = strings(connection, sql, parameters);
        return values.isEmpty() ? null : values.get(0);
    }

    public static boolean any(Connection connection, String sql, Object... parameters) throws SQLException {
        return !list(connection, sql, row -> true, parameters).isEmpty();
    }

    /** Whether any row passes the test. The rows are streamed, and the connection is left as it was. */
    public static boolean anyStreamed(Connection connection, String sql, RowReader<Boolean> test) throws SQLException {
        // PostgreSQL streams only inside a transaction; MySQL's own driver only at this one fetch size.
        boolean autoCommit = connection.getAutoCommit();
        boolean connectorJ = connection.getMetaData().getDriverName().startsWith("MySQL");
        if (autoCommit) {
            connection.setAutoCommit(false);
        }
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(connectorJ ? Integer.MIN_VALUE : ROWS_PER_FETCH);
            try (ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    if (test.read(rows)) {
                        return true;
                    }
                }
                return false;
            }
        } finally {
            if (autoCommit) {
                connection.setAutoCommit(true);
            }
        }
    }

    public static int update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    /** Runs text in which a question mark or a brace means nothing to JDBC. */
    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }
}

package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the short statements with which the driver steers a connection and keeps its own tables. */
public final class Queries {
    private static final int ROWS_PER_FETCH = 2000;
    private static final int ATTEMPTS = 20;

    private Queries() {}

    /** Turns the current row into a value. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Does something with the current row. */
    public interface RowAction {
        void accept(ResultSet row) throws SQLException;
    }

    public static void forEach(Connection connection, String sql, RowAction action, @Nullable Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            SqlSupplier<ResultSet> query = () -> {
                ResultSet rows = statement.executeQuery();
                if (sql.contains("information_schema.")) {
                    SkippedTables.requireNone(statement);
                }
                return rows;
            };
            try (ResultSet rows = SkippedTables.await(query)) {
                while (rows.next()) {
                    action.accept(rows);
                }
            }
        }
    }

    public static <T> List<T> list(
            Connection connection, String sql, RowReader<T> reader, @Nullable Object... parameters)
            throws SQLException {
        List<T> values = new ArrayList<>();
        forEach(connection, sql, row -> values.add(reader.read(row)), parameters);
        return values;
    }

    /** Reads the one row of a query that has no parameters, and is not prepared. */
    public static <T> T row(Connection connection, String sql, RowReader<T> reader) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return reader.read(row);
        }
    }

    /** The first value of every row. */
    public static List<String> column(Connection connection, String sql, @Nullable Object... parameters)
            throws SQLException {
        return list(connection, sql, row -> row.getString(1), parameters);
    }

    /** The first value of the first row; null if it is NULL or there is no row. */
    public static @Nullable String value(Connection connection, String sql, @Nullable Object... parameters)
            throws SQLException {
        List<String> values = column(connection, sql, parameters);
        return values.isEmpty() ? null : values.get(0);
    }

    public static boolean any(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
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

    public static int update(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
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

    /** Runs the texts until one fails, and returns its error; null if none does. Only a lost server is thrown. */
    public static @Nullable SQLException errorOf(Connection connection, List<String> texts) throws SQLException {
        try {
            for (String sql : texts) {
                execute(connection, sql);
            }
            return null;
        } catch (SQLException e) {
            if (Connecting.isUnreachable(e)) {
                throw e;
            }
            return e;
        }
    }

    /** As {@link #execute}. In autocommit a deadlock has undone nothing but the statement, which is then repeated. */
    public static void executeOutlastingDeadlocks(Connection connection, String sql) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                execute(connection, sql);
                return;
            } catch (SQLException e) {
                if (!SqlState.isIn(e, "40") || attempt == ATTEMPTS || !connection.getAutoCommit()) {
                    throw e;
                }
            }
        }
    }

    /** Sends the statements together, in one round trip where the node's driver pipelines a batch. */
    public static void executeTogether(Connection connection, String... texts) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : texts) {
                statement.addBatch(sql);
            }
            statement.executeBatch();
        }
    }

    /** Runs work on a connection that is in autocommit, and leaves it so. Unless it {@code commits}, the work is undone. */
    public static <T> T inTransaction(Connection connection, boolean commits, SqlSupplier<T> work) throws SQLException {
        connection.setAutoCommit(false);
        try {
            T result = work.get();
            if (commits) {
                connection.commit();
            }
            return result;
        } finally {
            if (!connection.isClosed()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        }
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            // MariaDB's driver would try its codecs one by one.
            if (parameters[i] instanceof String text) {
                statement.setString(i + 1, text);
            } else {
                statement.setObject(i + 1, parameters[i]);
            }
        }
    }
}

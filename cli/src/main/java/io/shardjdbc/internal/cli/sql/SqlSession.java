package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.session.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shell's one connection, and the statement that is running on it. */
final class SqlSession {
    private final Connection connection;
    private final Session session;
    private final ResultPrinter printer;
    private volatile @Nullable Statement running;

    SqlSession(Connection connection, ResultPrinter printer) throws SQLException {
        this.connection = connection;
        this.session = connection.unwrap(StatementDispatcher.class).session();
        this.printer = printer;
    }

    Syntax syntax() {
        return session.syntax();
    }

    boolean inTransaction() {
        return session.inTransaction();
    }

    void run(String sql) throws SQLException, IOException {
        try (Statement statement = connection.createStatement()) {
            running = statement;
            printer.run(statement, sql);
        } finally {
            running = null;
        }
    }

    ResultPrinter printer() {
        return printer;
    }

    /** Prints nothing. */
    void execute(String sql) throws SQLException {
        Queries.execute(connection, sql);
    }

    /** The {@link java.sql.Types} of a table's columns. Both come as SQL spells them. */
    List<Integer> columnTypes(String table, String columns) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT " + columns + " FROM " + table + " LIMIT 0")) {
            ResultSetMetaData described = none.getMetaData();
            return Each.map(
                    IntStream.rangeClosed(1, described.getColumnCount()).boxed().toList(), described::getColumnType);
        }
    }

    /** May be called from any thread. */
    void cancel() throws SQLException {
        Statement statement = running;
        if (statement != null) {
            statement.cancel();
        }
    }
}

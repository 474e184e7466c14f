package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.session.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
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

    /** May be called from any thread. */
    void cancel() throws SQLException {
        Statement statement = running;
        if (statement != null) {
            statement.cancel();
        }
    }
}

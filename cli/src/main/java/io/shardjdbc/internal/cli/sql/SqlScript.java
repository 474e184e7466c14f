package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.cli.sql.StatementSplitter.Found;
import java.io.IOException;
import java.io.Reader;
import java.sql.SQLException;
import java.util.Optional;

/** Runs statements as they are read, and stops at the first that fails. */
final class SqlScript {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private SqlScript() {}

    static void run(Reader input, String source, SqlSession session) throws SQLException, IOException {
        StatementSplitter splitter = new StatementSplitter();
        String first = nextLine(input);
        for (String line = first.startsWith(BYTE_ORDER_MARK) ? first.substring(1) : first;
                !line.isEmpty();
                line = nextLine(input)) {
            for (Found statement : splitter.add(line, session.syntax())) {
                run(statement, source, session);
            }
        }
        Optional<Found> last = splitter.rest(session.syntax());
        if (last.isPresent()) {
            run(last.get(), source, session);
        }
    }

    private static void run(Found statement, String source, SqlSession session) throws SQLException, IOException {
        try {
            session.run(statement.sql());
        } catch (SQLException e) {
            String where = source + ", line " + statement.line() + ": ";
            throw new SQLException(where + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
        }
    }

    /** With its line end, which inside a string is part of the value. Empty at the end of the input. */
    private static String nextLine(Reader input) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = input.read(); c >= 0; c = input.read()) {
            line.append((char) c);
            if (c == '\n') {
                break;
            }
        }
        return line.toString();
    }
}

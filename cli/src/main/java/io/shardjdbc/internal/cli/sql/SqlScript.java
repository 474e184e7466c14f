package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.tool.StatementSplitter;
import io.shardjdbc.internal.tool.StatementSplitter.Found;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Runs statements as they are read, and stops at the first that fails. It also does what dumps expect of the databases'
 * own clients.
 */
final class SqlScript {
    /** They keep psql from obeying its own commands, none of which is obeyed here. */
    private static final Pattern PSQL_GUARD = Pattern.compile("\\\\(un)?restrict \\w+\\s*");

    private final ScriptLines lines;
    private final SqlSession session;
    private final StatementSplitter splitter = new StatementSplitter();
    private final DumpSettings settings;

    private SqlScript(ScriptLines lines, SqlSession session) {
        this.lines = lines;
        this.session = session;
        this.settings = new DumpSettings(lines);
    }

    static void run(InputStream input, String source, SqlSession session) throws SQLException, IOException {
        new SqlScript(new ScriptLines(input, source), session).run();
    }

    private void run() throws SQLException, IOException {
        for (String line = lines.next(); !line.isEmpty(); line = lines.next()) {
            for (Found statement : split(line)) {
                run(statement);
            }
        }
        for (Found last : split("")) {
            run(last);
        }
    }

    /** @param line empty at the end of the input */
    private List<Found> split(String line) throws SQLException {
        Syntax syntax = session.syntax();
        try {
            if (line.isEmpty()) {
                return splitter.rest(syntax).stream().toList();
            } else if (line.startsWith("\\") && splitter.isBetweenStatements(syntax)) {
                if (!PSQL_GUARD.matcher(line).matches()) {
                    throw Errors.refused(
                            line.strip() + " is a command of the database's own client, not SQL. Remove it.");
                }
                return splitter.add("\n", syntax);
            }
            return splitter.add(line, syntax);
        } catch (SQLException e) {
            throw lines.located(e, lines.number());
        }
    }

    private void run(Found statement) throws SQLException, IOException {
        Tokens tokens = Tokens.of(statement.sql(), session.syntax());
        boolean mayBeBinary =
                tokens.syntax().has(Feature.RAW_BYTES_IN_STRINGS) && ScriptLines.hasStrayBytes(statement.sql());
        String sql =
                mayBeBinary ? at(statement, () -> new BinaryStrings(lines, session).respell(tokens)) : statement.sql();
        long comments = tokens.size() == 0
                ? 0
                : sql.chars().limit(tokens.start(0)).filter(c -> c == '\n').count();
        lines.requireText(sql, statement.line() - (int) comments);
        if (CopyBlock.begins(tokens)) {
            int before = lines.number();
            at(statement, () -> new CopyBlock(tokens, statement.line(), lines, session))
                    .load();
            splitter.skipLines(lines.number() - before);
        } else if (!at(statement, () -> settings.take(tokens))) {
            try {
                session.run(sql);
            } catch (SQLException e) {
                throw lines.located(e, statement.line());
            }
        }
    }

    private <T> T at(Found statement, SqlSupplier<T> work) throws SQLException {
        try {
            return work.get();
        } catch (SQLException e) {
            throw lines.located(e, statement.line());
        }
    }
}

package io.shardjdbc.internal.cli.sql;

import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.tool.StatementSplitter;
import io.shardjdbc.internal.tool.StatementSplitter.Found;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive prompt. An error or Ctrl-C ends the statement, not the shell. */
final class Shell {
    private static final Pattern QUIT = Pattern.compile("(?i)\\s*(?:quit|exit|\\\\q)\\s*;?\\s*");

    private final SqlSession session;
    private final PrintWriter err;
    private final StatementSplitter splitter = new StatementSplitter();

    Shell(SqlSession session, PrintWriter err) {
        this.session = session;
        this.err = err;
    }

    void run() throws IOException {
        try (Terminal terminal = TerminalBuilder.builder().system(true).build()) {
            terminal.handle(Terminal.Signal.INT, signal -> cancel());
            LineReader reader = reader(terminal);
            err.println("End statements with a semicolon. EXPLAIN ROUTE shows where one goes. Ctrl-D or quit leaves.");
            boolean more = true;
            while (more) {
                more = readAndRun(reader);
            }
            reader.getHistory().save();
        }
    }

    private boolean readAndRun(LineReader reader) throws IOException {
        try {
            boolean fresh = splitter.isBetweenStatements(session.syntax());
            String input = reader.readLine(!fresh ? "    -> " : session.inTransaction() ? "shard*> " : "shard> ");
            if (fresh && QUIT.matcher(input).matches()) {
                return false;
            }
            for (String line : input.lines().toList()) {
                for (Found statement : splitter.add(line + "\n", session.syntax())) {
                    session.run(statement.sql());
                }
            }
        } catch (EndOfFileException end) {
            return false;
        } catch (UserInterruptException interrupted) {
            splitter.discard();
        } catch (SQLException e) {
            splitter.discard();
            BaseCommand.printFailure(e, err);
        }
        return true;
    }

    private void cancel() {
        try {
            session.cancel();
        } catch (SQLException e) {
            BaseCommand.printFailure(e, err);
        }
    }

    private static LineReader reader(Terminal terminal) throws IOException {
        return LineReaderBuilder.builder()
                .terminal(terminal)
                // By default JLine reads backslashes and exclamation marks as a Unix shell does.
                .parser(new DefaultParser().escapeChars(null))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .variable(LineReader.HISTORY_FILE, historyFile())
                .build();
    }

    /** Readable by its owner only, since statements hold data. */
    private static Path historyFile() throws IOException {
        Path file = Path.of(System.getProperty("user.home"), ".shard_history");
        if (Files.notExists(file)
                && Files.isWritable(file.resolveSibling("."))
                && FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        }
        return file;
    }
}

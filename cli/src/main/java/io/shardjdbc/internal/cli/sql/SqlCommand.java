package io.shardjdbc.internal.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.Terminals;
import io.shardjdbc.internal.cli.sql.ResultPrinter.Format;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs statements from an argument, a file, a pipe or a prompt. */
@Command(name = "sql", description = "Runs SQL on the logical database; without -e or -f, from a prompt or a pipe.")
public final class SqlCommand extends ClusterCommand {
    @ArgGroup
    private InputOptions source = new InputOptions();

    @Option(names = "--format", description = "table (the default), csv or json.")
    private Format format = Format.TABLE;

    @Option(names = "--verbatim", description = "In CSV, put no apostrophe before text that a spreadsheet would run.")
    private boolean verbatim;

    static final class InputOptions {
        @Option(
                names = {"-e", "--execute"},
                paramLabel = "STATEMENT",
                description = "One statement, or several with semicolons.")
        @Nullable
        String statements;

        @Option(
                names = {"-f", "--file"},
                paramLabel = "FILE",
                description = "A script in UTF-8, or a dump. It stops at the first error.")
        @Nullable
        Path file;
    }

    @Override
    public Integer call() throws SQLException, IOException {
        try (Connection connection = login().connect()) {
            SqlSession session = new SqlSession(connection, new ResultPrinter(out(), err(), format, verbatim));
            if (source.statements != null) {
                SqlScript.run(new ByteArrayInputStream(source.statements.getBytes(UTF_8)), "-e", session);
            } else if (source.file != null) {
                try (InputStream script = Files.newInputStream(source.file)) {
                    SqlScript.run(script, source.file.toString(), session);
                }
            } else if (!Terminals.isInteractive()) {
                SqlScript.run(System.in, "input", session);
            } else {
                new Shell(session, err()).run();
            }
            if (session.inTransaction()) {
                err().println("warning: a transaction was still open, and is rolled back");
            }
        }
        return ExitCode.OK;
    }
}

package io.shardjdbc.it.cli;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Fixture;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** The outcome of one run of the command line, in this JVM. */
public record Cli(int code, String out, String err) {

    public static Cli run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Cli(code, out.toString(), err.toString());
    }

    /** Runs the command with the fixture's configuration. */
    public static Cli run(Fixture db, String command, String... options) {
        return run(Stream.concat(Stream.of(command, "--config", db.config().toString()), Stream.of(options))
                .toArray(String[]::new));
    }
}

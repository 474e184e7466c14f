package io.shardjdbc.internal.cli.common;

import io.shardjdbc.internal.tool.Failures;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command returns its exit code. An SQLException or IOException that it throws becomes one line and exit code 1. */
public abstract class BaseCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    /** For results. Buffered: flush it to show something before the command ends. */
    protected final PrintWriter out() {
        return commandLine().getOut();
    }

    /** For progress and warnings. */
    protected final PrintWriter err() {
        return commandLine().getErr();
    }

    /** To be thrown: prints the message with the usage, and exits with 2. */
    protected final ParameterException wrongUsage(String message) {
        return new ParameterException(commandLine(), message);
    }

    /** One line for what the user can act on; a stack trace for what can only be a fault of ours. */
    public static void printFailure(Exception failure, PrintWriter err) {
        if (failure instanceof SQLException || failure instanceof IOException) {
            err.println("error: " + Failures.describe(failure));
        } else {
            failure.printStackTrace(err);
        }
        err.flush();
    }

    private CommandLine commandLine() {
        return Objects.requireNonNull(spec).commandLine();
    }
}

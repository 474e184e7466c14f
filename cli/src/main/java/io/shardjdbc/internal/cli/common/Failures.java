package io.shardjdbc.internal.cli.common;

import static java.util.stream.Collectors.joining;

import io.shardjdbc.internal.config.Secrets;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;

/** Tells the user why a command failed. */
public final class Failures {
    private Failures() {}

    /** One line for what the user can act on; a stack trace for what can only be a fault of ours. */
    public static void report(Exception failure, PrintWriter err) {
        if (failure instanceof SQLException || failure instanceof IOException) {
            err.println("error: " + describe(failure));
        } else {
            failure.printStackTrace(err);
        }
        err.flush();
    }

    public static String describe(Exception failure) {
        String message =
                String.valueOf(failure.getMessage()).lines().map(Secrets::hide).collect(joining("\n"));
        if (failure instanceof SQLException sql && sql.getSQLState() != null) {
            return message + " (SQLState " + sql.getSQLState() + ")";
        } else if (failure instanceof NoSuchFileException) {
            return message + " does not exist";
        } else if (failure instanceof AccessDeniedException) {
            return message + ": permission denied";
        } else if (failure instanceof CharacterCodingException) {
            return "the input is not UTF-8 text";
        }
        return message;
    }
}

package io.shardjdbc.internal.tool;

import static java.util.stream.Collectors.joining;

import io.shardjdbc.internal.config.Secrets;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;

/** Words a failure for people, without the passwords that its message may hold. */
public final class Failures {
    private Failures() {}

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

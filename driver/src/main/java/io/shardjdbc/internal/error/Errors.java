package io.shardjdbc.internal.error;

import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLNonTransientException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTransactionRollbackException;

/** Makes the driver's exceptions. A message names the cause and, where there is one, the remedy. */
public final class Errors {
    private Errors() {}

    public static SQLException refused(String message) {
        return of(message, SqlState.REFUSED, 0);
    }

    public static SQLException noShard(String message) {
        return of(message, SqlState.CHECK_VIOLATION, 0);
    }

    public static SQLException forbidden(String message) {
        return of(message, SqlState.CHECK_VIOLATION, 0);
    }

    public static SQLException limit(String message) {
        return new SQLNonTransientException(message, SqlState.LIMIT_EXCEEDED);
    }

    public static SQLException deadlock(String message) {
        return of(message, SqlState.DEADLOCK, 0);
    }

    public static SQLException unknownOutcome(String message, Throwable cause) {
        return new SQLNonTransientConnectionException(message, SqlState.UNKNOWN_OUTCOME, cause);
    }

    public static SQLException configuration(String message) {
        return new SQLNonTransientException(message, SqlState.CONFIGURATION);
    }

    public static SQLException configuration(String message, Throwable cause) {
        return new SQLNonTransientException(message, SqlState.CONFIGURATION, cause);
    }

    /** An exception of the class that JDBC assigns to the state, since frameworks translate by class too. */
    public static SQLException of(String message, String state, int code) {
        return switch (state.substring(0, 2)) {
            case "0A" -> new SQLFeatureNotSupportedException(message, state, code);
            case "08" -> new SQLNonTransientConnectionException(message, state, code);
            case "22" -> new SQLDataException(message, state, code);
            case "23" -> new SQLIntegrityConstraintViolationException(message, state, code);
            case "28" -> new SQLInvalidAuthorizationSpecException(message, state, code);
            case "40" -> new SQLTransactionRollbackException(message, state, code);
            case "42" -> new SQLSyntaxErrorException(message, state, code);
            default -> new SQLException(message, state, code);
        };
    }
}

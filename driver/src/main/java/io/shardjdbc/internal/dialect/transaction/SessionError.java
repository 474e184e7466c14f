package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;

/** Errors that the driver raises in a server's place, with the state and code that each server gives them. */
public enum SessionError {
    CANCELLED("70100", 1317, "57014", "57014", 57014),
    TIMED_OUT("70100", 1969, "57014", "57014", 57014),
    DEADLOCK("40001", 1213, "40001", "40001", 40001),
    NO_SUCH_SAVEPOINT("42000", 1305, "3B001", "90063", 90063),
    /** For changing a transaction's characteristics after it has begun. */
    TRANSACTION_IS_ACTIVE("25001", 1568, "25001", "25001", 0),
    SYNTAX("42000", 1064, "42601", "42001", 42001);

    private final String mariaDbState;
    private final int mariaDbCode;
    private final String postgresState;
    private final String h2State;
    private final int h2Code;

    SessionError(String mariaDbState, int mariaDbCode, String postgresState, String h2State, int h2Code) {
        this.mariaDbState = mariaDbState;
        this.mariaDbCode = mariaDbCode;
        this.postgresState = postgresState;
        this.h2State = h2State;
        this.h2Code = h2Code;
    }

    public SQLException on(Dialect dialect, String message) {
        return switch (dialect) {
            case MYSQL -> this == TIMED_OUT ? of(message, "HY000", 3024) : of(message, mariaDbState, mariaDbCode);
            case MARIADB -> of(message, mariaDbState, mariaDbCode);
            case POSTGRESQL -> of(message, postgresState, 0);
            case H2 -> of(message, h2State, h2Code);
        };
    }

    private SQLException of(String message, String state, int code) {
        return this == TIMED_OUT ? new SQLTimeoutException(message, state, code) : Errors.of(message, state, code);
    }
}

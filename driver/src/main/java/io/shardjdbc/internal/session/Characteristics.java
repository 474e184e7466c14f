package io.shardjdbc.internal.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The isolation level and access mode that a statement asks for; null where it is silent. */
record Characteristics(
        @Nullable Integer isolation, @Nullable Boolean readOnly) {
    /** Reads the list that runs from this token to the end of the statement. */
    static Characteristics parse(Tokens tokens, int from) throws SQLException {
        Integer isolation = null;
        Boolean readOnly = null;
        int at = from;
        while (at < tokens.size()) {
            if (tokens.are(at, "ISOLATION", "LEVEL") && at + 2 < tokens.size()) {
                int words = tokens.isAny(at + 2, "READ", "REPEATABLE") && at + 3 < tokens.size() ? 2 : 1;
                isolation = level(tokens.text(at + 2) + (words == 2 ? " " + tokens.text(at + 3) : ""));
                at += 2 + words;
            } else if (tokens.is(at, "READ") && tokens.isAny(at + 1, "ONLY", "WRITE")) {
                readOnly = tokens.is(at + 1, "ONLY");
                at += 2;
            } else if (tokens.isAny(at, ",", "DEFERRABLE") || tokens.are(at, "NOT", "DEFERRABLE")) {
                // DEFERRABLE only trades a wait for the chance of a serialization failure.
                at++;
            } else if (tokens.are(at, "WITH", "CONSISTENT", "SNAPSHOT") || tokens.is(at, "SNAPSHOT")) {
                throw Errors.refused("Each node takes its own snapshot, at the transaction's first read there, so a"
                        + " transaction cannot be given one. Start it without.");
            } else {
                throw SessionStatements.syntaxError(tokens, at);
            }
        }
        return new Characteristics(isolation, readOnly);
    }

    /** Takes a level as SQL, MySQL's variables or PostgreSQL's spell it. */
    static int level(String name) throws SQLException {
        return switch (name.toUpperCase(Locale.ROOT).replace('-', ' ')) {
            case "READ UNCOMMITTED", "0" -> Connection.TRANSACTION_READ_UNCOMMITTED;
            case "READ COMMITTED", "1" -> Connection.TRANSACTION_READ_COMMITTED;
            case "REPEATABLE READ", "2" -> Connection.TRANSACTION_REPEATABLE_READ;
            case "SERIALIZABLE", "3" -> Connection.TRANSACTION_SERIALIZABLE;
            default -> throw Errors.of("There is no isolation level " + name + ".", "42000", 0);
        };
    }

    UnaryOperator<Mode> asChange(SessionState session) throws SQLException {
        UnaryOperator<Mode> isolate = isolation == null ? UnaryOperator.identity() : session.isolatedAt(isolation);
        return mode ->
                readOnly == null ? isolate.apply(mode) : isolate.apply(mode).withWritesForbidden(readOnly);
    }
}

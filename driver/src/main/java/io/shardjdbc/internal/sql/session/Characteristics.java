package io.shardjdbc.internal.sql.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.TokenCursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The isolation level and access mode that a statement asks for; null where it is silent. */
public record Characteristics(
        @Nullable Integer isolation, @Nullable Boolean readOnly, boolean consistentSnapshot) {
    public Characteristics(@Nullable Integer isolation, @Nullable Boolean readOnly) {
        this(isolation, readOnly, false);
    }

    /** Reads the list that runs to the end of the statement. */
    public static Characteristics read(TokenCursor in) throws SQLException {
        Integer isolation = null;
        Boolean readOnly = null;
        boolean consistentSnapshot = false;
        while (!in.isDone()) {
            if (in.rest().size() > 2 && in.take("ISOLATION", "LEVEL")) {
                boolean twoWords = in.sees("READ", "REPEATABLE") && in.rest().size() > 1;
                isolation = level(in.tokens.text(in.next()) + (twoWords ? " " + in.tokens.text(in.next()) : ""));
            } else if (in.take("READ", "ONLY")) {
                readOnly = true;
            } else if (in.take("READ", "WRITE")) {
                readOnly = false;
            } else if (in.tokens.is(0, "START")
                    && in.tokens.syntax().has(Feature.CONSISTENT_SNAPSHOT)
                    && in.take("WITH", "CONSISTENT", "SNAPSHOT")) {
                consistentSnapshot = true;
            } else if (in.sees("SNAPSHOT")) {
                throw Errors.refused(
                        "An exported snapshot is of one node, so a transaction cannot be given one. Start it without.");
            } else if (!in.takeAny(",", "DEFERRABLE") && !in.take("NOT", "DEFERRABLE")) {
                // DEFERRABLE is passed over: it only trades a wait for the chance of a serialization failure.
                throw SessionCommand.syntaxError(in.tokens, in.at());
            }
        }
        return new Characteristics(isolation, readOnly, consistentSnapshot);
    }

    /** Takes a level as SQL, MySQL's variables or PostgreSQL's spell it. */
    public static int level(String name) throws SQLException {
        return switch (name.toUpperCase(Locale.ROOT).replace('-', ' ')) {
            case "READ UNCOMMITTED", "0" -> Connection.TRANSACTION_READ_UNCOMMITTED;
            case "READ COMMITTED", "1" -> Connection.TRANSACTION_READ_COMMITTED;
            case "REPEATABLE READ", "2" -> Connection.TRANSACTION_REPEATABLE_READ;
            case "SERIALIZABLE", "3" -> Connection.TRANSACTION_SERIALIZABLE;
            default -> throw Errors.of("There is no isolation level " + name + ".", "42000", 0);
        };
    }
}

package io.shardjdbc.internal.server.guard;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Replaces what would describe a node's connection by what describes the client's, and keeps the driver's names apart. */
public record SessionValues(AllowedStatement statement, SessionFacts session, LabelledEdits edits) {
    private static final Pattern SCOPE = Pattern.compile("@@(session\\.|local\\.)?");

    /** The client's session. */
    public interface SessionFacts {
        int id();

        /** As {@code name@host}. */
        String account();

        @Nullable
        String databaseName();

        /** SQL for the value of a system variable that the server keeps itself; null for one that the nodes have. */
        @Nullable
        String variable(String lowerCaseName) throws SQLException;
    }

    void replace() throws SQLException {
        Tokens tokens = statement.tokens;
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at, TokenKind.VARIABLE)) {
                variable(tokens, at);
            } else if (tokens.isName(at) && (tokens.is(at + 1, "(") || tokens.is(at, "CURRENT_USER"))) {
                function(tokens, at);
            }
        }
    }

    private void variable(Tokens tokens, int at) throws SQLException {
        String name = tokens.text(at).toLowerCase(Locale.ROOT);
        if (name.matches("@['\"`]?shard_.*")) {
            throw Errors.refused("Variables whose names start with shard_ are the driver's. Use another name.");
        }
        boolean assigned = tokens.is(0, "SET") && tokens.isAny(at + 1, "=", ":=");
        if (name.startsWith("@@") && !assigned && !statement.changesSchema) {
            String value = session.variable(SCOPE.matcher(name).replaceFirst(""));
            if (value != null) {
                edits.replace(Span.of(at), " " + value + " ");
            }
        }
    }

    private void function(Tokens tokens, int at) throws SQLException {
        String name = tokens.name(at).toUpperCase(Locale.ROOT);
        Span call = new Span(at, tokens.is(at + 1, "(") ? tokens.after(at + 1) : at + 1);
        if (name.matches("(GET|RELEASE|IS_FREE|IS_USED)_LOCK") && call.size() > 3) {
            if (!tokens.is(at, TokenKind.WORD) || tokens.is(at - 1, ".")) {
                // The driver would not see the call, and would lend the connection to others with the lock on it.
                throw Errors.refused("Write " + name + " without quotes or a qualifier.");
            }
            lock(tokens, call, name.equals("IS_USED_LOCK") && !statement.changesSchema);
        } else if (call.size() <= 3 && !statement.changesSchema && !tokens.is(at - 1, ".") && !isTable(at)) {
            String value = switch (name) {
                case "DATABASE", "SCHEMA" -> text(session.databaseName());
                case "USER", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER" -> text(session.account());
                // A bare number would be a position in ORDER BY.
                case "CONNECTION_ID" -> "(" + session.id() + " | 0)";
                default -> null;
            };
            if (value != null) {
                edits.replace(call, " " + value + " ");
            }
        }
    }

    /** As in {@code INSERT INTO user () VALUES ()}. */
    private boolean isTable(int at) {
        return statement.tokens.isAny(at - 1, "INTO", "CALL", "INSERT", "REPLACE");
    }

    private String text(@Nullable String value) {
        return value == null ? "CAST(NULL AS CHAR(64))" : Literals.string(value, statement.tokens.syntax());
    }

    /** The driver's own locks start with its name. Who else holds a lock is told only as 0. */
    private void lock(Tokens tokens, Span call, boolean tellsHolder) {
        if (tellsHolder) {
            edits.surround(call, "((", " = CONNECTION_ID()) * " + session.id() + ")");
        }
        Span name = tokens.entries(call.from() + 1).get(0);
        if (!name.isEmpty()) {
            edits.surround(name, "REGEXP_REPLACE(CONVERT(", " USING utf8mb4), '(?i)^shard', '~shard')");
        }
    }
}

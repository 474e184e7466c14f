package io.shardjdbc.internal.sql.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One item of a SET or RESET statement.
 *
 * @param variables what it changes
 * @param value empty for RESET
 */
public record SetItem(SetScope reach, List<String> variables, Span whole, Span value) {
    /** For how long, and for whom, it holds. */
    public enum SetScope {
        TRANSACTION,
        SESSION,
        /** The whole server or database. */
        GLOBAL
    }

    private static final List<String> CHARACTER_SET = List.of(
            "character_set_client", "character_set_results", "character_set_connection", "collation_connection");
    private static final List<String> CONNECTION_CHARACTER_SET = CHARACTER_SET.subList(2, 4);
    private static final Set<String> SESSION_COMMANDS =
            Set.of("SCHEMA", "SCHEMA_SEARCH_PATH", "LOCK_TIMEOUT", "QUERY_TIMEOUT");
    private static final Set<String> UNREADABLE_COMMANDS = Set.of(
            "CATALOG", "NON_KEYWORDS", "LAZY_QUERY_EXECUTION", "VARIABLE_BINARY", "TRUNCATE_LARGE_LENGTH", "THROTTLE");

    public static List<SetItem> read(Tokens tokens) throws SQLException {
        TokenCursor in = new TokenCursor(tokens, 1);
        if (in.isDone()) {
            throw SessionCommand.syntaxError(tokens, 1);
        }
        if (SessionCommand.has(in, Feature.SET_LISTS)) {
            return list(in);
        }
        return List.of(SessionCommand.has(in, Feature.SET_COMMANDS) ? command(in) : parameter(in));
    }

    public String variable() {
        return variables.get(0);
    }

    public boolean isDefault(Tokens tokens) {
        return tokens.is(0, "RESET") || (value.size() == 1 && tokens.is(value.from(), "DEFAULT"));
    }

    /** The value, unless a node must compute it. */
    public @Nullable String constant(Tokens tokens) {
        int at = value.from();
        if (isDefault(tokens)) {
            return "DEFAULT";
        } else if (value.size() != 1) {
            return null;
        } else if (tokens.is(at, TokenKind.STRING)) {
            return tokens.string(at);
        }
        return tokens.isName(at) || tokens.is(at, TokenKind.NUMBER) ? tokens.text(at) : null;
    }

    /** {@code SET [scope] name = value, ...}. */
    private static List<SetItem> list(TokenCursor all) throws SQLException {
        if (all.sees("ROLE")) {
            throw Errors.refused("SET ROLE cannot be kept across nodes. Give the account a default role instead.");
        }
        List<SetItem> assignments = new ArrayList<>();
        SetScope keyword = SetScope.SESSION;
        for (Span item : all.tokens.split(all.rest(), ",")) {
            TokenCursor in = new TokenCursor(all.tokens, item);
            // A scope given as a keyword holds for the items after it too.
            boolean nameFollows = in.tokens.isName(in.at() + 1);
            if (nameFollows && in.takeAny("SESSION", "LOCAL")) {
                keyword = SetScope.SESSION;
            } else if (nameFollows && in.takeAny("GLOBAL", "PERSIST", "PERSIST_ONLY")) {
                keyword = SetScope.GLOBAL;
            }
            assignments.add(listItem(in, item, keyword));
        }
        return assignments;
    }

    private static SetItem listItem(TokenCursor in, Span item, SetScope keyword) throws SQLException {
        if (in.sees("NAMES", "CHARACTER", "CHARSET")) {
            return new SetItem(SetScope.SESSION, CHARACTER_SET, item, item);
        }
        Tokens tokens = in.tokens;
        int at = in.next();
        while (!in.isDone() && !in.sees("=", ":=")) {
            in.next();
        }
        Span target = new Span(at, in.next());
        Span value = in.rest();
        if (value.isEmpty()) {
            throw SessionCommand.syntaxError(tokens, Math.min(at + 1, item.to()));
        }
        if (SessionVariable.isUsers(tokens, at)) {
            return new SetItem(SetScope.SESSION, List.of(SessionVariable.usersName(tokens, at)), item, value);
        }
        String name = lower(tokens.text(target).replaceAll("[`\\s]", ""));
        SetScope reach = keyword;
        if (name.startsWith("@@")) {
            reach = name.matches("@@(global|persist|persist_only)\\..*") ? SetScope.GLOBAL : SetScope.SESSION;
            name = name.replaceFirst("@@((global|persist|persist_only|session|local)\\.)?", "");
        }
        // Setting either of these changes both.
        List<String> variables = CONNECTION_CHARACTER_SET.contains(name) ? CONNECTION_CHARACTER_SET : List.of(name);
        return new SetItem(reach, variables, item, value);
    }

    /** {@code SET [SESSION | LOCAL] name TO value}, or {@code RESET name}. */
    private static SetItem parameter(TokenCursor in) throws SQLException {
        Tokens tokens = in.tokens;
        Span whole = in.rest();
        boolean scoped = tokens.is(0, "SET")
                && !tokens.isAny(2, "AUTHORIZATION", ".", "=", "TO")
                && in.takeAny("SESSION", "LOCAL");
        SetScope reach = scoped && tokens.is(1, "LOCAL") ? SetScope.TRANSACTION : SetScope.SESSION;
        if (!in.seesName()) {
            throw SessionCommand.syntaxError(tokens, in.at());
        }
        StringBuilder name = new StringBuilder(tokens.name(in.next()));
        while (tokens.isName(in.at() + 1) && in.take(".")) {
            name.append('.').append(tokens.name(in.next()));
        }
        in.next();
        List<String> variables = switch (lower(name.toString())) {
            case "time" -> List.of("timezone");
            case "session" -> List.of("session_authorization", "role");
            case "schema" -> List.of("search_path");
            case "names" -> List.of("client_encoding");
            case "xml" -> List.of("xmloption");
            default -> List.of(lower(name.toString()));
        };
        return new SetItem(reach, variables, whole, in.rest());
    }

    /** {@code SET name [= | TO] value}. */
    private static SetItem command(TokenCursor in) throws SQLException {
        Tokens tokens = in.tokens;
        Span whole = in.rest();
        in.next();
        in.takeAny("=", "TO");
        Span value = in.rest();
        if (tokens.is(1, TokenKind.VARIABLE)) {
            return new SetItem(SetScope.SESSION, List.of(SessionVariable.usersName(tokens, 1)), whole, value);
        }
        String name =
                tokens.are(1, "TIME", "ZONE") ? "TIME ZONE" : tokens.text(1).toUpperCase(Locale.ROOT);
        if (UNREADABLE_COMMANDS.contains(name)) {
            throw Errors.refused("SET " + name + " cannot be kept across nodes. Put it on the nodes' URLs instead.");
        }
        if (name.equals("AUTOCOMMIT")) {
            return new SetItem(SetScope.SESSION, List.of("autocommit"), whole, value);
        }
        boolean session = SESSION_COMMANDS.contains(name) || name.equals("TIME ZONE");
        return new SetItem(session ? SetScope.SESSION : SetScope.GLOBAL, List.of(name), whole, value);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

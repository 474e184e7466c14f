package io.shardjdbc.internal.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One item of a SET or RESET statement.
 *
 * @param variables what it changes
 * @param value empty for RESET
 */
record SetItem(Reach reach, List<String> variables, Span whole, Span value) {
    enum Reach {
        TRANSACTION,
        SESSION,
        /** The whole server or database. */
        GLOBAL
    }

    private static final List<String> CHARACTER_SET = List.of(
            "character_set_client", "character_set_results", "character_set_connection", "collation_connection");
    private static final List<String> CONNECTION_CHARACTER_SET = CHARACTER_SET.subList(2, 4);
    private static final Set<String> H2_SESSION =
            Set.of("SCHEMA", "SCHEMA_SEARCH_PATH", "LOCK_TIMEOUT", "QUERY_TIMEOUT");
    private static final Set<String> H2_SESSION_UNREADABLE = Set.of(
            "CATALOG", "NON_KEYWORDS", "LAZY_QUERY_EXECUTION", "VARIABLE_BINARY", "TRUNCATE_LARGE_LENGTH", "THROTTLE");

    static List<SetItem> parse(Tokens tokens) throws SQLException {
        if (tokens.size() < 2) {
            throw SessionStatements.syntaxError(tokens, 1);
        }
        return switch (tokens.syntax().dialect()) {
            case MYSQL, MARIADB -> mySql(tokens);
            case POSTGRESQL -> List.of(postgres(tokens));
            case H2 -> List.of(h2(tokens));
        };
    }

    String variable() {
        return variables.get(0);
    }

    private static List<SetItem> mySql(Tokens tokens) throws SQLException {
        if (tokens.is(1, "ROLE")) {
            throw Errors.refused("SET ROLE cannot be kept across nodes. Give the account a default role instead.");
        }
        List<SetItem> assignments = new ArrayList<>();
        Reach keyword = Reach.SESSION;
        for (Span item : tokens.split(new Span(1, tokens.size()), ",")) {
            int at = item.from();
            // A scope given as a keyword holds for the items after it too.
            if (tokens.isAny(at, "GLOBAL", "PERSIST", "PERSIST_ONLY", "SESSION", "LOCAL") && tokens.isName(at + 1)) {
                keyword = tokens.isAny(at++, "SESSION", "LOCAL") ? Reach.SESSION : Reach.GLOBAL;
            }
            assignments.add(mySqlItem(tokens, item, at, keyword));
        }
        return assignments;
    }

    private static SetItem mySqlItem(Tokens tokens, Span item, int at, Reach keyword) throws SQLException {
        if (tokens.isAny(at, "NAMES", "CHARACTER", "CHARSET")) {
            return new SetItem(Reach.SESSION, CHARACTER_SET, item, item);
        }
        int equals = at + 1;
        while (equals < item.to() && !tokens.isAny(equals, "=", ":=")) {
            equals++;
        }
        if (equals + 1 >= item.to()) {
            throw SessionStatements.syntaxError(tokens, Math.min(at + 1, item.to()));
        }
        Span value = new Span(equals + 1, item.to());
        if (LeftoverState.isUserVariable(tokens, at)) {
            return new SetItem(Reach.SESSION, List.of(LeftoverState.userVariable(tokens, at)), item, value);
        }
        String name = lower(tokens.text(new Span(at, equals)).replaceAll("[`\\s]", ""));
        Reach reach = keyword;
        if (name.startsWith("@@")) {
            reach = name.matches("@@(global|persist|persist_only)\\..*") ? Reach.GLOBAL : Reach.SESSION;
            name = name.replaceFirst("@@((global|persist|persist_only|session|local)\\.)?", "");
        }
        // Setting either of these changes both.
        List<String> variables = CONNECTION_CHARACTER_SET.contains(name) ? CONNECTION_CHARACTER_SET : List.of(name);
        return new SetItem(reach, variables, item, value);
    }

    private static SetItem postgres(Tokens tokens) throws SQLException {
        boolean scoped = tokens.is(0, "SET")
                && tokens.isAny(1, "SESSION", "LOCAL")
                && !tokens.isAny(2, "AUTHORIZATION", ".", "=", "TO");
        int at = scoped ? 2 : 1;
        Reach reach = scoped && tokens.is(1, "LOCAL") ? Reach.TRANSACTION : Reach.SESSION;
        if (!tokens.isName(at)) {
            throw SessionStatements.syntaxError(tokens, at);
        }
        StringBuilder name = new StringBuilder(tokens.name(at));
        int end = at + 1;
        for (; tokens.is(end, ".") && tokens.isName(end + 1); end += 2) {
            name.append('.').append(tokens.name(end + 1));
        }
        List<String> variables = switch (lower(name.toString())) {
            case "time" -> List.of("timezone");
            case "session" -> List.of("session_authorization", "role");
            case "schema" -> List.of("search_path");
            case "names" -> List.of("client_encoding");
            case "xml" -> List.of("xmloption");
            default -> List.of(lower(name.toString()));
        };
        Span value = new Span(Math.min(end + 1, tokens.size()), tokens.size());
        return new SetItem(reach, variables, new Span(1, tokens.size()), value);
    }

    private static SetItem h2(Tokens tokens) throws SQLException {
        Span whole = new Span(1, tokens.size());
        Span value = new Span(Math.min(tokens.isAny(2, "=", "TO") ? 3 : 2, tokens.size()), tokens.size());
        if (tokens.is(1, TokenKind.VARIABLE)) {
            return new SetItem(Reach.SESSION, List.of(LeftoverState.userVariable(tokens, 1)), whole, value);
        }
        String name =
                tokens.are(1, "TIME", "ZONE") ? "TIME ZONE" : tokens.text(1).toUpperCase(Locale.ROOT);
        if (H2_SESSION_UNREADABLE.contains(name)) {
            throw Errors.refused("SET " + name + " cannot be kept across nodes. Put it on the nodes' URLs instead.");
        }
        if (name.equals("AUTOCOMMIT")) {
            return new SetItem(Reach.SESSION, List.of("autocommit"), whole, value);
        }
        boolean session = H2_SESSION.contains(name) || name.equals("TIME ZONE");
        return new SetItem(session ? Reach.SESSION : Reach.GLOBAL, List.of(name), whole, value);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

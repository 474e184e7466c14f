package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What an ordinary statement leaves behind on its connection.
 *
 * @param commits whether it ends the transaction before it runs
 * @param pins whether it leaves something that cannot be copied to another connection
 * @param notifies whether it sends a notification, after which PostgreSQL cannot prepare the transaction
 * @param variables the session variables that it may set
 */
record LeftoverState(boolean commits, boolean pins, boolean notifies, List<SessionVariables.Variable> variables) {
    private static final String[] PINNING_FUNCTIONS = {
        "GET_LOCK",
        "pg_advisory_lock",
        "pg_advisory_lock_shared",
        "pg_try_advisory_lock",
        "pg_try_advisory_lock_shared",
        "setseed"
    };

    static LeftoverState of(Tokens tokens, Binding[] parameters) {
        List<SessionVariables.Variable> variables = new ArrayList<>();
        int verb = verb(tokens);
        boolean pins = pinsByVerb(tokens, verb);
        boolean notifies = tokens.isAny(verb, "NOTIFY", "UNLISTEN");
        boolean assigns = tokens.isAny(verb, "CALL", "EXECUTE", "LOAD", "GET");
        for (int i = 0; i < tokens.size(); i++) {
            pins |= (tokens.is(i + 1, "(") && tokens.isAny(i, PINNING_FUNCTIONS))
                    || tokens.is(i, "SQL_CALC_FOUND_ROWS")
                    || (tokens.is(i, "INTO") && isTemporary(tokens, i + 1) && tokens.is(verb, "SELECT"));
            notifies |= tokens.are(i, "pg_notify", "(");
            assigns |= tokens.is(i, ":=")
                    || tokens.are(i, "SET", "(")
                    || (tokens.is(i, "INTO") && tokens.is(i + 1, TokenKind.VARIABLE));
            if (tokens.are(i, "set_config", "(")) {
                SessionVariables.Variable variable = configured(tokens, i + 1, parameters);
                pins |= variable == null;
                if (variable != null) {
                    variables.add(variable);
                }
            }
        }
        for (int i = 0; assigns && i < tokens.size(); i++) {
            if (isUserVariable(tokens, i)) {
                variables.add(new SessionVariables.Variable(userVariable(tokens, i), false));
            }
        }
        return new LeftoverState(commits(tokens), pins, notifies, variables);
    }

    boolean isEmpty() {
        return !commits && !pins && !notifies && variables.isEmpty();
    }

    /** Past the start of JDBC's escape for a call. */
    private static int verb(Tokens tokens) {
        if (tokens.are(0, "{", "?", "=")) {
            return 3;
        }
        return tokens.is(0, "{") ? 1 : 0;
    }

    /** A procedure or block may do anything. In H2, CALL only evaluates an expression. */
    private static boolean pinsByVerb(Tokens tokens, int verb) {
        Dialect dialect = tokens.syntax().dialect();
        if (tokens.isAny(verb, "PREPARE", "DECLARE", "LISTEN", "HANDLER") || createsTemporary(tokens)) {
            return true;
        }
        if (dialect.isMySqlFamily()) {
            return tokens.isAny(verb, "CALL", "LOCK", "FLUSH", "BEGIN", "EXECUTE");
        }
        return dialect == Dialect.POSTGRESQL && tokens.isAny(verb, "CALL", "DO", "LOAD");
    }

    private static boolean createsTemporary(Tokens tokens) {
        int at = tokens.are(1, "OR", "REPLACE") ? 3 : 1;
        at += tokens.isAny(at, "MEMORY", "CACHED") ? 1 : 0;
        return tokens.is(0, "CREATE") && (isTemporary(tokens, at) || tokens.are(at + 1, "pg_temp", "."));
    }

    private static boolean isTemporary(Tokens tokens, int at) {
        return tokens.isAny(tokens.isAny(at, "LOCAL", "GLOBAL") ? at + 1 : at, "TEMP", "TEMPORARY");
    }

    private static boolean commits(Tokens tokens) {
        Dialect dialect = tokens.syntax().dialect();
        if (dialect == Dialect.POSTGRESQL) {
            return false;
        }
        if (dialect.isMySqlFamily()) {
            boolean spared = createsTemporary(tokens)
                    || (tokens.is(0, "DROP") && tokens.isAny(1, "TEMPORARY", "PREPARE"))
                    || (tokens.is(0, "ANALYZE") && tokens.find(tokens.all(), "TABLE") < 0);
            return !spared
                    && (changesSchema(tokens) || tokens.isAny(0, "LOCK", "FLUSH", "OPTIMIZE", "REPAIR", "CHECK"));
        }
        boolean spared = tokens.find(tokens.all(), "TRANSACTIONAL") >= 0 || tokens.are(0, "ALTER", "SEQUENCE");
        return !spared && (changesSchema(tokens) || tokens.isAny(0, "COMMENT", "RUNSCRIPT"));
    }

    private static boolean changesSchema(Tokens tokens) {
        return tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "GRANT", "REVOKE", "ANALYZE");
    }

    /** The variable that a call of set_config sets, or null if its name or lifetime is computed. */
    private static SessionVariables.@Nullable Variable configured(Tokens tokens, int open, Binding[] parameters) {
        List<Span> arguments = tokens.split(new Span(open + 1, tokens.closer(open)), ",");
        if (arguments.size() != 3) {
            return null;
        }
        String name = constant(tokens, arguments.get(0), parameters);
        String local = constant(tokens, arguments.get(2), parameters);
        if (name == null || local == null) {
            return null;
        }
        return new SessionVariables.Variable(
                name, List.of("true", "t", "on", "yes", "1").contains(local));
    }

    private static @Nullable String constant(Tokens tokens, Span span, Binding[] parameters) {
        int at = span.from();
        if (span.size() != 1 && !(span.size() == 3 && tokens.is(at + 1, "::"))) {
            return null;
        }
        Object value = null;
        if (tokens.is(at, TokenKind.STRING)) {
            value = tokens.string(at);
        } else if (tokens.isAny(at, "TRUE", "FALSE")) {
            value = tokens.text(at);
        } else if (tokens.is(at, TokenKind.PARAMETER) && tokens.parameterIndex(at) < parameters.length) {
            value = parameters[tokens.parameterIndex(at)].value();
        }
        return value == null ? null : value.toString().toLowerCase(Locale.ROOT);
    }

    static boolean isUserVariable(Tokens tokens, int at) {
        return tokens.is(at, TokenKind.VARIABLE)
                && tokens.text(at).startsWith("@")
                && !tokens.text(at).startsWith("@@");
    }

    /** With its @, without quotes, and in one letter case, since the server ignores that. */
    static String userVariable(Tokens tokens, int at) {
        String name = tokens.text(at).substring(1);
        if (name.length() >= 2 && "'\"`".indexOf(name.charAt(0)) >= 0) {
            String mark = name.substring(0, 1);
            name = name.substring(1, name.length() - 1).replace(mark + mark, mark);
        }
        return "@"
                + (tokens.syntax().dialect().isMySqlFamily()
                        ? name.toLowerCase(Locale.ROOT)
                        : tokens.syntax().fold(name));
    }
}

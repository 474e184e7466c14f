package io.shardjdbc.internal.sql.session;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What an ordinary statement leaves behind on its connection.
 *
 * @param commits whether it ends the transaction before it runs
 * @param pins whether it leaves something that cannot be copied to another connection
 * @param notifies whether it sends a notification, after which PostgreSQL cannot prepare the transaction
 * @param variables the session variables that it may set
 */
public record LeftoverState(boolean commits, boolean pins, boolean notifies, List<SessionVariable> variables) {
    private static final String[] PINNING_FUNCTIONS = {
        "GET_LOCK",
        "pg_advisory_lock",
        "pg_advisory_lock_shared",
        "pg_try_advisory_lock",
        "pg_try_advisory_lock_shared",
        "setseed"
    };

    /** Takes the value of each parameter by its index from 0, which is null where it is not known. */
    public static LeftoverState of(Tokens tokens, IntFunction<@Nullable Object> parameters) {
        List<SessionVariable> variables = new ArrayList<>();
        int verb = verb(tokens);
        boolean pins = tokens.isAny(verb, "PREPARE", "DECLARE", "LISTEN", "HANDLER")
                || createsTemporary(tokens)
                || tokens.isAny(
                        verb, SessionDialect.of(tokens.syntax().dialect()).pinningVerbs());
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
                SessionVariable variable = configured(tokens, i + 1, parameters);
                pins |= variable == null;
                if (variable != null) {
                    variables.add(variable);
                }
            }
        }
        for (int i = 0; assigns && i < tokens.size(); i++) {
            if (SessionVariable.isUsers(tokens, i)) {
                variables.add(new SessionVariable(SessionVariable.usersName(tokens, i), false));
            }
        }
        return new LeftoverState(commits(tokens), pins, notifies, variables);
    }

    /** Whether the statement may leave anything, whatever its parameters. */
    public static boolean isLeftBy(Tokens tokens) {
        LeftoverState left = of(tokens, index -> null);
        return left.commits || left.pins || left.notifies || !left.variables.isEmpty();
    }

    /** Past the start of JDBC's escape for a call. */
    private static int verb(Tokens tokens) {
        if (tokens.are(0, "{", "?", "=")) {
            return 3;
        }
        return tokens.is(0, "{") ? 1 : 0;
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
        if (SchemaDialect.of(dialect).isTransactional()) {
            return false;
        }
        if (!dialect.has(Feature.TRANSACTIONAL_CLAUSE)) {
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
    private static @Nullable SessionVariable configured(
            Tokens tokens, int open, IntFunction<@Nullable Object> parameters) {
        List<Span> arguments = tokens.split(new Span(open + 1, tokens.closer(open)), ",");
        if (arguments.size() != 3) {
            return null;
        }
        String name = constant(tokens, arguments.get(0), parameters);
        String local = constant(tokens, arguments.get(2), parameters);
        if (name == null || local == null) {
            return null;
        }
        return new SessionVariable(name, List.of("true", "t", "on", "yes", "1").contains(local));
    }

    private static @Nullable String constant(Tokens tokens, Span span, IntFunction<@Nullable Object> parameters) {
        int at = span.from();
        if (span.size() != 1 && !(span.size() == 3 && tokens.is(at + 1, "::"))) {
            return null;
        }
        Object value = null;
        if (tokens.is(at, TokenKind.STRING)) {
            value = tokens.string(at);
        } else if (tokens.isAny(at, "TRUE", "FALSE")) {
            value = tokens.text(at);
        } else if (tokens.is(at, TokenKind.PARAMETER)) {
            value = parameters.apply(tokens.parameterIndex(at));
        }
        return value == null ? null : value.toString().toLowerCase(Locale.ROOT);
    }
}

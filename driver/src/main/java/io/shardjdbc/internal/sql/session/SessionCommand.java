package io.shardjdbc.internal.sql.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.Locale;

/**
 * A transaction or session statement, read as far as its {@link Verb}. The rest is read on request, once, so that a
 * failed transaction can be reported ahead of a syntax error.
 */
public record SessionCommand(SessionVerb verb, TokenCursor rest) {
    /** What the statement does. */
    public enum SessionVerb {
        BEGIN,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        ROLLBACK_TO,
        RELEASE,
        USE,
        DISCARD_ALL,
        RESET_ALL,
        SET_CONSTRAINTS,
        SET_TRANSACTION_MODE,
        SET_SESSION_MODE,
        SET_GLOBAL_MODE,
        /** Any other SET or RESET; see {@link SetItem}. */
        SET_VARIABLES
    }

    public static SessionCommand read(Tokens tokens) throws SQLException {
        if (tokens.find(tokens.all(), ";") >= 0) {
            throw Errors.refused("Send transaction and session statements one at a time.");
        }
        TokenCursor in = new TokenCursor(tokens, 1);
        SessionVerb verb = switch (tokens.text(0).toUpperCase(Locale.ROOT)) {
            case "BEGIN", "START" -> {
                in.takeAny("WORK", "TRANSACTION");
                yield SessionVerb.BEGIN;
            }
            case "COMMIT", "END" -> ending(in, SessionVerb.COMMIT);
            case "ROLLBACK", "ABORT" -> ending(in, SessionVerb.ROLLBACK);
            case "SAVEPOINT" -> SessionVerb.SAVEPOINT;
            case "RELEASE" -> SessionVerb.RELEASE;
            case "USE" -> SessionVerb.USE;
            case "DISCARD" -> SessionVerb.DISCARD_ALL;
            case "RESET" -> in.take("ALL") ? SessionVerb.RESET_ALL : SessionVerb.SET_VARIABLES;
            case "SET" -> setting(in);
            default -> throw ownTwoPhase();
        };
        return new SessionCommand(verb, in);
    }

    private static SessionVerb ending(TokenCursor in, SessionVerb verb) throws SQLException {
        boolean byName = has(in, Feature.COMMIT_BY_NAME)
                && in.sees("TRANSACTION")
                && in.rest().size() == 2;
        if (byName || in.sees("PREPARED")) {
            throw ownTwoPhase();
        }
        in.takeAny("WORK", "TRANSACTION");
        return verb == SessionVerb.ROLLBACK && in.take("TO") ? SessionVerb.ROLLBACK_TO : verb;
    }

    private static SessionVerb setting(TokenCursor in) {
        if (in.take("CONSTRAINTS")) {
            return SessionVerb.SET_CONSTRAINTS;
        } else if (in.take("GLOBAL", "TRANSACTION")) {
            return SessionVerb.SET_GLOBAL_MODE;
        } else if (in.take("SESSION", "CHARACTERISTICS", "AS", "TRANSACTION")) {
            return SessionVerb.SET_SESSION_MODE;
        }
        boolean scoped = in.takeAny("SESSION", "LOCAL");
        if (!in.take("TRANSACTION")) {
            return SessionVerb.SET_VARIABLES;
        }
        return has(in, Feature.MODE_FOR_SESSION_ONLY) || (scoped && has(in, Feature.MODE_FOR_NEXT_TRANSACTION))
                ? SessionVerb.SET_SESSION_MODE
                : SessionVerb.SET_TRANSACTION_MODE;
    }

    /** Whether a COMMIT or ROLLBACK begins another transaction like the one that it ends. */
    public boolean chains() throws SQLException {
        boolean chains = rest.take("AND", "CHAIN");
        rest.take("AND", "NO", "CHAIN");
        rest.take("NO", "RELEASE");
        if (rest.sees("RELEASE")) {
            throw Errors.refused("RELEASE is not supported. Close the connection instead.");
        }
        requireEnd();
        return chains;
    }

    /** The savepoint, or what USE names. */
    public String name() throws SQLException {
        if ((verb == SessionVerb.RELEASE || verb == SessionVerb.ROLLBACK_TO)
                && rest.rest().size() > 1) {
            rest.take("SAVEPOINT");
        }
        if (!rest.seesName()) {
            throw syntaxError(rest.tokens, rest.at());
        }
        int name = rest.next();
        requireEnd();
        return rest.tokens.name(name);
    }

    /** DEFERRED or IMMEDIATE, as SET CONSTRAINTS spells it. */
    public String constraintTiming() throws SQLException {
        if (!rest.take("ALL")) {
            throw Errors.refused("Constraints have other names on the shards. Use SET CONSTRAINTS ALL.");
        }
        if (rest.rest().size() != 1 || !rest.sees("DEFERRED", "IMMEDIATE") || !has(rest, Feature.SET_CONSTRAINTS)) {
            throw syntaxError(rest.tokens, rest.at());
        }
        return rest.tokens.text(rest.next());
    }

    private void requireEnd() throws SQLException {
        if (!rest.isDone()) {
            throw syntaxError(rest.tokens, rest.at());
        }
    }

    static boolean has(TokenCursor in, Feature feature) {
        return in.tokens.syntax().has(feature);
    }

    static SQLException syntaxError(Tokens tokens, int at) {
        String message = "Syntax error " + (at < tokens.size() ? "near " + tokens.text(at) : "at the end") + " in "
                + tokens.text(0).toUpperCase(Locale.ROOT) + ".";
        return SessionError.SYNTAX.on(tokens.syntax().dialect(), message);
    }

    private static SQLException ownTwoPhase() {
        return Errors.refused("The driver runs two-phase commit itself, so XA and PREPARE statements cannot pass. For a"
                + " transaction manager, use ShardXADataSource.");
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Carries out transaction and session statements that come as SQL text. No node sees BEGIN, COMMIT or SAVEPOINT. */
final class SessionStatements {
    private static final Binding[] NO_PARAMETERS = {};

    private final SessionState session;
    private final TransactionControl control;
    private final SessionVariables variables;
    private final Dialect dialect;

    SessionStatements(SessionState session, TransactionControl control, SessionVariables variables) {
        this.session = session;
        this.control = control;
        this.variables = variables;
        this.dialect = session.cluster.dialect;
    }

    static boolean handles(Tokens tokens) {
        Dialect dialect = tokens.syntax().dialect();
        if (tokens.is(0, "SET")) {
            boolean other = tokens.isAny(1, "STATEMENT", "PASSWORD") || tokens.are(1, "DEFAULT", "ROLE");
            return !(other && dialect.isMySqlFamily());
        }
        if (tokens.is(0, "BEGIN")) {
            // MariaDB also has BEGIN NOT ATOMIC ... END, which is a block of statements.
            return !dialect.isMySqlFamily() || tokens.size() == 1 || tokens.is(1, "WORK");
        }
        return tokens.isAny(0, "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "XA")
                || (tokens.is(0, "USE") && dialect != Dialect.POSTGRESQL)
                || tokens.are(0, "START", "TRANSACTION")
                || (tokens.is(0, "PREPARE") && tokens.isAny(1, "TRANSACTION", "COMMIT"))
                || (dialect == Dialect.POSTGRESQL && tokens.isAny(0, "END", "ABORT", "RESET"))
                || (dialect == Dialect.POSTGRESQL && tokens.are(0, "DISCARD", "ALL"));
    }

    void execute(Tokens tokens, Binding[] parameters) throws SQLException {
        if (tokens.find(tokens.all(), ";") >= 0) {
            throw Errors.refused("Send transaction and session statements one at a time.");
        }
        switch (tokens.text(0).toUpperCase(Locale.ROOT)) {
            case "BEGIN", "START" ->
                control.begin(Characteristics.parse(tokens, afterNoise(tokens)).asChange(session));
            case "COMMIT", "END" -> end(tokens, true);
            case "ROLLBACK", "ABORT" -> end(tokens, false);
            case "SAVEPOINT" -> control.setSavepoint(lastName(tokens, 1));
            case "RELEASE" -> {
                session.requireUsable();
                control.release(control.savepointNamed(savepointName(tokens, 1)));
            }
            case "USE" -> use(lastName(tokens, 1));
            case "DISCARD" -> discardAll();
            case "SET", "RESET" -> new SetStatement(session, control, variables, tokens, parameters).execute();
            default -> throw ownTwoPhase();
        }
    }

    private static int afterNoise(Tokens tokens) {
        return tokens.isAny(1, "WORK", "TRANSACTION") ? 2 : 1;
    }

    private void end(Tokens tokens, boolean commit) throws SQLException {
        int at = afterNoise(tokens);
        if (tokens.is(1, "PREPARED") || (dialect == Dialect.H2 && tokens.is(1, "TRANSACTION") && tokens.size() == 3)) {
            throw ownTwoPhase();
        }
        if (!commit && tokens.is(at, "TO")) {
            control.rollbackTo(control.savepointNamed(savepointName(tokens, at + 1)));
            return;
        }
        boolean chain = tokens.are(at, "AND", "CHAIN");
        at += chain ? 2 : 0;
        at += tokens.are(at, "AND", "NO", "CHAIN") ? 3 : 0;
        at += tokens.are(at, "NO", "RELEASE") ? 2 : 0;
        if (tokens.is(at, "RELEASE")) {
            throw Errors.refused("RELEASE is not supported. Close the connection instead.");
        }
        if (at < tokens.size()) {
            throw syntaxError(tokens, at);
        }
        Mode mode = session.currentMode();
        if (chain) {
            control.requireTransaction("chain a transaction");
        }
        if (commit) {
            control.commit();
        } else {
            control.rollback();
        }
        if (chain) {
            control.begin(ignored -> mode);
        }
    }

    private static SQLException ownTwoPhase() {
        return Errors.refused("The driver runs two-phase commit itself, so XA and PREPARE statements cannot pass. For a"
                + " transaction manager, use ShardXADataSource.");
    }

    private static String savepointName(Tokens tokens, int at) throws SQLException {
        return lastName(tokens, tokens.is(at, "SAVEPOINT") && at + 1 < tokens.size() ? at + 1 : at);
    }

    private static String lastName(Tokens tokens, int at) throws SQLException {
        if (!tokens.isName(at) || tokens.size() != at + 1) {
            throw syntaxError(tokens, tokens.isName(at) ? at + 1 : at);
        }
        return tokens.name(at);
    }

    static SQLException syntaxError(Tokens tokens, int at) {
        String message = "Syntax error " + (at < tokens.size() ? "near " + tokens.text(at) : "at the end") + " in "
                + tokens.text(0).toUpperCase(Locale.ROOT) + ".";
        return switch (tokens.syntax().dialect()) {
            case MYSQL, MARIADB -> Errors.of(message, "42000", 1064);
            case POSTGRESQL -> Errors.of(message, "42601", 0);
            case H2 -> Errors.of(message, "42001", 42001);
        };
    }

    private void use(String name) throws SQLException {
        if (dialect.isMySqlFamily()) {
            setCatalog(name);
        } else {
            setSchema(name);
        }
    }

    /** Only on MySQL can a connection change its catalog; the other drivers ignore the call. */
    void setCatalog(@Nullable String catalog) throws SQLException {
        if (catalog == null || !dialect.isMySqlFamily()) {
            return;
        }
        String own = session.cluster.nodes.defaultNode().database();
        if (!session.environment.syntax().sameTable(catalog, own)
                && !catalog.equalsIgnoreCase(session.cluster.databaseName)) {
            throw Errors.refused("This connection serves the database %s, and cannot switch to %s. Qualify that"
                            .formatted(own, catalog)
                    + " database's tables with its name, or connect to it.");
        }
    }

    void setSchema(@Nullable String schema) throws SQLException {
        if (dialect == Dialect.POSTGRESQL) {
            run("SET search_path TO " + (schema == null ? "DEFAULT" : dialect.quote(schema)));
        } else if (dialect == Dialect.H2 && schema != null) {
            run("SET SCHEMA " + dialect.quote(schema));
        }
    }

    private void run(String sql) throws SQLException {
        execute(Tokens.of(sql, session.environment.syntax()), NO_PARAMETERS);
    }

    private void discardAll() throws SQLException {
        if (session.inTransaction()) {
            throw Errors.of("DISCARD ALL cannot run inside a transaction block", "25001", 0);
        }
        variables.resetAllBut(List.of());
        session.mode = Mode.DEFAULT.withReadOnly(session.mode.readOnly());
        for (ConnectionSlot slot : session.watch.slots()) {
            slot.spill();
        }
        session.slots.unpinAll();
    }
}

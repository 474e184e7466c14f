package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.Characteristics;
import io.shardjdbc.internal.sql.session.SessionCommand;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out transaction and session statements that come as SQL text. No node sees BEGIN, COMMIT or SAVEPOINT. */
record SessionStatements(SessionState session, TransactionControl control, SessionVariables variables) {

    void execute(Tokens tokens, Binding[] parameters) throws SQLException {
        SessionCommand command = SessionCommand.read(tokens);
        switch (command.verb()) {
            case BEGIN -> begin(Characteristics.read(command.rest()));
            case COMMIT -> end(true, command.chains());
            case ROLLBACK -> end(false, command.chains());
            case SAVEPOINT -> control.setSavepoint(command.name());
            case ROLLBACK_TO -> control.rollbackTo(control.savepointNamed(command.name()));
            case RELEASE -> {
                session.requireUsable();
                control.release(control.savepointNamed(command.name()));
            }
            case USE -> use(command.name());
            case DISCARD_ALL -> discardAll();
            default -> new SetRunner(session, control, variables, tokens, parameters).execute(command);
        }
    }

    private void begin(Characteristics wanted) throws SQLException {
        control.begin(session.changeTo(wanted));
        // As on MySQL, the clause does nothing at any other level.
        if (wanted.consistentSnapshot() && session.repeatsReads()) {
            session.open().snapshot = TransactionSnapshot.ofAllNodes(session.open());
        }
    }

    private void end(boolean commit, boolean chain) throws SQLException {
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

    private void use(String name) throws SQLException {
        if (session.has(Feature.CHANGEABLE_CATALOG)) {
            setCatalog(name);
        } else {
            setSchema(name);
        }
    }

    void setCatalog(@Nullable String catalog) throws SQLException {
        if (catalog == null || !session.has(Feature.CHANGEABLE_CATALOG)) {
            return;
        }
        String own = session.transactions.nodes.defaultNode().database();
        if (!session.environment.syntax().sameTable(catalog, own)
                && !catalog.equalsIgnoreCase(
                        session.transactions.config.naming().database())) {
            throw Errors.refused("This connection serves the database %s, and cannot switch to %s. Qualify that"
                            .formatted(own, catalog)
                    + " database's tables with its name, or connect to it.");
        }
    }

    void setSchema(@Nullable String schema) throws SQLException {
        String sql = session.dialect.schemaStatement(schema);
        if (sql != null) {
            execute(Tokens.of(sql, session.environment.syntax()), new Binding[0]);
        }
    }

    private void discardAll() throws SQLException {
        if (session.inTransaction()) {
            throw Errors.of("DISCARD ALL cannot run inside a transaction block", "25001", 0);
        }
        variables.resetAllBut(List.of());

        for (ConnectionSlot slot : session.watchdog.slots()) {
            slot.spill();
        }
        session.slots.unpinAll();
    }
}

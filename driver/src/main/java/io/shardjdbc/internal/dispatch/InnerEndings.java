package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Name;
import io.shardjdbc.internal.sql.TokenCursor;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps code that the default node runs by itself from ending that node's part of a transaction, which would leave rows
 * without their index entries. It goes by keywords, and errs towards finding too many.
 */
final class InnerEndings {
    private static final String[] ENDING = {
        "COMMIT", "ALTER", "RENAME", "GRANT", "REVOKE", "OPTIMIZE", "ANALYZE", "FLUSH", "EXECUTE"
    };

    private final Session session;
    private final Node node;
    private final Set<List<String>> called = new HashSet<>();

    private InnerEndings(Session session, Node node) {
        this.session = session;
        this.node = node;
    }

    /** @param code a call, a block, or the text that an EXECUTE runs */
    static void refuse(Tokens code, Session session, Node node) throws SQLException {
        String cause = session.couldEndApart(node) ? new InnerEndings(session, node).find(code, List.of()) : null;
        if (cause != null) {
            throw Errors.refused(cause + " may end the transaction on node " + node
                    + " alone, and it has written elsewhere too. Commit first.");
        }
    }

    /** @param procedure the name of the one that {@code code} creates; empty for the application's own text */
    private @Nullable String find(Tokens code, List<String> procedure) throws SQLException {
        for (int at = procedure.isEmpty() ? 0 : 1; at < code.size(); at++) {
            if (ends(code, at)) {
                return code.text(at) + (procedure.isEmpty() ? "" : " in the procedure " + String.join(".", procedure));
            }
            // JDBC's {? = call f()} is for a function, which the server lets end nothing.
            Name callee = code.is(at, "CALL") && !code.is(at - 1, "=") ? new TokenCursor(code, at + 1).name() : null;
            String cause = callee == null ? null : follow(callee, procedure);
            if (cause != null) {
                return cause;
            }
        }
        return null;
    }

    private @Nullable String follow(Name callee, List<String> caller) throws SQLException {
        List<String> name = new ArrayList<>(
                callee.qualifier().isEmpty() && caller.size() > 1 ? caller.subList(0, 1) : callee.qualifier());
        name.add(callee.name());
        if (!called.add(name)) {
            return null;
        }
        Dialect dialect = session.syntax().dialect();
        String quoted = Each.join(name, ".", dialect::quote);
        String text = session.on(node, connection -> SessionDialect.of(dialect).procedureText(connection, quoted))
                .orElse(null);
        Tokens code = text == null ? null : Tokens.of(text, session.syntax());
        return code == null || !code.isWellFormed()
                ? "The procedure " + String.join(".", name) + ", whose text this account cannot read,"
                : find(code, name);
    }

    private static boolean ends(Tokens code, int at) {
        if (code.isAny(at, "CREATE", "DROP")) {
            return !code.isAny(at + 1, "TEMPORARY", "PREPARE") && !code.are(at + 1, "OR", "REPLACE", "TEMPORARY");
        }
        return code.isAny(at, ENDING)
                || (code.is(at, "ROLLBACK") && !code.is(code.is(at + 1, "WORK") ? at + 2 : at + 1, "TO"))
                || (code.is(at, "TRUNCATE") && !code.is(at + 1, "("))
                || (code.isAny(at, "CHECK", "REPAIR", "LOCK") && code.isAny(at + 1, "TABLE", "TABLES"))
                || code.are(at, "START", "TRANSACTION")
                || (code.text(at).toLowerCase(Locale.ROOT).endsWith("autocommit") && code.isAny(at + 1, "=", ":="));
    }
}

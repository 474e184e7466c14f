package io.shardjdbc.internal.server.session;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.protocol.Allowance;
import io.shardjdbc.internal.server.protocol.ServerError;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.LeftoverState;
import io.shardjdbc.internal.sql.session.SessionVariable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What one session keeps of the server's memory and of the nodes' connections, out of what all may. One thread at a time.
 *
 * <p>A statement is refused where its text shows that it would take too much. What it has taken is known only afterwards,
 * and a session that then has too much is ended.
 */
final class Holdings {
    private static final int MOST_VARIABLES = 10_000;
    private static final int LONGEST_NAME = 256;
    private static final int VARIABLE_OVERHEAD = 200;

    /** Enough for what connectors set, so that clients can log in when the memory is taken. */
    private static final int UNCOUNTED_BYTES = 1 << 14;

    /** The variables that the client may have set, by the driver's names for them. */
    final Set<String> variables = new HashSet<>(0);

    private final String user;
    private final Allowance.Portion spareConnection;
    private final Allowance.Portion forStatements;
    private final Allowance.Portion forVariables;
    private final Map<ServedSchema, Allowance.Portion> pins = new HashMap<>(0);
    private boolean mayHaveSetVariables;

    Holdings(SharedLimits limits, String user) {
        this.user = user;
        this.forStatements = limits.memory().newPortion(user);
        this.forVariables = limits.memory().newPortion(user);
        this.spareConnection = limits.spareConnections().newPortion(user);
    }

    /** Whether the session may go beyond the nodes' pools until its statement or transaction ends. */
    boolean takeSpareConnection() {
        return spareConnection.resize(1);
    }

    void giveBackSpareConnection() {
        spareConnection.release();
    }

    /** For prepared statements and their parameters. */
    boolean tryTake(long bytes) {
        return forStatements.resize(forStatements.size() + bytes);
    }

    void take(long bytes) throws SQLException {
        if (!tryTake(bytes)) {
            throw ServerError.TOO_MANY_STATEMENTS.of(
                    "The server has no memory left for prepared statements. Close some, or raise its heap.");
        }
    }

    void giveBack(long bytes) {
        tryTake(-bytes);
    }

    void addVariable(String name) throws SQLException {
        if (name.length() > LONGEST_NAME || (variables.size() >= MOST_VARIABLES && !variables.contains(name))) {
            throw Errors.limit("A session may set at most %d variables, with names of up to %d characters."
                    .formatted(MOST_VARIABLES, LONGEST_NAME));
        }
        variables.add(name);
        mayHaveSetVariables = true;
    }

    void before(Tokens statement, ServedSchema schema) throws SQLException {
        LeftoverState left = LeftoverState.of(statement, index -> null);
        for (SessionVariable variable : left.variables()) {
            addVariable(variable.name());
        }
        if (left.pins()) {
            pin(schema, ServerError.LIMIT_REACHED);
        }
    }

    void after(Session session, ServedSchema schema) throws SQLException {
        if (session.isPinned()) {
            pin(schema, ServerError.SESSION_ENDED);
        } else if (pins.containsKey(schema)) {
            pins.remove(schema).release();
        }
        if (mayHaveSetVariables) {
            mayHaveSetVariables = false;
            long bytes = 0;
            for (String name : variables) {
                String value = session.setting(name);
                bytes += VARIABLE_OVERHEAD + (value == null ? 0 : value.length());
            }
            if (!forVariables.resize(Math.max(0, bytes - UNCOUNTED_BYTES))) {
                throw ServerError.SESSION_ENDED.of(
                        "The server has no memory left for this session's variables. Keep large values in a table, or raise its heap.");
            }
        }
    }

    private void pin(ServedSchema schema, ServerError otherwise) throws SQLException {
        if (!pins.computeIfAbsent(schema, each -> each.pins().newPortion(user)).resize(1)) {
            throw otherwise.of(
                    "Too many sessions already keep a connection to the node, for locks, temporary tables or procedures."
                            + " Close or reset some, or raise the node's max_connections and restart the server.");
        }
    }

    void release() {
        spareConnection.release();
        forStatements.release();
        forVariables.release();
        pins.values().forEach(Allowance.Portion::release);
    }
}

package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.node.ConnectionVariables;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Settings;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.sql.session.SessionVariable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the statements that set variables. Such a statement runs once, on one node, and the values that it leaves are
 * read back. Every other connection is given those values, so an expression is never computed twice.
 */
final class SessionVariables {
    private static final Logger LOG = LoggerFactory.getLogger(SessionVariables.class);

    private final SessionState session;

    /** Holds the connection on which the current statement sets variables, until they are read back. */
    private @Nullable Lease expectedOn;

    private final Map<SessionVariable, String> expected = new LinkedHashMap<>();

    SessionVariables(SessionState session) {
        this.session = session;
    }

    /**
     * Runs a statement that sets these variables and no others.
     *
     * @param constants whether it reads no table and calls no function. Then it brings no node into the transaction,
     *     or every idle connection of a pool with an initial statement and no autocommit would hold one of ours.
     */
    void set(List<SessionVariable> variables, boolean constants, SqlConsumer<Lease> statement) throws SQLException {
        int branchesBefore = session.transaction == null ? 0 : session.transaction.branches.size();
        try (Lease lease = session.transactions.nodes.onAny(node -> session.lease(node, Access.PRIMARY))) {
            Map<SessionVariable, String> originals = originals(lease, variables);
            try {
                statement.accept(lease);
            } finally {
                touch(lease.link(), originals);
            }
            capture(lease, originals);
        }
        Transaction transaction = session.transaction;
        if (constants && transaction != null && transaction.branches.size() > branchesBefore) {
            transaction.withdraw(transaction.branches.get(branchesBefore));
        }
    }

    /** Announces that the current statement may set these variables on the default node. */
    void expect(List<SessionVariable> variables) throws SQLException {
        if (variables.isEmpty()) {
            return;
        }
        captureExpected();
        Lease lease = session.lease(session.transactions.nodes.defaultNode(), Access.PRIMARY);
        expectedOn = lease;
        expected.putAll(originals(lease, variables));
    }

    void captureExpected() {
        Lease lease = expectedOn;
        if (lease == null) {
            return;
        }
        expectedOn = null;
        try (lease) {
            touch(lease.link(), expected);
            Transaction transaction = session.transaction;
            if (transaction == null || transaction.failure() == null) {
                capture(lease, expected);
            }
        } catch (SQLException e) {
            LOG.debug("Could not read back the variables that a statement set", e);
        } finally {
            expected.clear();
        }
    }

    private Map<SessionVariable, String> originals(Lease lease, List<SessionVariable> variables) throws SQLException {
        Link link = lease.link();
        return lease.execute(
                null,
                () -> {
                    Branch branch = session.slots.primary(lease.node()).branch;
                    if (branch != null) {
                        branch.beforeSetting();
                    }
                    Map<SessionVariable, String> originals = new LinkedHashMap<>();
                    for (SessionVariable variable : variables) {
                        originals.put(variable, link.variables().original(variable.name()));
                    }
                    return originals;
                },
                false);
    }

    private static void touch(Link link, Map<SessionVariable, String> originals) {
        originals.forEach((variable, original) -> {
            if (variable.local()) {
                link.variables().overlaid(variable.name(), original);
            } else {
                link.variables().touched(variable.name(), original);
            }
        });
    }

    /** Goes straight to the connection: making it ready would put the old values back. */
    private void capture(Lease lease, Map<SessionVariable, String> originals) throws SQLException {
        ConnectionSlot slot = session.slots.primary(lease.node());
        slot.spill();
        try {
            for (Map.Entry<SessionVariable, String> each : originals.entrySet()) {
                capture(lease, each.getKey(), each.getValue());
            }
        } catch (SQLException e) {
            throw lease.failed(e);
        }
        Branch branch = slot.branch;
        if (branch != null) {
            branch.transaction.changedSettings = true;
            branch.has(session.environment.effective());
        }
    }

    private void capture(Lease lease, SessionVariable variable, String original) throws SQLException {
        ConnectionVariables physical = lease.link().variables();
        String read = physical.read(variable.name());
        String value = read.equals(original) ? null : read;
        String schema = lease.node().schema();
        Environment before = session.environment;
        Syntax syntax =
                session.dialect.affectsSyntax(variable.name()) ? Syntax.read(lease.connection()) : before.syntax();
        Settings effective = before.effective().with(variable.name(), value, schema);
        session.environment = variable.local()
                ? new Environment(before.lasting(), effective, syntax, before.lastingSyntax())
                : new Environment(before.lasting().with(variable.name(), value, schema), effective, syntax, syntax);
    }

    /** Returns every variable but those named to its default, and the mode that SQL has set. */
    void resetAllBut(List<String> kept) {
        session.mode = Mode.DEFAULT.withReadOnly(session.mode.readOnly());
        Environment before = session.environment;
        Syntax syntax = session.transactions.nodes.syntax();
        session.environment =
                new Environment(only(before.lasting(), kept), only(before.effective(), kept), syntax, syntax);
        if (session.transaction != null) {
            session.transaction.changedSettings = true;
        }
    }

    private static Settings only(Settings settings, List<String> kept) {
        Settings rest = Settings.NONE;
        for (String name : kept) {
            rest = rest.with(name, settings.values().get(name), settings.schema());
        }
        return rest;
    }

    @Nullable
    String schema() throws SQLException {
        Node defaultNode = session.transactions.nodes.defaultNode();
        if (session.dialect.schemaVariable() == null) {
            return null;
        }
        Set<String> changed = session.environment.effective().values().keySet();
        List<String> deciding =
                SchemaDialect.of(session.transactions.nodes.dialect()).searchPathVariables();
        if (changed.isEmpty() || (defaultNode.isDown() && Collections.disjoint(changed, deciding))) {
            return defaultNode.schema();
        }
        try (Lease lease = session.lease(defaultNode, Access.PRIMARY)) {
            Connection connection = lease.connection();
            return lease.<@Nullable String>execute(null, connection::getSchema, false);
        }
    }
}

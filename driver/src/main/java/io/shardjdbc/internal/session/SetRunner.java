package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.Characteristics;
import io.shardjdbc.internal.sql.session.SessionCommand;
import io.shardjdbc.internal.sql.session.SessionVariable;
import io.shardjdbc.internal.sql.session.SetItem;
import io.shardjdbc.internal.sql.session.SetItem.SetScope;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Carries out one SET or RESET. Variables that do not concern the transaction go to {@link SessionVariables}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SetRunner(
        SessionState session,
        TransactionControl control,
        SessionVariables variables,
        Tokens tokens,
        Binding[] parameters) {
    private static final Set<String> ISOLATION =
            Set.of("tx_isolation", "transaction_isolation", "default_transaction_isolation");
    private static final Set<String> READ_ONLY =
            Set.of("tx_read_only", "transaction_read_only", "default_transaction_read_only");

    /** Variables that hold for one statement, or that would apply to each shard by itself. */
    private static final Set<String> REFUSED = Set.of(
            "insert_id",
            "last_insert_id",
            "identity",
            "rand_seed1",
            "rand_seed2",
            "seed",
            "gtid_next",
            "completion_type",
            "sql_select_limit");

    void execute(SessionCommand command) throws SQLException {
        session.requireUsable();
        switch (command.verb()) {
            case RESET_ALL -> variables.resetAllBut(List.of("role", "session_authorization"));
            case SET_CONSTRAINTS -> constraints(command.constraintTiming());
            case SET_TRANSACTION_MODE -> forTransaction(session.changeTo(Characteristics.read(command.rest())));
            case SET_SESSION_MODE -> forSession(session.changeTo(Characteristics.read(command.rest())));
            case SET_GLOBAL_MODE -> {
                // Read only for its errors.
                Characteristics.read(command.rest());
                onEveryNode();
            }
            default -> assign(SetItem.read(tokens));
        }
    }

    private void forSession(UnaryOperator<Mode> change) throws SQLException {
        if (session.has(Feature.MODE_FOR_SESSION_ONLY)) {
            control.commit();
        }
        if (session.has(Feature.MODE_PER_TRANSACTION) && session.inTransaction()) {
            // The statement itself has begun the transaction, which keeps its mode.
            session.open();
            session.mode = change.apply(session.mode);
        } else {
            control.changeSession(change);
        }
    }

    private void forTransaction(UnaryOperator<Mode> change) throws SQLException {
        if (!session.inTransaction()) {
            // PostgreSQL ignores this outside a transaction.
            session.nextMode =
                    session.has(Feature.MODE_FOR_NEXT_TRANSACTION) ? change.apply(session.currentMode()) : null;
            return;
        }
        Transaction transaction = session.open();
        Mode wanted = change.apply(transaction.mode);
        if (session.has(Feature.MODE_PER_TRANSACTION)
                && transaction.hasWorked()
                && wanted.equals(transaction.mode.withWritesForbidden(true))) {

            onEveryBranch(transaction, "SET TRANSACTION READ ONLY");
        } else {
            control.changeTransaction(transaction, change);
        }
    }

    private void constraints(String timing) throws SQLException {
        if (session.inTransaction()) {
            onEveryBranch(session.open(), "SET CONSTRAINTS ALL " + timing);
        }
    }

    /** On those to come too. */
    private void onEveryBranch(Transaction transaction, String sql) throws SQLException {
        for (Branch branch : List.copyOf(transaction.branches)) {
            try (Lease lease = session.lease(branch.slot, branch.link, Access.PRIMARY)) {
                lease.execute(sql);
            }
        }
        transaction.preamble.add(sql);
    }

    private void assign(List<SetItem> assignments) throws SQLException {
        if (assignments.stream().anyMatch(each -> each.reach() == SetScope.GLOBAL)) {
            if (assignments.stream().anyMatch(each -> each.reach() != SetScope.GLOBAL)) {
                throw Errors.refused("Set global and session variables in separate statements.");
            }
            onEveryNode();
            return;
        }
        List<SetItem> ours = new ArrayList<>();
        List<Span> items = new ArrayList<>();
        List<SessionVariable> changed = new ArrayList<>();
        for (SetItem each : assignments) {
            String name = each.variable();
            if (REFUSED.contains(name) && !each.isDefault(tokens)) {
                throw Errors.refused("The variable " + name + " would not mean the same on several nodes as on one"
                        + " database, so it cannot be set.");
            } else if (ISOLATION.contains(name) || READ_ONLY.contains(name) || isAutoCommit(name)) {
                ours.add(each);
            } else if (!REFUSED.contains(name)) {
                items.add(each.whole());
                each.variables()
                        .forEach(v -> changed.add(new SessionVariable(v, each.reach() == SetScope.TRANSACTION)));
            }
        }
        List<String> values = Each.map(ours, this::valueOf);
        if (!items.isEmpty()) {
            boolean constants = IntStream.range(0, tokens.size()).noneMatch(at -> tokens.is(at, "("));
            variables.set(changed, constants, lease -> run(lease, tokens.text(0), items));
        }
        for (int i = 0; i < ours.size(); i++) {
            assignOurs(ours.get(i).variable(), values.get(i));
        }
    }

    private boolean isAutoCommit(String name) {
        return name.equals("autocommit") && session.has(Feature.AUTOCOMMIT_VARIABLE);
    }

    private void assignOurs(String name, String value) throws SQLException {
        boolean isDefault = value.equalsIgnoreCase("DEFAULT");
        if (isAutoCommit(name)) {
            control.setAutoCommit(isDefault || truth(name, value));
            return;
        }
        UnaryOperator<Mode> change;
        if (READ_ONLY.contains(name)) {
            change = session.changeTo(new Characteristics(null, !isDefault && truth(name, value)));
        } else {
            change = isDefault
                    ? mode -> mode.withIsolation(Link.DEFAULT_ISOLATION)
                    : session.isolatedAt(Characteristics.level(value));
        }
        if (session.has(Feature.MODE_PER_TRANSACTION) && !name.startsWith("default_")) {
            forTransaction(change);
        } else {
            forSession(change);
        }
    }

    private static boolean truth(String name, String value) throws SQLException {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "on", "true", "yes", "t" -> true;
            case "0", "off", "false", "no", "f" -> false;
            default -> throw Errors.of("The variable " + name + " cannot be set to " + value + ".", "42000", 0);
        };
    }

    private String valueOf(SetItem assignment) throws SQLException {
        String constant = assignment.constant(tokens);
        if (constant != null) {
            return constant;
        }
        try (Lease lease = session.lease(session.transactions.nodes.defaultNode(), Access.PRIMARY);
                PreparedStatement query = prepare(lease, "SELECT", List.of(assignment.value()));
                ResultSet row = lease.execute(query, query::executeQuery, false)) {
            row.next();
            return Objects.requireNonNullElse(row.getString(1), "NULL");
        }
    }

    private void onEveryNode() throws SQLException {
        for (Node node : session.transactions.nodes.all()) {
            ConnectionSlot slot = session.slots.helper(node);
            try (Lease lease = session.lease(slot, Objects.requireNonNull(slot.link()), Access.PRIMARY)) {
                run(lease, "SET", List.of(new Span(1, tokens.size())));
            }
        }
    }

    private void run(Lease lease, String verb, List<Span> items) throws SQLException {
        try (PreparedStatement statement = prepare(lease, verb, items)) {
            lease.execute(statement, statement::execute, false);
        }
    }

    private PreparedStatement prepare(Lease lease, String verb, List<Span> items) throws SQLException {
        String sql = verb + " " + Each.join(items, ", ", tokens::text);
        PreparedStatement statement = lease.connection().prepareStatement(sql);
        try {
            int position = 0;
            for (Span item : items) {
                for (int i = item.from(); i < item.to(); i++) {
                    if (tokens.is(i, TokenKind.PARAMETER) && tokens.parameterIndex(i) < parameters.length) {
                        parameters[tokens.parameterIndex(i)].bind(statement, ++position);
                    }
                }
            }
            return statement;
        } catch (SQLException e) {
            statement.close();
            throw e;
        }
    }
}

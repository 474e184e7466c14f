package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.dispatch.CteChain.CtePart;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.CheckedAttempt;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs the parts of a {@link CteChain} atomically, and has them read one state. Under READ COMMITTED each would have a
 * snapshot of its own. So in autocommit they run under REPEATABLE READ, and in a transaction they count only if nothing
 * was committed on their nodes meanwhile. Either way they are undone and run again until that succeeds.
 */
record CteSnapshot(Dispatcher dispatcher, Tokens tokens, CteChain chain) {
    private static final Duration PATIENCE = Duration.ofSeconds(8);
    private static final Duration PAUSE = Duration.ofMillis(1);
    private static final int LEAST_ATTEMPTS = 5;
    private static final String NOT_SERIALIZABLE = "40001";

    Outcome atomically(SqlSupplier<Outcome> parts) throws SQLException {
        Session session = dispatcher.session();
        int level = session.getTransactionIsolation();
        List<Node> nodes = level > Connection.TRANSACTION_READ_COMMITTED
                        || !dispatcher.cluster().config().atomicSnapshot()
                ? List.of()
                : nodesAtRisk();
        if (nodes.isEmpty()) {
            return session.atomically(parts);
        } else if (session.inTransaction()) {
            return repeating(() -> Optional.ofNullable(ifQuiet(nodes, parts)));
        }
        session.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try {
            return repeating(() -> Optional.ofNullable(ifSerializable(parts)));
        } finally {
            session.setTransactionIsolation(level);
        }
    }

    /**
     * None unless one part reads rows that it does not write, and another looks for rows too. In a transaction the other
     * must also read: a busy server is never quiet, and a write of its own target takes the latest rows in any case.
     */
    private List<Node> nodesAtRisk() throws SQLException {
        Set<Node> nodes = new LinkedHashSet<>();
        int reading = 0;
        int changing = 0;
        for (CtePart part : chain.parts()) {
            boolean reads = false;
            for (int at = part.body().from(); at < part.body().to(); at++) {
                Table table = tableAt(at, part);
                if (table != null) {
                    nodes.addAll(table.nodes());
                    reads |= !tokens.name(at).equals(part.target()) || isJoined(at, part);
                }
            }
            if (reads) {
                reading++;
            } else if (part.target() != null && !tokens.is(part.body().from(), "INSERT")) {
                changing++;
            }
        }
        boolean atRisk = reading > 1
                || (reading == 1 && changing > 0 && !dispatcher.session().inTransaction());
        return atRisk ? List.copyOf(nodes) : List.of();
    }

    private @Nullable Table tableAt(int at, CtePart part) throws SQLException {
        if (!tokens.isName(at)
                || tokens.is(at + 1, ".")
                || !tokens.isAny(at - 1, "FROM", "JOIN", "USING", "TABLE", "ONLY", "UPDATE", "INTO", ",", "(", ".")) {
            return null;
        }
        String name = tokens.name(at);
        return chain.inputsOf(part).stream().anyMatch(input -> input.name().equals(name))
                ? null
                : dispatcher.cluster().catalog().table(name, dispatcher.session());
    }

    /** Whether the part's target is named here as a source of rows. */
    private boolean isJoined(int at, CtePart part) {
        return at > part.body().from() + 2 && tokens.isAny(at - 1, "FROM", "JOIN", "USING");
    }

    private Outcome repeating(SqlSupplier<Optional<Outcome>> attempt) throws SQLException {
        Deadline deadline = dispatcher.cluster().nodes().ticker().after(PATIENCE);
        for (int tries = 1; ; tries++) {
            Optional<Outcome> outcome = attempt.get();
            if (outcome.isPresent()) {
                return outcome.get();
            }
            dispatcher.session().checkCancelled();
            if (!deadline.pause(PAUSE) && tries >= LEAST_ATTEMPTS) {
                throw Errors.deadlock("Could not serialize access: other transactions kept committing between the"
                        + " parts of this WITH clause. Use REPEATABLE READ, or send the parts as separate statements.");
            }
        }
    }

    private @Nullable Outcome ifSerializable(SqlSupplier<Outcome> parts) throws SQLException {
        try {
            return dispatcher.session().atomically(parts);
        } catch (SQLException e) {
            if (!NOT_SERIALIZABLE.equals(e.getSQLState())) {
                throw e;
            }
            return null;
        }
    }

    private @Nullable Outcome ifQuiet(List<Node> nodes, SqlSupplier<Outcome> parts) throws SQLException {
        List<String> before = endedTransactions(nodes);
        // A commit that is on only some of them by now lands meanwhile, and so is noticed.
        dispatcher.session().awaitPrepared(nodes);
        return CheckedAttempt.run(
                dispatcher.session(),
                true,
                parts,
                () -> endedTransactions(nodes).equals(before));
    }

    private List<String> endedTransactions(List<Node> nodes) throws SQLException {
        List<String> states = new ArrayList<>();
        for (Node node : nodes) {
            states.add(dispatcher
                    .session()
                    .on(node, link -> String.valueOf(Queries.value(link, SnapshotDialect.ENDED_TRANSACTIONS))));
        }
        return states;
    }
}

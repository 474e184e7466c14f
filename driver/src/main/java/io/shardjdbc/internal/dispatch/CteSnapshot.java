package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.dispatch.CteChain.CtePart;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.CheckedAttempt;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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

    /**
     * @param reading how many parts read rows that they do not write
     * @param changing how many others look for rows of their target
     * @param readAndSearched the tables that one part reads, and in which another looks for rows with no part's help
     */
    private record TableUse(List<Node> nodes, int reading, int changing, Set<String> readAndSearched) {}

    Outcome atomically(SqlSupplier<Outcome> parts) throws SQLException {
        Session session = dispatcher.session();
        int level = session.getTransactionIsolation();
        if (level > Connection.TRANSACTION_READ_COMMITTED
                || !dispatcher.cluster().config().atomicSnapshot()) {
            return session.atomically(parts);
        }
        TableUse use = tableUse();
        if (use.reading == 0 || use.reading + use.changing == 1) {
            return session.atomically(parts);
        } else if (session.inTransaction()) {
            // A busy server is never quiet, and a write of its own target takes the latest rows in any case.
            return use.reading > 1
                    ? repeating(() -> Optional.ofNullable(ifQuiet(use.nodes, parts)))
                    : session.atomically(() -> withoutWriters(use.readAndSearched, parts));
        }
        session.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try {
            return repeating(() -> Optional.ofNullable(ifSerializable(parts)));
        } finally {
            session.setTransactionIsolation(level);
        }
    }

    private TableUse tableUse() throws SQLException {
        Set<String> read = new TreeSet<>();
        Set<String> searched = new HashSet<>();
        Set<Node> nodes = new LinkedHashSet<>();
        int reading = 0;
        int changing = 0;
        for (CtePart part : chain.parts()) {
            boolean reads = false;
            for (int at = part.body().from(); at < part.body().to(); at++) {
                Table table = tableAt(at, part);
                if (table != null) {
                    nodes.addAll(table.nodes());
                    if (!tokens.name(at).equals(part.target()) || isJoined(at, part)) {
                        reads = true;
                        read.add(tokens.name(at));
                    }
                }
            }
            if (reads) {
                reading++;
            } else if (part.target() != null && !tokens.is(part.body().from(), "INSERT")) {
                changing++;
                if (chain.inputsOf(part).isEmpty()) {
                    searched.add(part.target());
                }
            }
        }
        read.retainAll(searched);
        return new TableUse(List.copyOf(nodes), reading, changing, read);
    }

    /** Where rows are copied and then deleted, one that came in between would be lost. */
    private Outcome withoutWriters(Set<String> tables, SqlSupplier<Outcome> parts) throws SQLException {
        for (String table : tables) {
            String lock =
                    SnapshotDialect.EXCLUDE_WRITERS.formatted(tokens.syntax().quote(table));
            PreparedText text = new PreparedText(Tokens.of(lock, tokens.syntax()), false, true);
            dispatcher.dispatch(text, Dispatcher.NO_PARAMETERS, Options.DEFAULT).close();
        }
        return parts.get();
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
            if (!SqlState.DEADLOCK.equals(e.getSQLState())) {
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

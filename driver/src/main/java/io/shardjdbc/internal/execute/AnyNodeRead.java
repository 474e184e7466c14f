package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.UnreadableException;
import java.sql.SQLException;
import java.util.List;

/** Tells the reads that one node answers as well as another, so that none fails because a node is down. */
public final class AnyNodeRead {
    /** Words that ask about the default node's own database, or that make a statement too long to repeat. */
    private static final String[] OF_ONE_NODE = {
        "CURRENT_CATALOG", "CURRENT_SCHEMA", "REGCLASS", "REGTYPE", "REGPROC", "REGNAMESPACE", "SLEEP"
    };

    private AnyNodeRead() {}

    /** A connection for a statement that names no managed table: the default node's, unless that is down and not needed. */
    public static Lease lease(StatementRun run, Access access) throws SQLException {
        Node defaultNode = run.defaultNode();
        if (defaultNode.isDown() && applies(run)) {
            return run.cluster.nodes().onAny(node -> NodeChoice.lease(run, node, access));
        }
        return NodeChoice.lease(run, defaultNode, access);
    }

    /** Runs any statement. One of these fails if its node has gone silent, and {@link #mayRepeat}. */
    public static Outcome unlessSilent(StatementRun run, SqlFunction<StatementRun, Outcome> execution)
            throws SQLException {
        Plan plan = run.compiled.plan;
        List<Source> tables = plan == null ? List.of() : plan.direct().tables();
        // A statement on a shard pays for nothing more than this.
        return (tables.isEmpty() || tables.get(0).table().isBroadcast()) && hasChoice(run)
                ? run.session.unlessSilent(node -> applies(run), () -> execution.apply(run))
                : execution.apply(run);
    }

    /** Whether the statement has just found a node down, and may simply be run again. */
    public static boolean mayRepeat(StatementRun run, SQLException error) throws SQLException {
        return Connecting.isUnreachable(error) && hasChoice(run) && applies(run);
    }

    /** A transaction is lost with any of its connections. */
    private static boolean hasChoice(StatementRun run) {
        return (!run.inTransaction || !run.session.hasWorked())
                && run.cluster.nodes().all().size() > 1;
    }

    private static boolean applies(StatementRun run) throws SQLException {
        if (run.ids != null || run.session.isPinned()) {
            return false;
        } else if (run.compiled.access != Access.READ) {
            return showsSettings(run.tokens);
        }
        Plan plan = run.compiled.plan;
        if (plan != null) {
            return !plan.direct().needsDefaultNode()
                    && plan.direct().tables().stream()
                            .allMatch(source -> source.table().isBroadcast());
        }
        Tokens tokens = run.tokens;
        try {
            if (!tokens.parsed().mayHaveOutline()
                    || tokens.parsed().tables().stream()
                            .anyMatch(table -> !table.name().equalsIgnoreCase("dual"))) {
                return false;
            }
        } catch (UnreadableException e) {
            return false;
        }
        // The other functions of a plain read are pure ones, or the clock.
        return !tokens.all()
                .anyMatch(at -> tokens.isAny(at, OF_ONE_NODE)
                        || (Expressions.isCall(tokens, at)
                                && Functions.onlyLooks(tokens.name(at))
                                && !tokens.is(at, "CURRENT_SETTING")
                                && !Functions.readsClock(tokens.name(at), run.dialect())));
    }

    private static boolean showsSettings(Tokens tokens) {
        return tokens.is(0, "SHOW")
                && (!tokens.has(Feature.SHOW_TABLES)
                        || tokens.is(tokens.isAny(1, "GLOBAL", "SESSION") ? 2 : 1, "VARIABLES")
                        || tokens.is(1, "COLLATION"));
    }
}

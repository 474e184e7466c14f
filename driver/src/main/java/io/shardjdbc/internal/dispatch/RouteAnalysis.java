package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.CompiledPlan;
import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.monitor.NodeTraffic;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** EXPLAIN ROUTE ANALYZE: runs a query as it would run by itself, and gives what was sent in place of its rows. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record RouteAnalysis(StatementDispatcher dispatcher, PreparedText query, Binding[] parameters, Options options) {
    private static final Columns COLUMNS = Columns.of(
            ResultColumn.of("step", Types.VARCHAR),
            ResultColumn.of("node", Types.VARCHAR),
            ResultColumn.of("sql", Types.VARCHAR),
            ResultColumn.of("rows", Types.BIGINT),
            ResultColumn.of("milliseconds", Types.DOUBLE));

    /** Ends the work of a query that may have written, so that it is rolled back. */
    private static final class Undone extends SQLException {
        private static final long serialVersionUID = 1;

        final long rows;

        Undone(long rows) {
            super("The analysis is complete.", "01000");
            this.rows = rows;
        }
    }

    static Outcome run(StatementDispatcher dispatcher, PreparedText explain, Binding[] parameters, Options options)
            throws SQLException {
        PreparedText query = dispatcher
                .cluster()
                .compiler
                .part(explain, explain.sql().substring(explain.tokens.end(2)).strip());
        return new RouteAnalysis(
                        dispatcher, query, parameters, options.forPart().withFetchSize(options.fetchSize()))
                .run();
    }

    private Outcome run() throws SQLException {
        boolean mayWrite = mayWriteUnseen();
        NodeTraffic before = dispatcher.traffic;
        NodeTraffic traffic = NodeTraffic.itemised();
        dispatcher.traffic = traffic;
        long start = System.nanoTime();
        long given;
        try {
            given = mayWrite ? drainAndUndo() : drain();
        } finally {
            dispatcher.traffic = before;
        }
        double took = millis(System.nanoTime() - start);
        List<@Nullable Object[]> steps = new ArrayList<>();
        for (NodeTraffic.Requests tally : traffic.tallies()) {
            if (!tally.step.equals(NodeTraffic.PROBE)) {
                steps.add(
                        new Object[] {tally.step, tally.node, tally.sql.strip(), tally.rows(), millis(tally.nanos())});
            }
        }
        if (steps.isEmpty()) {
            steps.add(new Object[] {"no node", "", query.sql(), given, took});
        }
        return Outcome.of(Cursor.of(COLUMNS, steps))
                .withWarnings(new SQLWarning("Rows of the query: " + given + ". Milliseconds in all: " + took + "."));
    }

    /** Whether it may reach a function that the driver does not know. Fails if it plainly changes anything. */
    private boolean mayWriteUnseen() throws SQLException {
        Tokens tokens = query.tokens;
        Handling handling = dispatcher.handling(query);
        boolean changesState = handling.leavesState()
                || tokens.all()
                        .anyMatch(at -> tokens.isAny(at, "INTO", ":=")
                                || tokens.are(at, "VALUE", "FOR")
                                || tokens.is(at, "NEXTVAL")
                                || (Expressions.isCall(tokens, at) && Functions.needsPrimary(tokens.name(at))));
        boolean planned = handling.kind() == Handling.Handler.PLANNED || handling.kind() == Handling.Handler.DIAGNOSTIC;
        CompiledPlan compiled = planned && !changesState && tokens.parsed().mayBeQuery()
                ? dispatcher.start(query, parameters, options).compiled
                : null;
        if (compiled == null
                || compiled.effects.certain() == Access.WRITE
                || tokens.parsed().kind() != ParsedStatement.StatementKind.QUERY) {
            throw Errors.refused(
                    "EXPLAIN ROUTE ANALYZE runs its statement, so it takes only a query of your tables that changes nothing."
                            + " EXPLAIN ROUTE shows the route of any statement, and runs none.");
        }
        return compiled.effects.callsUnknown()
                || compiled.plan == null
                || compiled.plan.direct().tables().stream()
                        .anyMatch(source -> source.table().isView());
    }

    private long drainAndUndo() throws SQLException {
        try {
            return dispatcher.session().attempt(() -> {
                throw new Undone(drain());
            });
        } catch (Undone undone) {
            return undone.rows;
        }
    }

    private long drain() throws SQLException {
        try (Outcome outcome = dispatcher.dispatch(query, parameters, options)) {
            Cursor rows = outcome.rows();
            long count = 0;
            while (rows != null && rows.next()) {
                count++;
            }
            return count;
        }
    }

    private static double millis(long nanos) {
        return Math.round(nanos / 1e3) / 1e3;
    }
}

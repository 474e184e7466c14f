package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.access.PrivilegeCheck;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.compile.Expansion;
import io.shardjdbc.internal.compile.Handling;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.write.DeferredKeys;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.route.BatchRunner;
import io.shardjdbc.internal.route.RouteExplain;
import io.shardjdbc.internal.route.RouteRunner;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.SchemaChanges;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import io.shardjdbc.internal.sql.session.LeftoverState;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One logical connection's entrance to the driver: it hands each text to whatever runs it. One thread at a time. */
public final class StatementDispatcher extends Dispatcher implements AutoCloseable {
    public final Diagnostics diagnostics = new Diagnostics(this);

    private final BareNames bareNames;
    private final ViewDispatch views = new ViewDispatch(this, this::checkExpansion);
    private final DynamicSql dynamicSql = new DynamicSql(this, this::check);
    private @Nullable PrivilegeCheck guard;

    public StatementDispatcher(Cluster cluster) {
        super(cluster, new Session(cluster.transactions()));
        this.bareNames = new BareNames(cluster, session);
    }

    /** Holds the connection to what one of the configuration's users may do. */
    public void restrictTo(Privileges privileges) {
        guard = PrivilegeCheck.of(
                cluster.config(), privileges, cluster.catalog()::isManaged, cluster.catalog()::logicalName);
    }

    public PreparedText prepare(String sql) throws SQLException {
        return cluster.compiler.prepare(sql, session.syntax(), false);
    }

    /** Runs a plain Statement's text. */
    public Outcome execute(String sql, Options options) throws SQLException {
        Tokens tokens = Tokens.of(sql, session.syntax());
        if (tokens.parameterCount() > 0 && tokens.has(Feature.USER_OPERATORS)) {
            // Here a question mark is an operator. Doubled, it stays one even if the text is prepared with staged rows.
            Edits edits = new Edits(tokens);
            for (int at = 0; at < tokens.size(); at++) {
                if (tokens.is(at, TokenKind.PARAMETER) && !tokens.parsed().onlyShowsRoute()) {
                    edits.insertAfter(at, "?");
                }
            }
            tokens = Tokens.of(edits.apply(), tokens.syntax());
        }
        return execute(cluster.compiler.once(tokens), NO_PARAMETERS, options);
    }

    public Outcome execute(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        check(prepared);
        if (options.expect() == ExpectedResult.ROWS
                && prepared.givesNoRows
                && !prepared.tokens.has(Feature.EXECUTE_QUERY_RUNS_WRITES)) {
            throw cluster.dialect.unexpectedResult(false);
        }
        session.begin(options.timeoutSeconds());
        diagnostics.begin();
        try {
            String token = prepared.hints.once();
            Outcome outcome =
                    token == null || prepared.tokens.parsed().kind() == ParsedStatement.StatementKind.EXPLAIN_ROUTE
                            ? dispatchOrRetry(prepared, parameters, options)
                            : new OnceOnlyWrite(this, prepared, token, options).statement(parameters);
            Handling handling = prepared.handling;
            if (handling == null || handling.kind() != Handling.Handler.SCRIPT) {
                diagnostics.ended(prepared.tokens, parameters, options, outcome);
            }
            return options.expect().check(outcome, cluster.dialect);
        } catch (SQLException e) {
            throw diagnostics.failed(failed(e));
        } finally {
            session.end();
        }
    }

    private Outcome dispatchOrRetry(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        try {
            return dispatch(prepared, parameters, options);
        } catch (SQLException e) {
            if (!session.mayRetry()) {
                throw e;
            }
            return dispatch(prepared, parameters, options);
        }
    }

    /** The outcome has {@link Outcome#batchCounts}; a failure is a BatchUpdateException. */
    public Outcome executeBatch(PreparedText prepared, List<Binding[]> entries, Options options) throws SQLException {
        String token = prepared.hints.once();
        diagnostics.begin();
        try {
            Outcome outcome = statement(
                    prepared,
                    options.timeoutSeconds(),
                    () -> token == null
                            ? new BatchRunner(this, bareNames.qualified(prepared), entries, options).run()
                            : new OnceOnlyWrite(this, prepared, token, options).batch(entries));
            diagnostics.ended(outcome);
            return outcome;
        } catch (SQLException e) {
            throw diagnostics.failed(e);
        }
    }

    /** Asks a question of the text as one node prepares it. Nothing runs. */
    public <T extends @Nullable Object> T describe(PreparedText prepared, SqlFunction<PreparedStatement, T> question)
            throws SQLException {
        return statement(prepared, 0, () -> {
            StatementRun run = handling(prepared).kind() == Handling.Handler.PLANNED
                    ? start(prepared, NO_PARAMETERS, Options.DEFAULT)
                    : null;
            Node node = run == null ? cluster.nodes().defaultNode() : NodeChoice.describing(run);
            String sql = run == null ? prepared.sql() : run.textOn(node);
            return session.on(node, connection -> {
                try (PreparedStatement statement = connection.prepareStatement(sql)) {
                    return question.apply(statement);
                }
            });
        });
    }

    /** The default node's connection, for a CallableStatement, which can use no managed table. */
    public Lease callable(PreparedText prepared) throws SQLException {
        return statement(prepared, 0, () -> {
            if (PresenceDialect.of(prepared.tokens.syntax().dialect()).releasesSeat(prepared.tokens::hasAnywhere)) {
                throw Errors.refused(
                        "A CallableStatement cannot release all of its connection's locks, since one is the driver's. Use prepareStatement.");
            }
            if (cluster.compiler
                            .plan(views.expanded(bareNames.qualified(prepared)), session)
                            .compiled()
                            .plan
                    != null) {
                throw Errors.refused(
                        "A CallableStatement runs on the default node alone, so it cannot name a table that"
                                + " the driver manages. Use prepareStatement.");
            }
            if (handling(prepared).leavesState()) {
                session.beforeStatement(prepared.tokens, NO_PARAMETERS);
            }
            diagnostics.begin();
            diagnostics.endedUnseen();
            return session.lease(cluster.nodes().defaultNode(), Access.WRITE);
        });
    }

    /** Call it before the default node runs a procedure, a block or a prepared text. */
    public void refuseInnerEndings(Tokens code) throws SQLException {
        InnerEndings.refuse(code, session, cluster.nodes().defaultNode());
    }

    private <T extends @Nullable Object> T statement(PreparedText prepared, int timeoutSeconds, SqlSupplier<T> work)
            throws SQLException {
        check(prepared);
        session.begin(timeoutSeconds);
        try {
            return work.get();
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            session.end();
        }
    }

    private void check(PreparedText prepared) throws SQLException {
        if (guard != null) {
            guard.check(prepared.tokens);
        }
    }

    private void checkExpansion(PreparedText written, Expansion expansion) throws SQLException {
        if (guard != null && (expansion.writesThrough() || !guard.readsOnlyGrantedViews(written.tokens))) {
            guard.check(expansion.text().tokens);
        }
    }

    private SQLException failed(SQLException error) {
        SQLException explained = cluster.compiler.explain(error, session);
        session.failed(error);
        return logical(DateShards.explain(explained, cluster.catalog().layout()));
    }

    @Override
    public boolean isPlain(PreparedText prepared) throws SQLException {
        return handling(prepared).isPlain() && views.isPlain(prepared);
    }

    public Handling handling(PreparedText prepared) throws SQLException {
        Handling handling = prepared.handling;
        if (handling == null) {
            if (!prepared.internal) {
                new HiddenNames(prepared.tokens, cluster.catalog(), session).refuse();
            }
            handling = new HandlerChoice(prepared.tokens, cluster).handling();
            // A name in a catalog query may yet become that of a view, which the default node must not be left to read.
            prepared.handling = handling.kind() == Handling.Handler.CATALOG ? null : handling;
        }
        return handling;
    }

    @Override
    public Outcome dispatch(PreparedText given, Binding[] parameters, Options options) throws SQLException {
        PreparedText prepared = bareNames.qualified(given);
        Outcome throughViews = views.run(prepared, parameters, options);
        if (throughViews != null) {
            return throughViews;
        }
        Handling handling = handling(prepared);
        Outcome fromText =
                handling.kind() == Handling.Handler.DYNAMIC ? dynamicSql.run(prepared, parameters, options) : null;
        if (fromText != null) {
            return fromText;
        }
        IdUse ids = handling.ids();
        if (ids != null && ids.reads()) {
            prepared = prepared.rewritten(lastIds.rewrite(ids));
        }
        if (handling.mentionsCatalog()) {
            prepared = prepared.rewritten(cluster.catalogQueries.rewrite(prepared.tokens, session));
        }
        boolean diagnosable = lastWasSentAlone && (session.isPinned() || session.inTransaction());
        lastWasSentAlone = false;

        if (handling.leavesState()) {
            session.beforeStatement(prepared.tokens, parameters);
        }
        if (handling.kind() != Handling.Handler.DYNAMIC
                && prepared.tokens.parsed().kind() == ParsedStatement.StatementKind.OPAQUE) {
            refuseInnerEndings(prepared.tokens);
        }
        Outcome outcome = switch (handling.kind()) {
            case PLANNED ->
                DatabaseExplain.applies(prepared.tokens)
                        ? DatabaseExplain.run(this, prepared, parameters, options)
                        : run(prepared, parameters, options);
            case DYNAMIC -> run(prepared, parameters, options);
            case DIAGNOSTIC -> diagnostics.answer(prepared, parameters, options, diagnosable);
            case SCRIPT -> Scripts.run(this, prepared, parameters, options);
            case WRITING_CTES -> new WritingCtes(this, prepared, parameters).run(options);
            case FINAL_TABLE -> FinalTable.run(this, prepared, parameters);
            case EXPLAIN_ROUTE ->
                prepared.tokens.parsed().onlyShowsRoute()
                        ? explainRoute(prepared, parameters)
                        : RouteAnalysis.run(this, prepared, parameters, options);
            case SESSION -> Outcome.count(SessionAssignments.run(this, prepared, parameters));
            case CATALOG ->
                Outcome.of(cluster.catalogQueries
                        .execute(prepared.tokens, parameters, session)
                        .cursor());
            case SCHEMA -> {
                TableFromQuery filled = TableFromQuery.of(this, prepared, parameters);
                yield filled != null ? filled.run() : changeSchema(prepared.tokens, parameters);
            }
        };
        if (handling.kind() != Handling.Handler.SCRIPT && discardsIds(prepared.tokens)) {
            lastIds.forget();
        }
        return outcome;
    }

    private static boolean discardsIds(Tokens tokens) {
        return tokens.is(0, "DISCARD") && tokens.isAny(1, "ALL", "SEQUENCES");
    }

    private Outcome explainRoute(PreparedText explain, Binding[] parameters) throws SQLException {
        PreparedText statement = cluster.compiler.part(
                explain, explain.sql().substring(explain.tokens.end(1)).strip());
        return switch (handling(statement).kind()) {
            case PLANNED, DIAGNOSTIC -> RouteExplain.of(start(statement, parameters, Options.DEFAULT));
            case SCHEMA ->
                RouteExplain.rows(cluster.schemaChanges.explain(statement.tokens, session).stream()
                        .map(step -> List.of("schema", step.node().name(), step.sql()))
                        .toList());
            case DYNAMIC -> throw Errors.refused("A prepared statement is routed as its text is. Explain that.");
            case WRITING_CTES, FINAL_TABLE ->
                throw Errors.refused("A statement with a write inside it is routed part by part. Explain each part.");
            default ->
                RouteExplain.rows(List.of(
                        List.of("untouched", cluster.nodes().defaultNode().name(), statement.sql())));
        };
    }

    private Outcome changeSchema(Tokens tokens, Binding[] parameters) throws SQLException {
        if (LeftoverState.isLeftBy(tokens)) {
            session.beforeStatement(tokens, parameters);
        }
        DeferredKeys.requireNonePending(tokens, session);
        boolean changes = tokens.isAny(0, "CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "REPAIR");
        List<String> tables = changes ? cluster.schemaChanges.tables(tokens) : List.of();
        if (tokens.is(0, "REVOKE")) {
            // It need not name the tables that it closes, as when it takes away a role.
            tables = List.copyOf(cluster.config().tables().keySet());
        }
        SchemaChanges.Answer answer =
                cluster.caching().changing(tables, session, () -> cluster.schemaChanges.run(tokens, session));
        if (tokens.is(0, "DROP")) {
            lastIds.forgetDropped();
        }
        StoredRows rows = answer.rows();
        return (rows == null ? Outcome.count(answer.count()) : Outcome.of(rows.cursor()))
                .withWarnings(answer.warnings());
    }

    @Override
    public Outcome run(PreparedText prepared, Binding[] parameters, Options options) throws SQLException {
        return RouteRunner.execute(start(prepared, parameters, options));
    }

    @Override
    public StatementRun start(PreparedText given, Binding[] parameters, Options options) throws SQLException {
        PreparedText prepared = views.expanded(bareNames.qualified(given));
        IdUse ids = handling(prepared).ids();
        PreparedText.Planned planned = cluster.compiler.plan(prepared, session);
        // An updatable result would write to one shard behind the driver's back. JDBC lets a driver downgrade it.
        boolean downgrades = options.concurrency() == ResultSet.CONCUR_UPDATABLE && planned.compiled().plan != null;
        return new StatementRun(
                this,
                prepared,
                planned,
                ids,
                parameters,
                downgrades ? options.withConcurrency(ResultSet.CONCUR_READ_ONLY) : options);
    }

    @Override
    public void close() {
        session.close();
    }
}

package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.access.PrivilegeCheck;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dialect.Grammar;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.HiddenNames;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.PreparedText;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.RedisBackedStatement;
import io.shardjdbc.internal.execute.write.Batch;
import io.shardjdbc.internal.execute.write.DeferredKeys;
import io.shardjdbc.internal.ids.IdUse;
import io.shardjdbc.internal.ids.LastIds;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.SqlFunction;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.route.RouteExplain;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.schema.ReadOnlyViews;
import io.shardjdbc.internal.schema.SchemaChanges;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One logical connection's entrance to the driver: it hands each text to whatever runs it. One thread at a time. */
public final class StatementDispatcher implements AutoCloseable {
    public static final Binding[] NO_PARAMETERS = {};

    private final Cluster cluster;
    private final Session session;
    private final BareNames bareNames;
    private @Nullable PrivilegeCheck guard;
    public final LastIds lastIds;

    /** Where a statement goes that any node could run, so that a transaction stays on as few as it can. */
    public Node lastNode;

    /** Whether the last statement went to the default node as it was, with none of the driver's after it. */
    public boolean lastWasSentAlone;

    /** Whether the transaction has made a table that a helper connection would have to wait for. */
    public boolean mayHoldCatalog;

    /** How many of the driver's own statements are running inside one another. */
    public int depth;

    public StatementDispatcher(Cluster cluster, Session session) {
        this.cluster = cluster;
        this.session = session;
        this.bareNames = new BareNames(cluster, session);
        this.lastIds = new LastIds(cluster.ids(), cluster.catalog(), session);
        this.lastNode = cluster.nodes().defaultNode();
    }

    public Session session() {
        return session;
    }

    public Cluster cluster() {
        return cluster;
    }

    /** Holds the connection to what one of the configuration's users may do. */
    public void restrictTo(Privileges privileges) {
        guard = PrivilegeCheck.of(cluster.config(), privileges);
    }

    public PreparedText prepare(String sql) throws SQLException {
        return cluster.compiler.prepare(sql, session.syntax(), false);
    }

    /** Runs a plain Statement's text. */
    public Outcome execute(String sql, Options options) throws SQLException {
        Tokens tokens = Tokens.of(sql, session.syntax());
        if (tokens.parameterCount() > 0 && tokens.has(Grammar.USER_OPERATORS)) {
            // Here a question mark is an operator. Doubled, it stays one even if the text is prepared with staged rows.
            Edits edits = new Edits(tokens);
            for (int at = 0; at < tokens.size(); at++) {
                if (tokens.is(at, TokenKind.PARAMETER) && !tokens.are(0, "EXPLAIN", "ROUTE")) {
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
                && !prepared.tokens.has(Grammar.EXECUTE_QUERY_RUNS_WRITES)) {
            throw cluster.dialect.unexpectedResult(false);
        }
        session.begin(options.timeoutSeconds());
        try {
            String token = prepared.hints.once();
            Outcome outcome = token == null
                    ? dispatchOrRetry(prepared, parameters, options)
                    : new OnceOnlyWrite(this, prepared, token, options).statement(parameters);
            return options.expect().check(outcome, cluster.dialect);
        } catch (SQLException e) {
            throw failed(e);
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
        return statement(
                prepared,
                options.timeoutSeconds(),
                () -> token == null
                        ? new Batch(this, bareNames.qualified(prepared), entries, options).run()
                        : new OnceOnlyWrite(this, prepared, token, options).batch(entries));
    }

    /** Asks a question of the text as one node prepares it. Nothing runs. */
    public <T extends @Nullable Object> T describe(PreparedText prepared, SqlFunction<PreparedStatement, T> question)
            throws SQLException {
        return statement(prepared, 0, () -> {
            Node defaultNode = cluster.nodes().defaultNode();
            String sql = traits(prepared).kind() == Traits.Kind.PLANNED
                    ? start(prepared, NO_PARAMETERS, Options.DEFAULT).textOn(defaultNode)
                    : prepared.sql();
            return session.on(defaultNode, connection -> {
                try (PreparedStatement statement = connection.prepareStatement(sql)) {
                    return question.apply(statement);
                }
            });
        });
    }

    /** The default node's connection, for a CallableStatement, which can use no managed table. */
    public Lease callable(PreparedText prepared) throws SQLException {
        return statement(prepared, 0, () -> {
            if (cluster.compiler.plan(bareNames.qualified(prepared), session).compiled().plan != null) {
                throw Errors.refused(
                        "A CallableStatement runs on the default node alone, so it cannot name a table that"
                                + " the driver manages. Use prepareStatement.");
            }
            if (traits(prepared).leavesState()) {
                session.beforeStatement(prepared.tokens, NO_PARAMETERS);
            }
            return session.lease(cluster.nodes().defaultNode(), Access.WRITE);
        });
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

    private SQLException failed(SQLException error) {
        SQLException explained = cluster.compiler.explain(error, session);
        session.failed(error);
        return logical(DateShards.explain(
                ReadOnlyViews.explain(explained, cluster.catalog()),
                cluster.catalog().layout()));
    }

    public SQLException logical(SQLException error) {
        return cluster.catalog().logical(cluster.policies.explain(error));
    }

    public Traits traits(PreparedText prepared) throws SQLException {
        Traits traits = prepared.traits;
        if (traits == null) {
            if (!prepared.internal) {
                new HiddenNames(prepared.tokens, cluster.catalog(), session).refuse();
            }
            traits = Traits.of(prepared.tokens, cluster);
            prepared.traits = traits;
        }
        return traits;
    }

    /** Runs a text within the current logical statement. */
    public Outcome dispatch(PreparedText given, Binding[] parameters, Options options) throws SQLException {
        PreparedText prepared = bareNames.qualified(given);
        Traits traits = traits(prepared);
        IdUse ids = traits.ids();
        if (ids != null && ids.reads()) {
            prepared = prepared.rewritten(lastIds.rewrite(ids));
        }
        if (traits.mentionsCatalog()) {
            prepared = prepared.rewritten(cluster.catalogQueries.rewrite(prepared.tokens, session));
        }
        boolean diagnosable = lastWasSentAlone && (session.isPinned() || session.inTransaction());
        lastWasSentAlone = false;
        return switch (traits.kind()) {
            case DYNAMIC -> {
                DynamicSql.refuseIfItNamesTable(this, prepared, parameters);
                session.beforeStatement(prepared.tokens, parameters);
                yield start(prepared, parameters, options).execute();
            }
            case DIAGNOSTIC -> {
                if (!diagnosable || prepared.tokens.parsed().kind() == ParsedStatement.Kind.SESSION) {
                    throw Diagnostics.refusal();
                }
                yield start(prepared, parameters, options).execute();
            }
            case PLANNED -> {
                if (traits.leavesState()) {
                    session.beforeStatement(prepared.tokens, parameters);
                }
                yield DatabaseExplain.applies(prepared.tokens)
                        ? DatabaseExplain.run(this, prepared, parameters, options)
                        : start(prepared, parameters, options).execute();
            }
            case SCRIPT -> Scripts.run(this, prepared, parameters, options);
            case WRITING_CTES -> new WritingCtes(this, prepared, parameters).run(options);
            case FINAL_TABLE -> FinalTable.run(this, prepared, parameters);
            case EXPLAIN_ROUTE ->
                Outcome.of(RouteExplain.of(this, prepared, parameters).cursor());
            case SESSION -> Outcome.count(SessionAssignments.run(this, prepared, parameters));
            case CATALOG ->
                Outcome.of(cluster.catalogQueries
                        .execute(prepared.tokens, parameters, session)
                        .cursor());
            case SCHEMA -> {
                if (Session.leavesState(prepared.tokens)) {
                    session.beforeStatement(prepared.tokens, parameters);
                }
                DeferredKeys.requireNonePending(prepared.tokens, session);
                SchemaChanges.Answer answer = RedisBackedStatement.changeSchema(cluster, prepared.tokens, session);
                StoredRows rows = answer.rows();
                yield (rows == null ? Outcome.count(answer.count()) : Outcome.of(rows.cursor()))
                        .withWarnings(answer.warnings());
            }
        };
    }

    public StatementRun start(PreparedText given, Binding[] parameters, Options options) throws SQLException {
        PreparedText prepared = bareNames.qualified(given);
        IdUse ids = traits(prepared).ids();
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

    /** Runs a logical statement of the driver's own within the current one. */
    public Outcome internal(Sql sql) throws SQLException {
        PreparedText prepared = cluster.compiler.prepare(sql.text(), session.syntax(), true);
        depth++;
        try {
            return start(prepared, sql.bindings(), Options.DEFAULT).execute();
        } finally {
            depth--;
        }
    }

    @Override
    public void close() {
        session.close();
    }
}

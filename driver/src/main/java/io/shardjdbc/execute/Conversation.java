package io.shardjdbc.execute;

import io.shardjdbc.access.Guard;
import io.shardjdbc.catalog.DateShards;
import io.shardjdbc.config.Privileges;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.error.Errors;
import io.shardjdbc.ids.IdUse;
import io.shardjdbc.ids.LastIds;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.SqlFunction;
import io.shardjdbc.node.SqlSupplier;
import io.shardjdbc.rows.Binding;
import io.shardjdbc.rows.StoredRows;
import io.shardjdbc.schema.ReadOnlyViews;
import io.shardjdbc.schema.SchemaChanges;
import io.shardjdbc.sql.Edits;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import io.shardjdbc.transaction.Access;
import io.shardjdbc.transaction.Lease;
import io.shardjdbc.transaction.Session;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One logical connection's way into the driver: it hands each text to whatever runs it. One thread at a time. */
public final class Conversation implements AutoCloseable {
    static final Binding[] NO_PARAMETERS = {};

    private final Cluster cluster;
    private final Session session;
    private final BareNames bareNames;
    private @Nullable Guard guard;
    final LastIds lastIds;

    /** Where a statement goes that any node could run, so that a transaction stays on as few as it can. */
    Node lastNode;

    /** Whether the last statement went to the default node as it was, with none of the driver's after it. */
    boolean lastWasSentAlone;

    /** Whether the transaction has made a table that a helper connection would have to wait for. */
    boolean mayHoldCatalog;

    /** How many of the driver's own statements are running inside one another. */
    int depth;

    Conversation(Cluster cluster, Session session) {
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
        guard = Guard.of(cluster.config(), privileges);
    }

    public Prepared prepare(String sql) throws SQLException {
        return cluster.compiler.prepare(sql, session.syntax(), false);
    }

    /** Runs a plain Statement's text. */
    public Outcome execute(String sql, Options options) throws SQLException {
        Tokens tokens = Tokens.of(sql, session.syntax());
        if (tokens.parameterCount() > 0 && tokens.syntax().dialect() == Dialect.POSTGRESQL) {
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

    public Outcome execute(Prepared prepared, Binding[] parameters, Options options) throws SQLException {
        check(prepared);
        // PostgreSQL's driver finds out only afterwards; the others run nothing.
        if (options.expect() == Expect.ROWS
                && prepared.givesNoRows
                && cluster.nodes().dialect() != Dialect.POSTGRESQL) {
            throw cluster.dialect.unexpectedResult(false);
        }
        session.begin(options.timeoutSeconds());
        try {
            String token = prepared.hints.once();
            Outcome outcome = token == null
                    ? dispatchOrRetry(prepared, parameters, options)
                    : new Once(this, prepared, token, options).statement(parameters);
            return options.expect().check(outcome, cluster.dialect);
        } catch (SQLException e) {
            throw failed(e);
        } finally {
            session.end();
        }
    }

    private Outcome dispatchOrRetry(Prepared prepared, Binding[] parameters, Options options) throws SQLException {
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
    public Outcome executeBatch(Prepared prepared, List<Binding[]> entries, Options options) throws SQLException {
        String token = prepared.hints.once();
        return statement(
                prepared,
                options.timeoutSeconds(),
                () -> token == null
                        ? new Batch(this, bareNames.qualified(prepared), entries, options).run()
                        : new Once(this, prepared, token, options).batch(entries));
    }

    /** Asks a question of the text as one node prepares it. Nothing runs. */
    public <T extends @Nullable Object> T describe(Prepared prepared, SqlFunction<PreparedStatement, T> question)
            throws SQLException {
        return statement(prepared, 0, () -> {
            Node home = cluster.nodes().defaultNode();
            String sql = traits(prepared).kind() == Traits.Kind.PLANNED
                    ? start(prepared, NO_PARAMETERS, Options.DEFAULT).textOn(home)
                    : prepared.sql();
            return session.on(home, connection -> {
                try (PreparedStatement statement = connection.prepareStatement(sql)) {
                    return question.apply(statement);
                }
            });
        });
    }

    /** The default node's connection, for a CallableStatement, which can use no managed table. */
    public Lease callable(Prepared prepared) throws SQLException {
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

    private <T extends @Nullable Object> T statement(Prepared prepared, int timeoutSeconds, SqlSupplier<T> work)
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

    private void check(Prepared prepared) throws SQLException {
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

    SQLException logical(SQLException error) {
        return cluster.catalog().logical(cluster.policies.explain(error));
    }

    Traits traits(Prepared prepared) throws SQLException {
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
    Outcome dispatch(Prepared given, Binding[] parameters, Options options) throws SQLException {
        Prepared prepared = bareNames.qualified(given);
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
                if (!diagnosable || Session.handles(prepared.tokens)) {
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
            case SESSION -> Outcome.count(Assignments.run(this, prepared, parameters));
            case CATALOG ->
                Outcome.of(cluster.catalogQueries
                        .execute(prepared.tokens, parameters, session)
                        .cursor());
            case SCHEMA -> {
                if (Session.leavesState(prepared.tokens)) {
                    session.beforeStatement(prepared.tokens, parameters);
                }
                DeferredKeys.requireNonePending(prepared.tokens, session);
                SchemaChanges.Answer answer = WithRedis.changeSchema(cluster, prepared.tokens, session);
                StoredRows rows = answer.rows();
                yield (rows == null ? Outcome.count(answer.count()) : Outcome.of(rows.cursor()))
                        .withWarnings(answer.warnings());
            }
        };
    }

    Run start(Prepared given, Binding[] parameters, Options options) throws SQLException {
        Prepared prepared = bareNames.qualified(given);
        IdUse ids = traits(prepared).ids();
        Prepared.Planned planned = cluster.compiler.plan(prepared, session);
        // An updatable result would write to one shard behind the driver's back. JDBC lets a driver downgrade it.
        boolean downgrades = options.concurrency() == ResultSet.CONCUR_UPDATABLE && planned.compiled().plan != null;
        return new Run(
                this,
                prepared,
                planned,
                ids,
                parameters,
                downgrades ? options.withConcurrency(ResultSet.CONCUR_READ_ONLY) : options);
    }

    /** Runs a logical statement of the driver's own within the current one. */
    Outcome internal(Sql sql) throws SQLException {
        Prepared prepared = cluster.compiler.prepare(sql.text(), session.syntax(), true);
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

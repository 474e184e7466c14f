package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.monitor.NodeTraffic;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.CountingResultSet;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Lease;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends statements to nodes. */
public final class NodeSender {
    /** How many rows come at a time when the driver streams them for its own use. */
    public static final int FETCH_SIZE = 2000;

    /** As many come first of rows that may be of any size. {@link FetchedRows} then asks for as many as fit. */
    private static final int FIRST_FETCH_SIZE = 2;

    /** An open statement holds its text several times over, so the shards' statements of a longer one are closed. */
    private static final int LONGEST_LEFT_OPEN = 256 * 1024;

    private NodeSender() {}

    /** Runs the user's statement, or a part of it. Takes over the lease: only open rows keep it. */
    public static Outcome send(StatementRun run, Lease lease, String sql, Binding[] bindings, Options options)
            throws SQLException {
        NodeCursor holder = new NodeCursor(lease, true);
        boolean kept = false;
        try {
            Outcome outcome = send(run, holder, sql, bindings, options, false);
            kept = holder.equals(outcome.rows());
            return outcome;
        } finally {
            if (!kept) {
                holder.close();
            }
        }
    }

    /** As {@link #send}, on the session's connection to the node. */
    public static Outcome send(StatementRun run, Node node, Sql sql, Options options) throws SQLException {
        return send(run, NodeChoice.take(run, node), sql.text(), sql.bindings(), options);
    }

    /** As {@link #send}, on a lease that stays the caller's. Any rows are read off the connection at once. */
    public static Outcome sendAndStore(StatementRun run, Lease lease, Sql sql, Options options) throws SQLException {
        try (NodeCursor holder = new NodeCursor(lease, false)) {
            boolean query = run.plan() instanceof Plan.Read && run.ids == null;
            Outcome outcome = send(run, holder, sql.text(), sql.bindings(), options.forPart(), query);
            return outcome.rows() == null
                    ? outcome
                    : outcome.withRows(StoredRows.copyOf(holder).cursor());
        }
    }

    /** Runs a statement whose rows go to {@code holder}, which may be on another thread than the session's. */
    public static Outcome send(
            StatementRun run, NodeCursor holder, String text, Binding[] bindings, Options options, boolean streams)
            throws SQLException {
        Lease lease = holder.lease;
        String sql = TransactionClock.statementOn(lease, run, text);
        // MySQL's reply to an insert has its id, which spares asking for LAST_INSERT_ID().
        boolean forLastId = run.ids != null
                && !options.keys().wanted()
                && run.has(Feature.REPLIES_WITH_ONE_ID)
                && run.tokens.isAny(0, "INSERT", "REPLACE");
        RequestedKeys keys = forLastId ? RequestedKeys.ALL : options.keys();
        boolean prepares = run.prepared.precompiled || bindings.length > 0;
        Statement statement = NodeStatements.open(run, holder, prepares ? sql : null, keys, options);
        if (streams) {
            statement.setFetchSize(QueryDialect.streamingFetchSize(
                    lease.connection(), options.fetchSize() > 0 ? options.fetchSize() : FETCH_SIZE));
            lease.streaming(holder);
        }
        if (prepares) {
            bind((PreparedStatement) statement, bindings);
        }
        if (run.ids == null || streams) {
            Outcome outcome = execute(run, holder, statement, prepares ? null : keys, sql, options, streams);
            if (sql.length() > LONGEST_LEFT_OPEN && run.kind == RouteKind.MERGE) {
                holder.spill();
            }
            return outcome;
        }
        return run.dispatcher.lastIds.watch(
                run.ids,
                run.parameters,
                lease,
                statement,
                () -> execute(run, holder, statement, prepares ? null : keys, sql, options, false));
    }

    /** {@code keys} is null for a prepared statement, which has been told of them. */
    private static Outcome execute(
            StatementRun run,
            NodeCursor holder,
            Statement statement,
            @Nullable RequestedKeys keys,
            String sql,
            Options options,
            boolean streams)
            throws SQLException {
        NodeTraffic.Requests tally = tally(run, holder.lease, run.kind.label, sql);
        // Before execute, but not before executeUpdate, Connector/J asks the server whether the session is read-only.
        if (options.expect() == ExpectedResult.COUNT && run.prepared.givesNoRows) {
            SqlSupplier<Boolean> update = () -> {
                if (keys == null) {
                    ((PreparedStatement) statement).executeUpdate();
                } else {
                    keys.update(statement, sql);
                }
                return false;
            };
            return first(
                    run(run, holder.lease, statement, sql, tally, update),
                    statement,
                    holder,
                    options,
                    false,
                    streams,
                    tally);
        }
        SqlSupplier<Boolean> call =
                keys == null ? ((PreparedStatement) statement)::execute : () -> keys.execute(statement, sql);
        boolean hasRows = run(run, holder.lease, statement, sql, tally, call);
        boolean several =
                run.compiled.plan == null && !run.tokens.isAny(0, "SELECT", "INSERT", "UPDATE", "DELETE", "WITH");
        return first(hasRows, statement, holder, options, several, streams, tally);
    }

    /** {@code several} is for a text, such as a call, that may give more results than one. */
    private static Outcome first(
            boolean hasRows,
            Statement statement,
            NodeCursor holder,
            Options options,
            boolean several,
            boolean streams,
            NodeTraffic.Requests tally)
            throws SQLException {
        if (hasRows && !several) {
            holder.read(statement.getResultSet(), streams, tally);
            return Outcome.of(holder).withWarnings(streams || options.fetchSize() != 0 ? null : holder.warnings());
        }
        Outcome outcome = stored(hasRows, statement);
        tally.wrote(outcome.updateCount());
        if (!hasRows && options.keys().wanted()) {
            outcome.withKeys(keys(statement));
        }
        while (several) {
            Outcome next = stored(statement.getMoreResults(), statement);
            if (next.rows() == null && next.updateCount() < 0) {
                break;
            }
            outcome.append(next);
        }
        return outcome.withWarnings(statement.getWarnings());
    }

    private static Outcome stored(boolean hasRows, Statement statement) throws SQLException {
        return hasRows
                ? Outcome.of(StoredRows.copyOf(statement.getResultSet()).cursor())
                : Outcome.count(statement.getLargeUpdateCount());
    }

    private static @Nullable StoredRows keys(Statement statement) throws SQLException {
        try (ResultSet keys = statement.getGeneratedKeys()) {
            return keys == null ? null : StoredRows.copyOf(keys);
        }
    }

    /** Runs one text with many sets of values. The lease stays the caller's. */
    public static Outcome batch(
            StatementRun run, Lease lease, String text, List<Binding[]> entries, RequestedKeys keys, boolean watchesIds)
            throws SQLException {
        String sql = TransactionClock.statementOn(lease, run, text);
        try (PreparedStatement statement =
                NodeStatements.prepare(run, lease.connection(), sql, keys, Options.DEFAULT)) {
            for (Binding[] entry : entries) {
                bind(statement, entry);
                statement.addBatch();
            }
            NodeTraffic.Requests tally = tally(run, lease, run.kind.label, sql);
            SqlSupplier<long[]> counted = () -> {
                long[] counts = statement.executeLargeBatch();
                // A driver that does not tell has most likely written one row.
                tally.wrote(Arrays.stream(counts)
                        .map(count -> count == Statement.SUCCESS_NO_INFO ? 1 : count)
                        .sum());
                return counts;
            };
            SqlSupplier<Outcome> execution = () -> Outcome.batch(run(run, lease, statement, sql, tally, counted))
                    .withKeys(keys.wanted() ? keys(statement) : null)
                    .withWarnings(statement.getWarnings());
            return run.ids != null && watchesIds
                    ? run.dispatcher.lastIds.watch(run.ids, null, lease, statement, execution)
                    : execution.get();
        }
    }

    /** Runs a query of the driver's own, and reads all of it. The lease stays the caller's. */
    public static <T extends @Nullable Object> T query(
            StatementRun run, Lease lease, Sql sql, boolean streams, SqlFunction<ResultSet, T> reader)
            throws SQLException {
        String text = TransactionClock.statementOn(lease, run, sql.text());
        try (PreparedStatement statement = NodeStatements.prepare(run, lease.connection(), text)) {
            bind(statement, sql.bindings());
            if (streams) {
                statement.setFetchSize(QueryDialect.streamingFetchSize(
                        lease.connection(), copiesWideRows(run) ? FIRST_FETCH_SIZE : FETCH_SIZE));
                lease.streaming(() -> {});
            }
            NodeTraffic.Requests tally = tally(run, lease, "fetch", text);
            return run(run, lease, statement, text, tally, () -> {
                try (CountingResultSet rows = CountingResultSet.of(statement.executeQuery())) {
                    SendFence.answered(lease.link());
                    T result = reader.apply(rows);
                    tally.read(rows.count(), 0);
                    if (ReadWarnings.areKeptFor(run) && (!streams || rows.isClosed() || !rows.next())) {
                        run.dispatcher.readWarnings.addFetched(statement.getWarnings());
                    }
                    return result;
                }
            });
        }
    }

    /** Whether the statement is a write that takes whole rows, of any size, through a scratch table. */
    private static boolean copiesWideRows(StatementRun run) {
        return run.kind == RouteKind.SCRATCH
                && run.plan().direct().tables().stream()
                        .flatMap(source -> source.table().columns().stream())
                        .anyMatch(column -> column.type().isUnbounded());
    }

    /** Whether a query of the driver's own gives a row. The lease stays the caller's. */
    public static boolean finds(StatementRun run, Lease lease, Sql sql) throws SQLException {
        return query(run, lease, sql, false, ResultSet::next);
    }

    /** Runs a query that reads no rows, for what the node says of its columns. */
    public static <T> T probe(StatementRun run, Node node, Sql sql, SqlFunction<ResultSet, T> reader)
            throws SQLException {
        try (Lease lease = run.session.probe(node, NodeChoice.reading(run))) {
            return run.dispatcher.traffic.as(NodeTraffic.PROBE, () -> query(run, lease, sql, false, reader));
        }
    }

    /** Runs a write of the driver's own to a real table, and returns its count. The lease stays the caller's. */
    public static long update(StatementRun run, Lease lease, String sql, Binding[] bindings) throws SQLException {
        try (PreparedStatement statement = lease.connection().prepareStatement(sql)) {
            bind(statement, bindings);
            NodeTraffic.Requests tally = tally(run, lease, "write", sql);
            int count = run(run, lease, statement, sql, tally, statement::executeUpdate);
            tally.wrote(count);
            return count;
        }
    }

    /** Fills a table that lasts for one statement, which no move or new key can concern. */
    public static void stage(StatementRun run, Lease lease, Sql sql) throws SQLException {
        String text = sql.text();
        try (PreparedStatement statement = lease.connection().prepareStatement(text)) {
            bind(statement, sql.bindings());
            // The pages of one table's rows are one step.
            int list = text.indexOf('(');
            NodeTraffic.Requests tally = tally(run, lease, "stage", list < 0 ? text : text.substring(0, list) + "...");
            run(run, lease, statement, text, tally, statement::execute);
            tally.wrote(statement.getUpdateCount());
        }
    }

    private static NodeTraffic.Requests tally(StatementRun run, Lease lease, String step, String sql) {
        return run.dispatcher.traffic.tally(step, lease.node().name(), sql);
    }

    private static void bind(PreparedStatement statement, Binding[] bindings) throws SQLException {
        for (int i = 0; i < bindings.length; i++) {
            bindings[i].bind(statement, i + 1);
        }
    }

    private static <T extends @Nullable Object> T run(
            StatementRun run,
            Lease lease,
            Statement statement,
            String sql,
            NodeTraffic.Requests tally,
            SqlSupplier<T> execution)
            throws SQLException {
        long start = System.nanoTime();
        boolean failed = true;
        try {
            T result = lease.run(statement, SendFence.pass(run, lease.link(), execution));
            failed = false;
            return result;
        } finally {
            SendFence.answered(lease.link());
            long nanos = System.nanoTime() - start;
            tally.answered(nanos);
            run.cluster.meter(lease.node()).record(sql, nanos, failed);
        }
    }
}

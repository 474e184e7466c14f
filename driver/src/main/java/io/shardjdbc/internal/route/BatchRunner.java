package io.shardjdbc.internal.route;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.driver.BatchFailure;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ChangeCollision;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.MissingShards;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TableChanged;
import io.shardjdbc.internal.execute.redis.RedisBackedStatement;
import io.shardjdbc.internal.execute.write.CombinedOutcome;
import io.shardjdbc.internal.execute.write.Inserts;
import io.shardjdbc.internal.execute.write.KeyEnforcer;
import io.shardjdbc.internal.execute.write.KeyedBatch;
import io.shardjdbc.internal.execute.write.SqlBatches;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Runs a prepared statement's batch: as one JDBC batch per shard where each entry's {@link Route} is one physical
 * statement, and otherwise entry by entry. Counts and keys come back in the order of the entries.
 */
public final class BatchRunner {

    /** The most inserts that are routed at once, since that takes more memory than the entries themselves. */
    private static final int SLICE = 32_768;

    private final Dispatcher dispatcher;
    private final PreparedText prepared;
    private final List<Binding[]> entries;
    private final Options options;
    private final NodeDriver driver;
    private final long[] counts;

    public BatchRunner(Dispatcher dispatcher, PreparedText prepared, List<Binding[]> entries, Options options) {
        this.dispatcher = dispatcher;
        this.prepared = prepared;
        this.entries = entries;
        this.options = options;
        Cluster cluster = dispatcher.cluster();
        this.driver = cluster.catalog().layout().driver();
        this.counts = new long[entries.size()];
    }

    public Outcome run() throws SQLException {
        try {
            StatementRun first = dispatcher.isPlain(prepared) && !entries.isEmpty()
                    ? dispatcher.start(prepared, entries.get(0), options)
                    : null;
            Outcome outcome = first == null ? null : isSliced(first.compiled.plan) ? inSlices() : atOnce(first);
            if (outcome != null) {
                return outcome;
            }
        } catch (Partial e) {
            throw e.failure;
        } catch (SQLException e) {
            // Nothing is left of the batch. Where the node's driver would have kept the good entries, find them.
            if (onFailure().keepsNothing() || !isAboutData(e)) {
                Arrays.fill(counts, Statement.EXECUTE_FAILED);
                throw failure(e);
            }
        }
        return onFailure().keepsNothing() ? allOrNothing() : inTurn();
    }

    private boolean isSliced(@Nullable Plan plan) {
        return entries.size() > SLICE && plan instanceof Insertion && Route.mayGroup(plan);
    }

    private Outcome inSlices() throws SQLException {
        return dispatcher.session().atomically(() -> {
            CombinedOutcome collected = new CombinedOutcome();
            for (int from = 0; from < counts.length; from += SLICE) {
                List<Binding[]> slice = entries.subList(from, Math.min(counts.length, from + SLICE));
                try (Outcome outcome = new BatchRunner(dispatcher, prepared, slice, options).run()) {
                    System.arraycopy(outcome.batchCounts(), 0, counts, from, slice.size());
                    collected.addEntry(outcome);
                }
            }
            return collected.batch(counts);
        });
    }

    /** Null, with nothing written, if the entries must run one by one, as they do after meeting a schema change. */
    private @Nullable Outcome atOnce(StatementRun run) throws SQLException {
        try {
            return RedisBackedStatement.batch(run, this::grouped);
        } catch (TableChanged e) {
            return null;
        } catch (Partial e) {
            if (Arrays.stream(e.failure.getLargeUpdateCounts()).anyMatch(count -> count != Statement.EXECUTE_FAILED)
                    || !ChangeCollision.explains(run, e.failure)) {
                throw e;
            }
            return null;
        } catch (SQLException e) {
            if (!ChangeCollision.explains(run, e)) {
                throw e;
            }
            return null;
        }
    }

    /** The failure of a batch that was one node's own, whose counts stand as its driver gave them. */
    private static final class Partial extends SQLException {
        private static final long serialVersionUID = 1;
        private final BatchUpdateException failure;

        Partial(BatchUpdateException failure) {
            this.failure = failure;
        }
    }

    private BatchFailure onFailure() {
        NodeConfig node = dispatcher.cluster().config().nodes().get(0);
        Tokens tokens = prepared.tokens;
        return BatchFailure.of(
                driver,
                node.url() + " " + node.pool(),
                tokens.size() == 0 ? "" : tokens.text(0).toUpperCase(Locale.ROOT),
                tokens.isAny(0, "INSERT", "REPLACE")
                        && tokens.find(tokens.all(), "SELECT") < 0
                        && tokens.find(tokens.all(), "SET") < 0,
                tokens.find(tokens.all(), "ON", "DUPLICATE") >= 0,
                entries.size());
    }

    private static boolean isAboutData(SQLException error) {
        return SqlState.isIn(error, "22", "23");
    }

    private BatchUpdateException failure(SQLException cause) {
        SQLException error = dispatcher.logical(cause);
        BatchUpdateException failure =
                new BatchUpdateException(error.getMessage(), error.getSQLState(), error.getErrorCode(), counts, error);
        failure.setNextException(
                error instanceof BatchUpdateException && error.getNextException() != null
                        ? error.getNextException()
                        : error);
        return failure;
    }

    /** Null, with nothing written, if the entries must run one by one. */
    private @Nullable Outcome grouped(StatementRun run) throws SQLException {
        Plan plan = run.compiled.plan;
        if (plan instanceof Modification) {
            KeyEnforcer.requireWritable(run);
        }
        if (!Route.mayGroup(plan)) {
            return null;
        }
        if (plan instanceof Insertion insertion) {
            return inserts(run, insertion);
        }
        SqlBatches batches = new SqlBatches(run);
        for (int i = 0; i < entries.size(); i++) {
            StatementRun each = RedisBackedStatement.changing(run.with(entries.get(i)));
            Placement place = plan instanceof Modification change
                    ? placeOf(each, change)
                    : Placement.prototypes(run.defaultNode());
            if (place == null) {
                return null;
            }
            batches.add(place.node, plan == null ? run.tokens.sql() : each.directText(place), each.parameters, i);
        }
        // An entry that reads one table may depend on an earlier one that writes it in another group.
        if (batches.groups().size() > 1 && run.plan().direct().tables().size() > 1) {
            return null;
        }
        return send(run, batches, false, () -> batches.sendEntries(null, List.of(), counts));
    }

    private static @Nullable Placement placeOf(StatementRun entry, Modification plan) throws SQLException {
        Placement point = Route.pointOfChange(entry, plan);
        if (point != null) {
            return point;
        }
        if (PruningClock.isRead(entry)) {
            return null;
        }
        return Route.ofChangeAtOnce(entry, new Locator(entry, Lookups.Trust.HINT), plan)
                                instanceof Route.OnOneNode direct
                        && !MissingShards.any(entry)
                ? direct.placement()
                : null;
    }

    private @Nullable Outcome inserts(StatementRun run, Insertion plan) throws SQLException {
        Inserts inserts = new Inserts(run, plan);
        KeyedBatch keyed = KeyedBatch.of(run, plan, entries);
        if (keyed != null) {
            return send(
                    run, keyed.batches(), false, () -> inserts.sendEntries(keyed.batches(), keyed.samples(), counts));
        }
        Route route = Route.ofInsert(
                plan, inserts.prepare(entries.stream().map(run::with).toList()));
        if (!(route instanceof Route.Inserted inserted)) {
            return null;
        }
        List<NewRow> rows = inserted.rows();
        SqlBatches batches = inserts.batches(rows);
        inserts.lockParentsEarly(rows);
        Outcome outcome =
                send(run, batches, inserts.hasWorkForKeys(), () -> inserts.sendEntries(batches, rows, counts));
        inserts.reportLast(rows);
        return outcome;
    }

    private Outcome send(StatementRun run, SqlBatches batches, boolean tracked, SqlSupplier<Outcome> work)
            throws SQLException {
        boolean single = batches.groups().size() == 1 && !tracked && !run.compiled.writesRedis;
        run.kind = run.compiled.plan == null ? RouteKind.UNTOUCHED : single ? RouteKind.DIRECT : RouteKind.SCATTER;
        try {
            Outcome outcome = run.metered(whole -> single ? work.get() : whole.session.atomically(work));
            if (run.compiled.plan instanceof Modification) {
                UnfoundRows.judge(run, Arrays.stream(counts).allMatch(count -> count > 0));
            }
            if (batches.groups().size() > 1
                    && driver == NodeDriver.CONNECTOR_J
                    && onFailure() == BatchFailure.FAILS_AS_ONE
                    && counts.length > 1) {
                // One statement has one count, which says nothing of each entry, even of one that was alone on its
                // shard.
                Arrays.fill(
                        counts, Arrays.stream(counts).allMatch(count -> count == 0) ? 0 : Statement.SUCCESS_NO_INFO);
            }
            return outcome;
        } catch (SQLException e) {
            KeyEnforcer.awaitDuplicate(run, e);
            throw single && e instanceof BatchUpdateException partial ? new Partial(partial) : e;
        }
    }

    private Outcome allOrNothing() throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        SqlSupplier<Outcome> all = () -> {
            for (int i = 0; i < counts.length; i++) {
                one(i, collected);
            }
            return collected.batch(counts);
        };
        try {
            // An error there fails the whole transaction, so a savepoint would save nothing.
            return onFailure() == BatchFailure.UNDOES_ALL
                            && dispatcher.session().inTransaction()
                    ? all.get()
                    : dispatcher.session().atomically(all);
        } catch (SQLException e) {
            Arrays.fill(counts, Statement.EXECUTE_FAILED);
            throw failure(e);
        }
    }

    /** Goes on after a bad entry, as the drivers of MySQL and H2 do, but not after the transaction or time has run out. */
    private Outcome inTurn() throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        Arrays.fill(counts, Statement.EXECUTE_FAILED);
        SQLException first = null;
        for (int i = 0; i < counts.length; i++) {
            try {
                one(i, collected);
            } catch (SQLException e) {
                first = first == null || !isAboutData(e) ? e : first;
                if (!isAboutData(e) || onFailure() == BatchFailure.STOPS) {
                    break;
                }
            }
        }
        if (first != null) {
            throw failure(first);
        }
        return collected.batch(counts);
    }

    private void one(int entry, CombinedOutcome collected) throws SQLException {
        try (Outcome outcome = dispatcher.dispatch(prepared, entries.get(entry), options)) {
            counts[entry] = outcome.updateCount() < 0 ? Statement.SUCCESS_NO_INFO : outcome.updateCount();
            collected.addEntry(outcome);
        }
    }
}

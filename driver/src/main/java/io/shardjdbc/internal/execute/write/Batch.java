package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.dialect.driver.BatchFailure;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.Dispatcher;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TableChanged;
import io.shardjdbc.internal.execute.redis.RedisBackedStatement;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a prepared statement's batch: as one JDBC batch per shard where each entry is one physical statement, and
 * otherwise entry by entry. Counts and keys come back in the order of the entries.
 */
public final class Batch {
    /** The position of a write to a broadcast table's further copies, whose counts and keys nobody sees. */
    private static final int OTHER_COPY = -1;

    private final Dispatcher dispatcher;
    private final PreparedText prepared;
    private final List<Binding[]> entries;
    private final Options options;
    private final NodeDriver driver;
    private final long[] counts;

    public Batch(Dispatcher dispatcher, PreparedText prepared, List<Binding[]> entries, Options options) {
        this.dispatcher = dispatcher;
        this.prepared = prepared;
        this.entries = entries;
        this.options = options;
        Cluster cluster = dispatcher.cluster();
        this.driver = NodeDriver.of(
                cluster.nodes().dialect(), cluster.config().nodes().get(0).url());
        this.counts = new long[entries.size()];
    }

    public Outcome run() throws SQLException {
        boolean plain = dispatcher.isPlain(prepared);
        try {
            Outcome outcome = plain && !entries.isEmpty()
                    ? RedisBackedStatement.batch(dispatcher.start(prepared, entries.get(0), options), this::grouped)
                    : null;
            if (outcome != null) {
                return outcome;
            }
        } catch (Partial e) {
            throw e.failure;
        } catch (SQLException e) {
            // Nothing is left of the batch. Where the node's driver would have kept the good entries, find them.
            if (!(e instanceof TableChanged) && (onFailure().keepsNothing() || !isAboutData(e))) {
                Arrays.fill(counts, Statement.EXECUTE_FAILED);
                throw failure(e);
            }
        }
        return onFailure().keepsNothing() ? allOrNothing() : inTurn();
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
        String state = String.valueOf(error.getSQLState());
        return state.startsWith("22") || state.startsWith("23");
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

    private @Nullable Outcome grouped(StatementRun run) throws SQLException {
        Plan plan = run.compiled.plan;
        SqlBatches batches = new SqlBatches(run);
        if (plan instanceof Insertion insertion) {
            return inserts(run, insertion, batches);
        }
        if (plan != null && !(plan instanceof Modification change && runsAsItIs(run, change))) {
            return null;
        }
        for (int i = 0; i < entries.size(); i++) {
            StatementRun each = RedisBackedStatement.changing(run.with(entries.get(i)));
            Placement place = plan == null ? Placement.prototypes(run.defaultNode()) : Locator.point(each);
            place = place != null ? place : new Locator(each, "").direct();
            if (place == null) {
                return null;
            }
            batches.add(place.node, plan == null ? run.tokens.sql() : each.directText(place), each.parameters, i);
        }
        // An entry that reads one table may depend on an earlier one that writes it in another group.
        if (batches.groups().size() > 1
                && Objects.requireNonNull(plan).direct().tables().size() > 1) {
            return null;
        }
        return send(run, batches, false, () -> write(run, batches, null, List.of()));
    }

    private static boolean runsAsItIs(StatementRun run, Modification plan) throws SQLException {
        KeyEnforcer.requireWritable(run);
        return plan.needsOnlyItsText()
                && !plan.returning()
                && plan.targets().stream().noneMatch(target -> target.table().isBroadcast())
                && plan.direct().filters().stream().noneMatch(Filter::looksUp);
    }

    private @Nullable Outcome inserts(StatementRun run, Insertion plan, SqlBatches batches) throws SQLException {
        if (plan.rows().size() != 1 || plan.returning() || plan.conflicts() == Insertion.Conflicts.STAGED) {
            return null;
        }
        Table table = plan.target().table();

        Inserts inserts = new Inserts(run, plan);
        List<NewRow> rows = inserts.prepare(entries.stream().map(run::with).toList());
        if (rows == null) {
            return null;
        }
        Map<Integer, List<Placement>> placesByShard = new HashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            NewRow row = rows.get(i);
            int position = i;
            for (Placement place : placesByShard.computeIfAbsent(row.shard, first -> inserts.places(row))) {
                NewRow.Statement sql = row.insertAlone(plan, place);
                batches.add(place.node, sql.text(), sql.bindings(), position);
                position = OTHER_COPY;
            }
        }
        Outcome outcome = send(run, batches, plan.tracked(), () -> {
            for (int shard : table.isSharded() ? placesByShard.keySet() : Set.<Integer>of()) {
                run.cluster.catalog().create(table, shard, run.session);
            }
            return inserts.enforcingKeys(rows, () -> write(run, batches, plan, rows));
        });
        new NewRows(run, plan).report(rows.subList(rows.size() - 1, rows.size()));
        return outcome;
    }

    private Outcome send(StatementRun run, SqlBatches batches, boolean tracked, SqlSupplier<Outcome> work)
            throws SQLException {
        boolean single = batches.groups().size() == 1 && !tracked && !run.compiled.writesRedis;
        run.kind = run.compiled.plan == null ? RouteKind.UNTOUCHED : single ? RouteKind.DIRECT : RouteKind.SCATTER;
        try {
            return run.metered(whole -> single ? work.get() : whole.session.atomically(work));
        } catch (BatchUpdateException e) {
            throw single ? new Partial(e) : e;
        }
    }

    private Outcome write(StatementRun run, SqlBatches batches, @Nullable Insertion plan, List<NewRow> rows)
            throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        InRowOrder answers = new InRowOrder(run, plan, rows, collected);
        boolean watchesIds =
                plan == null || Inserts.drawsOnNode(run, plan.target().table());
        for (SqlBatches.Group group : batches.groups()) {
            try (Lease lease = NodeChoice.take(run, group.target().node())) {
                Outcome outcome =
                        NodeSender.batch(run, lease, group.target().sql(), group.entries(), options.keys(), watchesIds);
                if (group.positions().get(0) != OTHER_COPY) {
                    for (int i = 0; i < group.positions().size(); i++) {
                        counts[group.positions().get(i)] = outcome.batchCounts()[i];
                    }
                    collected.addCount(outcome);
                    answers.add(outcome, group.positions());
                }
            }
        }
        answers.finish();
        if (batches.groups().size() > 1
                && driver == NodeDriver.CONNECTOR_J
                && onFailure() == BatchFailure.FAILS_AS_ONE
                && counts.length > 1) {
            // One statement has one count, which says nothing of each entry, even of one that was alone on its shard.
            Arrays.fill(counts, Arrays.stream(counts).allMatch(count -> count == 0) ? 0 : Statement.SUCCESS_NO_INFO);
        }
        return collected.batch(counts);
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
            collected.addCount(outcome);
            collected.keys.add(collected.keys.read(outcome.generatedKeys()));
        }
    }
}

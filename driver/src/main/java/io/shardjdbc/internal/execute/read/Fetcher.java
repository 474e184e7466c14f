package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Gather;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.session.Access;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fetches a statement's stages in the {@link FetchOrder}, so that the join keys of each can filter and route the rest. */
public final class Fetcher implements AutoCloseable {
    /** So many rows of bounded types may be in the heap at once. */
    private static final int BUFFERED_ROWS = 10_000;

    private static final int MODEST_ROWS = 100_000;

    private final StatementRun run;
    private final Locator locator;
    private final Gather gather;
    private final List<Stage> stages;
    private final Map<Stage, FetchedRows> fetched = new HashMap<>();
    final StageRequests requests;
    private FetchOrder order;
    private long budget;

    Fetcher(StatementRun run, Locator locator, Gather gather) throws SQLException {
        this.run = run;
        this.locator = locator;
        this.gather = gather;
        this.stages = gather.stages();
        this.requests = new StageRequests(run, fetched);
        this.order = new FetchOrder(run, locator, stages, fetched, requests);
        this.budget = run.cluster.config().stagedRows();
    }

    /** Null if the stage's rows have not been fetched. */
    @Nullable
    public FetchedRows rowsOf(Stage stage) {
        return fetched.get(stage);
    }

    /** Fetches the stages that must move, and any others that are small enough to narrow them. */
    void fetch(Predicate<Stage> mustMove) throws SQLException {
        List<Stage> waiting = new ArrayList<>(stages);
        waiting.removeIf(fetched::containsKey);
        while (waiting.stream().anyMatch(mustMove)) {
            FetchOrder.Fetch next = order.next(waiting, mustMove);
            Stage stage = next.stage();
            long most = next.trialRows() > 0 ? Math.min(next.trialRows(), allowance(stage)) : allowance(stage);
            if (fetch(stage, next.filters(), most)) {
                waiting.remove(stage);
            } else if (next.trialRows() > 0) {
                order.failed(next, most, mustMove.test(stage));
            } else {
                throw tooMany(stage);
            }
        }
    }

    /** Only a join can move far more rows than the statement is about, so only its copies are limited. */
    private boolean isLimited(Stage stage) {
        return gather.joins() && stage.role() != Stage.StageRole.TARGET;
    }

    private long allowance(Stage stage) {
        return isLimited(stage) ? budget : Long.MAX_VALUE;
    }

    /** Fetches a stage that moves only so as to be of the same state as the others. Returns whether it did. */
    boolean fetchForSnapshot(Stage stage) throws SQLException {
        boolean must = run.cluster.config().atomicSnapshot();
        long most = must ? Math.max(MODEST_ROWS, budget) : Math.min(MODEST_ROWS, budget);
        if (fetched.containsKey(stage) || fetch(stage, order.filters(stage), most)) {
            return true;
        } else if (must) {
            throw Errors.limit(("To read %s in the same state as its other tables, this statement would move more than"
                            + " %d of its rows. Add a condition that leaves fewer, run it in a REPEATABLE READ"
                            + " transaction, or raise limits.staged-rows.")
                    .formatted(stage.tableNames(), most));
        }
        return false;
    }

    /**
     * A branch that holds locks cannot take its snapshot again, so a statement that takes some has one try. All the
     * nodes that it may read are then brought in together.
     */
    private void expectAll() throws SQLException {
        List<Node> nodes = new ArrayList<>();
        for (Stage stage : stages) {
            if (stage.lock().isEmpty()) {
                new StageQuery(run, stage)
                        .placements(locator, List.of())
                        .forEach(placement -> nodes.add(placement.node));
            }
        }
        NodeChoice.expect(run, nodes, NodeChoice.reading(run), false);
    }

    /** Drops all that has been fetched. */
    void reset() throws SQLException {
        close();
        fetched.clear();
        requests.clear();
        order = new FetchOrder(run, locator, stages, fetched, requests);
        budget = run.cluster.config().stagedRows();
    }

    /** The stages that move, in the order that is foreseen before any join keys are known. */
    public List<Stage> foreseenOrder(Predicate<Stage> mustMove) throws SQLException {
        List<Stage> waiting = new ArrayList<>(Each.filter(stages, mustMove::test));
        List<Stage> foreseen = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Stage next = order.next(waiting, mustMove).stage();
            waiting.remove(next);
            foreseen.add(next);
        }
        return foreseen;
    }

    private SQLException tooMany(Stage stage) {
        Table table = stage.slice().table();
        String remedy = table.isSharded()
                ? "Add a condition on its shard key " + table.key().name()
                        + " or another that leaves fewer rows, join it on that key,"
                : "Add a condition that leaves fewer rows, make it a broadcast table,";
        return Errors.limit(
                "This statement would move more than %d rows between nodes, the last from %s. %s or raise limits.staged-rows."
                        .formatted(run.cluster.config().stagedRows(), stage.tableNames(), remedy));
    }

    /** The queries for a stage that no keys narrow. */
    public List<Fanout.PhysicalQuery> queries(Stage stage) throws SQLException {
        return new StageQuery(run, stage).queries(locator, List.of(), allowance(stage));
    }

    /** False, and nothing is kept, if the stage has more than {@code most} rows. */
    private boolean fetch(Stage stage, List<KeyFilter> filters, long most) throws SQLException {
        List<Fanout.PhysicalQuery> queries = new StageQuery(run, stage).queries(locator, filters, most);
        FetchedRows rows = new FetchedRows(new StageQuery(run, stage).types(locator));
        fetched.put(stage, rows);
        boolean locks = !stage.lock().isEmpty();
        if (!locks
                && run.session.repeatsReads()
                && fetched.keySet().stream().anyMatch(each -> !each.lock().isEmpty())) {
            expectAll();
        }
        // Outside a transaction, a stream costs PostgreSQL a round trip more.
        RowLimit limit = stage.limit() == null ? null : RowLimit.of(stage.limit(), run);
        boolean bounded = rows.types.stream().noneMatch(ColumnType::isUnbounded);
        boolean few =
                (limit != null && limit.reach() <= NodeSender.FETCH_SIZE && (bounded || run.access() != Access.WRITE))
                        || stage.givesOneRow()
                        || (most <= BUFFERED_ROWS && bounded);
        Fanout.read(
                run,
                queries,
                locks,
                !few,
                stages.size() == 1,
                () -> rows.rows.size() <= most,
                (query, result) -> rows.read(run, result, query.first().shard, most));
        if (rows.rows.size() > most) {
            fetched.remove(stage);
            rows.close();
            return false;
        }
        budget = isLimited(stage) ? Math.max(0, budget - rows.rows.size()) : budget;
        order.done(stage, filters, rows.rows.size());
        requests.note(stage, queries, Each.map(filters, filter -> filter.feed), most);
        fetched.put(stage, OffloadedRows.loaded(run, stage, rows));
        return true;
    }

    @Override
    public void close() throws SQLException {
        for (FetchedRows rows : fetched.values()) {
            rows.close();
        }
    }
}

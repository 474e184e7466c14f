package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Pruner;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.rules.ShardSet;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a statement's stages, the likely smallest first, so that its join keys can filter and route the others.
 * There are no statistics to go by: a stage that could narrow another is tried with a low limit, and left for later if
 * it turns out large.
 */
public final class Fetcher implements AutoCloseable {
    /** The most join keys that are sent as a filter, and the most rows fetched on trial. */
    private static final int MOST_KEYS = 10_000;

    /** What it adds to a stage's promise that few keys narrow it. */
    private static final int FED = 100;

    private static final int MODEST_ROWS = 100_000;

    private final StatementRun run;
    private final Locator locator;
    private final List<Stage> stages;
    private final Map<Stage, FetchedRows> fetched = new HashMap<>();
    private final Set<Stage> large = new HashSet<>();
    final StageRequests requests;
    private long budget;

    /** A filter by another stage's keys. For a shard key, each shard gets only its own. */
    private record Narrowing(Stage.Feed feed, ColumnType type, List<Object> keys, List<ShardSet> shards) {}

    Fetcher(StatementRun run, Locator locator, List<Stage> stages) {
        this.run = run;
        this.locator = locator;
        this.stages = stages;
        this.requests = new StageRequests(run, fetched);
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
            Stage next = null;
            int best = Integer.MIN_VALUE;
            for (Stage stage : waiting) {
                boolean useful = mustMove.test(stage) || (!large.contains(stage) && narrows(stage, waiting, mustMove));
                int promise = useful ? promise(stage) : Integer.MIN_VALUE;
                next = promise > best ? stage : next;
                best = Math.max(best, promise);
            }
            Stage stage = Objects.requireNonNull(next);
            // Locks cannot be taken on trial.
            boolean trial = !large.contains(stage)
                    && stage.lock().isEmpty()
                    && (!mustMove.test(stage)
                            || (narrows(stage, waiting, mustMove) && couldBeNarrowed(stage, waiting))
                            || (best >= FED && stage.rest().isEmpty()));
            if (fetch(stage, trial ? Math.min(MOST_KEYS, budget) : budget)) {
                waiting.remove(stage);
            } else if (trial) {
                large.add(stage);
            } else {
                throw tooMany(run, stage.tableNames(), stage.slice().table());
            }
        }
    }

    /** Fetches a stage that moves only so as to be of the same state as the others. Returns whether it did. */
    boolean fetchForSnapshot(Stage stage) throws SQLException {
        boolean must = run.cluster.config().atomicSnapshot();
        long most = must ? Math.max(MODEST_ROWS, budget) : Math.min(MODEST_ROWS, budget);
        if (fetched.containsKey(stage) || fetch(stage, most)) {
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
                placements(stage, List.of()).forEach(placement -> nodes.add(placement.node));
            }
        }
        NodeChoice.expect(run, nodes, NodeChoice.reading(run), false);
    }

    /** Drops all that has been fetched. */
    void reset() throws SQLException {
        close();
        fetched.clear();
        large.clear();
        requests.clear();
        budget = run.cluster.config().stagedRows();
    }

    private static boolean narrows(Stage stage, List<Stage> waiting, Predicate<Stage> mustMove) {
        return waiting.stream()
                .filter(mustMove)
                .flatMap(other -> other.feeds().stream())
                .anyMatch(feed -> feed.from().equals(stage));
    }

    private boolean couldBeNarrowed(Stage stage, List<Stage> waiting) {
        return stage.feeds().stream().anyMatch(feed -> waiting.contains(feed.from()) && !large.contains(feed.from()));
    }

    /** Higher for a stage that is likely to have few rows. */
    public int promise(Stage stage) throws SQLException {
        boolean fed = stage.feeds().stream()
                .map(feed -> fetched.get(feed.from()))
                .anyMatch(rows -> rows != null && rows.rows.size() <= MOST_KEYS);
        boolean routed = !stage.slice().drivers().isEmpty()
                && locator.shards(stage.slice()).only() >= 0;
        return (routed || stage.limit() != null ? 2 * FED : 0)
                + (fed ? FED : large.contains(stage) ? -1000 : 0)
                + 4 * Math.min(stage.selectivity(), 10)
                + (stage.role() == Stage.StageRole.WHOLE ? 2 : stage.role() == Stage.StageRole.STAGED ? 1 : 0);
    }

    public static SQLException tooMany(StatementRun run, String names, Table table) {
        String remedy = table.isSharded()
                ? "Add a condition on its shard key " + table.key().name()
                        + " or another that leaves fewer rows, join it on that key,"
                : "Add a condition that leaves fewer rows, make it a broadcast table,";
        return Errors.limit(
                "This statement would move more than %d rows between nodes, the last from %s. %s or raise limits.staged-rows."
                        .formatted(run.cluster.config().stagedRows(), names, remedy));
    }

    /** The queries for a stage, narrowed by what has been fetched so far. Each gives at most {@code most} + 1 rows. */
    public List<Fanout.PhysicalQuery> queries(Stage stage, long most) throws SQLException {
        return queries(stage, narrowings(stage), most);
    }

    private List<Fanout.PhysicalQuery> queries(Stage stage, List<Narrowing> narrowings, long most) throws SQLException {
        StageQuery query = new StageQuery(run, stage);
        List<ColumnType> types = query.types(locator);
        long stop = most == Long.MAX_VALUE ? most : most + 1;
        return Fanout.queries(
                placements(stage, narrowings),
                placement -> query.on(placement, types, conditions(narrowings, placement), stop),
                !stage.lock().isEmpty() || !query.unionMayCut(types).isEmpty(),
                new Sql(run.cluster.dialect.limit(stop)));
    }

    private List<Narrowing> narrowings(Stage stage) throws SQLException {
        List<Narrowing> narrowings = new ArrayList<>();
        for (Stage.Feed feed : stage.feeds()) {
            FetchedRows from = fetched.get(feed.from());
            boolean first =
                    narrowings.stream().noneMatch(each -> each.feed().column().equals(feed.column()));
            List<Object> keys =
                    from == null || !first || narrowings.size() == 2 ? null : from.distinct(feed.field(), MOST_KEYS);
            if (from != null && keys != null) {
                Table table = feed.column().source().table();
                ColumnType type = Objects.requireNonNull(
                                table.column(feed.column().column()))
                        .type();
                // A number that the column cannot hold matches nothing, and makes H2's index fail.
                keys.removeIf(key -> type.kind() == ColumnType.Kind.INTEGER
                        && KeyValues.stored(type, new BigDecimal((String) key), run.dialect()) == null);
                boolean routes = feed.column().isShardKey() && table.rule().findsRows();
                List<ShardSet> shards = routes
                        ? keys.stream().map(locator.pruner(table)::equalTo).toList()
                        : List.of();
                narrowings.add(new Narrowing(feed, from.types.get(feed.field()), keys, shards));
            }
        }
        return narrowings;
    }

    private List<Placement> placements(Stage stage, List<Narrowing> narrowings) throws SQLException {
        if (narrowings.stream().anyMatch(narrowing -> narrowing.keys().isEmpty())) {
            return List.of();
        }
        if (stage.slice().drivers().isEmpty()) {
            List<Node> copies = stage.slice().table().nodes();
            return List.of(
                    Placement.prototypes(stage.lock().isEmpty() ? NodeChoice.choose(run, copies) : copies.get(0)));
        }
        ShardSet shards = locator.shards(stage.slice());
        for (Narrowing narrowing : narrowings) {
            shards = narrowing.shards().isEmpty() ? shards : shards.intersect(Pruner.union(narrowing.shards()));
        }
        return locator.spread(stage.slice(), shards);
    }

    private Sql conditions(List<Narrowing> narrowings, Placement placement) throws SQLException {
        Sql sql = new Sql();
        for (Narrowing narrowing : narrowings) {
            sql.add(" AND ").add(narrowing.feed().expression(), run, placement).add(" IN (");
            int listed = 0;
            for (int i = 0; i < narrowing.keys().size(); i++) {
                if (narrowing.shards().isEmpty() || narrowing.shards().get(i).contains(placement.shard)) {
                    sql.separate(listed++, ",")
                            .value(run.inTransit(
                                    narrowing.type(), narrowing.keys().get(i)));
                }
            }
            sql.add(")");
        }
        return sql;
    }

    /** False, and nothing is kept, if the stage has more than {@code most} rows. */
    private boolean fetch(Stage stage, long most) throws SQLException {
        List<Narrowing> narrowings = requests.mayUseKeys() || !stage.lock().isEmpty() ? narrowings(stage) : List.of();
        List<Fanout.PhysicalQuery> queries = queries(stage, narrowings, most);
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
        boolean few = (limit != null && limit.reach() <= NodeSender.FETCH_SIZE)
                || stage.givesOneRow()
                || (most <= MOST_KEYS && rows.types.stream().noneMatch(ColumnType::isUnbounded));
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
        budget = Math.max(0, budget - rows.rows.size());
        requests.note(stage, queries, narrowings.stream().map(Narrowing::feed).toList(), most);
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

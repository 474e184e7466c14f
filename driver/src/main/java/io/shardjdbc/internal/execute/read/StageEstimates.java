package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.query.Estimates;
import io.shardjdbc.internal.dialect.query.Estimates.Estimate;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Unbound;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Stage;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the servers expect of a statement's stages. One shard is asked, and stands for all. The answers stay with the
 * plan until so many rows have moved that asking again costs little beside that, so they follow the data and the values.
 */
final class StageEstimates {
    private static final long ROWS_UNTIL_STALE = 20_000;

    /** What a fetch counts for besides its rows. */
    private static final long ROWS_PER_FETCH = 100;

    private record Question(Stage stage, List<Stage.Feed> feeds) {
        static Question of(Stage stage, List<KeyFilter> filters) {
            return new Question(stage, Each.map(filters, filter -> filter.feed));
        }
    }

    private record Kept(Map<Question, Estimate> answers, AtomicLong moved) {}

    private final StatementRun run;
    private final Locator locator;
    private final Kept kept;

    /** What this execution has been told or has found out, which no other may take from it. */
    private final Map<Question, Estimate> known = new HashMap<>();

    StageEstimates(StatementRun run, Locator locator, List<Stage> stages) throws SQLException {
        this.run = run;
        this.locator = locator;
        this.kept = run.compiled.remember(
                stages, true, Kept.class, () -> new Kept(new ConcurrentHashMap<>(), new AtomicLong()));
    }

    /** Locks are taken in an order that the text alone decides, and to explain a view takes a right on MySQL. */
    static boolean areUsable(StatementRun run, List<Stage> stages) {
        return stages.size() > 1
                && new Estimates(run.dialect()).areOffered()
                && !Unbound.anyIn(run)
                && stages.stream().allMatch(stage -> stage.lock().isEmpty())
                && run.plan().direct().tables().stream()
                        .noneMatch(source -> source.table().isView());
    }

    Estimate of(Stage stage, List<KeyFilter> filters) throws SQLException {
        Question question = Question.of(stage, filters);
        Estimate estimate = known.getOrDefault(question, kept.answers.get(question));
        if (estimate == null) {
            estimate = ask(new StageQuery(run, stage), filters);
            kept.answers.put(question, estimate);
        }
        known.put(question, estimate);
        return estimate;
    }

    /** The rows that are expected, or 0 if there has been no need to ask. */
    double rowsIfKnown(Stage stage, List<KeyFilter> filters) {
        Estimate estimate = known.get(Question.of(stage, filters));
        return estimate == null ? 0 : estimate.rows();
    }

    private Estimate ask(StageQuery query, List<KeyFilter> filters) throws SQLException {
        List<Placement> places = query.placements(locator, filters);
        if (places.isEmpty()) {
            return new Estimate(0, 0);
        }
        Node node = NodeChoice.choose(
                run, places.stream().map(place -> place.node).distinct().toList());
        Placement sample = Objects.requireNonNull(Each.find(places, place -> place.node.equals(node)));
        Estimates estimates = new Estimates(run.dialect());
        Sql sql = new Sql(estimates.explain())
                .add(query.on(sample, query.types(locator), KeyFilter.conditions(filters, sample), Long.MAX_VALUE));
        return NodeSender.probe(run, node, sql, estimates::read).times(places.size());
    }

    /** Notes that a stage has proved to have more rows than these. */
    void exceeded(Stage stage, List<KeyFilter> filters, long rows) throws SQLException {
        known.put(
                Question.of(stage, filters),
                new Estimate(4.0 * rows, of(stage, filters).effort()));
    }

    void moved(long rows) {
        if (kept.moved.addAndGet(ROWS_PER_FETCH + rows) > ROWS_UNTIL_STALE) {
            kept.moved.set(0);
            kept.answers.clear();
        }
    }
}

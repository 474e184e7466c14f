package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.plan.bind.Ref;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the stage to fetch next, and the join keys that filter it. Any choice gives the same answer.
 *
 * <p>A stage that is on one shard or has a limit goes first. After that it is the one which the servers expect to cost
 * least, or where they cannot be asked, the one whose conditions promise most. Either may be wrong, so a stage that
 * could have waited for keys is fetched on trial, and weighed again if it turns out large.
 */
final class FetchOrder {
    private static final int LEAST_TRIAL = 10_000;

    /** How far a trial may exceed what was expected. */
    private static final int TOLERANCE = 4;

    /** So few keys are always worth sending. */
    private static final int FEW_KEYS = 500;

    private static final int MOST_FILTERS = 2;

    /** A table that nothing has filtered is likely to have every key that another refers to, and so to filter nothing. */
    private static final int UNFILTERED_HANDICAP = 5;

    /** What it adds to a stage's promise that few keys narrow it. */
    private static final int FED = 100;

    /** {@code trialRows} is how many rows the stage may have before it is left for later; 0 if it is not on trial. */
    record Fetch(Stage stage, List<KeyFilter> filters, long trialRows) {}

    private final StatementRun run;
    private final Locator locator;
    private final Map<Stage, FetchedRows> fetched;
    private final StageRequests requests;
    private final @Nullable StageEstimates estimates;
    private final IdentityHashMap<Stage.Feed, Optional<KeyFilter>> filters = new IdentityHashMap<>();

    /** The stages that get no further trial. */
    private final Set<Stage> large = new HashSet<>();

    /** The fetched stages that a condition has filtered: their own, or that of a stage whose keys they took. */
    private final Set<Stage> filtered = new HashSet<>();

    FetchOrder(
            StatementRun run,
            Locator locator,
            List<Stage> stages,
            Map<Stage, FetchedRows> fetched,
            StageRequests requests)
            throws SQLException {
        this.run = run;
        this.locator = locator;
        this.fetched = fetched;
        this.requests = requests;
        this.estimates = StageEstimates.areUsable(run, stages) ? new StageEstimates(run, locator, stages) : null;
    }

    /** One of the waiting stages must move. Another is chosen only for the sake of its keys. */
    Fetch next(List<Stage> waiting, Predicate<Stage> mustMove) throws SQLException {
        List<Stage> moving = Each.filter(waiting, mustMove::test);
        List<Stage> useful =
                Each.filter(waiting, each -> mustMove.test(each) || (!large.contains(each) && feedsAny(each, moving)));
        Stage stage = choose(useful, moving);
        List<KeyFilter> offered = offered(stage);
        List<KeyFilter> keys = worthSending(stage, offered);
        long expected = estimates == null ? 0 : (long) Math.min(estimates.rowsIfKnown(stage, keys), Integer.MAX_VALUE);
        long rows = Math.max(LEAST_TRIAL, TOLERANCE * expected);
        boolean couldWait = feedsAny(stage, moving) && isFedByAny(stage, useful);
        // A result that is known to be small need not be streamed, which would cost some drivers more round trips.
        boolean likelyFew = rows == LEAST_TRIAL
                && stage.rest().isEmpty()
                && (isSmall(stage) || keys.stream().anyMatch(filter -> filter.size() <= FEW_KEYS));
        boolean trial =
                !mustMove.test(stage) || couldWait || likelyFew || keys.size() < Math.min(offered.size(), MOST_FILTERS);
        // Locks cannot be taken on trial.
        boolean may = !large.contains(stage) && stage.lock().isEmpty();
        return new Fetch(
                stage, keys, !trial || !may ? 0 : mustMove.test(stage) ? rows : Math.min(rows, KeyFilter.MOST_KEYS));
    }

    private Stage choose(List<Stage> useful, List<Stage> moving) throws SQLException {
        Stage promising = least(useful, stage -> -promise(stage));
        if (estimates == null || isSmall(promising)) {
            return promising;
        }
        // A stage loses nothing by going first if no other could narrow it.
        Stage free = Each.find(moving, stage -> !isFedByAny(stage, useful));
        List<Stage> feeding = Each.filter(useful, stage -> feedsAny(stage, moving));
        if (free != null || feeding.size() == 1) {
            return free != null ? free : feeding.get(0);
        }
        StageEstimates asked = estimates;
        return least(feeding, stage -> {
            List<KeyFilter> keys = worthSending(stage, offered(stage));
            return large.contains(stage)
                    ? Double.MAX_VALUE
                    : asked.of(stage, keys).cost() * (isFiltered(stage, keys) ? 1 : UNFILTERED_HANDICAP);
        });
    }

    /** The first of those with the least weight. */
    private static Stage least(List<Stage> stages, SqlFunction<Stage, Number> weight) throws SQLException {
        Stage lightest = stages.get(0);
        double least = Double.POSITIVE_INFINITY;
        for (Stage stage : stages) {
            double own = weight.apply(stage).doubleValue();
            lightest = own < least ? stage : lightest;
            least = Math.min(least, own);
        }
        return lightest;
    }

    private static boolean feedsAny(Stage stage, List<Stage> others) {
        return others.stream()
                .flatMap(other -> other.feeds().stream())
                .anyMatch(feed -> feed.from().equals(stage));
    }

    private static boolean isFedByAny(Stage stage, List<Stage> others) {
        return stage.feeds().stream().anyMatch(feed -> others.contains(feed.from()));
    }

    private boolean isSmall(Stage stage) throws SQLException {
        return stage.limit() != null
                || (!stage.slice().drivers().isEmpty()
                        && locator.shards(stage.slice()).only() >= 0);
    }

    private boolean isFiltered(Stage stage, List<KeyFilter> keys) {
        return stage.isFiltered() || keys.stream().anyMatch(this::isFiltered);
    }

    private boolean isFiltered(KeyFilter keys) {
        return filtered.contains(keys.feed.from());
    }

    /** Higher for a stage that is likely to have few rows. */
    private int promise(Stage stage) throws SQLException {
        boolean fed = stage.feeds().stream()
                .map(feed -> fetched.get(feed.from()))
                .anyMatch(rows -> rows != null && rows.rows.size() <= LEAST_TRIAL);
        return (isSmall(stage) ? 2 * FED : 0)
                + (fed ? FED : large.contains(stage) ? -1000 : 0)
                + 4 * Math.min(stage.selectivity(), 10)
                + (stage.role() == Stage.StageRole.WHOLE ? 2 : stage.role() == Stage.StageRole.STAGED ? 1 : 0);
    }

    /** The filters to fetch a stage with, outside its turn. */
    List<KeyFilter> filters(Stage stage) throws SQLException {
        return worthSending(stage, offered(stage));
    }

    /** For each of the stage's columns that has any, the fewest keys. The most telling come first. */
    private List<KeyFilter> offered(Stage stage) throws SQLException {
        Map<Ref, KeyFilter> fewest = new LinkedHashMap<>();
        for (Stage.Feed feed :
                requests.mayUseKeys() || !stage.lock().isEmpty() ? stage.feeds() : List.<Stage.Feed>of()) {
            FetchedRows from = fetched.get(feed.from());
            if (from != null && !filters.containsKey(feed)) {
                filters.put(feed, Optional.ofNullable(KeyFilter.of(run, locator, feed, from)));
            }
            filters.getOrDefault(feed, Optional.empty())
                    .ifPresent(keys ->
                            fewest.merge(feed.column(), keys, (one, other) -> other.size() < one.size() ? other : one));
        }
        return fewest.values().stream()
                .sorted(Comparator.comparing((KeyFilter keys) -> keys.size() > 0 && !isFiltered(keys))
                        .thenComparingInt(KeyFilter::size))
                .toList();
    }

    /** Sending a key costs about as much as moving a row. */
    private List<KeyFilter> worthSending(Stage stage, List<KeyFilter> offered) throws SQLException {
        List<KeyFilter> chosen = new ArrayList<>();
        for (KeyFilter keys : offered) {
            boolean room = chosen.isEmpty() || (chosen.size() < MOST_FILTERS && keys.size() <= KeyFilter.SHORT_LIST);
            if (room && (keys.size() <= FEW_KEYS || estimates == null || large.contains(stage))) {
                chosen.add(keys);
            } else if (room
                    && estimates != null
                    && (isFiltered(keys) || chosen.isEmpty())
                    && estimates.of(stage, chosen).cost()
                            > keys.size() * (isFiltered(keys) ? 1 : UNFILTERED_HANDICAP)) {
                chosen.add(keys);
            }
        }
        return chosen;
    }

    /** Notes that a trial has found more than {@code rows}, which is less than it asked for if no more may move. */
    void failed(Fetch trial, long rows, boolean mustMove) throws SQLException {
        if (estimates == null || !mustMove || rows < trial.trialRows()) {
            large.add(trial.stage());
        } else {
            estimates.exceeded(trial.stage(), trial.filters(), rows);
        }
    }

    void done(Stage stage, List<KeyFilter> keys, long rows) {
        if (isFiltered(stage, keys)) {
            filtered.add(stage);
        }
        if (estimates != null) {
            estimates.moved(rows);
        }
    }
}

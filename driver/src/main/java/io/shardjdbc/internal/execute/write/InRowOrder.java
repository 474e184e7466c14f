package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Cell;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Puts the returned rows and generated keys of statements on several shards back in the order of the user's rows. */
final class InRowOrder {
    private final StatementRun run;
    private final @Nullable Insertion plan;
    private final List<NewRow> rows;
    private final CombinedOutcome collected;
    private final Map<Integer, List<@Nullable Object[]>> returned = new TreeMap<>();
    private final Map<Integer, List<@Nullable Object[]>> keys = new TreeMap<>();

    /** With no plan, the statements are not inserts whose rows the driver knows. */
    InRowOrder(StatementRun run, @Nullable Insertion plan, List<NewRow> rows, CombinedOutcome collected) {
        this.run = run;
        this.plan = plan;
        this.rows = rows;
        this.collected = collected;
    }

    /** {@code positions} are those of the rows or batch entries that the outcome answers. */
    void add(Outcome outcome, List<Integer> positions) throws SQLException {
        spread(collected.returned.read(outcome.rows()), positions, outcome.batchCounts(), returned);
        List<@Nullable Object[]> generated = collected.keys.read(outcome.generatedKeys());
        spread(generated.isEmpty() ? generated : ownIds(generated, positions), positions, outcome.batchCounts(), keys);
    }

    /** MySQL reports one id for a statement, and its drivers count on from there. */
    private List<@Nullable Object[]> ownIds(List<@Nullable Object[]> reported, List<Integer> positions) {
        Column drawn =
                plan == null ? null : TrackedColumns.drawnId(plan.target().table());
        if (plan == null
                || drawn == null
                || plan.conflicts() != Insertion.OnConflict.FAIL
                || !run.has(Feature.REPLIES_WITH_ONE_ID)) {
            return reported;
        }
        boolean big = Cell.value(reported.get(0)[0]) instanceof BigInteger;
        List<@Nullable Object[]> ids = new ArrayList<>();
        for (int position : positions) {
            Object id = new NewRows(run, plan).idOf(rows.get(position), drawn);
            ids.add(new @Nullable Object[] {big && id instanceof Long small ? BigInteger.valueOf(small) : id});
        }
        return ids;
    }

    private static void spread(
            List<@Nullable Object[]> answers,
            List<Integer> positions,
            long[] counts,
            Map<Integer, List<@Nullable Object[]>> into) {
        int next = 0;
        for (int i = 0; i < positions.size() && next < answers.size(); i++) {
            int own = answers.size() == positions.size()
                    ? 1
                    : counts.length > i && counts[i] >= 0 ? (int) counts[i] : answers.size();
            int end = Math.min(answers.size(), next + own);
            into.put(positions.get(i), answers.subList(next, end));
            next = end;
        }
    }

    void finish() throws SQLException {
        for (List<@Nullable Object[]> each : returned.values()) {
            collected.returned.add(each);
        }
        for (List<@Nullable Object[]> each : keys.values()) {
            collected.keys.add(each);
        }
    }
}

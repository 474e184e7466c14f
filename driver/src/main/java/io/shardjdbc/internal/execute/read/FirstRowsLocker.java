package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.locate.MoveWatch;
import io.shardjdbc.internal.locate.Pruner;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.plan.LimitedLock;
import io.shardjdbc.internal.plan.Slice;
import io.shardjdbc.internal.plan.Slot;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Binding;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link LimitedLock}. It never asks for more locks than rows are still wanted, since a lock cannot be given
 * back. Each locking query has the block's own conditions, so a candidate that has ceased to match is not taken.
 */
public final class FirstRowsLocker {
    /** The keys go into one statement. */
    private static final int MOST_ROWS = 2000;

    private static final int SPARE_CANDIDATES = 16;
    private static final int MOST_CANDIDATES = 20_000;
    private static final int MOST_ROUNDS = 20;

    private final StatementRun run;
    private final LimitedLock plan;
    private final Locator locator;
    private final int wanted;
    private final Candidates candidates;
    private List<Placement> places;

    /** Each row that has been locked, by {@link #identity}. */
    private final Map<List<@Nullable Object>, @Nullable Object[]> held = new LinkedHashMap<>();

    /** How many fields tell candidates apart. */
    private int compared;

    private FirstRowsLocker(StatementRun run, LimitedLock plan, Locator locator, int wanted) throws SQLException {
        this.run = run;
        this.plan = plan;
        this.locator = locator;
        this.wanted = wanted;
        this.places = listPlaces();
        this.candidates = new Candidates(run, plan, new StageQuery(run, plan.candidates()).types(locator));
        this.compared = plan.key().size();
    }

    private List<Placement> listPlaces() throws SQLException {
        Slice slice = plan.candidates().slice();
        return locator.spread(slice, locator.shards(slice));
    }

    /** Null if the statement is to lock its rows as it stands. */
    public static @Nullable FirstRowsLocker of(StatementRun run) throws SQLException {
        LimitedLock plan = run.plan().direct().limitedLock();
        if (plan == null || run.dispatcher.depth > 0 || run.parameters.length < run.tokens.parameterCount()) {
            return null;
        }
        RowLimit limit = RowLimit.of(plan.limit(), run);
        long reach = limit == null
                ? 0
                : limit.atMost(plan.whole() ? run.options.maxRows() : 0).reach();
        if (reach == 0
                || reach > MOST_ROWS
                // Locks by key would leave the gaps open.
                || (!plan.skips() && run.session.getTransactionIsolation() == Connection.TRANSACTION_SERIALIZABLE)) {
            return null;
        }
        Locator locator = new Locator(run, Lookups.Trust.LATEST);
        return locator.direct() == null ? new FirstRowsLocker(run, plan, locator, (int) reach) : null;
    }

    /** The queries that it starts with, for EXPLAIN ROUTE. */
    public List<Fanout.PhysicalQuery> firstQueries() throws SQLException {
        return plan.order().isEmpty()
                ? Each.map(places, place -> new Fanout.PhysicalQuery(place, lockQuery(place, new Sql(), wanted)))
                : candidates.queries(places, firstWindow());
    }

    /**
     * Locks the rows, in the current transaction, and returns the statement confined to them. Null if it had better run
     * as it stands: all its rows are wanted, and perhaps the gaps between them, or they would not hold still.
     */
    public @Nullable Sql lock() throws SQLException {
        Workspace.reserve(run);
        if (plan.steady() && new LatestRows(run).lackOwnWrites()) {
            // A row that we have written must count only at its present place in the order.
            compared = candidates.types().size() - 1;
        }
        boolean found = plan.order().isEmpty() ? lockAny() : plan.skips() ? lockFirstFree() : lockFirst();
        return found
                ? new Sql()
                        .add(
                                plan.confined(),
                                run,
                                (slot, sql) -> sql.add(oneOf(((Slot.Keys) slot).source(), held.values())))
                : null;
    }

    private boolean lockAny() throws SQLException {
        List<Placement> turn = new ArrayList<>(places);
        if (plan.skips() && !turn.isEmpty()) {
            // A busy first shard would starve the others. Those who wait must keep to one order.
            Collections.rotate(turn, ThreadLocalRandom.current().nextInt(turn.size()));
        }
        long left = wanted;
        for (int i = 0; left > 0 && i < turn.size(); i++) {
            left -= lock(turn.get(i), new Sql(), left);
        }
        return left == 0 || plan.skips();
    }

    private long firstWindow() {
        return 2L * wanted + SPARE_CANDIDATES;
    }

    private boolean lockFirstFree() throws SQLException {
        Set<List<@Nullable Object>> tried = new HashSet<>();
        int left = wanted;
        for (long window = firstWindow(); window <= MOST_CANDIDATES; window *= 4) {
            List<@Nullable Object[]> first = candidates.first(places, window);
            List<@Nullable Object[]> fresh = Each.filter(first, row -> tried.add(identity(row)));
            for (int next = 0; left > 0 && next < fresh.size(); ) {
                List<@Nullable Object[]> batch = fresh.subList(next, Math.min(fresh.size(), next + left));
                next += batch.size();
                lock(batch);
                left -= Each.filter(batch, this::isHeld).size();
            }
            if (left == 0 || first.size() < window) {
                return true;
            }
        }
        return false;
    }

    /** A candidate that has gone may be elsewhere now, so the next in line is taken only after another look. */
    private boolean lockFirst() throws SQLException {
        // There a lock that has waited also sees the rows that came meanwhile.
        boolean seesNewRows = plan.steady() && !run.has(Feature.LOCKS_WITHIN_SNAPSHOT);
        Set<List<@Nullable Object>> missed = new HashSet<>();
        MoveWatch watch = new MoveWatch(
                run,
                locator,
                run.has(Feature.LOCKS_WITHIN_SNAPSHOT) && run.session.repeatsReads()
                        ? List.of()
                        : List.of(plan.source()));
        for (int round = 0; round < MOST_ROUNDS; round++) {
            watch.begin();
            // A row may have moved to a new shard before the watch began.
            places = listPlaces();
            Set<List<@Nullable Object>> seen = new HashSet<>();
            List<@Nullable Object[]> first =
                    Each.filter(candidates.first(places, 2L * wanted), row -> seen.add(identity(row)));
            if (!watch.wasCalm()) {
                continue;
            }
            if (first.size() < wanted) {
                return false;
            }
            List<@Nullable Object[]> lacking = Each.filter(first.subList(0, wanted), row -> !isHeld(row));
            // One that cannot be locked twice over may be as it was before our own writes, or closed to us by a policy.
            if (Each.any(lacking, row -> !missed.add(identity(row)))) {
                return false;
            }
            lock(lacking);
            if (lacking.isEmpty() || (!seesNewRows && lacking.stream().allMatch(this::isHeld))) {
                return true;
            }
            new LatestRows(run)
                    .awaitCommits(
                            places.stream().map(place -> place.node).distinct().toList());
        }
        return false;
    }

    private boolean isHeld(@Nullable Object[] row) {
        return held.containsKey(identity(row));
    }

    private List<@Nullable Object> identity(@Nullable Object[] row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < compared; i++) {
            values.add(row[i] instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : row[i]);
        }
        return values;
    }

    private void lock(List<@Nullable Object[]> rows) throws SQLException {
        Pruner pruner = locator.pruner(plan.source().table());
        for (Placement place : places) {
            List<@Nullable Object[]> own =
                    Each.filter(rows, row -> pruner.holding(row[0]).contains(place.shard));
            if (!own.isEmpty()) {
                lock(place, new Sql(" AND ").add(oneOf(plan.source(), own)), Integer.MAX_VALUE);
            }
        }
    }

    private int lock(Placement place, Sql condition, long most) throws SQLException {
        Fanout.PhysicalQuery query = new Fanout.PhysicalQuery(place, lockQuery(place, condition, most));
        List<@Nullable Object[]> rows = new ArrayList<>();
        Fanout.read(
                run, List.of(query), true, false, () -> true, (same, result) -> rows.addAll(candidates.read(result)));
        rows.forEach(row -> held.put(identity(row), row));
        return rows.size();
    }

    private Sql lockQuery(Placement place, Sql condition, long most) throws SQLException {
        return new StageQuery(run, plan.locking()).on(place, candidates.types(), condition, most);
    }

    /** The list of shard keys routes it. With them listed, no entry is locked. */
    private Sql oneOf(Source source, Collection<@Nullable Object[]> rows) {
        List<Column> key = plan.key();
        List<String> names =
                Each.map(key, column -> run.tokens.syntax().quote(source.name()) + "." + run.quote(column));
        if (rows.isEmpty()) {
            return new Sql(names.get(0) + " = NULL");
        }
        Map<Boolean, List<@Nullable Object[]>> byNull =
                rows.stream().collect(Collectors.partitioningBy(row -> row[0] == null));
        List<@Nullable Object[]> keyed = Objects.requireNonNull(byNull.get(false));
        List<@Nullable Object[]> keyless = Objects.requireNonNull(byNull.get(true));
        Sql sql = new Sql();
        if (!keyed.isEmpty()) {
            sql.add(names.get(0) + " IN (");
            for (int i = 0; i < keyed.size(); i++) {
                sql.separate(i, ", ").value(run.inTransit(key.get(0).type(), keyed.get(i)[0]));
            }
            sql.add(")").add(key.size() == 1 ? new Sql() : rowList(names, keyed, 0));
        }
        if (keyless.isEmpty()) {
            return sql;
        }
        sql.separate(keyed.size(), " OR ").add(names.get(0) + " IS NULL").add(rowList(names, keyless, 1));
        return new Sql("(").add(sql).add(")");
    }

    /** A further condition on the key's columns from the {@code first} on. */
    private Sql rowList(List<String> names, List<@Nullable Object[]> rows, int first) {
        List<Column> key = plan.key().subList(first, names.size());
        String columns = "(" + String.join(", ", names.subList(first, names.size())) + ")";
        // MySQL scans the table for a list of rows, unless the index has all of their columns.
        boolean spelt = run.cluster.dialect.locksWhatItScans();
        Sql keys = new Sql(spelt ? " AND (" : " AND " + columns + " IN (");
        int listed = 0;
        for (@Nullable Object[] row : rows) {
            List<Binding> values = new ArrayList<>();
            key.forEach(column -> values.add(run.inTransit(column.type(), row[first + values.size()])));

            keys.separate(listed++, spelt ? " OR " : ", ")
                    .add(spelt ? columns + " = " : "")
                    .row(values);
        }
        return keys.add(")");
    }
}

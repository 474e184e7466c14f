package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.SortKeys;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ChangeCollision;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeCursor;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.OneState;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.plan.Merge;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.CarriedSums;
import io.shardjdbc.internal.session.Footprint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Merge}. */
public record Merging(
        StatementRun run,
        Locator locator,
        Merge merge,
        boolean locks,
        RowLimit limit,
        Probed probed,
        List<MergedCursor.SortColumn> keys,
        @Nullable Totals totals) {
    /** Past this many rows per node, a page is streamed even though no fetch size asks for it. */
    private static final long DEEP_OFFSET = 10_000;

    /** Null unless the plan has a merge whose keys Java can compare and whose limit it can read. */
    public static @Nullable Merging of(StatementRun run, Locator locator, Plan.Read plan) throws SQLException {
        Merge merge = plan.merge();
        RowLimit limit = merge == null ? null : RowLimit.of(merge.limit(), run);
        if (merge == null || limit == null) {
            return null;
        }
        Probed probed = Probed.of(run, locator, merge.probe());
        Columns columns = probed.columns();
        List<MergedCursor.SortColumn> keys = new ArrayList<>();
        for (Merge.Key key : merge.keys()) {
            int column = key.position(columns.getColumnCount());
            SortKeys.JavaOrder<?> type = SortKeys.of(run.dialect(), columns, column);
            if (type == null) {
                return null;
            }
            keys.add(new MergedCursor.SortColumn(column, type, key.descending(), key.nullsFirst()));
        }
        boolean locks = plan.locking() != Plan.Locking.NONE;
        if (merge.totals().isEmpty()) {
            return new Merging(run, locator, merge, locks, limit.atMost(run.options.maxRows()), probed, keys, null);
        }
        Totals totals = Totals.of(merge.totals(), columns, run.dialect());
        return totals == null ? null : new Merging(run, locator, merge, locks, limit, probed, keys, totals);
    }

    public List<Fanout.PhysicalQuery> queries() throws SQLException {
        Sql tail = tail();
        return queries(placements(), tail, tail);
    }

    private List<Placement> placements() throws SQLException {
        List<Placement> placements = locator.spread(merge.slice(), locator.shards(merge.slice()));
        return placements.isEmpty() && totals != null ? List.of(locator.sample()) : placements;
    }

    private Sql tail() throws SQLException {
        Placement none = Placement.prototypes(run.defaultNode());
        Sql order = new Sql();
        for (int i = 0; i < keys.size(); i++) {
            order.add(i == 0 ? " ORDER BY " : ", ")
                    .add(keys.get(i).column() + " ")
                    .add(merge.keys().get(i).direction(), run, none);
        }
        return order.add(limit.reach() == RowLimit.ALL ? "" : run.cluster.dialect.limit(limit.reach()));
    }

    private List<Fanout.PhysicalQuery> queries(List<Placement> placements, Sql tail, Sql unionTail)
            throws SQLException {
        return Fanout.queries(
                placements,
                placement ->
                        new Sql().add(merge.query(), run, placement).add(tail).add(merge.lock(), run, placement),
                locks || probed.unionAlters(merge.slice()),
                unionTail);
    }

    public Cursor open() throws SQLException {
        List<Placement> placements = placements();
        Sql tail = tail();
        Footprint footprint = Footprints.of(run);
        long start = System.nanoTime();
        Cursor rows = locks ? null : carryingSums(placements, tail, footprint);
        if (rows == null) {
            List<Fanout.PhysicalQuery> queries = queries(placements, tail, tail);
            rows = locks || queries.size() < 2
                    ? open(queries, null)
                    : OneState.read(
                            run,
                            () -> Fanout.straddle(run, queries, new HashSet<>()) ? gathered() : open(queries, null));
        }
        footprint.habits.took(System.nanoTime() - start);
        return rows;
    }

    private Cursor gathered() throws SQLException {
        return Objects.requireNonNull(
                Reads.gathered(run, locator, (Plan.Read) run.plan()).rows());
    }

    /** Null unless one round trip gave one state. Each node's rows bring its sums, in a further column. */
    private @Nullable Cursor carryingSums(List<Placement> placements, Sql tail, Footprint footprint)
            throws SQLException {
        int width = probed.columns().getColumnCount();
        boolean hasRows = totals != null || (run.options.fetchSize() == 0 && footprint.habits.hadFewRowsEverywhere());
        if (!hasRows
                || width == 0
                || probed.unionAlters(merge.slice())
                || placements.stream()
                                .map(placement -> placement.node)
                                .distinct()
                                .count()
                        < 2) {
            return null;
        }
        List<Fanout.PhysicalQuery> queries = queries(placements, tail, new Sql());
        try (CarriedSums sums = run.session.snapshots.carry(footprint, Each.map(queries, Fanout.PhysicalQuery::node))) {
            if (sums == null) {
                return null;
            }
            // The user's labels need not be distinct.
            String labels = IntStream.range(0, width).mapToObj(Stage::label).collect(Collectors.joining(", "));
            // Planning the sums would cost more than the query. A parameter has the text prepared, and its plan kept;
            // in a transaction, a kept plan's failure after a schema change would be fatal.
            Sql kept = run.has(Feature.KEEPS_PLANS) && !run.inTransaction
                    ? new Sql(" + ").value(Binding.of(0))
                    : new Sql();
            Cursor rows = open(
                    Each.map(
                            queries,
                            query -> new Fanout.PhysicalQuery(
                                    query.first(),
                                    new Sql("WITH shard_totals (" + labels + ") AS (")
                                            .add(query.sql())
                                            .add(") SELECT shard_totals.*, " + sums.balance(query.node()))
                                            .add(kept)
                                            .add(" FROM shard_totals")
                                            .add(tail))),
                    sums);
            if (sums.agree()) {
                return rows;
            }
            rows.close();
            return null;
        }
    }

    private Cursor open(List<Fanout.PhysicalQuery> queries, @Nullable CarriedSums carried) throws SQLException {
        boolean streams = !locks
                && totals == null
                && run.has(Feature.BUFFERS_IN_HEAP)
                && ((run.options.fetchSize() != 0 && limit.reach() > NodeSender.FETCH_SIZE)
                        || limit.offset() > DEEP_OFFSET);
        Options options = run.options.forPart().withFetchSize(streams ? Math.max(0, run.options.fetchSize()) : 0);
        record SentQuery(Sql sql, NodeCursor cursor) {}
        List<SentQuery> parts = new ArrayList<>();
        List<Cursor> cursors = new ArrayList<>();
        Columns columns = probed.columns();
        MergedCursor merged = new MergedCursor(cursors, keys, columns, Footprints.of(run).habits);
        NodeChoice.expect(run, Each.map(queries, Fanout.PhysicalQuery::node), run.access(), !streams);
        try {
            for (Fanout.PhysicalQuery query : queries) {
                NodeCursor cursor = new NodeCursor(NodeChoice.expected(run, query.node(), run.access()), true);
                cursors.add(cursor);
                parts.add(new SentQuery(query.sql(), cursor));
            }
            Fanout.run(
                    run,
                    parts,
                    part -> part.cursor().lease.node(),
                    locks,
                    part -> NodeSender.send(
                            run, part.cursor(), part.sql().text(), part.sql().bindings(), options, streams));
            int width = columns.getColumnCount() + (carried == null ? 0 : 1);
            if (totals == null) {
                ChangeCollision.requireWidth(run, cursors, width);
            }
            if (carried != null) {
                merged.start((part, row) -> carried.saw(queries.get(part).node(), row.getBigDecimal(width)));
            }
        } catch (SQLException | RuntimeException e) {
            try (merged) {
                throw e;
            }
        }
        return totals != null
                ? totals.fold(merged)
                : new Page(
                        merged,
                        columns.first(columns.getColumnCount() - merge.hidden()),
                        limit.offset(),
                        limit.count());
    }
}

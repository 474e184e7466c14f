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
        List<Placement> placements = locator.spread(merge.slice(), locator.shards(merge.slice()));
        if (placements.isEmpty() && totals != null) {
            placements = List.of(locator.sample());
        }
        Placement none = Placement.prototypes(run.defaultNode());
        Sql order = new Sql();
        for (int i = 0; i < keys.size(); i++) {
            order.add(i == 0 ? " ORDER BY " : ", ")
                    .add(keys.get(i).column() + " ")
                    .add(merge.keys().get(i).direction(), run, none);
        }
        Sql tail =
                new Sql().add(order).add(limit.reach() == RowLimit.ALL ? "" : run.cluster.dialect.limit(limit.reach()));
        return Fanout.queries(
                placements,
                placement ->
                        new Sql().add(merge.query(), run, placement).add(tail).add(merge.lock(), run, placement),
                locks || probed.unionAlters(merge.slice()),
                tail);
    }

    public Cursor open() throws SQLException {
        List<Fanout.PhysicalQuery> queries = queries();
        if (locks || queries.size() < 2) {
            return open(queries, null);
        }
        Footprint footprint = Footprints.of(run);
        long start = System.nanoTime();
        Cursor rows = totals == null ? null : carryingSums(queries, footprint);
        if (rows == null) {
            rows = OneState.read(
                    run, () -> Fanout.straddle(run, queries, new HashSet<>()) ? gathered() : open(queries, null));
        }
        footprint.habits.took(System.nanoTime() - start);
        return rows;
    }

    private Cursor gathered() throws SQLException {
        return Objects.requireNonNull(
                Reads.gathered(run, locator, (Plan.Read) run.plan()).rows());
    }

    /** Null unless one round trip gave one state. Totals have a row on every node, which can bring its sums. */
    private @Nullable Cursor carryingSums(List<Fanout.PhysicalQuery> queries, Footprint footprint) throws SQLException {
        if (probed.unionAlters(merge.slice())) {
            return null;
        }
        try (CarriedSums sums = run.session.snapshots.carry(footprint, Each.map(queries, Fanout.PhysicalQuery::node))) {
            if (sums == null) {
                return null;
            }
            // The user's labels need not be distinct.
            String labels = IntStream.range(0, probed.columns().getColumnCount())
                    .mapToObj(Stage::label)
                    .collect(Collectors.joining(", "));
            List<Fanout.PhysicalQuery> carrying = Each.map(
                    queries,
                    query -> new Fanout.PhysicalQuery(
                            query.first(),
                            new Sql("WITH shard_totals (" + labels + ") AS (")
                                    .add(query.sql())
                                    .add(") SELECT shard_totals.*, " + sums.columns(query.node())
                                            + " FROM shard_totals")));
            Cursor row = open(carrying, sums);
            return sums.agree() ? row : null;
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
        MergedCursor merged = new MergedCursor(cursors, keys, columns);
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
            if (totals == null) {
                ChangeCollision.requireWidth(run, cursors, columns.getColumnCount());
            }
        } catch (SQLException | RuntimeException e) {
            try (merged) {
                throw e;
            }
        }
        return totals != null
                ? totals.fold(merged, carried)
                : new Page(
                        merged,
                        columns.first(columns.getColumnCount() - merge.hidden()),
                        limit.offset(),
                        limit.count());
    }
}

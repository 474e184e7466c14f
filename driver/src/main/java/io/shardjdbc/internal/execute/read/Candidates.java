package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.LimitedLock;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.internal.session.Lease;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, with no lock, the rows that come first for a {@link LimitedLock}. A node sorts them, in its own collation. */
record Candidates(StatementRun run, LimitedLock plan, List<ColumnType> types) {
    private static final int MOST_INLINE_BYTES = 1 << 20;

    List<Fanout.PhysicalQuery> queries(List<Placement> places, long most) throws SQLException {
        StageQuery query = new StageQuery(run, plan.candidates());
        return Fanout.queries(
                places,
                place -> query.on(place, types, new Sql(), most),
                !query.unionMayCut(types).isEmpty(),
                new Sql());
    }

    /** At most {@code most} rows of the plan's fields. A row may come twice, also as it was before our own writes. */
    List<@Nullable Object[]> first(List<Placement> places, long most) throws SQLException {
        List<Fanout.PhysicalQuery> queries = queries(places, most);
        List<@Nullable Object[]> rows = Collections.synchronizedList(new ArrayList<>());
        LatestRows latest = new LatestRows(run);
        for (Fanout.PhysicalQuery query : latest.needHelper() ? queries : List.<Fanout.PhysicalQuery>of()) {
            latest.on(
                    query.node(),
                    lease -> NodeSender.query(run, lease, query.sql(), false, result -> rows.addAll(read(result))));
        }
        if (!latest.needHelper() || latest.lackOwnWrites()) {
            Fanout.read(run, queries, (query, result) -> rows.addAll(read(result)));
        }
        return rows.size() < 2 ? rows : sorted(rows, most);
    }

    List<@Nullable Object[]> read(ResultSet result) throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        while (result.next()) {
            @Nullable Object[] row = new Object[types.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = run.cluster.staging.read(result, i + 1, types.get(i));
            }
            rows.add(row);
        }
        return rows;
    }

    private List<@Nullable Object[]> sorted(List<@Nullable Object[]> rows, long most) throws SQLException {
        int number = types.size() - 1;
        SqlFunction<ResultSet, List<@Nullable Object[]>> reader = result -> {
            List<@Nullable Object[]> sorted = new ArrayList<>();
            while (result.next()) {
                sorted.add(rows.get(result.getInt(1)));
            }
            return sorted;
        };
        try (FetchedRows numbered = new FetchedRows(types)) {
            for (@Nullable Object[] row : rows) {
                row[number] = Long.toString(numbered.rows.size());
                numbered.rows.add(row);
            }
            StagedRows staged = StagedRows.of(run, plan.candidates(), numbered);
            Node node = plan.source().table().nodes().get(0);
            Sql sql = new Sql("SELECT " + Stage.label(number) + " FROM ");
            Sql tail = new Sql(" AS shard_rows")
                    .add(plan.order(), run, Placement.prototypes(node))
                    .add(run.cluster.dialect.limit(most));
            if (staged.fitInline(false) && numbered.rows.bytes() <= MOST_INLINE_BYTES) {
                staged.addInline(sql, false);
                try (Lease lease = NodeChoice.any(run, plan.source().table().nodes())) {
                    return NodeSender.query(run, lease, sql.add(tail), false, reader);
                }
            }
            try (Workspace space = new Workspace(run, node, null)) {
                sql.add(space.stage(staged)).add(tail);
                return NodeSender.query(run, space.lease(), sql, false, reader);
            }
        }
    }
}

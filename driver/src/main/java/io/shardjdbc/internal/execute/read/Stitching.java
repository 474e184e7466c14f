package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.OneState;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.Stitch;
import io.shardjdbc.internal.rows.Cell;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.session.CarriedSums;
import io.shardjdbc.internal.session.Snapshots;
import io.shardjdbc.rules.ShardSet;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Stitch}, which saves a small join the trip to a node that would finish it. */
public record Stitching(StatementRun run, Stitch stitch, Placement root, RowLimit limit, Probed probed) {
    /** The rows are held in the heap. A root with more is gathered instead. */
    private static final int MOST_ROWS = 1000;

    /** Added to a node's balance of sums, which then passes for the key of one more row and is like no real key. */
    private static final BigDecimal BALANCE_MARK = BigDecimal.TEN.pow(45);

    /** Null unless the plan has a stitch whose root is on one shard. */
    public static @Nullable Stitching of(StatementRun run, Locator locator, Plan.Read plan) throws SQLException {
        Stitch stitch = plan.stitch();
        // A fetch size asks for a bounded heap, and only a gather streams.
        if (stitch == null || plan.probe() == null || (stitch.unbounded() && run.options.fetchSize() != 0)) {
            return null;
        }
        RowLimit limit = RowLimit.of(stitch.limit(), run);
        ShardSet shards = locator.shards(stitch.root().slice());
        if (limit == null || shards.only() < 0 || run.options.maxFieldSize() != 0) {
            return null;
        }
        Probed probed = Probed.of(run, locator, plan.probe());
        List<Placement> roots = locator.spread(stitch.root().slice(), shards);
        boolean fits = roots.size() == 1
                && probed.columns().getColumnCount() == stitch.outputs()
                && probed.union() != QueryDialect.UnionEffect.CUTS;
        return fits ? new Stitching(run, stitch, roots.get(0), limit.atMost(run.options.maxRows()), probed) : null;
    }

    /** Null if the root has too many rows, one of them refers to several, or only a gather can see one state. */
    public @Nullable Cursor open() throws SQLException {
        return OneState.read(run, () -> Optional.ofNullable(join())).orElse(null);
    }

    private @Nullable Cursor join() throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        Fanout.read(run, List.of(rootQuery()), (query, result) -> {
            Cursor cursor = declared(stitch.root(), result);
            while (cursor.next()) {
                rows.add(read(stitch.root(), cursor));
            }
        });
        if (rows.size() > mostRows()) {
            return null;
        }
        Set<Node> asked = new HashSet<>(List.of(root.node));
        for (int link = 0; link < stitch.links().size(); link++) {
            Stitch.JoinedSide side = stitch.links().get(link);
            int position = stitch.outputs() + link;
            if (!run.dispatcher.traffic.as(RouteKind.STITCH.label, () -> follow(side, position, rows, asked))) {
                return null;
            }
        }
        return new Page(Cursor.of(probed.columns(), rows), probed.columns(), limit.offset(), limit.count());
    }

    private long mostRows() {
        return Math.min(
                MOST_ROWS,
                run.cluster.config().stagedRows() / (1 + stitch.links().size()));
    }

    public Fanout.PhysicalQuery rootQuery() throws SQLException {
        long wanted = Math.min(mostRows() + 1, stitch.keepsEveryRow() ? limit.reach() : RowLimit.ALL);
        return new Fanout.PhysicalQuery(
                root,
                new Sql()
                        .add(stitch.root().query(), run, root)
                        .add(stitch.order(), run, root)
                        .add(run.cluster.dialect.limit(wanted)));
    }

    /**
     * Completes each row with the one that its number at {@code position} refers to. False if the key is not unique
     * after all, as in a PostgreSQL table that others inherit from, or if a node that has no snapshot was
     * {@code asked} before.
     */
    private boolean follow(Stitch.JoinedSide link, int position, List<@Nullable Object[]> rows, Set<Node> asked)
            throws SQLException {
        Set<Object> keys = new LinkedHashSet<>();
        for (@Nullable Object[] row : rows) {
            row[position] = key(link, (Number) row[position]);
            keys.add(row[position]);
        }
        keys.remove(null);
        Map<Object, @Nullable Object[]> found = new ConcurrentHashMap<>();
        AtomicInteger fetched = new AtomicInteger();
        int last = link.side().positions().size() + 1;
        boolean apart = probed.unionAlters(link.side().slice());
        List<Fanout.PhysicalQuery> queries = new KeyedQueries(run, link, apart).of(keys);
        if (Fanout.straddle(run, queries, asked)) {
            return false;
        }
        boolean isLast = position == stitch.outputs() + stitch.links().size() - 1;
        CarriedSums sums = isLast && !apart
                ? run.session.snapshots.carryLast(Each.map(queries, Fanout.PhysicalQuery::node))
                : null;
        if (sums != null) {
            for (Fanout.PhysicalQuery query : queries) {
                query.sql()
                        .add(" UNION ALL SELECT " + "NULL, ".repeat(last - 1) + sums.balance(query.node()) + " + "
                                + BALANCE_MARK);
            }
        }
        Fanout.read(run, queries, (query, result) -> {
            Cursor cursor = declared(link.side(), result);
            while (cursor.next()) {
                Number key = number(result, last);
                if (sums != null
                        && key instanceof BigDecimal marked
                        && marked.precision() >= BALANCE_MARK.precision() - 1) {
                    sums.saw(query.node(), marked.subtract(BALANCE_MARK));
                } else {
                    found.put(Objects.requireNonNull(key(link, key)), read(link.side(), cursor));
                    fetched.incrementAndGet();
                }
            }
        });
        if (sums != null && !sums.agree()) {
            throw Snapshots.startAgain();
        }
        rows.removeIf(row -> {
            @Nullable Object[] match = row[position] == null ? null : found.get(row[position]);
            if (match != null) {
                link.side().positions().forEach(at -> row[at] = match[at]);
            }
            return match == null && !link.optional();
        });
        return fetched.get() == found.size();
    }

    /** MySQL's drivers take a TINYINT(1) for a truth value, whatever number it holds. */
    private static @Nullable Number number(ResultSet row, int column) throws SQLException {
        return row.getObject(column) instanceof Number number ? number : row.getBigDecimal(column);
    }

    /** Null for NULL, and for a number that the key's column cannot hold. */
    private @Nullable Object key(Stitch.JoinedSide link, @Nullable Number number) {
        return number == null ? null : KeyValues.stored(link.type(), number, run.dialect());
    }

    /** The side's rows under the user's types for its outputs, which come first, since a union may widen them. */
    private Cursor declared(Stitch.Side side, ResultSet result) {
        List<ResultColumn> own = new ArrayList<>();
        for (int position : side.positions()) {
            if (position < stitch.outputs()) {
                own.add(probed.columns().list().get(position));
            }
        }
        return new Page(Cursor.of(result), Columns.of(own), 0, RowLimit.ALL);
    }

    private @Nullable Object[] read(Stitch.Side side, Cursor cursor) throws SQLException {
        @Nullable Object[] row = new Object[stitch.outputs() + stitch.links().size()];
        for (int column = 1; column <= side.positions().size(); column++) {
            int position = side.positions().get(column - 1);
            row[position] = position < stitch.outputs() ? Cell.read(cursor, column) : number(cursor.row(), column);
        }
        return row;
    }
}

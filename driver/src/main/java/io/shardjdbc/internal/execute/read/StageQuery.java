package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The queries that fetch a stage's rows from its shards. */
record StageQuery(StatementRun run, Stage stage) {
    private static final String HOLE = "\0";

    private record Types(List<ColumnType> list) {}

    /** The fields' types. Those of expressions are asked of a node. */
    List<ColumnType> types(Locator locator) throws SQLException {
        if (stage.fields().stream().allMatch(field -> field.type() != null)) {
            return stage.fields().stream().map(Stage.StageField::type).toList();
        }
        return run.compiled
                .remember(stage, stage.hasFixedTypes(), Types.class, () -> describe(locator.sample()))
                .list();
    }

    private Types describe(Placement sample) throws SQLException {
        StagingDialect staging = run.cluster.staging;
        Sql sql = rows(sample, (i, field) -> field, new Sql()).add(run.cluster.dialect.limit(0));
        boolean needsRow = !staging.description(HOLE).equals(HOLE);
        if (needsRow) {
            sql = outer((i, label) -> staging.description(label))
                    .add("(SELECT 1 AS shard_one) AS shard_one LEFT JOIN (")
                    .add(sql)
                    .add(") AS shard_rows ON 1 = 1");
        }
        return NodeSender.probe(run, sample.node, sql, row -> {
            row.next();
            List<ColumnType> types = new ArrayList<>();
            for (Stage.StageField field : stage.fields()) {
                types.add(field.type() != null ? field.type() : staging.describe(row, types.size()));
            }
            return new Types(types);
        });
    }

    /** The fields that are computed text or bytes, which a union might cut. Other values are fetched at a safe length. */
    List<Integer> unionMayCut(List<ColumnType> types) {
        List<Integer> fields = new ArrayList<>();
        for (int i = 0; run.has(Feature.UNION_CUTS) && i < types.size(); i++) {
            Kind kind = types.get(i).kind();
            if (stage.fields().get(i).type() == null
                    && (kind == Kind.TEXT || kind == Kind.BINARY || kind == Kind.JSON)) {
                fields.add(i);
            }
        }
        return fields;
    }

    /** The places that may have rows which pass the filters. */
    List<Placement> placements(Locator locator, List<KeyFilter> filters) throws SQLException {
        if (filters.stream().anyMatch(filter -> filter.size() == 0)) {
            return List.of();
        }
        if (stage.slice().drivers().isEmpty()) {
            List<Node> copies = stage.slice().table().nodes();
            return List.of(
                    Placement.prototypes(stage.lock().isEmpty() ? NodeChoice.choose(run, copies) : copies.get(0)));
        }
        ShardSet shards = locator.shards(stage.slice());
        for (KeyFilter filter : filters) {
            shards = shards.intersect(filter.shards());
        }
        return locator.spread(stage.slice(), shards);
    }

    /** The queries for all of those places. Each gives at most {@code most} + 1 rows. */
    List<Fanout.PhysicalQuery> queries(Locator locator, List<KeyFilter> filters, long most) throws SQLException {
        List<ColumnType> types = types(locator);
        long stop = most == Long.MAX_VALUE ? most : most + 1;
        return Fanout.queries(
                placements(locator, filters),
                placement -> on(placement, types, KeyFilter.conditions(filters, placement), stop),
                !stage.lock().isEmpty()
                        || !unionMayCut(types).isEmpty()
                        || filters.stream().anyMatch(KeyFilter::isLong),
                new Sql(limit(stop)));
    }

    /** Without a limit of its own, a query on MySQL is cut to the session's {@code sql_select_limit}. */
    private String limit(long rows) {
        return rows == Long.MAX_VALUE && !run.has(Feature.SESSION_LIMITS_ROWS) ? "" : run.cluster.dialect.limit(rows);
    }

    /** {@code narrowing} is added to its conditions, and it stops after {@code most} rows. */
    Sql on(Placement placement, List<ColumnType> types, Sql narrowing, long most) throws SQLException {
        BiFunction<Integer, String, String> fetch = (i, field) -> run.cluster.staging.fetch(field, types.get(i));
        boolean wraps = false;
        for (int i = 0; i < types.size(); i++) {
            wraps |= stage.isNested() && !fetch.apply(i, HOLE).equals(HOLE);
        }
        Sql rows = rows(placement, wraps ? (i, field) -> field : fetch, narrowing);
        RowLimit limit = stage.limit() == null ? null : RowLimit.of(stage.limit(), run);
        if (limit != null) {
            rows.add(stage.order(), run, placement);
        }
        rows.add(limit(limit == null ? most : Math.min(most, limit.reach()))).add(stage.lock(), run, placement);
        return wraps ? outer(fetch).add("(").add(rows).add(") AS shard_rows") : rows;
    }

    private Sql rows(Placement placement, BiFunction<Integer, String, String> conversion, Sql narrowing)
            throws SQLException {
        Sql sql = new Sql(stage.isDistinct() ? "SELECT DISTINCT " : "SELECT ");
        for (int i = 0; i < stage.fields().size(); i++) {
            Stage.StageField field = stage.fields().get(i);
            boolean bare = field.origin() != null || conversion.apply(i, HOLE).equals(HOLE);
            String[] around =
                    conversion.apply(i, bare ? HOLE : "(" + HOLE + ")").split(HOLE, -1);
            sql.separate(i, ", ")
                    .add(around[0])
                    .add(field.expression(), run, placement)
                    .add(around[1] + " AS " + Stage.label(i));
        }
        return sql.add(stage.from(), run, placement).add(narrowing).add(stage.rest(), run, placement);
    }

    private Sql outer(BiFunction<Integer, String, String> conversion) {
        Sql sql = new Sql("SELECT ");
        for (int i = 0; i < stage.fields().size(); i++) {
            sql.separate(i, ", ").add(conversion.apply(i, Stage.label(i)));
        }
        return sql.add(" FROM ");
    }
}

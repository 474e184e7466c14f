package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Pruner;
import io.shardjdbc.internal.plan.Stage;
import io.shardjdbc.rules.ShardSet;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The condition that a column has one of the values which another stage's rows have. For a shard key it also routes,
 * and each shard gets only its own values.
 */
final class KeyFilter {
    /** Up to this many keys are sent as a list. More travel as staged rows do, in one parameter. */
    static final int SHORT_LIST = 10_000;

    /** With a short list beside it, this stays within the parameters that a statement may have. */
    private static final int LONGEST_LIST = 30_000;

    /** Limits on the keys, which are in the heap, and must fit in a packet once escaped. */
    static final int MOST_KEYS = 250_000;

    private static final long MOST_CHARACTERS = 4 << 20;

    final Stage.Feed feed;
    private final StatementRun run;
    private final ColumnType type;
    private final List<Object> keys;

    /** Those of each key; empty unless the column is a shard key. */
    private final List<ShardSet> shards;

    /** The test for all of the keys, which the shards' queries share. */
    private @Nullable Sql forAll;

    private KeyFilter(StatementRun run, Stage.Feed feed, ColumnType type, List<Object> keys, List<ShardSet> shards) {
        this.run = run;
        this.feed = feed;
        this.type = type;
        this.keys = keys;
        this.shards = shards;
    }

    /** Null if the rows have too many keys. */
    static @Nullable KeyFilter of(StatementRun run, Locator locator, Stage.Feed feed, FetchedRows from)
            throws SQLException {
        ColumnType type = from.types.get(feed.field());
        Table table = feed.column().source().table();
        List<Object> keys = from.distinct(feed.field(), mostKeys(run, table, type));
        if (keys == null || (keys.size() > SHORT_LIST && characters(keys) > MOST_CHARACTERS)) {
            return null;
        }
        ColumnType tested =
                Objects.requireNonNull(table.column(feed.column().column())).type();
        // A number that the column cannot hold matches nothing, and makes H2's index fail.
        keys.removeIf(key -> tested.kind() == Kind.INTEGER
                && KeyValues.stored(tested, new BigDecimal((String) key), run.dialect()) == null);
        boolean routes = feed.column().isShardKey() && table.rule().findsRows();
        return new KeyFilter(
                run,
                feed,
                type,
                keys,
                routes ? keys.stream().map(locator.pruner(table)::equalTo).toList() : List.of());
    }

    private static int mostKeys(StatementRun run, Table table, ColumnType type) {
        // A node that no snapshot covers gets the queries of all its shards as one.
        if (type.isUnbounded()
                || run.has(Feature.SCANS_IN_LISTS)
                || table.nodes().stream().anyMatch(run.session.snapshots::isLive)) {
            return SHORT_LIST;
        }
        return travelsInline(run, type) ? MOST_KEYS : LONGEST_LIST;
    }

    /** Whether a date does depends on its value. */
    private static boolean travelsInline(StatementRun run, ColumnType type) {
        return run.cluster.staging.fitsInline(type) && !(type.kind().isDated() && run.has(Feature.ZERO_DATES));
    }

    private static long characters(List<Object> keys) {
        return keys.stream()
                .mapToLong(key -> key instanceof byte[] bytes
                        ? 2L * bytes.length
                        : ((String) key)
                                .chars()
                                .map(each -> each >= ' ' && each <= '~' ? 1 : 3)
                                .sum())
                .sum();
    }

    int size() {
        return keys.size();
    }

    /** The shards that may have a row which passes. */
    ShardSet shards() {
        return shards.isEmpty() ? ShardSet.all() : Pruner.union(shards);
    }

    /** Whether each shard gets so many keys that a union of several would be too long. */
    boolean isLong() {
        return keys.size() > SHORT_LIST && shards.isEmpty();
    }

    /** The filters for one shard, each after an AND. */
    static Sql conditions(List<KeyFilter> filters, Placement placement) throws SQLException {
        Sql conditions = new Sql();
        for (KeyFilter filter : filters) {
            filter.addTo(conditions, placement);
        }
        return conditions;
    }

    private void addTo(Sql conditions, Placement placement) throws SQLException {
        conditions.add(" AND ").add(feed.expression(), run, placement);
        if (shards.isEmpty()) {
            forAll = forAll == null ? test(keys) : forAll;
            conditions.add(forAll);
        } else {
            conditions.add(test(IntStream.range(0, keys.size())
                    .filter(i -> shards.get(i).contains(placement.shard))
                    .mapToObj(keys::get)
                    .toList()));
        }
    }

    private Sql test(List<Object> values) {
        Sql sql = new Sql(" IN (");
        if (values.size() > SHORT_LIST && travelsInline(run, type)) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            values.forEach(value -> rows.add(new Object[] {value}));
            Workspace.add(
                    run.cluster.staging.inline(List.of(new StagingDialect.Field("shard_key", type)), rows),
                    sql.add("SELECT shard_key FROM ("));
            return sql.add(") AS shard_keys)");
        }
        for (int i = 0; i < values.size(); i++) {
            sql.separate(i, ",").value(run.inTransit(type, values.get(i)));
        }
        return sql.add(")");
    }
}

package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.MissingShards;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Direct;
import io.shardjdbc.internal.plan.PointRoute;
import io.shardjdbc.internal.plan.Slice;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds where one execution's tables are. */
public final class Locator {
    private static final int SEVERAL = -2;

    private final StatementRun run;
    private final Direct direct;
    private final @Nullable ShardSet[] shards;
    public final Lookups lookups;

    public Locator(StatementRun run, Lookups.Trust trust) throws SQLException {
        this.run = run;
        this.direct = run.plan().direct();
        this.shards = new ShardSet[direct.tables().size()];
        this.lookups = new Lookups(run, trust);
    }

    /** {@link #direct} for the hot path, with nothing to set up. Null if it takes more than one value to tell. */
    public static @Nullable Placement point(StatementRun run) {
        PointRoute point = run.plan().direct().point();
        Object value = point == null ? null : KeyValues.of(point.key(), run);
        if (point == null || value == null || KeyValues.NULL.equals(value)) {
            return null;
        }
        Table table = point.table();
        Object key = KeyValues.compared(table.key().type(), value, run.dialect());
        int shard = key == null ? Rule.NO_SHARD : table.rule().shardOf(key);
        return shard < 0 ? null : new Placement(table.layout().nodeOf(shard), shard, null);
    }

    /** The shards of a sharded table that may hold rows which matter. */
    ShardSet shards(Source source) throws SQLException {
        ShardSet known = shards[source.index()];
        if (known == null) {
            Table table = source.table();
            known = table.rule().shardCount() == 1
                    ? ShardSet.of(0)
                    : table.rule().findsRows()
                            ? pruner(table).shards(direct.filters().get(source.index()))
                            : ShardSet.all();
            shards[source.index()] = known;
        }
        return known;
    }

    public Pruner pruner(Table table) {
        return new Pruner(run, lookups, table);
    }

    /** Where the statement can run as written; null if it needs several shards of a table, or several nodes. */
    @Nullable
    public Placement direct() throws SQLException {
        if (direct.offloaded().needsValues()) {
            return null;
        }
        List<Source> tables = direct.tables();
        Node node = direct.needsDefaultNode() ? run.defaultNode() : null;
        int[] each = tables.size() == 1 ? null : new int[tables.size()];
        int common = SEVERAL;
        boolean alike = true;
        for (int i = 0; i < tables.size(); i++) {
            Table table = tables.get(i).table();
            Node needed = table.isSharded() || table.nodes().size() > 1
                    ? null
                    : table.nodes().get(0);
            if (table.isSharded()) {
                int shard = onlyShard(tables.get(i));
                if (shard == SEVERAL) {
                    return null;
                }
                needed = shard == Placement.PROTOTYPE ? null : table.layout().nodeOf(shard);
                alike &= common == SEVERAL || common == shard;
                common = shard;
                if (each != null) {
                    each[i] = shard;
                }
            }
            if (needed != null && node != null && !needed.equals(node)) {
                return null;
            }
            node = needed == null ? node : needed;
        }
        if (node != null && tables.size() == 1 && common >= 0) {
            return new Placement(node, common, null);
        }
        List<Node> able = able(tables, node == null ? run.cluster.nodes().all() : List.of(node));
        return able.isEmpty()
                ? null
                : new Placement(
                        NodeChoice.choose(run, able), Math.max(common, Placement.PROTOTYPE), alike ? null : each);
    }

    private int onlyShard(Source source) throws SQLException {
        ShardSet set = shards(source);
        if (source.table().layout().isOpenEnded()) {
            requireKey(source, set);
            int[] existing = MissingShards.existing(run, source.table(), set);
            return existing.length == 0 ? Placement.PROTOTYPE : existing.length == 1 ? existing[0] : SEVERAL;
        }
        return set.only() >= 0 ? set.only() : set.isEmpty() ? Placement.PROTOTYPE : SEVERAL;
    }

    /** Those of the nodes that have a copy of each table that is not sharded, and a prototype of each that is. */
    List<Node> able(List<Source> tables, List<Node> nodes) {
        Node defaultNode = run.defaultNode();
        List<Node> able = new ArrayList<>(nodes);
        for (Source source : tables) {
            able.removeIf(node ->
                    !source.table().nodes().contains(node) && !(source.isSharded() && node.equals(defaultNode)));
        }
        return able;
    }

    /** A place to try a statement for its errors and types. The default node has a table of every shape. */
    public Placement sample() throws SQLException {
        List<Node> able = direct.needsDefaultNode()
                ? List.of()
                : able(direct.tables(), run.cluster.nodes().all());
        return Placement.prototypes(able.isEmpty() ? run.defaultNode() : NodeChoice.choose(run, able));
    }

    /** The nodes of the source's shards, if a row could move from one of those to another while they are visited. */
    public List<Node> nodesWhereRowsMayMove(Source source) throws SQLException {
        if (!source.isSharded()
                || shards(source).only() >= 0
                || lookups.pins(direct.filters().get(source.index()))) {
            return List.of();
        }
        Table table = source.table();
        return IntStream.of(MissingShards.existing(run, table, shards(source)))
                .mapToObj(table.layout()::nodeOf)
                .distinct()
                .toList();
    }

    /** The shards that every driver of a slice needs. */
    public ShardSet shards(Slice slice) throws SQLException {
        ShardSet all = ShardSet.all();
        for (Source driver : slice.drivers()) {
            all = all.intersect(shards(driver));
        }
        return all;
    }

    /** One placement per shard number, in the order of nodes and then of shards, which is the order for locking. */
    public List<Placement> spread(Slice slice, ShardSet wanted) throws SQLException {
        for (Source driver : slice.drivers()) {
            requireKey(driver, wanted);
        }
        Table model = slice.drivers().get(0).table();
        int[] numbers = MissingShards.existing(run, model, wanted);
        List<int @Nullable []> existing = new ArrayList<>();
        for (Source source :
                model.layout().isOpenEnded() && slice.tables().size() > 1 ? slice.tables() : List.<Source>of()) {
            existing.add(source.isSharded() ? MissingShards.existing(run, source.table(), wanted) : null);
        }
        List<Placement> placements = new ArrayList<>();
        for (int shard : numbers) {
            int[] each = existing.isEmpty() ? null : new int[direct.tables().size()];
            for (int i = 0; each != null && i < existing.size(); i++) {
                int[] own = existing.get(i);
                each[slice.tables().get(i).index()] =
                        own != null && Arrays.binarySearch(own, shard) >= 0 ? shard : Placement.PROTOTYPE;
            }
            placements.add(new Placement(model.layout().nodeOf(shard), shard, each));
        }
        placements.sort(Comparator.comparingInt(placement -> placement.node.index()));
        return placements;
    }

    private void requireKey(Source source, ShardSet wanted) throws SQLException {
        Table table = source.table();
        if (table.config().requireKey()
                && wanted.isAll()
                && !run.prepared.internal
                && direct.filters().get(source.index()).lookUps().isEmpty()) {
            throw Errors.refused(
                    "This statement would visit every shard of %s, which has require-key. Add a condition on %s."
                            .formatted(table, table.key().name()));
        }
    }
}

package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Stitch;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Makes the queries that find a stitched table's rows by their keys: one for each node that has any. */
final class KeyedQueries {
    /** Up to this many, asking all of a node's shards in a known text is cheaper than planning a new one. */
    private static final int MOST_SHARDS_IN_KNOWN_TEXT = 16;

    private final StatementRun run;
    private final Stitch.JoinedSide link;
    private final Table table;
    private final boolean apart;
    private final Map<Integer, List<Object>> keysByShard = new TreeMap<>();

    /** {@code apart} keeps each shard in a query of its own. */
    KeyedQueries(StatementRun run, Stitch.JoinedSide link, boolean apart) {
        this.apart = apart;
        this.run = run;
        this.link = link;
        this.table = link.side().slice().table();
    }

    List<Fanout.PhysicalQuery> of(Collection<Object> keys) throws SQLException {
        for (Object key : keys) {
            int shard = table.isSharded() ? table.rule().shardOf(key) : 0;
            if (shard != Rule.NO_SHARD) {
                keysByShard.computeIfAbsent(shard, first -> new ArrayList<>()).add(key);
            }
        }
        if (run.has(Feature.KEEPS_PLANS) && keysByShard.size() > 1) {
            addOtherShardsOfTheirNodes();
        }
        List<Placement> places = new ArrayList<>();
        for (int shard : keysByShard.keySet()) {
            Node node = table.isSharded() ? table.layout().nodeOf(shard) : NodeChoice.choose(run, table.nodes());
            places.add(new Placement(node, shard, null));
        }
        places.sort(Comparator.comparingInt(place -> place.node.index()));
        // All but the table's name is put together once.
        Placement any = Placement.prototypes(table.nodes().get(0));
        Sql before = new Sql().add(link.beforeTable(), run, any);
        Sql after = new Sql().add(link.afterTable(), run, any);
        return Fanout.queries(places, place -> on(place, before, after), apart, new Sql());
    }

    private void addOtherShardsOfTheirNodes() {
        int count = table.rule().shardCount();
        if (count <= MOST_SHARDS_IN_KNOWN_TEXT * table.nodes().size()) {
            Set<Node> nodes = new HashSet<>(Each.map(keysByShard.keySet(), table.layout()::nodeOf));
            for (int shard = 0; shard < count; shard++) {
                if (nodes.contains(table.layout().nodeOf(shard))) {
                    keysByShard.putIfAbsent(shard, List.of());
                }
            }
        }
    }

    private Sql on(Placement place, Sql before, Sql after) throws SQLException {
        List<Object> keys = keysByShard.getOrDefault(place.shard, List.of());
        if (run.has(Feature.KEEPS_PLANS)) {
            long[] array = new long[keys.size()];
            Arrays.setAll(array, i -> (Long) keys.get(i));
            QueryDialect.Cast each = run.cluster.dialect.forEachInArray();
            Sql sql = new Sql().add(each.before(), List.of(Binding.of(array))).add(before);
            place.fill(link.side().table(), sql);
            return sql.add(after).add(each.after());
        }
        Sql sql = new Sql().add(before);
        place.fill(link.side().table(), sql);
        sql.add(after).add(" IN (");
        for (int i = 0; i < keys.size(); i++) {
            // A key is a Long or a BigInteger, whose digits need no binding.
            sql.separate(i, ",").add(keys.get(i).toString());
        }
        return sql.add(")");
    }
}

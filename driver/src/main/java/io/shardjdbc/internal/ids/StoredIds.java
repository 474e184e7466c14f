package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.rules.ShardSet;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds the largest id that a table's shards hold. */
record StoredIds(Catalog catalog, Table table, Column id, Syntax syntax) {
    private static final int SHARDS_PER_QUERY = 50;
    private static final BigDecimal LAST_ID = BigDecimal.valueOf(Long.MAX_VALUE);

    /**
     * At least 0. Unsigned ids that no long holds count as {@link Long#MAX_VALUE}.
     *
     * @param orCounted whether to include how far the shards' own AUTO_INCREMENT counters have come
     */
    long largest(boolean orCounted) throws SQLException {
        Map<Node, List<Shard>> byNode = Arrays.stream(catalog.existing(
                        table,
                        ShardSet.all(),
                        Databases.committed(catalog.layout()).access()))
                .mapToObj(table::shard)
                .collect(Collectors.groupingBy(Shard::node));
        long largest = 0;
        for (Map.Entry<Node, List<Shard>> onNode : byNode.entrySet()) {
            List<Shard> shards = onNode.getValue();
            for (int from = 0; from < shards.size(); from += SHARDS_PER_QUERY) {
                List<Shard> some = shards.subList(from, Math.min(shards.size(), from + SHARDS_PER_QUERY));
                largest = Math.max(largest, onNode.getKey().withHelper(c -> largest(c, some, orCounted)));
            }
        }
        return largest;
    }

    private long largest(Connection connection, List<Shard> shards, boolean orCounted) throws SQLException {
        long largest = orCounted
                ? CounterTable.passedBy(
                        connection, shards.stream().map(Shard::name).toList())
                : 0;
        String sql = Each.join(
                shards,
                " UNION ALL ",
                shard -> "SELECT MAX(" + syntax.quote(id.name()) + ") FROM " + shard.quotedName());
        for (BigDecimal stored : Queries.list(connection, sql, row -> row.getBigDecimal(1))) {
            largest = stored == null
                    ? largest
                    : Math.max(largest, stored.min(LAST_ID).longValue());
        }
        return largest;
    }
}

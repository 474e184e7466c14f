package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Forwarders;
import io.shardjdbc.internal.rows.SelfWrapper;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A node's result metadata, with logical names in place of the shard's and its database's. */
abstract class LogicalColumns extends SelfWrapper implements ResultSetMetaData {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);

    private final ResultSetMetaData physical;
    private final Cluster cluster;

    interface Forwarder {
        LogicalColumns create(ResultSetMetaData physical, Cluster cluster);
    }

    LogicalColumns(ResultSetMetaData physical, Cluster cluster) {
        this.physical = physical;
        this.cluster = cluster;
    }

    static ResultSetMetaData of(ResultSetMetaData physical, Cluster cluster) {
        return FORWARDER.create(physical, cluster);
    }

    ResultSetMetaData delegate() {
        return physical;
    }

    @Override
    public @Nullable String getTableName(int column) throws SQLException {
        String table = physical.getTableName(column);
        return table == null
                ? null
                : Objects.requireNonNullElse(cluster.catalog().layout().bareOwnerOf(table), table);
    }

    @Override
    public @Nullable String getCatalogName(int column) throws SQLException {
        String catalog = physical.getCatalogName(column);
        for (Node node : cluster.nodes().all()) {
            if (node.database().equals(catalog)) {
                return cluster.nodes().defaultNode().database();
            }
        }
        return catalog;
    }
}

package io.shardjdbc.internal.cli.reshard;

import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.Locale;

/** The tables that a reshard works in. Until the switch they are all that it has changed. */
final class MoveTables {
    static final String PREFIX = MadeUpNames.OWN_PREFIX + "move_";

    private MoveTables() {}

    static void dropAll(BulkConnections bench) throws SQLException {
        for (Node node : bench.nodes().all()) {
            for (String name : bench.databases().inspect(node, tables -> tables.tables(PREFIX))) {
                if (name.toLowerCase(Locale.ROOT).startsWith(PREFIX)) {
                    bench.databases().drop(bench.layout().physical(Shard.NO_ROWS, node, name));
                }
            }
        }
    }
}

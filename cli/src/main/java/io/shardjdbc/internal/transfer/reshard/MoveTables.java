package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.Locale;

/** The tables that a reshard works in. Until the switch they are all that it has changed. */
final class MoveTables {
    static final String PREFIX = MadeUpNames.OWN_PREFIX + "move_";

    private MoveTables() {}

    static void dropAll(BulkConnections bulk) throws SQLException {
        for (Node node : bulk.nodes().all()) {
            for (String name : bulk.databases().inspect(node, tables -> tables.tables(PREFIX))) {
                if (bulk.layout()
                        .otherSchemas()
                        .bare(name)
                        .toLowerCase(Locale.ROOT)
                        .startsWith(PREFIX)) {
                    bulk.databases().drop(bulk.layout().physical(Shard.NO_ROWS, node, name));
                }
            }
        }
    }
}

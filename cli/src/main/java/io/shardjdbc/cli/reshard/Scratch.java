package io.shardjdbc.cli.reshard;

import io.shardjdbc.catalog.Names;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.cli.bulk.Workbench;
import io.shardjdbc.node.Node;
import java.sql.SQLException;
import java.util.Locale;

/** The tables that a reshard works in. Until the switch they are all that it has changed. */
final class Scratch {
    static final String PREFIX = Names.OWN_PREFIX + "move_";

    private Scratch() {}

    static void dropAll(Workbench bench) throws SQLException {
        for (Node node : bench.nodes().all()) {
            for (String name : bench.databases().inspect(node, tables -> tables.tables(PREFIX))) {
                if (name.toLowerCase(Locale.ROOT).startsWith(PREFIX)) {
                    bench.databases().drop(bench.layout().physical(Shard.NO_ROWS, node, name));
                }
            }
        }
    }
}

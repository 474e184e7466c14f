package io.shardjdbc.internal.cli.load;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.node.Parallel;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes the keys off the new shards of a fenced table while they are filled. PostgreSQL builds an index over loaded
 * rows in half the time that it takes to keep one up. The shard that the driver reads the table's shape from keeps its.
 */
final class SuspendedKeys {
    private final BulkConnections bench;
    private final Map<Connection, List<String>> additions = new HashMap<>();

    SuspendedKeys(BulkConnections bench) {
        this.bench = bench;
    }

    /** The table must be one that this import has made, so that no foreign key refers to it yet. */
    void takeOff(TableLayout table) throws SQLException {
        for (Shard shard : shards(table)) {
            Connection connection = bench.connection(shard.node());
            String alter = "ALTER TABLE " + shard.qualifiedName();
            for (TablePart part : bench.databases().definition(shard, false).parts()) {
                if (part.kind() == TablePart.Kind.KEY) {
                    String name = bench.dialect().quote(part.name());
                    Queries.execute(connection, alter + " DROP CONSTRAINT " + name);
                    additions
                            .computeIfAbsent(connection, first -> new ArrayList<>())
                            .add(alter + " ADD " + part.sql(name, shard.qualifiedName()));
                }
            }
        }
    }

    /** Builds them again, on all nodes at once. */
    void putBack() throws SQLException {
        new Parallel(bench.nodes().workers()).all(List.copyOf(additions.entrySet()), node -> {
            for (String sql : node.getValue()) {
                Queries.execute(node.getKey(), sql);
            }
        });
    }

    /** After a load that did not finish: replaces the shards that may lack their keys by empty ones that have them. */
    void remake(TableLayout table) throws SQLException {
        List<Shard> shards = shards(table);
        for (Shard shard : shards) {
            bench.databases().drop(shard);
        }
        if (!shards.isEmpty()) {
            bench.databases().copy(table, table.model(), shards);
        }
    }

    private List<Shard> shards(TableLayout table) {
        if (bench.dialect() != Dialect.POSTGRESQL || !table.isSharded() || table.isOpenEnded()) {
            return List.of();
        }
        return table.permanent().stream()
                .filter(shard -> !shard.equals(table.model()))
                .toList();
    }
}

package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.node.Parallel;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes the keys off the new shards of a fenced table while they are filled, where that is faster. The shard that the
 * driver reads the table's shape from keeps its.
 */
final class SuspendedKeys {
    private final BulkConnections bulk;
    private final Map<Connection, List<String>> additions = new HashMap<>();

    SuspendedKeys(BulkConnections bulk) {
        this.bulk = bulk;
    }

    /** The table must be one that this import has made, so that no foreign key refers to it yet. */
    void takeOff(TableLayout table) throws SQLException {
        for (Shard shard : shards(table)) {
            Connection connection = bulk.connection(shard.node());
            String alter = "ALTER TABLE " + shard.qualifiedName();
            for (TablePart part : bulk.databases().definition(shard, false).parts()) {
                if (part.kind() == PartKind.KEY) {
                    String name = bulk.dialect().quote(part.name());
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
        new Parallel(bulk.nodes().workers()).all(List.copyOf(additions.entrySet()), node -> {
            for (String sql : node.getValue()) {
                Queries.execute(node.getKey(), sql);
            }
        });
    }

    /** After a load that did not finish: replaces the shards that may lack their keys by empty ones that have them. */
    void remake(TableLayout table) throws SQLException {
        List<Shard> shards = shards(table);
        for (Shard shard : shards) {
            bulk.databases().drop(shard);
        }
        if (!shards.isEmpty()) {
            bulk.databases().copy(table, table.model(), shards);
        }
    }

    private List<Shard> shards(TableLayout table) {
        if (!bulk.sql().buildsKeysFasterAfterLoading() || !table.isSharded() || table.isOpenEnded()) {
            return List.of();
        }
        return table.permanent().stream()
                .filter(shard -> !shard.equals(table.model()))
                .toList();
    }
}

package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.schema.SchemaChanges.DdlStep;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Statements that name many physical tables at once. */
final class TableBatches {
    /** PostgreSQL locks several objects for each, and has room for some thousands of locks in all. */
    static final int TABLES_PER_TRANSACTION = 256;

    private TableBatches() {}

    /** The default node comes first. Shards of one number stay together, as real foreign keys between them need. */
    static List<DdlStep> byNode(Layout layout, List<Shard> shards, String head, String tail) throws SQLException {
        List<Node> nodes = new ArrayList<>(layout.nodes().all());
        nodes.sort(Comparator.comparing(node -> node != layout.defaultNode()));
        List<DdlStep> steps = new ArrayList<>();
        for (Node node : nodes) {
            List<String> names = new ArrayList<>();
            int last = Shard.NO_ROWS;
            for (Shard shard : shards.stream()
                    .filter(each -> each.node() == node)
                    .sorted(Comparator.comparingInt(Shard::index))
                    .toList()) {
                if (names.size() >= TABLES_PER_TRANSACTION && shard.index() != last) {
                    steps.add(new DdlStep(node, head + String.join(", ", names) + tail));
                    names.clear();
                }
                names.add(shard.qualifiedName());
                last = shard.index();
            }
            if (!names.isEmpty()) {
                steps.add(new DdlStep(node, head + String.join(", ", names) + tail));
            }
        }
        return steps;
    }
}

package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.bulk.SwitchDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Parallel;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last act of a reshard: statements that put the new shards in the place of the old, and the records that go with them.
 *
 * <p>Saving it is the decision. From then on no process uses the tables until it is finished, and any process that may
 * finishes it. Each node's statements run once: whoever runs them holds the node's {@link #lock}, and they end, as one step,
 * by renaming the marker.
 *
 * @param marker a table that each of the nodes has until its statements have run
 * @param statements by node
 * @param layouts the new fields of each table's record
 * @param indexes the records of index tables; empty ones are removed
 * @param views the recorded ones over these tables, which are not used meanwhile either
 * @param viewStatements turn real views to the new model shards. They run last, on the default node, any number of times.
 */
public record Switchover(
        String marker,
        Map<String, List<String>> statements,
        Map<String, Fields> layouts,
        Map<String, Fields> indexes,
        List<String> views,
        List<String> viewStatements) {
    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);
    private static final String NAME = "switch";

    public static @Nullable Switchover in(Records records) {
        Fields note = records.get(RecordKind.NOTE, NAME);
        if (note == null) {
            return null;
        }
        Map<String, List<String>> statements = new LinkedHashMap<>();
        note.nested("node").forEach((node, fields) -> statements.put(node, fields.all("sql")));
        return new Switchover(
                note.get("marker"),
                statements,
                note.nested("table"),
                note.nested("index"),
                note.all("view"),
                note.all("view-sql"));
    }

    /** The tables that are between two layouts, and their views. */
    public static Set<String> tablesIn(Records records) {
        Switchover pending = in(records);
        return pending == null ? Set.of() : pending.tablesAndViews();
    }

    private Set<String> tablesAndViews() {
        Set<String> names = new LinkedHashSet<>(layouts.keySet());
        names.addAll(views);
        return names;
    }

    /** The lock on a node without which nobody writes there for a reshard. */
    public static String lock(Catalog catalog, Node node) {
        return Locks.name(catalog.layout(), catalog.clusterId(), "move", node.name());
    }

    /** Call over the connection that holds the tables' fences. */
    public void decide(RecordStore store) throws SQLException {
        Map<String, Fields> byNode = new LinkedHashMap<>();
        statements.forEach((node, sql) -> byNode.put(node, Fields.NONE.withAll("sql", sql)));
        store.put(
                RecordKind.NOTE,
                NAME,
                Fields.NONE
                        .with("marker", marker)
                        .withNested("node", byNode)
                        .withNested("table", layouts)
                        .withNested("index", indexes)
                        .withAll("view", views)
                        .withAll("view-sql", viewStatements));
    }

    /** Does what is left. {@code locked} has a connection of its own to each node, which holds that node's lock. */
    public void finish(Catalog catalog, Databases locked) throws SQLException {
        Layout layout = locked.layout();
        SwitchDialect dialect = new SwitchDialect(layout.syntax());
        new Parallel(layout.nodes().workers()).all(Each.map(statements.keySet(), layout.nodes()::named), node -> {
            if (locked.exists(layout.physical(Shard.NO_ROWS, node, marker))) {
                List<String> texts = Objects.requireNonNull(statements.get(node.name()));
                locked.access().writing(node, connection -> dialect.run(connection, texts, true));
            }
        });
        if (!viewStatements.isEmpty()) {
            locked.access().writing(layout.defaultNode(), connection -> dialect.run(connection, viewStatements, true));
        }
        for (Map.Entry<String, Fields> index : indexes.entrySet()) {
            if (index.getValue().equals(Fields.NONE)) {
                locked.store().remove(RecordKind.INDEX, index.getKey());
            } else {
                locked.store().put(RecordKind.INDEX, index.getKey(), index.getValue());
            }
        }
        for (Map.Entry<String, Fields> table : layouts.entrySet()) {
            LayoutRecord.replace(locked, table.getKey(), table.getValue());
        }
        // A replica that lacks the new names would answer from the old shards.
        new RollCall(catalog, ChangeNotice.about(tablesAndViews(), false)).raiseEpochs(true);
        locked.store().remove(RecordKind.NOTE, NAME);
    }

    static void finishIfAbandoned(Catalog catalog) throws SQLException {
        Layout layout = catalog.layout();
        Node defaultNode = layout.defaultNode();
        if (defaultNode.withControl(connection -> layout.ddl().isLocked(connection, lock(catalog, defaultNode)))) {
            return;
        }
        Map<Node, Connection> held = new HashMap<>();
        List<Link> links = new ArrayList<>();
        Databases locked = new Databases(layout, new HelperWork(held));
        try {
            Switchover pending = take(catalog, defaultNode, links, held) ? in(locked.records()) : null;
            if (pending != null
                    && !Each.any(
                            pending.statements.keySet(),
                            name -> !layout.nodes().has(name)
                                    || !take(catalog, layout.nodes().named(name), links, held))) {
                pending.finish(catalog, locked);
                LOG.warn(
                        "Finished the switch of {}, which `shard reshard` had begun. Run it again to tidy up.",
                        pending.layouts.keySet());
            }
        } finally {
            for (Map.Entry<Node, Connection> each : held.entrySet()) {
                SqlAction.attempt(
                        () -> layout.ddl().unlock(each.getValue(), lock(catalog, each.getKey())),
                        LOG,
                        "Could not release a lock");
            }
            links.forEach(Link::discard);
        }
    }

    private static boolean take(Catalog catalog, Node node, List<Link> links, Map<Node, Connection> held)
            throws SQLException {
        if (!held.containsKey(node)) {
            Link link = node.helpers().borrowExtra(Cancellation.NEVER);
            links.add(link);
            link.configurePlain();
            if (catalog.layout().ddl().tryLock(link.connection(), lock(catalog, node), false)) {
                held.put(node, link.connection());
            }
        }
        return held.containsKey(node);
    }
}

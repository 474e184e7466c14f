package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Makes the views, routines, triggers, policies and grants that the shards still lack. No trigger may see the load. */
record RemainingObjects(BulkConnections bulk, Connection logical, Inventory inventory, Progress progress) {
    /** What restricts comes before what grants, and a table is given away last. Other kinds come before all these. */
    private static final List<String> LATE_KINDS = List.of(
            SchemaObject.TRIGGER,
            SchemaObject.VIEW,
            SchemaObject.POLICY,
            SchemaObject.SETTING,
            "event",
            SchemaObject.GRANT,
            SchemaObject.OWNER);

    /** Returns the statements that no second run would get through, each with its reason. They do not stop the others. */
    List<String> run() throws SQLException {
        if (inventory.objects().isEmpty()) {
            return List.of();
        }
        progress.stage("views, routines, triggers and grants");
        Set<String> present = present();
        List<SchemaObject> waiting = Each.filter(inventory.objects(), object -> !present.contains(object.title()));
        waiting.sort(Comparator.comparingInt(object -> LATE_KINDS.indexOf(object.kind())));
        // Only the database knows in which order they can be made, so those that fail are tried until no more succeed.
        while (true) {
            Map<SchemaObject, String> rejected = new LinkedHashMap<>();
            for (SchemaObject object : waiting) {
                try {
                    object.make(logical);
                    progress.worked(ImportWork.STATEMENT);
                } catch (SQLException e) {
                    if (Stream.of("08", "40", "53", "55", "57").anyMatch(passing -> SqlState.isIn(e, passing))) {
                        throw e;
                    }
                    rejected.put(object, String.valueOf(e.getMessage()));
                }
            }
            if (rejected.size() == waiting.size()) {
                return Each.map(
                        waiting, object -> String.join("; ", object.statements()) + "; -- " + rejected.get(object));
            }
            waiting = new ArrayList<>(rejected.keySet());
        }
    }

    private Set<String> present() throws SQLException {
        StoredObjects node = StoredObjects.of(bulk.layout().defaultNode(), bulk);
        List<SchemaObject> objects = node.ofSchema();
        for (TableRecipe table : inventory.tables()) {
            objects.addAll(node.ofTable(bulk.layout().of(table.name()).model().name(), table.name()));
        }
        return new HashSet<>(Each.map(objects, SchemaObject::title));
    }
}

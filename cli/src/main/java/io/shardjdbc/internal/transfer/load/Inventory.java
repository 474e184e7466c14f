package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a plain database holds, sorted into what is carried and what is not.
 *
 * @param tables parents before their children, as far as cycles allow
 * @param objects all else that is carried; those that tables use are in an order in which they can be made
 * @param leftBehind each with its obstacle
 */
public record Inventory(
        List<PlainTable> tables,
        List<ForeignKey> foreignKeys,
        List<SchemaObject> objects,
        List<SchemaObject> leftBehind) {

    /** Fails if the tables do not suit the configuration. Changes nothing. */
    public static Inventory of(PlainDatabase plain, BulkConnections bulk) throws SQLException {
        StoredObjects stored = StoredObjects.of(plain, bulk);
        List<SchemaObject> objects = new ArrayList<>(stored.uncarried());
        Map<String, PlainTable> tables = new LinkedHashMap<>();
        for (PlainTable table : plain.tables()) {
            if (PlainDatabase.isOwn(table.name())) {
                objects.add(SchemaObject.uncarried(
                        "table", table.name(), "names that start with shard_ are the driver's own"));
            } else if (plain.isUnlistedElsewhere(table.name())) {
                objects.add(SchemaObject.uncarried(
                        "table", table.name(), "in another schema only listed tables are carried; list it with node:"));
            } else {
                tables.put(table.name(), table);
            }
        }
        if (tables.isEmpty()) {
            throw Errors.refused("The database " + plain.connection().getCatalog() + " has no tables to import.");
        }
        requireListedTables(tables.keySet(), bulk);
        List<ForeignKey> keys = plain.inspector().referencesFrom(List.copyOf(tables.keySet())).stream()
                .filter(key -> tables.containsKey(key.parent()))
                .toList();
        List<PlainTable> ordered = parentsFirst(tables, keys);
        objects.addAll(stored.with(ordered));
        List<Table> future = Each.map(ordered, table -> ImportTrial.asItWouldBe(table, plain, bulk));
        List<SchemaObject> judged = new ObjectTriage(bulk).judge(objects, future, keys);
        return new Inventory(
                ordered,
                keys,
                Each.filter(judged, object -> object.obstacle().isEmpty()),
                Each.filter(judged, object -> !object.obstacle().isEmpty()));
    }

    /** A misspelt name would leave the table that was meant whole. One that is on the nodes has come from elsewhere. */
    private static void requireListedTables(Set<String> source, BulkConnections bulk) throws SQLException {
        Layout layout = bulk.layout();
        List<String> unlisted = Each.filter(source, name -> layout.configured(name) == null);
        for (TableLayout table : layout.tables()) {
            boolean found = source.stream()
                    .map(layout::configured)
                    .anyMatch(listed -> listed != null && listed.config().equals(table.config()));
            if (!found && bulk.peek(table) == null) {
                throw Errors.configuration("The configuration lists the table %s, which the plain database lacks. %s"
                        .formatted(
                                table.config().name(),
                                unlisted.isEmpty()
                                        ? "List it after the import."
                                        : Nearest.hint(table.name(), unlisted)));
            }
        }
    }

    private static List<PlainTable> parentsFirst(Map<String, PlainTable> tables, List<ForeignKey> keys) {
        Map<String, PlainTable> waiting = new LinkedHashMap<>(tables);
        List<PlainTable> ordered = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Set<String> blocked = keys.stream()
                    .filter(key -> !key.child().equals(key.parent()) && waiting.containsKey(key.parent()))
                    .map(ForeignKey::child)
                    .collect(Collectors.toSet());
            List<PlainTable> ready = waiting.values().stream()
                    .filter(table -> !blocked.contains(table.name()))
                    .toList();
            for (PlainTable table : ready.isEmpty() ? List.copyOf(waiting.values()) : ready) {
                ordered.add(table);
                waiting.remove(table.name());
            }
        }
        return ordered;
    }

    long estimatedRows() {
        return tables.stream().mapToLong(PlainTable::estimatedRows).sum();
    }
}

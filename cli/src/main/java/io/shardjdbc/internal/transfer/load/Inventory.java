package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a source holds, sorted into what is carried and what is not.
 *
 * @param carried has parents before their children, as far as cycles allow, and the objects that tables use in an order in
 *     which they can be made
 * @param leftBehind each with its obstacle
 */
public record Inventory(ImportSource source, SourceSchema carried, List<SchemaObject> leftBehind) {

    /** Fails if the tables do not suit the configuration. Changes nothing. */
    public static Inventory of(ImportSource source, BulkConnections bulk) throws SQLException {
        SourceSchema schema = source.schema();
        List<TableRecipe> ordered = parentsFirst(schema, bulk.layout());
        List<Table> future = Each.map(ordered, table -> ImportTrial.asItWouldBe(table, bulk));
        List<SchemaObject> judged = new ObjectTriage(bulk).judge(schema.objects(), future, schema.foreignKeys());
        return new Inventory(
                source,
                new SourceSchema(
                        ordered,
                        schema.foreignKeys(),
                        Each.filter(judged, object -> object.obstacle().isEmpty())),
                Each.filter(judged, object -> !object.obstacle().isEmpty()));
    }

    private static List<TableRecipe> parentsFirst(SourceSchema schema, Layout layout) throws SQLException {
        Map<String, TableRecipe> waiting = new LinkedHashMap<>();
        schema.tables().forEach(table -> waiting.put(table.name(), table));
        List<TableRecipe> ordered = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Set<String> blocked = schema.foreignKeys().stream()
                    .filter(key -> !key.child().equals(key.parent()) && waiting.containsKey(key.parent()))
                    .map(ForeignKey::child)
                    .collect(Collectors.toSet());
            List<TableRecipe> placeable = Each.filter(
                    waiting.values(), table -> !followsAny(layout.of(table.name()), waiting.keySet(), layout));
            List<TableRecipe> ready = Each.filter(placeable, table -> !blocked.contains(table.name()));
            for (TableRecipe table : ready.isEmpty() ? placeable : ready) {
                ordered.add(table);
                waiting.remove(table.name());
            }
        }
        return ordered;
    }

    /** Unlike foreign keys, {@code parent} rules have no cycles. */
    private static boolean followsAny(TableLayout table, Set<String> others, Layout layout) {
        return table.config().placement() instanceof TablePlacement.Sharded sharded
                && sharded.rule() instanceof ParentRule rule
                && others.stream().map(layout::of).anyMatch(layout.of(rule.table())::equals);
    }

    List<TableRecipe> tables() {
        return carried.tables();
    }

    List<SchemaObject> objects() {
        return carried.objects();
    }

    List<ForeignKey> foreignKeysOf(TableRecipe child) {
        return Each.filter(carried.foreignKeys(), key -> key.child().equals(child.name()));
    }
}

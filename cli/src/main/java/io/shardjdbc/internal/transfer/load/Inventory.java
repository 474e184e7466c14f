package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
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
 * @param objects the types, sequences and functions that tables need, in an order in which they can be made
 */
public record Inventory(
        List<PlainTable> tables, List<ForeignKey> foreignKeys, List<SchemaObject> objects, List<String> leftBehind) {
    public static Inventory of(PlainDatabase plain) throws SQLException {
        List<String> leftBehind = new ArrayList<>();
        Map<String, PlainTable> tables = new LinkedHashMap<>();
        for (PlainTable table : plain.tables()) {
            if (PlainDatabase.isOwn(table.name())) {
                leftBehind.add("table " + table.name() + ", since names that start with shard_ are the driver's own");
            } else {
                tables.put(table.name(), table);
            }
        }
        if (tables.isEmpty()) {
            throw Errors.refused("The database " + plain.connection().getCatalog() + " has no tables to import.");
        }
        List<ForeignKey> keys = plain.inspector().referencesFrom(List.copyOf(tables.keySet())).stream()
                .filter(key -> tables.containsKey(key.parent()))
                .toList();
        List<SchemaObject> objects = SchemaObject.list(plain.connection(), plain.dialect()).stream()
                .filter(SchemaObject::usedByTables)
                .toList();
        List<String> fromExtensions = SchemaObject.fromExtensions(plain.connection(), plain.dialect());
        for (Inspector.Code code : plain.inspector().code()) {
            if (!fromExtensions.contains(code.name())
                    && objects.stream().noneMatch(object -> object.name().startsWith(code.name() + "("))) {
                leftBehind.add(code.kind() + " " + code.name() + (code.table().isEmpty() ? "" : " on " + code.table()));
            }
        }
        leftBehind.addAll(SchemaObject.uncarried(plain.connection(), plain.dialect()));
        return new Inventory(parentsFirst(tables, keys), keys, objects, leftBehind);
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

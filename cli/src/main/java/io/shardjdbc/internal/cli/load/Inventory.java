package io.shardjdbc.internal.cli.load;

import io.shardjdbc.internal.cli.bulk.PlainDatabase;
import io.shardjdbc.internal.cli.bulk.PlainDatabase.PlainTable;
import io.shardjdbc.internal.cli.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.dialect.schema.RealForeignKey;
import io.shardjdbc.internal.error.Errors;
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
record Inventory(
        List<PlainTable> tables,
        List<RealForeignKey> foreignKeys,
        List<SchemaObject> objects,
        List<String> leftBehind) {
    private static final String POSTGRESQL_OTHERS = """
            SELECT 'schema ' || nspname FROM pg_namespace n WHERE nspname NOT IN (current_schema(), 'information_schema')
                AND nspname NOT LIKE 'pg\\_%' AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid)
            UNION ALL SELECT CASE WHEN relkind = 'f' THEN 'foreign table ' WHEN relkind = 'p' THEN 'the partitioning of '
                ELSE 'the inheritance from ' END || relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname = current_schema() AND (relkind IN ('f', 'p') OR (relkind = 'r' AND relhassubclass))
            UNION ALL SELECT 'policy ' || policyname || ' on ' || tablename FROM pg_policies WHERE schemaname = current_schema()
            UNION ALL SELECT 'large objects (columns keep their numbers)' WHERE EXISTS (SELECT FROM pg_largeobject_metadata)""";

    private static final String MYSQL_OTHERS = """
            SELECT CONCAT('event ', EVENT_NAME) FROM information_schema.EVENTS WHERE EVENT_SCHEMA = DATABASE()
            UNION ALL SELECT CONCAT(IF(ENGINE = 'InnoDB', 'the history of ', 'a consistent snapshot of the non-InnoDB table '), TABLE_NAME)
                FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()
                AND (TABLE_TYPE = 'SYSTEM VERSIONED' OR (TABLE_TYPE = 'BASE TABLE' AND ENGINE <> 'InnoDB'))""";

    /** What comes with an extension comes back with it. */
    private static final String POSTGRESQL_FROM_EXTENSIONS = """
            SELECT COALESCE(proname, relname) FROM pg_depend LEFT JOIN pg_proc p ON p.oid = objid
            LEFT JOIN pg_class c ON c.oid = objid WHERE deptype = 'e' AND COALESCE(proname, relname) IS NOT NULL""";

    static Inventory of(PlainDatabase plain) throws SQLException {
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
        List<RealForeignKey> keys = plain.inspector().referencesFrom(List.copyOf(tables.keySet())).stream()
                .filter(key -> tables.containsKey(key.parent()))
                .toList();
        List<SchemaObject> objects = SchemaObject.list(plain.connection(), plain.dialect()).stream()
                .filter(SchemaObject::usedByTables)
                .toList();
        List<String> fromExtensions = plain.dialect() == Dialect.POSTGRESQL
                ? Queries.column(plain.connection(), POSTGRESQL_FROM_EXTENSIONS)
                : List.of();
        for (Inspector.Code code : plain.inspector().code()) {
            if (!fromExtensions.contains(code.name())
                    && objects.stream().noneMatch(object -> object.name().startsWith(code.name() + "("))) {
                leftBehind.add(code.kind() + " " + code.name() + (code.table().isEmpty() ? "" : " on " + code.table()));
            }
        }
        if (plain.dialect() != Dialect.H2) {
            leftBehind.addAll(Queries.column(
                    plain.connection(), plain.dialect().isMySqlFamily() ? MYSQL_OTHERS : POSTGRESQL_OTHERS));
        }
        return new Inventory(parentsFirst(tables, keys), keys, objects, leftBehind);
    }

    private static List<PlainTable> parentsFirst(Map<String, PlainTable> tables, List<RealForeignKey> keys) {
        Map<String, PlainTable> waiting = new LinkedHashMap<>(tables);
        List<PlainTable> ordered = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Set<String> blocked = keys.stream()
                    .filter(key -> !key.child().equals(key.parent()) && waiting.containsKey(key.parent()))
                    .map(RealForeignKey::child)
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

    PlainTable table(String name) {
        return tables.stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    long estimatedRows() {
        return tables.stream().mapToLong(PlainTable::estimatedRows).sum();
    }
}

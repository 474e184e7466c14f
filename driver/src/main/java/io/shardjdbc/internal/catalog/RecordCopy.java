package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.TableShape;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Pool;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one process knew of the catalog at one moment, as it is stored on the other nodes for when the default node is down.
 *
 * <p>It need not be the latest. Whoever works from it is just like a process that was cut off from the default node at that
 * moment, and is stopped by the same {@link RollCall}: a table's nodes show a later epoch than the copy's.
 */
record RecordCopy(Fields fields) {
    private static final List<RecordKind> COPIED = List.of(
            RecordKind.NODE,
            RecordKind.MEMBER,
            RecordKind.TABLE,
            RecordKind.VIEW,
            RecordKind.INDEX,
            RecordKind.COUNTER,
            RecordKind.FOREIGN_KEY,
            RecordKind.UNFINISHED,
            RecordKind.FENCE,
            RecordKind.NOTE,
            RecordKind.LOST);

    /** No default node's records have it. */
    private static final long TOKEN = -1;

    /** @param earlier spares reading the model shards of the tables that have not changed since */
    static RecordCopy of(Snapshot snapshot, Layout layout, @Nullable RecordCopy earlier) throws SQLException {
        Records records = snapshot.records;
        List<String> stored = new ArrayList<>();
        for (RecordKind kind : COPIED) {
            records.all(kind)
                    .forEach((name, content) -> stored.add(Fields.NONE
                            .with("kind", kind.stored())
                            .with("name", name)
                            .with("content", content.encode())
                            .encode()));
        }
        List<String> epochs = new ArrayList<>();
        new TreeMap<>(records.epochs())
                .forEach((table, epoch) -> epochs.add(Fields.NONE
                        .with("table", table)
                        .with("epoch", epoch)
                        .with("settled", !snapshot.unsettled.contains(layout.key(table)))
                        .encode()));
        List<String> counters = new ArrayList<>();
        Map<String, Fields> known = earlier == null ? Map.of() : earlier.counters(records);
        for (String table :
                countsOnModelAlone(layout) ? records.all(RecordKind.TABLE).keySet() : Set.<String>of()) {
            Fields counter = known.get(table);
            if (counter == null && !snapshot.unsettled.contains(layout.key(table))) {
                counter = readCounter(layout.of(table), records, layout);
            }
            if (counter != null) {
                counters.add(counter.encode());
            }
        }
        Node defaultNode = layout.defaultNode();
        return new RecordCopy(Fields.NONE
                .with("database", defaultNode.database())
                .withAll("schema", Stream.ofNullable(defaultNode.schema()).toList())
                .withAll("record", stored)
                .withAll("epoch", epochs)
                .withAll("counter", counters));
    }

    /** Whether the other shards' shapes lack the identity column's default. */
    static boolean countsOnModelAlone(Layout layout) {
        return !layout.has(Feature.AUTO_INCREMENT);
    }

    private static @Nullable Fields readCounter(TableLayout table, Records records, Layout layout) throws SQLException {
        TableShape shape = LayoutRecord.differing(table, records) == null
                ? Databases.committed(layout).shape(table.model())
                : null;
        if (shape == null) {
            return null;
        }
        Fields entry = Fields.NONE.with("table", table.name()).with("epoch", records.epoch(table.name()));
        for (TableShape.ColumnShape column : shape.fields()) {
            TableShape.IdCounter counter = column.counter();
            if (counter != null) {
                return entry.with("column", column.name())
                        .withAll(
                                "default",
                                Stream.ofNullable(column.defaultSql()).toList())
                        .with("always", counter.always())
                        .withAll(
                                "sequence",
                                Stream.ofNullable(counter.sequence()).toList())
                        .withAll(
                                "own",
                                Stream.ofNullable(counter.ownName())
                                        .map(table::logicalPartName)
                                        .toList())
                        .with("start", counter.start())
                        .with("increment", counter.increment());
            }
        }
        return entry;
    }

    /** By table, the entries that were made at the epochs of these records. */
    private Map<String, Fields> counters(Records records) {
        return entries("counter")
                .filter(entry -> Long.parseLong(entry.get("epoch")) == records.epoch(entry.get("table")))
                .collect(Collectors.toMap(entry -> entry.get("table"), entry -> entry));
    }

    /** Another shard's shape with the model shard's counter; null if the copy does not tell what that is under these records. */
    @Nullable
    TableShape withCounter(TableShape shape, String table, Records records) {
        Fields entry = counters(records).get(table);
        if (entry == null) {
            return null;
        }
        List<TableShape.ColumnShape> columns = Each.map(
                shape.fields(),
                column -> !column.name().equals(entry.get("column"))
                        ? column
                        : new TableShape.ColumnShape(
                                column.name(),
                                column.type(),
                                column.nullable(),
                                optional(entry, "default"),
                                column.generatedSql(),
                                column.onUpdateSql(),
                                column.invisible(),
                                column.customEquality(),
                                new TableShape.IdCounter(
                                        entry.isTrue("always"),
                                        optional(entry, "sequence"),
                                        optional(entry, "own"),
                                        Long.parseLong(entry.get("start")),
                                        Long.parseLong(entry.get("increment")))));
        return new TableShape(shape.view(), shape.triggers(), shape.rowSecurity(), columns, shape.indexes());
    }

    Records records() {
        Map<String, Map<String, Fields>> byKind = new HashMap<>();
        entries("record")
                .forEach(entry -> byKind.computeIfAbsent(entry.get("kind"), kind -> new TreeMap<>())
                        .put(entry.get("name"), Fields.decode(entry.get("content"))));
        return new Records(TOKEN, 0, epochs(entries("epoch")), byKind);
    }

    /** The epochs whose changes were over. */
    Map<String, Long> settled() {
        return epochs(entries("epoch").filter(entry -> entry.isTrue("settled")));
    }

    /** Higher for a copy that knows of more changes. */
    long rank() {
        return entries("epoch")
                .mapToLong(entry -> 2 * Long.parseLong(entry.get("epoch")) - (entry.isTrue("settled") ? 0 : 1))
                .sum();
    }

    /** The default node, as far as another node's answers do not hold for it too. */
    Pool.Server defaultServer(Pool.Server other) {
        return new Pool.Server(other.dialect(), fields.get("database"), optional(fields, "schema"), other.isolation());
    }

    private Stream<Fields> entries(String name) {
        return fields.all(name).stream().map(Fields::decode);
    }

    private static Map<String, Long> epochs(Stream<Fields> entries) {
        return entries.collect(
                Collectors.toMap(entry -> entry.get("table"), entry -> Long.parseLong(entry.get("epoch"))));
    }

    private static @Nullable String optional(Fields fields, String name) {
        return fields.all(name).isEmpty() ? null : fields.get(name);
    }
}

package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.config.Naming;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the catalog that importing a plain database would leave, so that statements can be planned before any shard
 * exists. The layout must be {@linkplain Naming#foreseen foreseen}, and its nodes all lead to that database.
 *
 * @param tables as they will be, but for their index tables and foreign keys
 * @param keys each marked as real or not
 */
public record Foresight(Layout layout, List<Table> tables, List<ForeignKey> keys) {

    /** All but those of views. */
    public Records records() {
        return records(Map.of());
    }

    private Records records(Map<String, Fields> views) {
        Map<String, Fields> indexTables = new HashMap<>();
        for (Table table : tables) {
            for (UniqueKey key : IndexTables.missing(table)) {
                indexTables.put(
                        IndexTables.name(layout.syntax(), table.name(), key, table.key()),
                        Fields.NONE.with("table", table.name()).with("key", key.name()));
            }
        }
        Map<String, Fields> recordedKeys = new HashMap<>();
        for (ForeignKey key : keys) {
            if (Each.any(key.tables(), this::isManaged)) {
                recordedKeys.put(key.child() + "." + key.name(), Records.fields(key));
            }
        }
        return new Records(
                0,
                0,
                Map.of(),
                Map.of(
                        RecordKind.INDEX.stored(),
                        indexTables,
                        RecordKind.FOREIGN_KEY.stored(),
                        recordedKeys,
                        RecordKind.VIEW.stored(),
                        views));
    }

    private boolean isManaged(String table) {
        return layout.configured(table) != null
                || keys.stream().anyMatch(key -> !key.real() && key.tables().contains(table));
    }

    /**
     * Reads nothing but the foreign keys of unlisted tables, and writes nothing.
     *
     * @param views the records of those that reach a managed table
     * @param filled by table, the shards that would get rows
     */
    public Catalog catalog(Map<String, Fields> views, Map<String, Set<Integer>> filled) throws SQLException {
        Records records = records(views);
        Epochs epochs = new Epochs(layout, records);
        Snapshot snapshot = epochs.snapshot();
        TableAssembler assembler = new TableAssembler(Databases.committed(layout));
        for (Table table : tables) {
            snapshot.tables.put(
                    layout.key(table.name()), assembler.of(table.layout(), table.model(), table.shape(), records));
            snapshot.knownShards(table).addAll(filled.getOrDefault(table.name(), Set.of()));
        }
        return new Catalog(layout, epochs);
    }
}

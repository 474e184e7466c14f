package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds out, without changing anything, whether an import could be done. */
public record ImportTrial(BulkConnections bulk, Inventory inventory) {

    /** Returns the rows of each table, every one of which has a shard unless it follows a parent row. */
    public Map<String, Long> run(Progress progress) throws SQLException {
        if (bulk.note(Import.NOTE).equals(Fields.NONE)) {
            requireRoom();
        }
        progress.expect(
                inventory.tables().stream().mapToLong(inventory.source()::rows).sum());
        Map<String, Long> rows = new LinkedHashMap<>();
        for (TableRecipe source : inventory.tables()) {
            progress.stage(source.name());
            Table table = asItWouldBe(source, bulk);
            RowFormat all = RowFormat.stored(source.shape(), bulk.dialect());
            RowFormat key = all.with(
                    List.of(table.isSharded() ? table.key() : all.columns().get(0)));
            RowTarget target = new RowTarget(table, inventory.source().selectsColumns() ? key : all, progress);
            if (target.needsShards()) {
                target.onlyCount();
            }
            inventory.source().read(source, target);
            rows.put(source.name(), target.finish());
        }
        return rows;
    }

    /** Fails if a table is there with rows, or with other columns. Returns those that are there, empty. */
    public Set<String> requireRoom() throws SQLException {
        String command = inventory.source().command();
        Set<String> present = new LinkedHashSet<>();
        for (TableRecipe source : inventory.tables()) {
            TableLayout layout = bulk.layout().of(source.name());
            Table table = bulk.peek(layout);
            if (table == null) {
                continue;
            }
            if (bulk.databases().hasRows(layout)) {
                throw Errors.refused("The table %s already has rows, and %s overwrites none. Drop or empty it first."
                        .formatted(source.name(), command));
            } else if (table.hasTriggers()) {
                throw Errors.refused("The table %s has triggers, which would change the rows. Make them after the %s."
                        .formatted(source.name(), command));
            }
            for (Column column :
                    RowFormat.stored(source.shape(), bulk.dialect()).columns()) {
                if (table.column(column.name()) == null) {
                    throw Errors.refused("The table %s exists without the column %s. Drop it, and %s makes it."
                            .formatted(source.name(), column.name(), command));
                }
            }
            present.add(source.name());
        }
        return present;
    }

    /** Fails if the table does not suit its rule. */
    static Table asItWouldBe(TableRecipe source, BulkConnections bulk) throws SQLException {
        TableLayout layout = bulk.layout().of(source.name());
        Table table = new TableAssembler(bulk.databases()).of(layout, layout.model(), source.shape(), Records.NONE);
        IndexTables.requireEnforceable(table);
        return table;
    }
}

package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.bulk.PlainTable;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.PlainDatabase;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds out, without changing anything, whether an import could be done. */
public record ImportTrial(BulkConnections bulk, PlainDatabase plain, Inventory inventory) {

    /** Returns the rows of each table, every one of which has a shard. */
    public Map<String, Long> run(TransferListener listener) throws SQLException {
        if (bulk.note(Import.NOTE).equals(Fields.NONE)) {
            requireRoom();
        }
        Map<String, Long> rows = new LinkedHashMap<>();
        try (Progress progress = listener.begin("placed", inventory.estimatedRows())) {
            for (PlainTable source : inventory.tables()) {
                Table table = asItWouldBe(source, plain, bulk);
                RowFormat all = plain.format(source);
                RowFormat key = all.with(
                        List.of(table.isSharded() ? table.key() : all.columns().get(0)));
                RowPlacer placer = new RowPlacer(table, key);
                long before = progress.done();
                key.scan(plain.connection(), source.from()).countedBy(progress).forEach(placer::placesOf);
                rows.put(source.name(), progress.done() - before);
            }
        }
        return rows;
    }

    /** Fails if a table is there with rows, or with other columns. Returns those that are there, empty. */
    Set<String> requireRoom() throws SQLException {
        Set<String> present = new LinkedHashSet<>();
        for (PlainTable source : inventory.tables()) {
            TableLayout layout = bulk.layout().of(source.name());
            if (!RowPlacer.canPlace(asItWouldBe(source, plain, bulk))) {
                throw Errors.refused("The rows of " + source.name() + " follow parent rows, which import cannot place."
                        + " Shard it by a column of its own.");
            }
            Table table = bulk.peek(layout);
            if (table == null) {
                continue;
            }
            if (bulk.databases().hasRows(layout)) {
                throw Errors.refused(
                        "The table %s already has rows, and import overwrites none. Drop or empty it first."
                                .formatted(source.name()));
            } else if (table.hasTriggers()) {
                throw Errors.refused(
                        "The table %s has triggers, which would change the rows. Make them after the import."
                                .formatted(source.name()));
            }
            for (Column column : plain.format(source).columns()) {
                if (table.column(column.name()) == null) {
                    throw Errors.refused("The table %s exists without the column %s. Drop it, and import makes it."
                            .formatted(source.name(), column.name()));
                }
            }
            present.add(source.name());
        }
        return present;
    }

    /** Fails if the table does not suit its rule. */
    static Table asItWouldBe(PlainTable source, PlainDatabase plain, BulkConnections bulk) throws SQLException {
        TableLayout layout = bulk.layout().of(source.name());
        Table table =
                new TableAssembler(bulk.databases()).of(layout, layout.model(), plain.shape(source), Records.NONE);
        IndexTables.requireEnforceable(table);
        return table;
    }
}

package io.shardjdbc.internal.cli.load;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.PlainDatabase;
import io.shardjdbc.internal.cli.bulk.PlainDatabase.PlainTable;
import io.shardjdbc.internal.cli.bulk.RowFormat;
import io.shardjdbc.internal.cli.bulk.RowPlacer;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.error.Errors;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds out, without changing anything, whether an import could be done. */
record ImportTrial(BulkConnections bench, PlainDatabase plain, Inventory inventory) {

    /** Returns the rows of each table, every one of which has a shard. */
    Map<String, Long> run(PrintWriter err) throws SQLException {
        if (bench.note(Import.NOTE).equals(Fields.NONE)) {
            requireRoom();
        }
        Map<String, Long> rows = new LinkedHashMap<>();
        try (ProgressBar progress = new ProgressBar(err, "placed", inventory.estimatedRows())) {
            for (PlainTable source : inventory.tables()) {
                Table table = asItWouldBe(source);
                RowFormat all = plain.format(source);
                RowFormat key = all.with(
                        List.of(table.isSharded() ? table.key() : all.columns().get(0)));
                RowPlacer router = new RowPlacer(table, key);
                long before = progress.done();
                key.scan(plain.connection(), source.from()).shownOn(progress).forEach(router::placesOf);
                rows.put(source.name(), progress.done() - before);
            }
        }
        return rows;
    }

    /** Fails if a table is there with rows, or with other columns. Returns those that are there, empty. */
    Set<String> requireRoom() throws SQLException {
        Set<String> present = new LinkedHashSet<>();
        for (PlainTable source : inventory.tables()) {
            TableLayout layout = bench.layout().of(source.name());
            if (!RowPlacer.canPlace(asItWouldBe(source))) {
                throw Errors.refused("The rows of " + source.name() + " follow parent rows, which import cannot place."
                        + " Shard it by a column of its own.");
            }
            Table table = bench.peek(layout);
            if (table == null) {
                continue;
            }
            if (bench.databases().hasRows(layout)) {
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
    private Table asItWouldBe(PlainTable source) throws SQLException {
        TableLayout layout = bench.layout().of(source.name());
        Table table =
                new TableAssembler(bench.databases()).of(layout, layout.model(), plain.shape(source), Records.NONE);
        IndexTables.requireEnforceable(table);
        return table;
    }
}

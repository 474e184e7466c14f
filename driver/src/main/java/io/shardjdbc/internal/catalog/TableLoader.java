package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table for statements to use, first making whatever the driver needs beside it and does not find. */
record TableLoader(Catalog catalog, boolean waiterHoldsRows) {

    /** Reads a table that needs nothing made; fails if it is not the table that the configuration describes. */
    static @Nullable Table read(Databases databases, TableLayout table, Shard source, Records records)
            throws SQLException {
        LayoutRecord.require(table, records);
        Fields fence = records.get(RecordKind.FENCE, table.name());
        if (fence != null && fence.isTrue("reads")) {
            throw Errors.refused(fence.get("reason"));
        }
        Table found = new TableAssembler(databases).find(table, source, records);
        if (found != null) {
            new TableOptions(found).check();
        }
        return found;
    }

    @Nullable
    Table load(TableLayout table, Records records) throws SQLException {
        Databases committed = Databases.committed(catalog.layout());
        boolean unrecorded = catalog.layout().configured(table.name()) != null
                && !records.hasTable(table.name())
                && !records.isHalfMade(table.name());
        Shard source = table.model();
        if (unrecorded) {
            List<Shard> found = new Adoption(committed).survey(table);
            if (found.isEmpty()) {
                return null;
            }
            source = found.contains(source) ? source : found.get(found.size() - 1);
        }
        Table found = read(committed, table, source, records);
        if (found == null || !(unrecorded || isIncomplete(found, records))) {
            return found;
        }
        try {
            return catalog.changing(
                            table,
                            waiterHoldsRows,
                            (databases, locks) -> Optional.ofNullable(complete(table, databases, locks)))
                    .orElse(null);
        } catch (SQLException e) {
            if (!catalog.layout().ddl().isDenied(e)) {
                throw e;
            }
            // Reads are right without index tables, but writes would not be.
            if (mayWrite(catalog.layout(), source)
                    && !IndexTables.missing(found).isEmpty()) {
                throw Errors.configuration(
                        "The table %s needs index tables for its unique keys, which this account may not create."
                                        .formatted(table.name())
                                + " Run shard adopt with one that may, or set unique: per-shard.",
                        e);
            }
            return found;
        }
    }

    private boolean isIncomplete(Table table, Records records) {
        return !IndexTables.missing(table).isEmpty()
                || new ForeignKeys(Databases.committed(catalog.layout()))
                        .unsafe(records).stream().anyMatch(table.referencedBy()::contains);
    }

    private @Nullable Table complete(TableLayout table, Databases databases, Locks locks) throws SQLException {
        // An account that may only read finds out here, before it holds anybody up.
        catalog.requireRecords(databases);
        if (catalog.layout().configured(table.name()) != null && !new Adoption(databases).adoptIfUnrecorded(table)) {
            return null;
        }
        Table found = new TableAssembler(databases).require(table);
        if (!IndexTables.missing(found).isEmpty()) {
            locks.fence(List.of(table.name()), true);
            build(found, databases);
        }
        new ForeignKeys(databases).settle(locks);
        catalog.announce();
        return new TableAssembler(databases).read(table);
    }

    private static void build(Table table, Databases databases) throws SQLException {
        try {
            new IndexTables(databases).build(table, databases.withRows(table.layout()));
        } catch (SQLException e) {
            if (SqlState.isIn(e, "23")) {
                throw Errors.configuration(
                        "The shards of %s break one of its unique keys: %s. Remove the duplicates under unique: per-shard."
                                .formatted(table.name(), e.getMessage()),
                        e);
            }
            throw e;
        }
    }

    static boolean mayWrite(Layout layout, Shard shard) throws SQLException {
        String sql = "DELETE FROM " + shard.qualifiedName() + " WHERE 1 = 0";
        String insert =
                "INSERT INTO " + shard.qualifiedName() + " SELECT * FROM " + shard.qualifiedName() + " WHERE 1 = 0";
        for (String probe : List.of(sql, insert)) {
            try {
                shard.node().withControl(connection -> Queries.update(connection, probe));
                return true;
            } catch (SQLException e) {
                if (!layout.ddl().isDenied(e)) {
                    return true;
                }
            }
        }
        return false;
    }
}

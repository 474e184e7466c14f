package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.IndexRecord.Generation;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Moves one index table to other parts. Each step is in its record, so any process can go on from there.
 *
 * <ol>
 *   <li>The new parts are made, and under a brief fence writers are told to keep them too.
 *   <li>Once the transactions from before have ended, the old entries are copied, with no lock. A writer replaces what it
 *       finds in the new parts and the copy does not, so the copy can only add entries whose rows have gone, which are spare.
 *   <li>Under a second fence the new parts take over, and then the old ones are dropped.
 * </ol>
 *
 * An index table that can have no spare entries is filled from the rows under one fence instead.
 */
record IndexMove(Catalog catalog, TableLayout placed, String name) {
    /** So many entries take about a second to fill. */
    private static final int FEW = 50_000;

    /** The parts that writers have begun to keep, and those that they come from. */
    private record Copy(Table table, UniqueKey key, IndexTable from, IndexTable to) {}

    /**
     * Returns whether it moved. The change lock is not held during the copy, which may be long.
     *
     * @param asked whether statements may be kept waiting for longer than a moment
     */
    boolean run(boolean asked) throws SQLException {
        Optional<Copy> begun = catalog.changing(
                placed, !asked, (databases, locks) -> Optional.ofNullable(begin(databases, locks, asked)));
        if (begun.isEmpty()) {
            return false;
        }
        Copy copy = begun.get();
        if (isOnline(copy.key())) {
            copy(copy);
        }
        catalog.changing(placed, !asked, (databases, locks) -> takeOver(databases, locks, copy));
        return catalog.changing(placed, !asked, (databases, locks) -> {
            IndexRecord record = read(databases);
            return record != null && !drop(databases, record, Generation.OLD).has(Generation.NEXT);
        });
    }

    private boolean isOnline(UniqueKey key) {
        return key.plain() && new EntryDialect(catalog.layout().dialect()).showsOpenWrites();
    }

    private @Nullable IndexRecord read(Databases databases) throws SQLException {
        Records records = databases.records();
        LayoutRecord.require(placed, records);
        Fields fields = records.get(RecordKind.INDEX, name);
        return fields == null ? null : new IndexRecord(databases.layout(), name, fields);
    }

    /** Null if there is nothing to copy. */
    private @Nullable Copy begin(Databases databases, Locks locks, boolean asked) throws SQLException {
        IndexRecord record = read(databases);
        Table table = record == null ? null : new TableAssembler(databases).require(placed);
        UniqueKey key = table == null ? null : Each.find(table.uniqueKeys(), each -> each.isIndexedBy(name));
        if (record == null || table == null || key == null) {
            return null;
        }
        record = drop(databases, record, Generation.OLD);
        IndexTables indexTables = new IndexTables(databases);
        // A name of its own keeps it apart from what a process that was stopped has left, or may yet write.
        IndexTable wanted = indexTables.planned(table, key, UUID.randomUUID().toString());
        if (record.has(Generation.NEXT)
                && !(record.writersKeepNext()
                        && record.nodeNames(Generation.NEXT).equals(wanted.nodeNames()))) {
            record = abandon(databases, locks, record);
        }
        IndexTable from = record.read(Generation.CURRENT);
        if (!record.has(Generation.NEXT)) {
            if (!record.isOfFormatOne() && from.nodeNames().equals(wanted.nodeNames())) {
                record.placedFor(placed).save(databases);
                return null;
            } else if (!asked && !isOnline(key) && Each.any(from.parts(), part -> isLarge(databases, part))) {
                return null;
            }
            record = record.with(Generation.NEXT, wanted).save(databases);
            create(databases, record, table, key);
            if (isOnline(key)) {
                locks.fence(List.of(placed.name()), true);
                record = record.keepingNext().save(databases);
                catalog.announce();
            }
        }
        return new Copy(table, key, from, record.read(Generation.NEXT));
    }

    private static boolean isLarge(Databases databases, Shard part) throws SQLException {
        String sql = "SELECT 1 FROM " + part.qualifiedName() + " LIMIT 1 OFFSET " + FEW;
        return databases.access().on(part.node(), connection -> Queries.any(connection, sql));
    }

    private static void create(Databases databases, IndexRecord record, Table table, UniqueKey key)
            throws SQLException {
        IndexTable next = record.read(Generation.NEXT);
        try {
            new IndexTables(databases).create(table, key, next, table.model());
            for (Shard part : next.parts()) {
                new TableGrants(databases).copy(key.index().parts().get(0), part);
            }
        } catch (SQLException e) {
            if (databases.ddl().isDenied(e)) {
                record.with(Generation.NEXT, null).save(databases);
            }
            throw e;
        }
    }

    private IndexRecord abandon(Databases databases, Locks locks, IndexRecord record) throws SQLException {
        IndexRecord without = record.with(Generation.OLD, record.read(Generation.NEXT))
                .with(Generation.NEXT, null)
                .save(databases);
        if (record.writersKeepNext()) {
            locks.rollCall(List.of(placed.name()), true, false);
        }
        return drop(databases, without, Generation.OLD);
    }

    private void copy(Copy copy) throws SQLException {
        Databases committed = Databases.committed(catalog.layout());
        for (Shard part : copy.from().parts()) {
            new OpenWriters(catalog.layout(), committed.access()).await(part, copy.key());
            new IndexTables(committed).copy(copy.table(), copy.key(), part, copy.to());
        }
    }

    private boolean takeOver(Databases databases, Locks locks, Copy copy) throws SQLException {
        IndexRecord record = read(databases);
        if (record == null
                || !record.has(Generation.NEXT)
                || !record.read(Generation.NEXT).equals(copy.to())) {
            if (record != null && record.read(Generation.CURRENT).equals(copy.to())) {
                return false;
            }
            throw Errors.refused("The keys of " + placed.name() + " were changed while their index table was being"
                    + " moved. Run the command again.");
        }
        locks.fence(List.of(placed.name()), true);
        if (!isOnline(copy.key())) {
            List<Shard> shards = databases.withRows(placed);
            databases.awaitWriters(shards);
            for (Shard part : copy.to().parts()) {
                databases.execute(part.node(), "DELETE FROM " + part.qualifiedName());
            }
            new IndexTables(databases).fill(copy.table(), copy.key(), copy.to(), shards);
        }
        record.with(Generation.OLD, copy.from())
                .with(Generation.CURRENT, copy.to())
                .with(Generation.NEXT, null)
                .placedFor(placed)
                .save(databases);
        catalog.announce();
        return true;
    }

    private static IndexRecord drop(Databases databases, IndexRecord record, Generation generation)
            throws SQLException {
        for (Shard part : record.parts(generation)) {
            databases.drop(part);
        }
        return record.has(generation) ? record.with(generation, null).save(databases) : record;
    }
}

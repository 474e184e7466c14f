package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands the foreign keys of moving tables to the driver, and back. A real one would stay with the old shards, and on MySQL
 * its cascades fire no trigger. The keys hold all the while, and for a moment both enforce them.
 */
record ForeignKeyHandover(BulkConnections bulk, Catalog catalog, Layout layout, BriefLocks locks) {
    /** Has a field for each key that was real, whose value is what made it deferrable. */
    private static final String NOTE = "reshard-keys";

    /** Writes through the tables' views must keep the keys too, so those are recorded first. */
    void loosen(List<String> tables, ViewHandover views) throws SQLException {
        ForeignKeys keys = new ForeignKeys(databases());
        recordKeysOfUnlistedTables(tables);
        // A key that the driver enforces makes cascades into its parent the driver's business too.
        for (List<ForeignKey> real = realKeys(bulk.records(), tables);
                !real.isEmpty();
                real = keys.unsafe(bulk.records())) {
            for (ForeignKey key : real) {
                bulk.saveNote(NOTE, bulk.note(NOTE).with(id(key), deferral(key)));
                databases().store().put(key.withReal(false));
                keys.recordReal(layout.of(key.parent()));
            }
        }
        List<ForeignKey> taken = Each.filter(bulk.records().foreignKeys(), key -> !key.real() && wasReal(key));
        views.record();
        List<String> tied =
                taken.stream().flatMap(key -> key.tables().stream()).distinct().toList();
        catalog.publish(Stream.concat(tied.stream(), views.over(tied).stream()).toList());
        for (ForeignKey key : taken) {
            locks.interruptUpkeep(physicalTables(key));
            new ForeignKeys(new Databases(layout, locks)).dropReal(key);
        }
    }

    /** The keys that will be the driver's after {@link #loosen}: the tables' own, and those that cascade into a parent in these. */
    static List<ForeignKey> keysToTake(BulkConnections bulk, Layout layout, List<String> tables) throws SQLException {
        List<ForeignKey> all = new ArrayList<>(bulk.records().foreignKeys());
        all.addAll(Each.filter(
                bulk.databases().inspect(layout.defaultNode(), node -> node.referencesFrom(node.tables(""))),
                key -> !Each.any(key.tables(), name -> isShard(name, layout) || layout.isUnlistedElsewhere(name))));
        List<ForeignKey> taken = Each.filter(all, key -> Each.any(key.tables(), tables::contains));
        for (int next = 0; next < taken.size(); next++) {
            String parent = taken.get(next).parent();
            taken.addAll(Each.filter(
                    all, key -> key.child().equals(parent) && key.changesChildren() && !taken.contains(key)));
        }
        return Each.map(taken, key -> key.withReal(false));
    }

    private static boolean isShard(String physical, Layout layout) {
        return layout.ownerOf(physical) != null && layout.configured(physical) == null;
    }

    /** Those that tie one of the tables to any. */
    static List<ForeignKey> realKeys(Records records, List<String> tables) {
        return Each.filter(records.foreignKeys(), key -> key.real() && Each.any(key.tables(), tables::contains));
    }

    /** Makes those keys real again that can be under this layout. The others stay with the driver. */
    void restore() throws SQLException {
        for (ForeignKey key = nextToRestore(); key != null; key = nextToRestore()) {
            // The rows are known to agree, and checking would lock them or copy each table.
            for (Node node : layout.of(key.child()).nodes()) {
                bulk.sql().skipKeyChecks(bulk.connection(node));
            }
            locks.interruptUpkeep(physicalTables(key));
            String ending = bulk.note(NOTE).get(id(key)) + " " + locks.dialect.uncheckedKey();
            new ForeignKeys(new Databases(layout, locks)).addReal(key, ending.strip());
            check(key);
            databases().store().put(key.withReal(true));
        }
        bulk.removeNote(NOTE);
    }

    private void check(ForeignKey key) throws SQLException {
        TableLayout child = layout.of(key.child());
        for (Shard shard : Each.filter(child.permanent(), each -> each.index() != Shard.NO_ROWS)) {
            String name = layout.partName(child, shard, PartKind.FOREIGN_KEY, key.name());
            SQLException error = Queries.errorOf(
                    bulk.connection(shard.node()),
                    locks.dialect.checkKey(shard.qualifiedName(), bulk.dialect().quote(name)));
            // It may never have held for the oldest rows, and then stays unchecked as it was.
            if (error != null && !SqlState.isIn(error, "23")) {
                throw error;
            }
        }
    }

    private List<Shard> physicalTables(ForeignKey key) {
        return key.tables().stream()
                .flatMap(table -> layout.of(table).permanent().stream())
                .toList();
    }

    private @Nullable ForeignKey nextToRestore() throws SQLException {
        Records records = bulk.records();
        TableAssembler tables = new TableAssembler(databases());
        return Each.find(
                records.foreignKeys(),
                key -> !key.real()
                        && wasReal(key)
                        && !new ForeignKeys(databases()).cascadesUnseen(key, records)
                        && ForeignKeys.canBeReal(
                                key, tables.require(layout.of(key.child())), tables.require(layout.of(key.parent()))));
    }

    private boolean wasReal(ForeignKey key) throws SQLException {
        return !bulk.note(NOTE).all(id(key)).isEmpty();
    }

    /** Keys between tables on the default node are left to the database, and so are in no record yet. */
    private void recordKeysOfUnlistedTables(List<String> tables) throws SQLException {
        List<ForeignKey> references =
                databases().inspect(layout.defaultNode(), schema -> schema.referencesFrom(schema.tables("")));
        for (ForeignKey key : references) {
            if (!isShard(key.child(), layout) && (tables.contains(key.child()) || tables.contains(key.parent()))) {
                new ForeignKeys(databases()).recordReal(layout.of(key.child()));
            }
        }
    }

    private String deferral(ForeignKey key) throws SQLException {
        Shard shard = layout.of(key.child()).shard(0);
        String name = layout.partName(layout.of(key.child()), shard, PartKind.FOREIGN_KEY, key.name());
        return bulk.sql().deferral(bulk.connection(shard.node()), shard.qualifiedName(), name);
    }

    private static String id(ForeignKey key) {
        return MadeUpNames.digest(key.child() + "." + key.name());
    }

    private Databases databases() {
        return new Databases(layout, bulk);
    }
}

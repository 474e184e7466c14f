package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.ForeignKeys;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Hands the foreign keys of moving tables to the driver, and back. A real one would cascade when a row leaves its shard,
 * and would carry a parent's delete past the fence. The keys hold all the while.
 */
record ForeignKeyHandover(BulkConnections bulk, Catalog catalog, Layout layout) {
    /** Has a field for each key that was real, whose value is what made it deferrable. */
    private static final String NOTE = "reshard-keys";

    void loosen(List<String> tables) throws SQLException {
        ForeignKeys keys = new ForeignKeys(databases());
        recordKeysOfUnlistedTables(tables);
        List<ForeignKey> real = bulk.records().foreignKeys().stream()
                .filter(key -> key.real() && (tables.contains(key.child()) || tables.contains(key.parent())))
                .toList();
        // A key that the driver enforces makes cascades into its parent the driver's business too.
        for (; !real.isEmpty(); real = keys.unsafe(bulk.records())) {
            for (ForeignKey key : real) {
                bulk.saveNote(NOTE, bulk.note(NOTE).with(id(key), deferral(key)));
                databases().store().put(key.withReal(false));
                keys.recordReal(layout.of(key.parent()));
            }
            catalog.publish(real.stream()
                    .flatMap(key -> key.tables().stream())
                    .distinct()
                    .toList());
            for (ForeignKey key : real) {
                keys.dropReal(key);
            }
        }
    }

    /** Makes those keys real again that can be under this layout. The others stay with the driver. */
    void restore() throws SQLException {
        for (Node node : bulk.sql().canSkipKeyChecks() ? bulk.nodes().all() : List.<Node>of()) {
            // The rows are known to agree, and checking would copy each table.
            bulk.sql().skipKeyChecks(bulk.connection(node));
        }
        for (Optional<ForeignKey> next = nextToRestore(); next.isPresent(); next = nextToRestore()) {
            new ForeignKeys(databases()).addReal(next.get(), bulk.note(NOTE).get(id(next.get())));
            databases().store().put(next.get().withReal(true));
        }
        bulk.removeNote(NOTE);
    }

    private Optional<ForeignKey> nextToRestore() throws SQLException {
        Records records = bulk.records();
        Fields wereReal = bulk.note(NOTE);
        TableAssembler tables = new TableAssembler(databases());
        for (ForeignKey key : records.foreignKeys()) {
            if (!key.real()
                    && !wereReal.all(id(key)).isEmpty()
                    && !new ForeignKeys(databases()).cascadesUnseen(key, records)
                    && ForeignKeys.canBeReal(
                            key, tables.require(layout.of(key.child())), tables.require(layout.of(key.parent())))) {
                return Optional.of(key);
            }
        }
        return Optional.empty();
    }

    /** Keys between tables on the default node are left to the database, and so are in no record yet. */
    private void recordKeysOfUnlistedTables(List<String> tables) throws SQLException {
        List<ForeignKey> references =
                databases().inspect(layout.defaultNode(), schema -> schema.referencesFrom(schema.tables("")));
        for (ForeignKey key : references) {
            boolean isShard = layout.ownerOf(key.child()) != null && layout.configured(key.child()) == null;
            if (!isShard && (tables.contains(key.child()) || tables.contains(key.parent()))) {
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

package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.config.TablePlacement;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.verify.Findings;
import io.shardjdbc.internal.transfer.verify.StoredCodeCheck;
import io.shardjdbc.internal.transfer.verify.TableChecks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the tables that must move, and refuses those that cannot, before anything is fenced. */
record Preflight(BulkConnections bulk, Layout old, TransferListener listener) {

    /** The tables whose layouts differ between the two configurations, and that are not recorded under the new one yet. */
    static List<String> changedTables(BulkConnections bulk, Layout old) throws SQLException {
        Records records = bulk.records();
        Map<String, String> changed = new LinkedHashMap<>();
        for (TableLayout listed : Stream.concat(old.tables().stream(), bulk.layout().tables().stream())
                .toList()) {
            TableLayout before = old.of(listed.name());
            TableLayout after = bulk.layout().of(listed.name());
            requireListedInBoth(listed, old, bulk);
            boolean done = records.get(RecordKind.TABLE, after.name()) != null
                    && LayoutRecord.differing(after, records) == null;
            if (!done) {
                bulk.requireRecordedLayout(before);
                if (!LayoutRecord.of(before).equals(LayoutRecord.of(after))) {
                    changed.putIfAbsent(old.key(before.name()), before.name());
                }
            }
        }
        return List.copyOf(changed.values());
    }

    /** Outside the default schema, the driver knows only listed tables. */
    private static void requireListedInBoth(TableLayout table, Layout old, BulkConnections bulk) throws SQLException {
        boolean inOld = old.configured(table.name()) != null;
        if (table.schema() != null && inOld != (bulk.layout().configured(table.name()) != null)) {
            Databases databases = new Databases(inOld ? old : bulk.layout(), bulk);
            if (databases.exists(inOld ? table.model() : table.unlisted())) {
                throw Errors.refused("To move %s, list it in both configurations: where it is whole, with node: %s."
                        .formatted(table.name(), old.defaultNode().name()));
            }
        }
    }

    /** The driver could not take over such a key, since it does not see that table's writes. */
    private void requireNoKeysToUnlisted(TableMove move) throws SQLException {
        List<ForeignKey> keys = old.otherSchemas().isEmpty()
                ? List.of()
                : new Databases(old, bulk).inspect(old.defaultNode(), node -> node.referencesFrom(node.tables("")));
        for (ForeignKey key : keys) {
            String unlisted = Each.find(key.tables(), old::isUnlistedElsewhere);
            if (unlisted != null && key.tables().contains(move.from().model().name())) {
                throw Errors.refused(
                        "Cannot move %s while the key %s ties it to %s. List that table too, or drop the key."
                                .formatted(move.name(), key.name(), unlisted));
            }
        }
    }

    List<TableMove> moves() throws SQLException {
        List<TableMove> moves = new ArrayList<>();
        for (String table : changedTables(bulk, old)) {
            TableMove move = TableMove.of(bulk, old.of(table));
            if (move != null) {
                requireMovable(move);
                requireNoKeysToUnlisted(move);
                requireNoCodeLeftBehind(move);
                requireViewsFollow(move);
                requireNoDuplicates(move.from());
                moves.add(move);
            }
        }
        return moves;
    }

    private void requireMovable(TableMove move) throws SQLException {
        IndexTables.requireEnforceable(move.to());
        if (move.from().hasTriggers()) {
            throw Errors.refused(
                    "The table %s has triggers, which would change rows as they move. Drop them, and make them again afterwards."
                            .formatted(move.name()));
        }
        boolean leads = bulk.layout().tables().stream()
                .anyMatch(child -> child.config().placement() instanceof TablePlacement.Sharded sharded
                        && sharded.rule() instanceof ParentRule rule
                        && rule.table().equalsIgnoreCase(move.name()));
        if (leads || !RowPlacer.canPlace(move.to())) {
            throw Errors.refused(
                    "Cannot move %s while rows follow parent rows under a `parent` rule. In the new configuration, shard each such child by a column of its own."
                            .formatted(move.name()));
        }
    }

    /** A view of a table that is about to be split or to leave its node would go on answering, wrongly. */
    private void requireNoCodeLeftBehind(TableMove move) throws SQLException {
        for (Node node : move.from().isSharded() ? List.<Node>of() : move.from().nodes()) {
            if (move.to().isSharded() || !move.to().nodes().contains(node)) {
                List<String> code = StoredCodeCheck.naming(
                        bulk,
                        node,
                        name -> old.key(name)
                                .equals(old.key(move.from().layout().bareName())));
                if (!code.isEmpty()) {
                    throw Errors.refused("On %s, %s would see only a part of %s. Drop that first."
                            .formatted(node, String.join(" and ", code), move.name()));
                }
            }
        }
    }

    /** The real view names the model shard, and only PostgreSQL's follow a table to its new name. */
    private void requireViewsFollow(TableMove move) throws SQLException {
        if (old.has(Feature.OID_CATALOG)
                || move.from().model().name().equals(move.to().model().name())) {
            return;
        }
        for (Map.Entry<String, Fields> view :
                bulk.records().all(RecordKind.VIEW).entrySet()) {
            if (new View(view.getKey(), view.getValue()).tables().contains(move.name())) {
                throw Errors.refused(
                        "The view %s would lose %s, whose shards get other names. Drop it, and make it again afterwards."
                                .formatted(view.getKey(), move.name()));
            }
        }
    }

    /** Rows that were apart may meet in one shard, where a duplicate would stop the switch halfway. */
    private void requireNoDuplicates(Table table) throws SQLException {
        Findings findings = new Findings(listener);
        for (UniqueKey key : table.isSharded() ? table.uniqueKeys() : List.<UniqueKey>of()) {
            boolean enforced = key.indexTable() != null
                    || (table.rule().findsRows() && key.columns().contains(table.key()));
            if (key.isEnforceable() && !enforced) {
                try (Progress progress = listener.begin("checked " + key.name() + " in", Progress.UNKNOWN_TOTAL)) {
                    new TableChecks(bulk, table, findings, progress).duplicates(key);
                }
            }
        }
        if (findings.count() > 0) {
            throw Errors.refused("Rows of " + table.name()
                    + " on different shards share a unique value. Remove those duplicates first.");
        }
    }
}

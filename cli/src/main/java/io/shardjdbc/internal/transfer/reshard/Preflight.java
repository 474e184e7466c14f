package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.bulk.ObjectDialect;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.tool.TransferListener.RowsToMove;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import io.shardjdbc.internal.transfer.verify.Findings;
import io.shardjdbc.internal.transfer.verify.TableChecks;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses the moves that cannot be made. Changes nothing. */
record Preflight(BulkConnections bulk, Layout old, TransferListener listener, Progress progress) {
    /** What DDL beside the reshard could change too, so that it is looked at again before the switch. */
    void requireMovable(List<TableMove> moves) throws SQLException {
        Records records = bulk.records();
        for (TableMove move : moves) {
            if (records.isMidChange(move.name()) || records.get(RecordKind.LOST, move.name()) != null) {
                throw Errors.refused(
                        "The table " + move.name() + " is in the middle of another change, or needs repair."
                                + " `shard status` and `shard check` say what is left to do.");
            }
            IndexTables.requireEnforceable(move.to);
            CacheRecord.requireKept(move.to.layout(), records);
            requireNoKeysToUnlisted(move);
            requireFreeNames(move);
        }
        if (!moves.isEmpty()) {
            new StoredCodeFit(bulk, old, moves).require();
        }
    }

    /** Why the changes to these tables cannot be captured while they are copied; null if they can. */
    @Nullable
    String obstacleToCapture(List<TableMove> moves) throws SQLException {
        for (TableMove move : moves) {
            if (!move.canFollowChanges()) {
                return move.name()
                        + " needs an index table whose entries could not be found again. Give it a primary key";
            }
            for (Node node : move.from.nodes()) {
                String obstacle = ObjectDialect.of(bulk.connection(node), bulk.dialect(), old.otherSchemas())
                        .obstacle(SchemaObject.TRIGGER, List.of());
                if (obstacle != null) {
                    return "that takes triggers, and on " + node + " " + obstacle;
                }
            }
        }
        return null;
    }

    /** The driver could not take over such a key, since it does not see that table's writes. */
    private void requireNoKeysToUnlisted(TableMove move) throws SQLException {
        List<ForeignKey> keys = old.otherSchemas().isEmpty()
                ? List.of()
                : new Databases(old, bulk).inspect(old.defaultNode(), node -> node.referencesFrom(node.tables("")));
        for (ForeignKey key : keys) {
            String unlisted = Each.find(key.tables(), old::isUnlistedElsewhere);
            if (unlisted != null && key.tables().contains(move.from.model().name())) {
                throw Errors.refused(
                        "Cannot move %s while the key %s ties it to %s. List that table too, or drop the key."
                                .formatted(move.name(), key.name(), unlisted));
            }
        }
    }

    private void requireFreeNames(TableMove move) throws SQLException {
        List<Shard> leaving = bulk.databases().all(move.from.layout());
        List<Shard> taken = new ArrayList<>(bulk.databases().found(move.to.layout()));
        taken.addAll(Each.filter(
                move.to.layout().permanent(),
                shard -> shard.index() == Shard.NO_ROWS && bulk.databases().exists(shard)));
        for (Shard shard : taken) {
            if (!Each.any(leaving, each -> TableMove.isSameTable(each, shard))) {
                throw Errors.refused(
                        "The new layout of %s needs the name %s on %s, where another table has it. Rename or drop that."
                                .formatted(move.name(), shard.name(), shard.node()));
            }
        }
    }

    /** Reads every row that would be copied, and fails for one that has no place. */
    List<RowsToMove> count(List<TableMove> moves) throws SQLException {
        List<RowsToMove> counts = new ArrayList<>();
        for (TableMove move : moves) {
            long rows = 0;
            for (Shard shard : bulk.shards(move.from.layout())) {
                rows += bulk.count(shard);
            }
            long copied = 0;
            long moving = 0;
            for (Shard source : move.sources(bulk.databases())) {
                copied += bulk.count(source);
                moving += moving(move, source);
            }
            counts.add(new RowsToMove(move.name(), rows, moving, copied));
        }
        return counts;
    }

    /** Under a {@code parent} rule, every row counts. */
    private long moving(TableMove move, Shard source) throws SQLException {
        RowPlacer placer = new RowPlacer(move.to, move.stored);
        List<Shard> holders = move.from.isSharded() ? List.of(source) : move.from.copies();
        long[] moving = {0};
        bulk.rows(move.stored, List.of(source)).countedBy(progress).forEach(row -> {
            boolean stays = RowPlacer.canPlace(move.to)
                    && placer.placesOf(row).stream()
                            .allMatch(place -> Each.any(holders, held -> TableMove.isSameTable(held, place)));
            moving[0] += stays ? 0 : 1;
        });
        return moving[0];
    }

    /** Rows that were apart may meet in one shard, where a duplicate would stop the reshard when all is copied. */
    void requireNoDuplicates(List<TableMove> moves) throws SQLException {
        for (TableMove move : moves) {
            requireNoDuplicates(move.from);
        }
    }

    /** Those that hold only within each shard. */
    static List<UniqueKey> keysToCheck(Table table) {
        return Each.filter(
                table.isSharded() ? table.uniqueKeys() : List.of(),
                key -> key.isEnforceable()
                        && key.indexTable() == null
                        && !(table.rule().findsRows() && key.columns().contains(table.key())));
    }

    private void requireNoDuplicates(Table table) throws SQLException {
        Findings findings = new Findings(listener);
        for (UniqueKey key : keysToCheck(table)) {
            new TableChecks(bulk, table, findings, progress).duplicates(key);
        }
        if (findings.count() > 0) {
            throw Errors.refused("Rows of " + table.name()
                    + " on different shards share a unique value. Remove those duplicates first.");
        }
    }
}

package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.BriefFence;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.TriggerRecord;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.Caches;
import io.shardjdbc.internal.transfer.reshard.ReshardProgress.Stage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The stages of one reshard. It tells every process its aim ({@link ReshardNote}), has triggers log the changes to the old
 * shards ({@link ChangeLog}), copies the rows into fresh tables ({@link FirstCopy}), applies the changes ({@link CatchUp}),
 * compares ({@link CopyCheck}), renames the tables under a brief fence ({@link LayoutSwitch}), and drops the old ones.
 */
final class ReshardRun {
    /** How long a process that could not follow is waited for. */
    private static final Duration FOLLOWER_PATIENCE = Duration.ofSeconds(30);

    private static final Duration BETWEEN_CALLS = Duration.ofMillis(300);

    private final Reshard reshard;
    private final BulkConnections bulk;
    private final TransferListener listener;
    private final ReshardProgress progress;
    private final Catalog catalog;
    private final ReshardNote note;
    private final MoveTables tables;
    private final Checkpoints checkpoints;
    private final BriefLocks locks;
    private final FirstCopy copy;
    private final List<RowCopier> copiers = new ArrayList<>();
    private final CatchUp catchUp;

    ReshardRun(
            Reshard reshard, Catalog catalog, Transactions transactions, ReshardNote note, ReshardProgress progress) {
        this.reshard = reshard;
        this.bulk = reshard.bulk();
        this.listener = reshard.listener();
        this.progress = progress;
        this.catalog = catalog;
        this.note = note;
        this.tables = new MoveTables(bulk, note.id());
        this.checkpoints = new Checkpoints(tables);
        this.locks = new BriefLocks(
                bulk, catalog, transactions, note.tables(), reshard.pace().maxWait(), listener);
        this.copy = new FirstCopy(checkpoints, locks, reshard.pace().rowsPerSecond(), progress);
        this.catchUp = new CatchUp(bulk, copiers, copy, progress);
    }

    /** Makes all that the copy needs, or else nothing. */
    void begin(List<TableMove> planned, boolean captures) throws SQLException {
        try (Locks changes = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            changes.change(note.tables());
            for (TableMove move : planned) {
                LayoutRecord.announceMove(bulk.databases(), move.from.layout(), move.to.layout());
                TriggerRecord.write(bulk.databases(), move.from.layout());
            }
            note.save(bulk.databases().store());
        }
        try {
            // From here on nobody alters these tables, so what is read of them holds.
            keys().loosen(note.tables(), views());
            List<TableMove> moves = reshard.changedTables().moves();
            open(moves);
            for (RowCopier table : copiers) {
                table.shards.create();
                table.log.create();
            }
            // What would fail at the switch fails now.
            views().statements(moves);
            for (Node node : bulk.nodes().all()) {
                tables.create(tables.marker(node), "unused INT PRIMARY KEY");
            }
            checkpoints.begin(captures ? definitions(moves) : "");
        } catch (SQLException e) {
            throw givingUp(e);
        }
    }

    /** In place of {@link #begin}, for one that was stopped. */
    boolean canGoOn(List<TableMove> moves) throws SQLException {
        if (!checkpoints.wereBegunFor(definitions(moves))) {
            return false;
        }
        open(moves);
        return true;
    }

    private void open(List<TableMove> moves) throws SQLException {
        for (TableMove move : moves) {
            ParentRule rule = move.parentRule();
            TableLayout parent = rule == null ? null : bulk.layout().configured(rule.table());
            RowCopier ofParent =
                    Each.find(copiers, each -> each.move.to.layout().equals(parent));
            copiers.add(new RowCopier(tables, move, ofParent));
        }
    }

    /** Differs if a table has been altered past the driver. */
    private String definitions(List<TableMove> moves) throws SQLException {
        return Each.join(
                moves,
                " ",
                move -> MadeUpNames.digest(bulk.databases()
                        .definition(move.from.model(), false)
                        .only(part -> part.kind() != PartKind.FOREIGN_KEY)
                        .parts()
                        .toString()));
    }

    /** @param captures otherwise all rows are copied under the fence */
    void finish(boolean captures) throws SQLException {
        Duration fenced;
        try {
            if (captures) {
                copyBesideWriters();
            }
            fenced = switchLayouts(captures);
        } catch (SQLException e) {
            if (!captures) {
                throw givingUp(e);
            } else if (!Connecting.isUnreachable(e) && ReshardNote.in(bulk.records()) != null) {
                listener.note(
                        "What was copied is kept. Run the command again to go on, or with --to naming the old configuration to give up.");
            }
            throw e;
        }
        progress.enter(Stage.TIDY);
        tidy();
        listener.note("Resharded %s. Statements waited for %s at the switch."
                .formatted(String.join(", ", note.tables()), Figures.duration(fenced.toNanos())));
    }

    private void copyBesideWriters() throws SQLException {
        try {
            copy.run(copiers, true);
        } catch (SQLException e) {
            // A row has no shard, or does not fit its table.
            throw SqlState.isIn(e, "22", "23") ? givingUp(e) : e;
        }
        progress.enter(Stage.CATCH_UP);
        catchUp.untilLittleIsLeft(listener);
        requireFaithfulCopies();
    }

    private void requireFaithfulCopies() throws SQLException {
        progress.enter(Stage.COMPARE);
        String differing = CopyCheck.firstMismatch(bulk, copiers, copy, progress);
        if (differing != null) {
            throw givingUp(
                    Errors.refused(
                            "The copy of " + differing + " does not match its old shards, so nothing was changed."
                                    + " Has something changed them that fires no trigger, such as a TRUNCATE past the driver?"));
        }
    }

    /** Returns how long the fence stood. */
    private Duration switchLayouts(boolean captures) throws SQLException {
        LayoutSwitch layoutSwitch = new LayoutSwitch(
                note, tables, catalog, locks, copiers, views(), reshard.pace().maxWait(), captures);
        List<TableMove> moves = Each.map(copiers, table -> table.move);
        SqlAction keepUp = captures ? () -> catchUp.untilLittleIsLeft(listener) : () -> {};
        for (int attempt = 1; ; attempt++) {
            progress.enter(Stage.SWITCH);
            keepUp.run();
            BriefFence fence = new BriefFence(catalog, bulk.databases(), note.tables());
            awaitFollowers(fence, keepUp);
            new Preflight(bulk, reshard.changedTables().old(), listener, progress).requireMovable(moves);
            if (!ForeignKeyHandover.realKeys(bulk.records(), note.tables()).isEmpty()) {
                // A table that was made meanwhile refers to one of ours.
                keys().loosen(note.tables(), views());
            }
            views().record();
            if (captures) {
                if (!checkpoints.wereBegunFor(definitions(moves))) {
                    throw givingUp(Errors.refused(
                            "A table was altered past the driver while it was copied. Run the command again."));
                } else if (copy.missesShards(copiers)) {
                    copy.run(copiers, true);
                }
            }
            Optional<Duration> fenced = Caches.changing(
                    catalog, note.tables(), () -> layoutSwitch.attempt(fence, keepUp, () -> completeCopies(captures)));
            if (fenced.isPresent()) {
                return fenced.get();
            }
            locks.clearTheWay(attempt);
        }
    }

    /** Under the fence. False if something has come up that takes longer. */
    private boolean completeCopies(boolean captures) throws SQLException {
        if (!ForeignKeyHandover.realKeys(bulk.records(), note.tables()).isEmpty()
                || (captures && copy.missesShards(copiers))) {
            return false;
        }
        if (!captures) {
            copy.run(copiers, false);
        }
        catchUp.toTheEnd();
        if (!captures) {
            requireFaithfulCopies();
        }
        return true;
    }

    private void awaitFollowers(BriefFence fence, SqlAction keepUp) throws SQLException {
        Deadline deadline = bulk.nodes().ticker().after(FOLLOWER_PATIENCE);
        Set<String> told = new HashSet<>();
        while (true) {
            List<BriefFence.Objection> objections = fence.canvass();
            if (objections.isEmpty()) {
                return;
            }
            for (BriefFence.Objection objection : objections) {
                String process = "the process behind connection %s to %s %s."
                        .formatted(objection.connection(), objection.node(), objection.reason());
                if (deadline.hasPassed()) {
                    throw Errors.refused("Cannot switch to the new layout: " + process);
                } else if (told.add(objection.reason())) {
                    listener.note("Waiting to switch: " + process);
                }
            }
            keepUp.run();
            locks.pause(BETWEEN_CALLS);
        }
    }

    /** Undoes the reshard, unless its switch has been decided. Returns the error. */
    private SQLException givingUp(SQLException error) {
        try {
            Records records = bulk.records();
            if (ReshardNote.in(records) != null && Switchover.in(records) == null && !note.isSwitched(records)) {
                tidy();
            }
        } catch (SQLException leftForTheNextRun) {
            error.addSuppressed(leftForTheNextRun);
        }
        return error;
    }

    /** Removes all that the reshard has made and that is not in use: before the switch the copies, after it the old shards. */
    void tidy() throws SQLException {
        Records records = bulk.records();
        if (note.isSwitched(records)) {
            for (TableLayout table : Each.map(note.tables(), recorded()::of)) {
                tables.requireNoLateWrites(table);
                new CounterHandover(bulk).dropUnused(table);
            }
        } else {
            checkpoints.discard();
            new IndexTables(bulk.databases())
                    .drop(Each.filter(note.indexTables(), name -> records.get(RecordKind.INDEX, name) == null));
        }
        tables.dropAll(locks);
        keys().restore();
        views().record();
        note.remove(bulk.databases().store());
        catalog.tell(List.of());
    }

    private ForeignKeyHandover keys() throws SQLException {
        return new ForeignKeyHandover(bulk, catalog, recorded(), locks);
    }

    private ViewHandover views() throws SQLException {
        return new ViewHandover(tables, catalog, recorded());
    }

    /** Has the tables where they are now. */
    private Layout recorded() throws SQLException {
        return note.isSwitched(bulk.records())
                ? ChangedTables.asRecorded(bulk.layout().config(), bulk)
                : reshard.changedTables().old();
    }
}

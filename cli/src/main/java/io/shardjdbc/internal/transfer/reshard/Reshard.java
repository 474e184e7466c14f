package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.bulk.CaptureDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.ReshardPace;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.tool.TransferListener.RowsToMove;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.reshard.ReshardProgress.Stage;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Moves tables to a new layout while applications use them. This class finds out what is to be done, and a {@link ReshardRun}
 * does it. All that is known of a reshard is on the nodes, so any run can go on from where another was stopped, or undo it.
 *
 * @param bulk has the new layout, over the nodes of both configurations
 */
public record Reshard(
        BulkConnections bulk, Configuration from, Configuration to, ReshardPace pace, TransferListener listener) {
    /** Without triggers, so many rows are copied under the fence unasked, since that takes about as long as a switch. */
    private static final int FEW_ROWS = 5_000;

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(50);

    ChangedTables changedTables() throws SQLException {
        return new ChangedTables(
                bulk,
                ChangedTables.asRecorded(from.withNodes(bulk.layout().config().nodes()), bulk));
    }

    /** Counts, and fails for what could not be moved. */
    public void rehearse() throws SQLException {
        if (Switchover.in(bulk.records()) != null) {
            listener.note("A reshard was stopped during its switch. Run it again without --dry-run to finish it.");
            return;
        }
        List<RowsToMove> counts;
        try (Progress progress = listener.begin("read", Progress.UNKNOWN_TOTAL)) {
            ChangedTables changed = changedTables();
            List<TableMove> moves = changed.moves();
            long rows = 0;
            for (TableMove move : moves) {
                rows += move.estimatedRows(bulk)
                        * (1 + Preflight.keysToCheck(move.from).size());
            }
            progress.expect(rows);
            Preflight preflight = new Preflight(bulk, changed.old(), listener, progress);
            preflight.requireMovable(moves);
            preflight.requireNoDuplicates(moves);
            if (!captures(preflight, moves)) {
                listener.note("Statements on these tables would wait for the whole copy.");
            }
            counts = preflight.count(moves);
            progress.expect(0);
        }
        listener.counted(counts);
        listener.note("Nothing was changed.");
    }

    public void run() throws SQLException {
        try (ReshardProgress progress = new ReshardProgress(listener.begin("copied", Progress.UNKNOWN_TOTAL), pace);
                Catalog catalog = Catalog.openUnchecked(bulk.layout().config(), bulk.nodes());
                Transactions transactions = new Transactions(catalog)) {
            bulk.excludeOtherCommands(catalog);
            lockNodes(catalog);
            Switchover pending = Switchover.in(bulk.records());
            if (pending != null) {
                pending.finish(catalog, bulk.databases());
            }
            ReshardNote stopped = ReshardNote.in(bulk.records());
            if (stopped != null && stopped.isSwitched(bulk.records())) {
                new ReshardRun(this, catalog, transactions, stopped, progress).tidy();
                listener.note("Finished the reshard of " + String.join(", ", stopped.tables()) + " that was stopped.");
            }
            NodeChanges nodes = new NodeChanges(bulk, from, to);
            if (!move(catalog, transactions, nodes, progress) && stopped == null) {
                listener.note("Nothing to move: every table has the new layout.");
            }
            progress.enter(Stage.SPREAD);
            nodes.settle(catalog, transactions).forEach(listener::note);
            progress.expect(0);
        }
    }

    /** A server may still be at work on a killed command's last statement, and a process on its switch. */
    private void lockNodes(Catalog catalog) throws SQLException {
        Deadline deadline = bulk.nodes().ticker().after(PATIENCE);
        List<Node> nodes = new ArrayList<>(List.of(bulk.layout().defaultNode()));
        nodes.addAll(bulk.layout().otherNodes());
        for (Node node : nodes) {
            // This also marks a new node, and catches a URL that leads elsewhere.
            node.withControl(connection -> true);
            while (!bulk.layout().ddl().tryLock(bulk.connection(node), Switchover.lock(catalog, node), false)) {
                if (!deadline.pause(POLL)) {
                    throw Errors.refused("An earlier reshard is still at work on " + node + ". Wait for it to end.");
                }
            }
        }
    }

    /** False if there was nothing to move. */
    private boolean move(Catalog catalog, Transactions transactions, NodeChanges nodes, ReshardProgress progress)
            throws SQLException {
        recordOldLayouts();
        ChangedTables changed = changedTables();
        List<TableMove> moves = changed.moves();
        Preflight preflight = new Preflight(bulk, changed.old(), listener, progress);
        progress.plan(bulk, moves);
        preflight.requireMovable(moves);
        boolean captures = captures(preflight, moves);
        ReshardNote stopped = ReshardNote.in(bulk.records());
        if (stopped != null) {
            ReshardRun earlier = new ReshardRun(this, catalog, transactions, stopped, progress);
            if (captures && stopped.equals(noteFor(stopped.id(), moves)) && earlier.canGoOn(moves)) {
                listener.note("Going on with the reshard that was stopped.");
                earlier.finish(true);
                return true;
            }
            earlier.tidy();
            listener.note("Gave up the reshard of " + String.join(", ", stopped.tables()) + " that was stopped.");
        }
        if (moves.isEmpty()) {
            return false;
        }
        preflight.requireNoDuplicates(moves);
        progress.enter(Stage.SET_OUT);
        ReshardNote note = noteFor(MoveTables.newId(), moves);
        nodes.welcome(note).forEach(listener::note);
        ReshardRun run = new ReshardRun(this, catalog, transactions, note, progress);
        run.begin(moves, captures);
        run.finish(captures);
        return true;
    }

    /** Shards that the driver has never used lack their templates and records, which its first look at them makes. */
    private void recordOldLayouts() throws SQLException {
        ChangedTables changed = changedTables();
        Records records = bulk.records();
        List<TableLayout> unseen = Each.filter(
                changed.present(),
                table -> !records.hasTable(table.name())
                        && table.equals(changed.old().configured(table.name())));
        if (!unseen.isEmpty()) {
            try (Catalog catalog = Catalog.openUnchecked(changed.old().config(), bulk.nodes())) {
                for (TableLayout table : unseen) {
                    catalog.table(table.name(), bulk);
                }
            }
        }
    }

    /** Whether applications can write during the copy. Fails if they cannot, and would wait long unasked. */
    private boolean captures(Preflight preflight, List<TableMove> moves) throws SQLException {
        if (pace.offline() || !new CaptureDialect(bulk.dialect()).hasTriggers()) {
            return false;
        }
        String obstacle = preflight.obstacleToCapture(moves);
        long rows = 0;
        for (TableMove move : obstacle == null ? List.<TableMove>of() : moves) {
            for (Shard source : move.sources(bulk.databases())) {
                rows += bulk.count(source);
            }
        }
        if (rows > FEW_ROWS) {
            throw Errors.refused("Cannot follow what applications write during the copy: " + obstacle
                    + ". Or add --offline, with which their statements on these tables wait until all is copied.");
        }
        return obstacle == null;
    }

    private ReshardNote noteFor(String id, List<TableMove> moves) {
        Set<String> nodes = new TreeSet<>();
        Map<String, Fields> layouts = new LinkedHashMap<>();
        List<String> indexTables = new ArrayList<>();
        for (TableMove move : moves) {
            TableLayout layout = move.to.layout();
            Identity identity = move.from.identity();
            layout.nodes().forEach(node -> nodes.add(node.name()));
            layouts.put(
                    move.name(),
                    LayoutRecord.switchedTo(
                            layout, id, identity != null && identity.always() && layout.hasCentralIds()));
            move.indexed.forEach(key -> indexTables.add(
                    new IndexTables(bulk.databases()).unrecorded(move.to, key).name()));
        }
        return new ReshardNote(id, List.copyOf(nodes), layouts, indexTables);
    }
}

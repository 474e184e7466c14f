package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Spreading;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.dialect.bulk.SchemaObject;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.tool.TransferListener.RowsToMove;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.StoredObjects;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Moves tables to a new layout, in two parts.
 *
 * <p>The copy runs with writes fenced and reads going on. It fills only scratch tables, so whatever stops it, it can be
 * thrown away. The {@link LayoutSwitch} runs with reads fenced too. It is written down before it starts, and from then
 * on the only way is forward. A note on the default node tells a later run which of the two it has found.
 */
public final class Reshard {
    static final String NOTE = "reshard";

    /** A write past the driver makes the copy differ; the next one has it. */
    private static final int ATTEMPTS = 3;

    private final BulkConnections bulk;
    private final Configuration from;
    private final Layout old;
    private final TransferListener listener;

    /** The connections have the new layout, over the nodes of both. */
    public Reshard(BulkConnections bulk, Configuration from, TransferListener listener) throws SQLException {
        this.bulk = bulk;
        this.from = from;
        this.old = new Layout(from.withNodes(bulk.layout().config().nodes()), bulk.nodes());
        this.listener = listener;
    }

    public void rehearse() throws SQLException {
        if (LayoutSwitch.hasBegun(note())) {
            listener.note("A reshard was stopped during its switch. Run it again without --dry-run to finish it.");
            return;
        }
        List<TableCopy> copies = new ArrayList<>();
        try (Progress progress = listener.begin("read", Progress.UNKNOWN_TOTAL)) {
            for (TableMove move : new Preflight(bulk, old, listener).moves()) {
                TableCopy copy = new TableCopy(bulk, move);
                copy.rehearse(progress);
                copies.add(copy);
            }
        }
        listener.counted(counts(copies), false);
        listener.note("Nothing was changed.");
    }

    public void run() throws SQLException {
        try (Catalog catalog = Catalog.openUnchecked(bulk.layout().config(), bulk.nodes())) {
            moveRows(catalog);
            // A node that leaves may have index entries or a counter.
            new Spreading(catalog).pass(false);
        }
    }

    private void moveRows(Catalog catalog) throws SQLException {
        try (Transactions transactions = new Transactions(catalog);
                Locks locks = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            bulk.excludeOtherCommands(catalog);
            // A commit in doubt holds its rows, and the fence would wait for it for ever.
            transactions.recover();
            if (LayoutSwitch.hasBegun(note())) {
                locks.change(note().all("table"));
            } else {
                abandon(catalog);
                if (!copy(catalog, locks)) {
                    return;
                }
            }
            new LayoutSwitch(bulk, catalog, note()).run(listener);
        }
    }

    /** Returns false if there is nothing to move; otherwise with the switch written down. */
    private boolean copy(Catalog catalog, Locks locks) throws SQLException {
        List<String> tables = Preflight.changedTables(bulk, old);
        recordOldLayout(tables);
        // From here on nobody alters these tables, so what is read of them holds.
        locks.change(tables);
        for (String table : tables) {
            CacheRecord.requireKept(bulk.layout().of(table), bulk.records());
        }
        List<TableMove> moves = new Preflight(bulk, old, listener).moves();
        if (moves.isEmpty()) {
            listener.note("Nothing to move: every table has the new layout.");
            return false;
        }
        equipNewNodes();
        List<String> names = moves.stream().map(TableMove::name).toList();
        bulk.saveNote(NOTE, Fields.NONE.withAll("table", names).with("fenced", Instant.now()));
        try {
            new ForeignKeyHandover(bulk, catalog, old).loosen(names);
            Fences.raise(
                    catalog,
                    bulk.databases(),
                    moves.stream().map(move -> move.from().layout()).toList(),
                    false,
                    "This table takes no writes while `shard reshard` moves its rows. If that was stopped, run it again.");
            List<TableCopy> copies = verifiedCopies(names);
            listener.counted(counts(copies), true);
            bulk.saveNote(NOTE, LayoutSwitch.plan(bulk, copies, note()));
            return true;
        } catch (SQLException e) {
            try {
                if (!LayoutSwitch.hasBegun(note())) {
                    abandon(catalog);
                }
            } catch (SQLException leftForTheNextRun) {
                e.addSuppressed(leftForTheNextRun);
            }
            throw e;
        }
    }

    private List<TableCopy> verifiedCopies(List<String> tables) throws SQLException {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            List<TableCopy> copies = new ArrayList<>();
            try (Progress progress = listener.begin("copied from", Progress.UNKNOWN_TOTAL)) {
                for (String table : tables) {
                    // Made anew, since a date table may have appeared before the fence went up.
                    TableCopy copy = new TableCopy(bulk, Objects.requireNonNull(TableMove.of(bulk, old.of(table))));
                    copy.run(progress);
                    copies.add(copy);
                }
            }
            if (areVerified(copies)) {
                return copies;
            }
            MoveTables.dropAll(bulk);
        }
        throw Errors.refused("The copy did not match the old shards, " + ATTEMPTS
                + " times over, so nothing was changed." + " Is something writing to the shards without the driver?");
    }

    private boolean areVerified(List<TableCopy> copies) throws SQLException {
        try (Progress progress = listener.begin(
                "verified", 2 * copies.stream().mapToLong(TableCopy::rows).sum())) {
            return !Each.any(copies, copy -> !copy.isVerified(progress));
        }
    }

    /** Shards that the driver has never used lack their templates and records, which its first look at them makes. */
    private void recordOldLayout(List<String> tables) throws SQLException {
        try (Catalog catalog = Catalog.openUnchecked(old.config(), bulk.nodes())) {
            for (String table : tables) {
                catalog.table(table, bulk);
            }
        }
    }

    /** Gives a new node the types, extensions and functions that DDL gave every earlier one. */
    private void equipNewNodes() throws SQLException {
        List<SchemaObject> needed =
                Each.filter(StoredObjects.of(old.defaultNode(), bulk).ofSchema(), SchemaObject::isForEveryNode);
        for (Node node : bulk.nodes().all()) {
            if (from.nodes().stream().noneMatch(earlier -> earlier.name().equals(node.name()))) {
                List<String> present = Each.map(StoredObjects.of(node, bulk).ofSchema(), SchemaObject::title);
                for (SchemaObject object : Each.filter(needed, each -> !present.contains(each.title()))) {
                    object.make(bulk.connection(node));
                }
                bulk.sql().prepare(bulk.connection(node));
            }
        }
    }

    /** Throws away an unfinished copy, and lets applications write again. */
    private void abandon(Catalog catalog) throws SQLException {
        MoveTables.dropAll(bulk);
        if (!note().equals(Fields.NONE)) {
            new ForeignKeyHandover(bulk, catalog, old).restore();
            Fences.lift(catalog, bulk.databases(), note().all("table"));
            bulk.removeNote(NOTE);
        }
    }

    private static List<RowsToMove> counts(List<TableCopy> copies) {
        return copies.stream()
                .map(copy -> new RowsToMove(copy.move().name(), copy.rows(), copy.moved()))
                .toList();
    }

    private Fields note() throws SQLException {
        return bulk.note(NOTE);
    }
}

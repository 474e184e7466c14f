package io.shardjdbc.internal.cli.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Fences;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Records.Kind;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.SchemaObject;
import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Transactions;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Moves tables to a new layout, in two parts.
 *
 * <p>The copy runs with writes fenced and reads going on. It fills only scratch tables, so whatever stops it, it can be
 * thrown away. The {@link Switch} runs with reads fenced too. It is written down before it starts, and from then on the
 * only way is forward. A note on the default node tells a later run which of the two it has found.
 */
final class Reshard {
    static final String NOTE = "reshard";

    /** A write that was already on its way when the fence went up makes the copy differ; the next one has it. */
    private static final int ATTEMPTS = 3;

    private final BulkConnections bench;
    private final Configuration from;
    private final Layout old;
    private final PrintWriter out;
    private final PrintWriter err;

    /** The bench has the new layout, over the nodes of both. */
    Reshard(BulkConnections bench, Configuration from, PrintWriter out, PrintWriter err) throws SQLException {
        this.bench = bench;
        this.from = from;
        this.old = new Layout(from.withNodes(bench.layout().config().nodes()), bench.nodes());
        this.out = out;
        this.err = err;
    }

    void rehearse() throws SQLException {
        if (Switch.hasBegun(note())) {
            out.println("A reshard was stopped during its switch. Run it again without --dry-run to finish it.");
            return;
        }
        List<Copy> copies = new ArrayList<>();
        try (ProgressBar progress = new ProgressBar(err, "read", ProgressBar.UNKNOWN_TOTAL)) {
            for (TableMove move : new Preflight(bench, old, out, err).moves()) {
                Copy copy = new Copy(bench, move);
                copy.rehearse(progress);
                copies.add(copy);
            }
        }
        summarize("Would move", copies);
        out.println("Nothing was changed.");
    }

    void run() throws SQLException {
        try (Catalog catalog = Catalog.openUnchecked(bench.layout().config(), bench.nodes());
                Transactions transactions = new Transactions(catalog);
                Locks locks = new Locks(catalog, bench.databases(), false, Cancellation.NEVER)) {
            bench.excludeOtherCommands(catalog);
            // A commit in doubt holds its rows, and the fence would wait for it for ever.
            transactions.recover();
            if (Switch.hasBegun(note())) {
                locks.change(note().all("table"));
            } else {
                abandon(catalog);
                if (!copy(catalog, locks)) {
                    return;
                }
            }
            new Switch(bench, catalog, note()).run(out);
        }
    }

    /** Returns false if there is nothing to move; otherwise with the switch written down. */
    private boolean copy(Catalog catalog, Locks locks) throws SQLException {
        List<String> tables = Preflight.changedTables(bench, old);
        recordOldLayout(tables);
        // From here on nobody alters these tables, so what is read of them holds.
        locks.change(tables);
        List<TableMove> moves = new Preflight(bench, old, out, err).moves();
        if (moves.isEmpty()) {
            out.println("Nothing to move: every table has the new layout.");
            return false;
        }
        equipNewNodes();
        List<String> names = moves.stream().map(TableMove::name).toList();
        save(Fields.NONE.withAll("table", names).with("fenced", Instant.now()));
        try {
            new ForeignKeyHandover(bench, catalog, old).loosen(names);
            Fences.raise(
                    catalog,
                    moves.stream().map(move -> move.from().layout()).toList(),
                    false,
                    "This table takes no writes while `shard reshard` moves its rows. If that was stopped, run it again.");
            List<Copy> copies = verifiedCopies(names);
            summarize("Copied and verified", copies);
            save(Switch.plan(bench, copies, note()));
            return true;
        } catch (SQLException e) {
            try {
                if (!Switch.hasBegun(note())) {
                    abandon(catalog);
                }
            } catch (SQLException leftForTheNextRun) {
                e.addSuppressed(leftForTheNextRun);
            }
            throw e;
        }
    }

    private List<Copy> verifiedCopies(List<String> tables) throws SQLException {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            List<Copy> copies = new ArrayList<>();
            try (ProgressBar progress = new ProgressBar(err, "copied from", ProgressBar.UNKNOWN_TOTAL)) {
                for (String table : tables) {
                    // Made anew, since a date table may have appeared before the fence went up.
                    Copy copy = new Copy(bench, Objects.requireNonNull(TableMove.of(bench, old.of(table))));
                    copy.run(progress);
                    copies.add(copy);
                }
            }
            if (areVerified(copies)) {
                return copies;
            }
            MoveTables.dropAll(bench);
        }
        throw Errors.refused("The copy did not match the old shards, " + ATTEMPTS
                + " times over, so nothing was changed." + " Is something writing to the shards without the driver?");
    }

    private boolean areVerified(List<Copy> copies) throws SQLException {
        try (ProgressBar progress = new ProgressBar(
                err, "verified", 2 * copies.stream().mapToLong(Copy::rows).sum())) {
            for (Copy copy : copies) {
                if (!copy.isVerified(progress)) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Shards that the driver has never used lack their templates and records, which its first look at them makes. */
    private void recordOldLayout(List<String> tables) throws SQLException {
        try (Catalog catalog = Catalog.openUnchecked(old.config(), bench.nodes())) {
            for (String table : tables) {
                catalog.table(table, bench);
            }
        }
    }

    /** Gives a new node the types, extensions and functions that DDL gave every earlier one. */
    private void equipNewNodes() throws SQLException {
        List<SchemaObject> needed = SchemaObject.list(bench.connection(old.defaultNode()), bench.dialect());
        for (Node node : bench.nodes().all()) {
            if (from.nodes().stream().noneMatch(earlier -> earlier.name().equals(node.name()))) {
                List<SchemaObject> present = SchemaObject.list(bench.connection(node), bench.dialect());
                for (SchemaObject object : needed) {
                    if (!object.kind().equals(SchemaObject.SEQUENCE) && !object.isAmong(present)) {
                        bench.databases().execute(node, object.creation());
                    }
                }
            }
        }
    }

    /** Throws away an unfinished copy, and lets applications write again. */
    private void abandon(Catalog catalog) throws SQLException {
        MoveTables.dropAll(bench);
        if (!note().equals(Fields.NONE)) {
            new ForeignKeyHandover(bench, catalog, old).restore();
            Fences.lift(catalog, note().all("table"));
            bench.databases().store().remove(Kind.NOTE, NOTE);
        }
    }

    private void summarize(String done, List<Copy> copies) {
        TextTable lines = new TextTable(out, List.of("table", "rows", "moving"))
                .alignRight(1)
                .alignRight(2);
        copies.forEach(
                copy -> lines.add(List.of(copy.move().name(), Bars.count(copy.rows()), Bars.count(copy.moved()))));
        lines.flush();
        out.println("%s %s of %s."
                .formatted(
                        done,
                        Bars.count(copies.stream().mapToLong(Copy::moved).sum()),
                        Bars.count(copies.stream().mapToLong(Copy::rows).sum(), "row")));
        out.flush();
    }

    private Fields note() throws SQLException {
        return bench.note(NOTE);
    }

    private void save(Fields note) throws SQLException {
        bench.databases().store().put(Kind.NOTE, NOTE, note);
    }
}

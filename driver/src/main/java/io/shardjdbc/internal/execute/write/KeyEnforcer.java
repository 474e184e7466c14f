package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.redis.WrittenRows;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the driver does around a write so that keys hold across shards. The caller makes the whole atomic. */
public record KeyEnforcer(StatementRun run, Table table) {
    /** Fails unless the statement's targets may be written at all. */
    public static void requireWritable(StatementRun run) throws SQLException {
        for (Source target : run.plan().targets()) {
            requireWritable(run, target.table());
        }
    }

    static void requireWritable(StatementRun run, Table table) throws SQLException {
        table.requireWritable();
        if (table.nodes().size() > 1 || table.isSharded()) {
            if (table.isBroadcast()) {
                run.cluster.transactions().requireAtomicCommit("Broadcast table " + table);
            } else if (TrackedColumns.hasIndexTables(table)
                    && table.nodesWithEntries().size() > 1) {
                run.cluster
                        .transactions()
                        .requireAtomicCommit("A unique key of " + table + " that lacks its shard key");
            }
        }
    }

    /**
     * Call it with the error that ended a statement. One that tells of a duplicate comes as soon as the other writer has
     * committed the entry or copy that it met, and must not be reported before the row can be read on every node.
     */
    public static void awaitDuplicate(StatementRun run, SQLException error) throws SQLException {
        if (run.compiled.plan == null || !run.cluster.dialect.isDuplicateKey(error)) {
            return;
        }
        Set<Node> nodes = new HashSet<>();
        for (Source target : run.plan().targets()) {
            // Where an entry may be spare, its row has been read already.
            if (target.hasCopies()
                    || Each.any(
                            IndexEntries.keys(target.table()),
                            key -> !key.index().takesSpares(target.table()))) {
                nodes.addAll(target.table().nodes());
            }
        }
        try {
            new LatestRows(run).awaitCommits(nodes);
        } catch (SQLException e) {
            // No read of a node that is down gives a wrong answer.
            if (!Connecting.isUnreachable(e)) {
                throw e;
            }
        }
    }

    /**
     * Call before the rows are written. Parents are locked and index entries written first, as by every other writer,
     * so that two of them wait for each other on one node, where the database can see it.
     */
    void before(RowChange.Pages changes) throws SQLException {
        changes.forEach(page -> new ForeignKeyChecks(run, table).lockParents(page, false));
        IndexEntries entries = new IndexEntries(run, table);
        changes.forEach(entries::remove);
        changes.forEach(page -> entries.add(page, IndexEntries.keys(table)));
        changes.forEach(this::passUpdatedIds);
    }

    /** An AUTO_INCREMENT counter moves past an id that an update gives, as it does past an inserted one. */
    private void passUpdatedIds(List<RowChange> changes) throws SQLException {
        Identity identity = table.identity();
        if (identity == null || identity.sequence() != null || !TrackedColumns.drawsIds(table)) {
            return;
        }
        List<Column> column = List.of(identity.column());
        long largest = 0;
        for (RowChange change : changes) {
            List<Binding> id =
                    change.before() != null && change.changes(column) ? RowChange.key(change.after(), column) : null;
            Object value = id == null ? null : id.get(0).value();
            if (value != null) {
                Object key = KeyValues.compared(identity.column().type(), value, run.dialect());
                largest = Math.max(largest, KeyValues.asId(key));
            }
        }
        if (largest > 0) {
            run.cluster.ids().explicit(table, largest, run.session);
        }
    }

    /** Call after the rows are written. A row may be its own parent, or the parent of another in the statement. */
    void after(RowChange.Pages changes) throws SQLException {
        WrittenRows.changed(run, table, changes);
        ForeignKeyChecks references = new ForeignKeyChecks(run, table);
        changes.forEach(references::followChildren);
        changes.forEach(page -> references.lockParents(page, true));
    }
}

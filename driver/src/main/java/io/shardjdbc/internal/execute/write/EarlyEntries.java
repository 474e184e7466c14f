package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.EntryWriters;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.EntryUse;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.TableChanged;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Presence;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits the entries of new rows ahead of the rows, so that the rows' node is the only one in their commit. An entry
 * whose row never comes is spare, and a {@link TakenKey} is sure to tell.
 *
 * <p>Whoever meets such an entry has to poll for its row, which no deadlock detector sees. So a transaction does this
 * only for ids that it has just drawn, which nobody else asks for; a lone insert in autocommit does it for any key.
 */
final class EarlyEntries {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyEntries.class);

    /** The rest of an insert. It must keep the entries of these keys itself. */
    interface Rest<T> {
        T write(List<UniqueKey> keys) throws SQLException;
    }

    private record Written(EntryPage page, long writer) {}

    private final StatementRun run;
    private final Table table;
    private final List<NewRow> rows;
    private final List<RowChange> changes;
    private final List<Written> written = new ArrayList<>();
    private final List<UniqueKey> keys;
    private final Map<String, List<EntryPage>> pagesByKey = new HashMap<>();

    EarlyEntries(StatementRun run, Insertion plan, List<NewRow> rows) throws SQLException {
        this.run = run;
        this.table = plan.target().table();
        this.rows = rows;
        this.changes = Each.map(rows, row -> new RowChange(null, row.image));
        List<UniqueKey> indexed = IndexEntries.keys(table);
        this.keys = !indexed.isEmpty() && suits(plan) ? Each.filter(indexed, this::suits) : List.of();
    }

    private boolean suits(Insertion plan) throws SQLException {
        if (rows.isEmpty()
                || !new EntryDialect(run.dialect()).commitsAhead()
                || plan.conflicts() != Insertion.OnConflict.FAIL
                || table.hasTriggers()
                || run.compiled.effects.releasesAllLocks()
                || run.cluster.catalog().hasUncommittedChanges(run.session)
                || Each.any(rows, row -> table.layout().nodeOf(row.shard) != node())) {
            return false;
        } else if (!run.session.inTransaction()) {
            return rows.size() == 1;
        }
        // A transaction must be able to see and lock its own entries, and must not have locked their gaps by reading.
        int highest = run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                ? Connection.TRANSACTION_READ_COMMITTED
                : Connection.TRANSACTION_REPEATABLE_READ;
        return run.session.getTransactionIsolation() <= highest
                && EntryUse.of(run).mayCommitAhead(table, rows.size());
    }

    /** A time may be rounded as it is stored, and its entry could then not be found again. */
    private boolean suits(UniqueKey key) throws SQLException {
        return key.index().takesSpares(table)
                && (isDrawn(key) || !run.session.inTransaction())
                && !Each.any(key.columns(), column -> column.type().kind().isDated())
                && !Each.any(pages(key), page -> !run.cluster.entryWriters.mayWithdrawFrom(page.part()));
    }

    private boolean isDrawn(UniqueKey key) {
        Column id = TrackedColumns.drawnId(table);
        return id != null && key.columns().contains(id) && !Each.any(rows, row -> !row.drewId);
    }

    private Node node() {
        return table.layout().nodeOf(rows.get(0).shard);
    }

    private List<EntryPage> pages(UniqueKey key) {
        return pagesByKey.computeIfAbsent(
                key.index().name(),
                first -> EntryPage.of(run, table, key, key.index(), IndexEntries.newEntries(table, key, changes)));
    }

    List<RowChange> changes() {
        return changes;
    }

    /** Whether no entry is left for the rows' own transaction. */
    boolean areAll() {
        return keys.size() == IndexEntries.keys(table).size();
    }

    /** Writes what it can, and then the rest. */
    <T> T before(Rest<T> rest) throws SQLException {
        List<UniqueKey> left = IndexEntries.keys(table);
        if (keys.isEmpty()) {
            return rest.write(left);
        }
        for (NewRow row : rows) {
            run.cluster.catalog().create(table, row.shard, run.session);
        }
        // The entries name this connection, so it must be the one that sends the rows.
        try (Lease rowWriter = NodeChoice.take(run, node())) {
            Presence presence = rowWriter.link().presence();
            boolean sent = false;
            try {
                run.isAheadOfRows = true;
                for (UniqueKey key : keys) {
                    if (presence != null
                            && !presence.isInDoubt()
                            && commit(key, EntryWriters.aheadOfRow(presence, isDrawn(key)))) {
                        left.remove(key);
                    }
                }
                sent = true;
                return rest.write(left);
            } catch (SQLException | RuntimeException e) {
                if (!sent || wroteNoRow(rowWriter, e)) {
                    withdraw(written);
                }
                throw e;
            } finally {
                run.isAheadOfRows = false;
            }
        }
    }

    /** False if the key is left to the transaction. */
    private boolean commit(UniqueKey key, long writer) throws SQLException {
        int before = written.size();
        for (EntryPage page : pages(key)) {
            written.add(new Written(page, writer));
            try {
                insert(page, writer);
            } catch (SQLException e) {
                if (!run.cluster.dialect.isDuplicateKey(e)) {
                    throw e;
                }
                written.remove(written.size() - 1);
                if (!run.session.inTransaction()) {
                    throw e;
                }
                withdraw(written.subList(before, written.size()));
                return false;
            }
        }
        if (run.session.inTransaction()) {
            List<Written> own = new ArrayList<>(written.subList(before, written.size()));
            EntryUse.of(run)
                    .committedAhead(rows.size(), () -> withdrawAfterRollback(own), SnapshotIsolation.variableIfOn(run));
        }
        return true;
    }

    private void insert(EntryPage page, long writer) throws SQLException {
        Node node = page.part().node();
        if (run.session.inTransaction()) {
            Sql sql = page.insertion(writer);
            run.session.withHelper(node, helper -> NodeSender.update(run, helper, sql.text(), sql.bindings()));
            return;
        }
        page.insertOverSpares(writer, sql -> {
            try (Lease lease = run.session.lease(node, Access.WRITE, TableBits.NONE)) {
                NodeSender.update(run, lease, sql.text(), sql.bindings());
            }
        });
    }

    /** An error may come after the row has been written, as when its statement is cancelled. */
    private boolean wroteNoRow(Lease rowWriter, Exception error) {
        if (error instanceof TableChanged || (error instanceof SQLException known && SqlState.isIn(known, "23"))) {
            return true;
        } else if (run.session.inTransaction() || written.isEmpty()) {
            return false;
        }
        try {
            Sql query = new Sql(
                            "SELECT 1 FROM " + table.shard(rows.get(0).shard).qualifiedName())
                    .add(written.get(0).page().condition());
            return !execute(rowWriter.connection(), query);
        } catch (SQLException e) {
            LOG.debug("Could not look for a row of {}", table, e);
            return false;
        }
    }

    /** A procedure, which pins the session, may have committed the rows unseen. */
    private void withdrawAfterRollback(List<Written> entries) {
        if (!run.session.isPinned()) {
            withdraw(entries);
        }
    }

    /** Goes past the session, whose statement may have been cancelled. An entry that stays is only spare. */
    private static void withdraw(List<Written> entries) {
        for (Written entry : entries) {
            SqlAction.attempt(
                    () -> {
                        Sql deletion = entry.page().deletionOf(entry.writer());
                        entry.page().part().node().withHelper(connection -> execute(connection, deletion));
                    },
                    LOG,
                    "Could not withdraw an entry of " + entry.page().table());
        }
        entries.clear();
    }

    /** Whether it gives a row. */
    private static boolean execute(Connection connection, Sql sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
            Binding[] bindings = sql.bindings();
            for (int i = 0; i < bindings.length; i++) {
                bindings[i].bind(statement, i + 1);
            }
            return statement.execute() && statement.getResultSet().next();
        }
    }
}

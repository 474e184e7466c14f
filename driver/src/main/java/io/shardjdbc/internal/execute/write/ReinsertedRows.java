package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/**
 * PostgreSQL has a statement that waits for a row follow its updates, but takes a row that was deleted and inserted again
 * for gone. A statement on several shards watches for moves; one on a single shard does not, and would pass over a row
 * that is back there by the commit. So a transaction that puts a row back first locks the shard against other writers.
 * Those who come later find the row, and one that is waiting for it already is a deadlock.
 */
final class ReinsertedRows implements CommitObserver {
    private final Set<Shard> left = new HashSet<>();
    private final Set<Shard> entered = new HashSet<>();

    /** Those of the session's transaction. */
    static ReinsertedRows of(StatementRun run) {
        return run.session.observer(ReinsertedRows.class, ReinsertedRows::new);
    }

    void noteMove(Shard from, Shard to) {
        left.add(from);
        entered.add(to);
    }

    /**
     * Whether an earlier statement may have brought the row from where it now goes.
     *
     * @param row a query for it, which ends in its condition
     */
    boolean isGoingBack(StatementRun run, Shard from, Shard to, SqlSupplier<Sql> row) throws SQLException {
        if (!entered.contains(from) || !left.contains(to)) {
            return false;
        }
        try (Lease lease = run.session.lease(from.node(), Access.PRIMARY)) {
            return NodeSender.finds(run, lease, row.get().add(" AND " + SnapshotDialect.OWN_ROW));
        }
    }

    static void excludeWriters(StatementRun run, Shard shard) throws SQLException {
        try (Lease lease = run.session.lease(shard.node(), Access.WRITE, Footprints.of(run).writes)) {
            lease.execute(SnapshotDialect.EXCLUDE_WRITERS.formatted(shard.qualifiedName()));
        }
    }
}

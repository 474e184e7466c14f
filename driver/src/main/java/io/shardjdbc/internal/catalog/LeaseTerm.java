package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import java.sql.SQLException;

/**
 * The time for which other processes wait before they rely on a change to the catalog. A write that is sent within it,
 * but is held up on its way, can arrive after they have stopped waiting.
 */
public final class LeaseTerm {
    private static final long NANOS = VersionLease.TERM.plus(Locks.GRACE).toNanos();

    private final VersionLease lease;
    private final long start;
    private final Records before;

    LeaseTerm(VersionLease lease) {
        this.lease = lease;
        this.start = lease.askedAt();
        this.before = lease.last().records;
    }

    public boolean hasEnded() {
        return lease.ticker.nanos() - start > NANOS;
    }

    /** Whether the table's rows have since been read by a move, or into a new index table, or may be about to. */
    public boolean wasCopiedSince(TableLayout table) throws SQLException {
        Records now = lease.current().records;
        return now.get(RecordKind.FENCE, table.name()) != null
                || LayoutRecord.differing(table, now) != null
                || !before.indexTables(table.name()).containsAll(now.indexTables(table.name()));
    }
}

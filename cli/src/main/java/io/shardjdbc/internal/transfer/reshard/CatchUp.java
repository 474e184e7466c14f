package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFilter;
import io.shardjdbc.internal.transfer.bulk.RowSource;
import java.sql.SQLException;
import java.util.List;

/** Brings the copies up to date: for each logged change, it deletes the row's copy and copies what the old shards have now. */
record CatchUp(BulkConnections bulk, List<RowCopier> tables, FirstCopy copy, Progress progress) {
    /** So many changes take a small part of a second. */
    private static final int FEW = 500;

    /** More than rows that wait for one another need, even through several generations of parents. */
    private static final int MOST_ROUNDS = 12;

    /** While applications write: returns once a round has found few changes, so that the next will too. */
    void untilLittleIsLeft(TransferListener listener) throws SQLException {
        if (round() <= FEW) {
            return;
        }
        long putOff = putOff();
        for (int rounds = 1, stuck = 0; round() > FEW; rounds++) {
            stuck = putOff() - putOff > FEW / 2 ? stuck + 1 : 0;
            putOff = putOff();
            if (stuck == MOST_ROUNDS) {
                throw obstacle();
            } else if (rounds == 2 * MOST_ROUNDS) {
                listener.note(
                        "Applications change rows about as fast as the changes are applied. Waiting for a calmer time.");
            }
        }
    }

    /** While nobody writes: returns with the logs empty. */
    void toTheEnd() throws SQLException {
        for (int rounds = 0; rounds < MOST_ROUNDS; rounds++) {
            long before = putOff();
            round();
            if (putOff() == before) {
                return;
            }
        }
        throw obstacle();
    }

    private long putOff() {
        return tables.stream().mapToLong(RowCopier::putOff).sum();
    }

    /** The children of a row that is in the way are put off too, so the first table's error names the cause. */
    private SQLException obstacle() throws SQLException {
        for (RowCopier table : tables) {
            SQLException obstacle = table.lastObstacle();
            if (obstacle != null && Each.any(table.log.parts(), part -> bulk.count(part) > 0)) {
                return obstacle;
            }
        }
        return Errors.refused("The copies do not come to rest. Is something writing to the shards without the driver?");
    }

    private long round() throws SQLException {
        long changes = 0;
        for (RowCopier table : tables) {
            changes += table.log.workOff(some -> {
                apply(table, some);
                progress.worked(some.size() * ReshardProgress.WRITE);
            });
        }
        return changes;
    }

    private void apply(RowCopier table, List<ChangeLog.Change> changes) throws SQLException {
        TableMove move = table.move;
        table.delete(Each.map(changes, ChangeLog.Change::identity));
        boolean anywhere = !TableMove.keepsEqualKeysTogether(move.from);
        RowSource rows = each -> {
            for (Shard source : copy.sources(table)) {
                List<ChangeLog.Change> there = Each.filter(
                        changes,
                        change -> anywhere
                                || change.source() == ChangeLog.ANY_SOURCE
                                || change.source() == source.index());
                if (!there.isEmpty()) {
                    RowFilter.matching(move.identity, Each.map(there, ChangeLog.Change::identity))
                            .scan(bulk.scanner(source.node()), move.read, source, "")
                            .forEach(each);
                }
            }
        };
        table.write(rows, true, batch -> {});
    }
}

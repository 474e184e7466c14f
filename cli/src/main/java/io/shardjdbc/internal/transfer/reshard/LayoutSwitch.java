package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.BriefFence;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Switchover;
import io.shardjdbc.internal.catalog.View;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Parallel;
import io.shardjdbc.internal.node.Ticker;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * One attempt to put the copies in the old shards' place. It fences the tables, waits briefly for the statements and
 * transactions that use them, applies the last changes, and decides on the {@link Switchover}. Until that decision it can give
 * up, or be killed, and applications go on as before.
 *
 * @param captures otherwise the copies are made under the fence, however long that takes
 */
record LayoutSwitch(
        ReshardNote note,
        MoveTables tables,
        Catalog catalog,
        BriefLocks locks,
        List<RowCopier> moves,
        ViewHandover views,
        Duration maxWait,
        boolean captures) {
    /** After so many times the longest wait without a word from the command, the servers take its fence down. */
    private static final int WAITS_OF_SILENCE = 10;

    /**
     * Returns how long the fence stood; nothing if it had to give up.
     *
     * @param justBefore runs when nothing else is left to do before the fence
     * @param lastWork brings the copies to their final state, or returns false if it is not the moment after all
     */
    Optional<Duration> attempt(BriefFence fence, SqlAction justBefore, SqlSupplier<Boolean> lastWork)
            throws SQLException {
        BulkConnections bulk = tables.bulk();
        try (Locks changes = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            changes.change(note.tables());
            changes.change(List.of(View.LOCK));
            SwitchPlan plan = new SwitchPlan(tables, moves, views);
            List<Shard> inUse = new ArrayList<>(plan.retiring());
            List<Shard> fresh = new ArrayList<>();
            for (RowCopier table : moves) {
                inUse.addAll(Each.filter(table.move.sources(bulk.databases()), table.move::stays));
                fresh.addAll(table.shards.all().values());
            }
            locks.interruptUpkeep(Stream.concat(inUse.stream(), fresh.stream()).toList());
            justBefore.run();
            return locks.whileAlive(captures ? maxWait.multipliedBy(WAITS_OF_SILENCE) : Duration.ZERO, () -> {
                Ticker ticker = bulk.nodes().ticker();
                long began = ticker.nanos();
                try (fence) {
                    // Half of the wait is for the processes' answers, a quarter for the locks, and the rest for the
                    // work.
                    boolean switched = fence.raise(plan.views(), ticker.after(maxWait.dividedBy(2)))
                            && awaitUsers(inUse)
                            && lastWork.get()
                            && switchOver(plan);
                    return switched ? Optional.of(Duration.ofNanos(ticker.nanos() - began)) : Optional.empty();
                }
            });
        }
    }

    private boolean switchOver(SwitchPlan plan) throws SQLException {
        BulkConnections bulk = tables.bulk();
        for (RowCopier table : moves) {
            new CounterHandover(bulk).carry(table);
        }
        Switchover switchover = plan.switchover(note);
        if (!isRehearsed(plan, switchover)) {
            return false;
        }
        switchover.decide(bulk.databases().store());
        switchover.finish(catalog, bulk.databases());
        return true;
    }

    private boolean awaitUsers(List<Shard> inUse) throws SQLException {
        List<Shard> logs =
                moves.stream().flatMap(table -> table.log.parts().stream()).toList();
        List<Node> nodes = inUse.stream().map(Shard::node).distinct().toList();
        return onEach(nodes, (node, connection) -> {
            for (String sql :
                    locks.dialect.awaitUsers(BriefLocks.namesOn(node, inUse), BriefLocks.namesOn(node, logs))) {
                Queries.execute(connection, sql);
            }
        });
    }

    /** Once it is decided, a switch that fails would leave the tables unusable. */
    private boolean isRehearsed(SwitchPlan plan, Switchover switchover) throws SQLException {
        Layout layout = tables.bulk().layout();
        try {
            return !layout.ddl().isTransactional()
                    || onEach(
                            Each.map(switchover.statements().keySet(), layout.nodes()::named),
                            (node, connection) -> plan.rehearse(switchover, node, connection));
        } catch (SQLException e) {
            throw Connecting.isUnreachable(e)
                    ? e
                    : Errors.refused(
                            "The new shards cannot take the place of the old ones. The node said: " + e.getMessage());
        }
    }

    private interface NodeWork {
        void run(Node node, Connection connection) throws SQLException;
    }

    /** On all at once, so that their waits do not add up. False if one gave up. */
    private boolean onEach(List<Node> nodes, NodeWork work) throws SQLException {
        AtomicBoolean all = new AtomicBoolean(true);
        new Parallel(tables.bulk().nodes().workers()).all(nodes, node -> {
            if (!locks.attempt(node, connection -> work.run(node, connection))) {
                all.set(false);
            }
        });
        return all.get();
    }
}

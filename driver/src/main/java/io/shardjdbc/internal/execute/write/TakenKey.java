package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.EntryWriters;
import io.shardjdbc.internal.catalog.IndexTable;
import io.shardjdbc.internal.catalog.OpenWriters;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.EntryUse;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A key whose entry an insert has met. The entry may have a row, be ahead of one, or be spare. It is deleted only once
 * its writer {@linkplain EntryWriters has ended}, that writer's transaction has too, and there is no row even then. The
 * timers here decide only when to stop a writer, or to give up.
 */
final class TakenKey {
    private static final Duration FIRST_POLL = Duration.ofMillis(1);
    private static final Duration LAST_POLL = Duration.ofMillis(50);

    /** An insert that is not frozen sends its row sooner. */
    private static final Duration BEFORE_STOPPING = Duration.ofSeconds(2);

    private static final Duration PATIENCE = Duration.ofSeconds(12);

    /** @param shards those that its row can be in */
    private record Holder(long writer, List<Shard> shards) {}

    private final EntryPage entry;
    private final long ownWriter;
    private final StatementRun run;
    private final Table table;
    private final Deadline patience;
    private Deadline stopAt;
    private Duration poll = FIRST_POLL;

    /** @param ownWriter that of the statement's entries, whose rows are yet to be written */
    TakenKey(EntryPage entry, long ownWriter) {
        this.entry = entry;
        this.ownWriter = ownWriter;
        this.run = entry.run();
        this.table = entry.table();
        this.stopAt = run.cluster.nodes().ticker().after(BEFORE_STOPPING);
        this.patience = run.cluster.nodes().ticker().after(PATIENCE);
    }

    /** False if a row has the key, or the account may not find out. Otherwise the insert can be tried again. */
    boolean free() throws SQLException {
        try {
            return settle();
        } catch (SQLException e) {
            if (!run.cluster.catalog().layout().ddl().isDenied(e)) {
                throw e;
            }
            return false;
        }
    }

    private boolean settle() throws SQLException {
        for (Holder holder = holder(); holder != null; holder = holder()) {
            if (holder.writer() == ownWriter || hasRow(holder)) {
                return false;
            } else if (hasEnded(holder)) {
                return !hasRowInTheEnd(holder) && delete(holder);
            } else if (stopAt.hasPassed()) {
                stop(holder);
            } else {
                pause();
            }
        }
        return true;
    }

    private @Nullable Holder holder() throws SQLException {
        Sql query = new Sql("SELECT " + IndexTable.WRITER + ", " + ColumnSql.fetchList(run, List.of(table.key())))
                .add(" FROM " + entry.part().qualifiedName())
                .add(entry.condition());
        SqlFunction<Lease, Optional<Holder>> read = lease -> NodeSender.query(
                run, lease, query, false, row -> row.next() ? Optional.of(read(row)) : Optional.empty());
        Node node = entry.part().node();
        if (new LatestRows(run).needHelper()) {
            // The insert has left a lock on the entry, so this waits for nobody.
            query.add(run.cluster.dialect.shareLock());
            return EntryUse.locking(run, table, () -> onOwn(node, Access.LOCK, read))
                    .orElse(null);
        }
        Optional<Holder> seen = onOwn(node, Access.PRIMARY, read);
        return (seen.isEmpty() && run.session.repeatsReads() ? run.session.withHelper(node, read) : seen).orElse(null);
    }

    private Holder read(ResultSet row) throws SQLException {
        Object shardKey = run.cluster.staging.read(row, 2, table.key().type());
        ShardSet shards = new Locator(run, Lookups.Trust.NONE).pruner(table).holding(shardKey);
        int[] existing = run.cluster.catalog().existing(table, shards, run.session);
        return new Holder(
                row.getLong(1), IntStream.of(existing).mapToObj(table::shard).toList());
    }

    /** Takes no lock, since whoever holds the row may be waiting for the entry, and a lock on its gap would keep it out. */
    private boolean hasRow(Holder holder) throws SQLException {
        boolean ownSnapshot = run.has(Feature.LOCKS_WITHIN_SNAPSHOT) && run.session.repeatsReads();
        return Each.any(holder.shards(), shard -> {
            SqlFunction<Lease, Boolean> finds = lease -> NodeSender.finds(run, lease, rowIn(shard));
            return (ownSnapshot && run.session.withHelper(shard.node(), finds))
                    || new LatestRows(run).on(shard.node(), finds);
        });
    }

    private Sql rowIn(Shard shard) throws SQLException {
        return new Sql("SELECT 1 FROM " + shard.qualifiedName()).add(entry.condition());
    }

    private boolean hasEnded(Holder holder) throws SQLException {
        return !Each.any(
                holder.shards(),
                shard -> !onOwn(
                        shard.node(),
                        Access.PRIMARY,
                        lease -> run.cluster.entryWriters.hasEnded(
                                holder.writer(), shard.node(), lease.link().presence())));
    }

    /** Looks again once the transaction that may have written the row has ended. */
    private boolean hasRowInTheEnd(Holder holder) throws SQLException {
        if (!run.has(Feature.LOCKS_WITHIN_SNAPSHOT)) {
            return Each.any(holder.shards(), shard -> {
                Sql locking = rowIn(shard).add(run.cluster.dialect.shareLock());
                return onOwn(shard.node(), Access.LOCK, lease -> NodeSender.finds(run, lease, locking));
            });
        }
        if (holder.writer() > 0 && !EntryWriters.isAheadAndGiven(holder.writer())) {
            for (Shard shard : holder.shards()) {
                new OpenWriters(run.cluster.catalog().layout(), run.session).outlast(shard, this::pause);
            }
        }
        new LatestRows(run).awaitCommits(Each.map(holder.shards(), Shard::node));
        return hasRow(holder);
    }

    private boolean delete(Holder holder) throws SQLException {
        Sql sql = entry.deletionOf(holder.writer());
        long deleted = EntryUse.locking(run, table, () -> {
            try (Lease lease = run.session.lease(entry.part().node(), Access.WRITE, TableBits.NONE)) {
                return NodeSender.update(run, lease, sql.text(), sql.bindings());
            }
        });
        if (deleted == 0 && run.has(Feature.LOCKS_WITHIN_SNAPSHOT) && run.session.repeatsReads()) {
            throw run.session.doom(QueryDialect.concurrentUpdate());
        }
        return true;
    }

    /** If that cannot be done, the writer's connection may yet close. */
    private void stop(Holder holder) throws SQLException {
        try {
            run.cluster.entryWriters.stop(holder.writer(), table, run.session::checkCancelled);
        } catch (SQLException e) {
            run.session.checkCancelled();
            if (patience.hasPassed()) {
                SQLException failure = giveUp();
                failure.addSuppressed(e);
                throw failure;
            }
            stopAt = patience;
        }
    }

    private void pause() throws SQLException {
        run.session.checkCancelled();
        if (!patience.pause(poll)) {
            throw giveUp();
        }
        poll = poll.compareTo(LAST_POLL) < 0 ? poll.multipliedBy(2) : poll;
    }

    private SQLException giveUp() {
        SQLException e = Errors.deadlock("Another connection has begun to insert a row of " + table + " with the same "
                + entry.key().name() + ", and has neither finished nor closed. Try it again.");
        return run.session.inTransaction() ? run.session.doom(e) : e;
    }

    private <T> T onOwn(Node node, Access access, SqlFunction<Lease, T> work) throws SQLException {
        try (Lease lease = run.session.lease(node, access)) {
            return work.apply(lease);
        }
    }
}

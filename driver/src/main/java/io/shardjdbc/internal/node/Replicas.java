package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.ReplicationDialect;
import io.shardjdbc.internal.dialect.transaction.ReplicationDialect.CatchUp;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among a node's replicas. Writers only count their commits; the first reader after them asks the primary for
 * its position, so that writes cost nothing more. Thread-safe.
 */
public final class Replicas {
    /** A read that finds a replica's connections all in use for this long goes elsewhere. */
    private static final Duration PATIENCE = Duration.ofMillis(250);

    private static final Duration MAX_LAG = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(50);

    /**
     * A replica's health.
     *
     * @param failure why it does not answer; null if it does
     * @param lag since how long the replica has been seen behind; null if it reports no replication status
     */
    public record Health(
            String name, @Nullable String failure, @Nullable Duration lag) {
        public boolean answers() {
            return failure == null;
        }
    }

    /** The primary's position after at least so many of this process's writes. */
    private record PrimaryPosition(long writes, String position) {}

    private final Pool primary;
    private final Ticker ticker;
    private final List<Replica> replicas;
    private final AtomicLong writes = new AtomicLong();
    private final AtomicInteger turn = new AtomicInteger();
    private volatile PrimaryPosition known = new PrimaryPosition(-1, "");

    Replicas(Pool primary, List<Pool> pools, @Nullable Duration maxLag, Threads threads) {
        this.primary = primary;
        this.ticker = threads.ticker;
        this.replicas = pools.stream()
                .map(pool -> new Replica(pool, primary, maxLag != null ? maxLag : MAX_LAG, threads))
                .toList();
    }

    public boolean isEmpty() {
        return replicas.isEmpty();
    }

    void primaryWrote() {
        if (!replicas.isEmpty()) {
            writes.incrementAndGet();
        }
    }

    /**
     * A connection to the next replica in service, or null if the read must go to the primary.
     *
     * @param current whether the replica must have every write that this process has committed
     */
    public @Nullable Link borrow(boolean current, Cancellation cancellation) throws SQLException {
        int first = replicas.size() == 1 ? 0 : turn.getAndIncrement();
        for (int i = 0; i < replicas.size(); i++) {
            Replica replica = replicas.get(Math.floorMod(first + i, replicas.size()));
            Link link = replica.isInService() ? borrowFrom(replica, current, cancellation) : null;
            if (link != null) {
                return link;
            }
        }
        return null;
    }

    private @Nullable Link borrowFrom(Replica replica, boolean current, Cancellation cancellation) throws SQLException {
        PrimaryPosition needed = null;
        if (current && !replica.hasSeen(writes.get())) {
            needed = replica.isWorthAsking() ? position(cancellation) : null;
            if (needed == null) {
                return null;
            }
        }
        Link link = null;
        try {
            link = replica.pool.tryBorrow(PATIENCE, cancellation);
            if (link != null && needed != null) {
                link.configurePlain();
                if (!replica.catchesUp(link, needed.writes(), needed.position())) {
                    link.release();
                    return null;
                }
            }
            return link;
        } catch (SQLException e) {
            if (link != null) {
                link.discard();
            }
            cancellation.check();
            replica.failed(e);
            return null;
        }
    }

    /** Null if the primary is down and has writes of ours whose position it never told. */
    private @Nullable PrimaryPosition position(Cancellation cancellation) throws SQLException {
        long count = writes.get();
        PrimaryPosition last = known;
        if (last.writes() >= count) {
            return last;
        }
        try {
            ReplicationDialect dialect = ReplicationDialect.of(primary.server().dialect());
            PrimaryPosition now = new PrimaryPosition(
                    count, primary.borrowOrOverflow(cancellation).useOnce(dialect::committedPosition));
            known = now;
            return now;
        } catch (SQLException e) {
            cancellation.check();
            return count == 0 ? new PrimaryPosition(0, "") : null;
        }
    }

    /** Takes the replica behind this pool out of service until a heartbeat finds it well. */
    public void failed(Pool pool, SQLException e) {
        for (Replica replica : replicas) {
            if (replica.pool.equals(pool)) {
                replica.failed(e);
            }
        }
    }

    /** Takes every replica out of service until a heartbeat finds that it follows the new primary. */
    void primaryChanged() {
        known = new PrimaryPosition(-1, "");
        for (Replica replica : replicas) {
            if (replica.pool.hasConnected()) {
                replica.failed(new SQLException("The node has another primary."));
            }
        }
    }

    /** Runs work on every replica, in service or not, in autocommit. */
    public <T> List<T> onEach(SqlFunction<Connection, T> work) throws SQLException {
        return Each.map(
                replicas,
                replica -> replica.pool.borrowOrOverflow(Cancellation.NEVER).useOnce(work));
    }

    /** Waits until every replica has what the primary has now. False too if one reports no replication status. */
    public boolean awaitAll(Duration patience) throws SQLException {
        if (replicas.isEmpty()) {
            return true;
        }
        ReplicationDialect dialect = ReplicationDialect.of(primary.server().dialect());
        String position = primary.borrowOrOverflow(Cancellation.NEVER).useOnce(dialect::sentPosition);
        Deadline deadline = ticker.after(patience);
        while (true) {
            List<CatchUp> progress = onEach(replica -> dialect.progress(replica, position));
            if (!progress.contains(CatchUp.BEHIND) || !deadline.pause(POLL)) {
                return progress.stream().allMatch(CatchUp.REACHED::equals);
            }
        }
    }

    /** Asks every replica now. */
    public List<Health> status() {
        return replicas.stream().map(Replica::status).toList();
    }

    void close() {
        replicas.forEach(replica -> replica.pool.close());
    }
}

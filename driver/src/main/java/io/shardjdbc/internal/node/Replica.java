package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.ReplicationDialect;
import io.shardjdbc.internal.dialect.transaction.ReplicationDialect.CatchUp;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica's health: whether it answers, how far it lags, and which of this process's writes it has. */
final class Replica {
    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration RECHECK = Duration.ofMillis(20);
    private static final int NETWORK_TIMEOUT_MILLIS = 3000;

    /** Where the primary was at some time. */
    private record Milestone(String position, long nanos) {}

    final Pool pool;
    private final Pool primary;
    private final Duration maxLag;
    private final Ticker ticker;
    private final Periodic heartbeat;

    /** The count of this process's writes that the replica is known to have. */
    private final AtomicLong writesSeen = new AtomicLong(-1);

    private volatile @Nullable String failure;
    private volatile Deadline checkAgainAt;
    private volatile @Nullable Duration lag;

    /** The oldest position that the replica was asked about and has not reached. Only the heartbeat uses it. */
    private @Nullable Milestone awaited;

    Replica(Pool pool, Pool primary, Duration maxLag, Threads threads) {
        this.maxLag = maxLag;
        this.pool = pool;
        this.primary = primary;
        this.ticker = threads.ticker;
        this.checkAgainAt = ticker.after(Duration.ZERO);
        this.heartbeat = new Periodic(threads, HEARTBEAT, this::beat);
    }

    boolean isInService() {
        heartbeat.start();
        return failure == null && !isLagging();
    }

    private boolean isLagging() {
        Duration behind = lag;
        return behind != null && behind.compareTo(maxLag) > 0;
    }

    Replicas.Health status() {
        beat();
        return new Replicas.Health(pool.toString(), failure, lag);
    }

    void failed(SQLException e) {
        if (failure == null) {
            LOG.warn("Reads avoid {} until it answers again: {}", pool, e.getMessage());
        }
        failure = String.valueOf(e.getMessage());
        // It may come back with less than it had.
        writesSeen.set(-1);
    }

    boolean hasSeen(long writes) {
        return writesSeen.get() >= writes;
    }

    /** False for a moment after the replica was found behind, so that busy writers do not ask on every read. */
    boolean isWorthAsking() {
        return checkAgainAt.hasPassed();
    }

    /** Asks whether the replica has reached a position that the primary had after so many writes. */
    boolean catchesUp(Link link, long writes, String position) throws SQLException {
        CatchUp progress = dialect().progress(link.connection(), position);
        if (progress == CatchUp.REACHED || (progress == CatchUp.UNKNOWN && writes == 0)) {
            writesSeen.accumulateAndGet(writes, Math::max);
            return true;
        }
        checkAgainAt = ticker.after(progress == CatchUp.BEHIND ? RECHECK : HEARTBEAT);
        return false;
    }

    private ReplicationDialect dialect() throws SQLException {
        return ReplicationDialect.of(pool.server().dialect());
    }

    private synchronized void beat() {
        Milestone latest = primaryNow();
        try {
            Link link = pool.borrowOrOverflow(Cancellation.NEVER);
            link.useOnce(connection -> {
                link.setNetworkTimeout(NETWORK_TIMEOUT_MILLIS);
                pool.checkServer(link);
                lag = measureLag(link, latest);
                return true;
            });
            if (failure != null) {
                LOG.info("{} answers again", pool);
            }
            failure = null;
        } catch (SQLException e) {
            failed(e);
        }
    }

    private Milestone primaryNow() {
        long now = ticker.nanos();
        try {
            ReplicationDialect dialect = ReplicationDialect.of(primary.server().dialect());
            return new Milestone(primary.borrowOrOverflow(Cancellation.NEVER).useOnce(dialect::sentPosition), now);
        } catch (SQLException e) {
            LOG.debug("Cannot read the position of {}", primary, e);
            return new Milestone("", now);
        }
    }

    private @Nullable Duration measureLag(Link link, Milestone latest) throws SQLException {
        Milestone oldest = awaited;
        if (oldest != null && dialect().progress(link.connection(), oldest.position()) == CatchUp.BEHIND) {
            Duration waited = Duration.ofNanos(ticker.nanos() - oldest.nanos());
            Duration before = lag;
            return before != null && before.compareTo(waited) > 0 ? before : waited;
        }
        CatchUp progress = dialect().progress(link.connection(), latest.position());
        awaited = progress == CatchUp.BEHIND ? latest : null;
        if (progress == CatchUp.UNKNOWN) {
            if (!link.connection().isValid(NETWORK_TIMEOUT_MILLIS / 1000)) {
                throw new SQLException("No answer to a heartbeat.", "08006");
            }
            return null;
        }
        // A replica that follows at a steady distance reaches every milestone, late: the delay is its lag.
        return progress == CatchUp.REACHED || oldest == null
                ? Duration.ZERO
                : Duration.ofNanos(ticker.nanos() - oldest.nanos());
    }
}

package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.dialect.transaction.NamedLockDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.retry.NamedLock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The named locks of one logical connection. Each is a lock of the default node's, on a physical connection of its own,
 * so that the server releases it when its holder dies and no commit or rollback does. Thread-safe.
 */
public final class NamedLocks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NamedLocks.class);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(Integer.MAX_VALUE);
    private static final int PING_SECONDS = 2;

    private final Nodes nodes;
    private final String clusterId;
    private final NamedLockDialect dialect;
    private final Set<Held> held = ConcurrentHashMap.newKeySet();

    NamedLocks(Nodes nodes, String clusterId) {
        this.nodes = nodes;
        this.clusterId = clusterId;
        this.dialect = NamedLockDialect.of(nodes.dialect());
    }

    /** Null if someone held the lock for all of that time. A lock is not reentrant. */
    public @Nullable NamedLock tryLock(String name, Duration timeout) throws SQLException {
        // MySQL's locks belong to the whole server, which other clusters may share.
        String key = Digest.ofName("A lock's name", clusterId, name);
        if (timeout.isNegative()) {
            throw Errors.of("A lock's timeout must not be negative.", "22023", 0);
        }
        long millis = (timeout.compareTo(LONGEST_WAIT) < 0 ? timeout : LONGEST_WAIT).toMillis();
        Link link = nodes.defaultNode().primary().borrowExtra(Cancellation.NEVER);
        try {
            link.configurePlain();
            if (!dialect.acquire(link.connection(), key, millis)) {
                link.release();
                return null;
            }
        } catch (SQLException | RuntimeException e) {
            link.discard();
            throw e;
        }
        Held lock = new Held(link, key);
        held.add(lock);
        return lock;
    }

    @Override
    public void close() {
        held.forEach(Held::close);
    }

    private final class Held implements NamedLock {
        private final Link link;
        private final String key;

        Held(Link link, String key) {
            this.link = link;
            this.key = key;
        }

        @Override
        public synchronized boolean isHeld() {
            try {
                return held.contains(this) && link.connection().isValid(PING_SECONDS);
            } catch (SQLException e) {
                return false;
            }
        }

        @Override
        public synchronized void close() {
            if (!held.remove(this)) {
                return;
            }
            try {
                dialect.release(link.connection(), key);
                link.release();
            } catch (SQLException e) {
                LOG.debug("A lock goes with its connection, since it could not be released", e);
                link.discard();
            }
        }
    }
}

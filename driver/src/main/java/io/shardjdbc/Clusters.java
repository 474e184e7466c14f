package io.shardjdbc;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.Privileges;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The open clusters, counted by their users. One that loses its last user lingers, so that a program that connects for
 * each statement keeps its pools and plans. Opening and closing happen outside the lock: either can wait on a node.
 */
final class Clusters {
    private static final long LINGER_SECONDS = 5;

    private final Map<ClusterKey, Shared> open = new HashMap<>();
    private final ScheduledThreadPoolExecutor closer = new ScheduledThreadPoolExecutor(1, Clusters::daemon);

    /** What must be equal for two users to share a cluster. The source is the URL, if there is one. */
    record ClusterKey(
            String source,
            Configuration config,
            @Nullable String user,
            @Nullable String password) {
        static ClusterKey of(String source, Configuration config, @Nullable String user, @Nullable String password) {
            // Frameworks pass an empty user for none.
            return new ClusterKey(source, config, user == null || user.isEmpty() ? null : user, password);
        }

        /** Null unless the configuration came from a URL. */
        @Nullable
        SqlSupplier<Configuration> reread() {
            return source.isEmpty() ? null : () -> ShardDriver.configuration(source, user);
        }

        /** Whether it is the same URL and login, and its tables have been edited since. */
        boolean hasOtherTablesThan(ClusterKey earlier) {
            return !source.isEmpty()
                    && equals(new ClusterKey(earlier.source, config, earlier.user, earlier.password))
                    && config.users().equals(earlier.config.users())
                    && config.nodes().containsAll(earlier.config.nodes())
                    && !config.tables().equals(earlier.config.tables());
        }

        /** Hashing a configuration would link the methods of all its records, which slows a program's start. */
        @Override
        public int hashCode() {
            return source.hashCode();
        }

        @Override
        public String toString() {
            return config.nodes().toString();
        }
    }

    Clusters() {
        closer.setRemoveOnCancelPolicy(true);
        // The thread ends as soon as nothing lingers, so that it cannot keep an undeployed application's classes alive.
        closer.setKeepAliveTime(100, TimeUnit.MILLISECONDS);
        closer.allowCoreThreadTimeOut(true);
    }

    /** The caller must release what it gets, once. */
    Shared use(ClusterKey key) throws SQLException {
        Privileges privileges = key.config().users().login(key.user(), key.password());
        Shared shared;
        synchronized (this) {
            shared = open.computeIfAbsent(key, absent -> new Shared(key, privileges));
            shared.users++;
            shared.stopLingering();
        }
        try {
            shared.openOnce();
            return shared;
        } catch (SQLException e) {
            shared.releaseNow();
            Shared earlier = SqlState.CONFIGURATION.equals(e.getSQLState()) ? useEarlierLayout(key) : null;
            if (earlier == null) {
                throw e;
            }
            LoggerFactory.getLogger(Clusters.class)
                    .warn(
                            "Going on with the configuration as it was, until a reshard to the changed one begins: {}",
                            e.getMessage());
            return earlier;
        }
    }

    /** A file may be given a new layout some time before the reshard to it starts, while its pools go on connecting. */
    private synchronized @Nullable Shared useEarlierLayout(ClusterKey key) {
        Shared earlier = Each.find(open.values(), each -> each.cluster != null && key.hasOtherTablesThan(each.key));
        if (earlier != null) {
            earlier.users++;
            earlier.stopLingering();
        }
        return earlier;
    }

    /** Closes the matching clusters, in use or not. */
    void close(Predicate<ClusterKey> which) {
        List<Shared> closing;
        synchronized (this) {
            closing = new ArrayList<>(open.values());
            closing.removeIf(shared -> !which.test(shared.key));
            closing.forEach(Shared::forget);
        }
        closing.forEach(Shared::close);
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "shard-closer");
        thread.setDaemon(true);
        return thread;
    }

    /** A cluster and its count of users. The count is guarded by the registry, the cluster by this object. */
    final class Shared {
        private final ClusterKey key;
        private final Privileges privileges;
        private int users;
        private @Nullable Future<?> lingering;
        private volatile @Nullable Cluster cluster;
        private volatile boolean closed;

        private Shared(ClusterKey key, Privileges privileges) {
            this.key = key;
            this.privileges = privileges;
        }

        StatementDispatcher connect() throws SQLException {
            Cluster opened = cluster;
            StatementDispatcher dispatcher = new StatementDispatcher(opened != null ? opened : openOnce());
            dispatcher.restrictTo(privileges);
            return dispatcher;
        }

        boolean isClosed() {
            return closed;
        }

        void release() {
            synchronized (Clusters.this) {
                if (--users == 0 && !closed) {
                    lingering = closer.schedule(this::closeIfUnused, LINGER_SECONDS, TimeUnit.SECONDS);
                }
            }
        }

        void releaseNow() {
            synchronized (Clusters.this) {
                users--;
            }
            closeIfUnused();
        }

        private synchronized Cluster openOnce() throws SQLException {
            if (closed) {
                throw new SQLException("The driver was shut down", "08003");
            }
            Cluster opened = cluster;
            try {
                if (opened == null) {
                    opened = Cluster.open(key.config(), key.user(), key.password(), key.reread());
                    cluster = opened;
                }
                return opened;
            } catch (RuntimeException e) {
                throw new SQLException("Cannot open the cluster: " + e, "08001", e);
            }
        }

        private void closeIfUnused() {
            synchronized (Clusters.this) {
                if (users > 0) {
                    return;
                }
                forget();
            }
            close();
        }

        private void forget() {
            closed = true;
            open.remove(key, this);
            stopLingering();
        }

        private void stopLingering() {
            if (lingering != null) {
                lingering.cancel(false);
                lingering = null;
            }
        }

        private synchronized void close() {
            Cluster opened = cluster;
            cluster = null;
            try {
                if (opened != null) {
                    opened.close();
                }
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(Clusters.class).warn("Cannot close the cluster of {}", key, e);
            }
            RecordMethodCache.displace();
        }
    }
}

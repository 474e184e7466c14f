package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.SqlAction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The presences of one pool's connections. A connection takes its lock first and has the {@link Admission} look at the
 * server second, so whoever changes a table either finds the lock or is found. Thread-safe.
 */
public final class Presences {
    private static final Logger LOG = LoggerFactory.getLogger(Presences.class);

    /** What a cluster asks of each connection before its first use. */
    public interface Admission {
        /** The word under which the cluster's connections to this server are listed. */
        String place(Pool.Server server);

        /** Learns what has changed, over a connection to the server that is in autocommit. */
        void catchUp(Pool.Server server, Connection connection) throws SQLException;
    }

    private final Pool pool;
    private final Admission admission;
    private final Map<Connection, Presence> byConnection = new ConcurrentHashMap<>();

    Presences(Pool pool, Admission admission) {
        this.pool = pool;
        this.admission = admission;
    }

    /** Leaves out a connection that was closed, since its last statement may still be on its way to the server. */
    List<Presence> open() {
        byConnection.keySet().removeIf(Pool::isClosed);
        return List.copyOf(byConnection.values());
    }

    /** For a connection that has just been borrowed. */
    void admit(Link link) throws SQLException {
        Presence known = byConnection.get(owner(link));
        if (known != null && known.lasts) {
            link.setPresence(known);
            return;
        }
        link.configurePlain();
        if (known != null && dialect().taken(link.connection(), place()).contains(known.seat())) {
            known.lasts = true;
            link.setPresence(known);
        } else {
            if (pool.isShared() && isRecognisable(link)) {
                pool.checkServer(link);
            }
            Presence presence = take(link);
            admission.catchUp(pool.server(), link.connection());
            link.setPresence(presence);
        }
    }

    /** For a connection that is in use, and may see the server as it was when its transaction began. */
    Presence readmit(Link link) throws SQLException {
        leave(link);
        Presence presence = take(link);
        pool.borrowExtra(Cancellation.NEVER).useOnce(other -> {
            admission.catchUp(pool.server(), other);
            return true;
        });
        link.setPresence(presence);
        return presence;
    }

    private Presence take(Link link) throws SQLException {
        byConnection.keySet().removeIf(Pool::isClosed);
        Presence presence = new Presence(dialect().take(link.connection(), place()));
        byConnection.put(owner(link), presence);
        return presence;
    }

    void leave(Link link) throws SQLException {
        link.setPresence(null);
        leave(owner(link));
    }

    private void leave(Connection owner) throws SQLException {
        Presence presence = byConnection.get(owner);
        if (presence != null) {
            dialect().leave(owner, place(), presence.seat());
            byConnection.remove(owner);
        }
    }

    /** Before a connection goes back to an application's pool. Its lock stays if it will be known when it comes again. */
    void loanEnds(Link link) throws SQLException {
        if (!isRecognisable(link)) {
            link.setAutoCommit(true);
            leave(link);
        }
    }

    /** For an application's pool, whose connections live on. */
    void leaveAll() {
        for (Connection owner : byConnection.keySet()) {
            SqlAction.attempt(() -> leave(owner), LOG, "Could not release a connection's lock on " + pool);
        }
    }

    private Connection owner(Link link) throws SQLException {
        return pool.isShared() && isRecognisable(link) ? link.connection().unwrap(Connection.class) : link.connection();
    }

    /** Outside autocommit, {@link #leaveAll} would begin a transaction that nobody ends. */
    private static boolean isRecognisable(Link link) throws SQLException {
        return link.startedInAutoCommit
                && Connecting.isPhysical(link.connection().unwrap(Connection.class));
    }

    private String place() throws SQLException {
        return admission.place(pool.server());
    }

    private PresenceDialect dialect() throws SQLException {
        return PresenceDialect.of(pool.server().dialect());
    }
}
